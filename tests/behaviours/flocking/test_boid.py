"""The rules of agents_yaml/flocking/boid.yaml. The world has an obstacle at (250, 230)."""

import pytest

from support.flocks import apart, off_course

URGES = ("separation", "alignment", "cohesion")


def sky(bt, **params):
    settings = {f"boid.{name}": value for name, value in params.items()}
    return bt.stage("boids", empty=True, set=settings)


def only(bt, urge, **params):
    """Boids with one urge, whose roaming asks for nothing."""
    stage = sky(bt, **{name: 0 for name in URGES if name != urge}, **params)
    stage.stub("roam", "running")
    return stage


def still_predator(stage, at):
    stage.spawn("predator", at=at, heading=0, speed=0, min_speed=0, max_speed=0)


def test_a_boid_keeps_its_distance(bt):
    stage = only(bt, "separation")
    upper = stage.spawn("boid", at=(450, 400), heading=0)
    lower = stage.spawn("boid", at=(450, 408), heading=0)
    stage.step(15)
    assert upper.velocity.y < -5 and lower.velocity.y > 5
    stage.eventually(lambda: apart(upper, lower) > 22, within="1s")


def test_a_boid_matches_its_neighbours_velocity(bt):
    stage = only(bt, "alignment")
    first = stage.spawn("boid", at=(450, 400), heading=20, speed=60)
    second = stage.spawn("boid", at=(450, 435), heading=-20, speed=100)
    stage.run("1.2s")
    assert first.velocity == pytest.approx(second.velocity, abs=5)
    assert first.speed == pytest.approx(77, abs=5)


def test_a_boid_moves_to_the_centre_of_its_neighbours(bt):
    stage = only(bt, "cohesion")
    upper = stage.spawn("boid", at=(450, 400), heading=0)
    lower = stage.spawn("boid", at=(450, 445), heading=0)
    stage.eventually(lambda: apart(upper, lower) < 20, within="0.6s")


@pytest.mark.parametrize(
    ("offset", "params", "is_seen"),
    [
        ((0, 20), {}, True),
        ((0, 20), {"view_radius": 19}, False),
        ((-14, 16), {}, True),
        ((-16, 14), {}, False),
        ((-20, 0), {"view_angle": 360}, True),
    ],
)
def test_a_boid_heeds_only_those_in_range_and_in_view(bt, offset, params, is_seen):
    stage = sky(bt, **params)
    boid = stage.spawn("boid", at=(450, 400), heading=0)
    stage.spawn("boid", at=boid.position + offset, heading=90)
    stage.step()
    urges = [boid.separation_urge, boid.alignment_urge, boid.cohesion_urge]
    assert [any(urge) for urge in urges] == [is_seen] * 3


@pytest.mark.parametrize(("aside", "side"), [(-10, -1), (10, 1)])
def test_a_boid_passes_the_nearer_edge_of_an_obstacle(bt, aside, side):
    stage = sky(bt)
    boid = stage.spawn("boid", at=(115, 230 + aside), heading=0, speed=110)
    boid.eventually(branch="avoid obstacle", within="0.3s")
    boid.always(branch="avoid obstacle", during="1s")
    assert 59 < boid.sense("distance", (250, 230)) < 90
    boid.eventually(lambda: boid.position.x > 250, within="1s")
    assert (boid.position.y - 230) * side > 59
    boid.eventually(branch="flock", within="1s")
    assert stage.metrics["obstacle_hit"] == 0


def test_a_boid_that_will_just_miss_an_obstacle_flies_on(bt):
    boid = sky(bt).spawn("boid", at=(190, 230 - 72), heading=0)
    boid.always(branch="flock", during="5 ticks")


def test_separation_outranks_alignment_and_cohesion(bt):
    stage = sky(bt)
    boid = stage.spawn("boid", at=(450, 400), heading=0, speed=80)
    stage.spawn("boid", at=(450, 408), heading=10, speed=80)
    stage.step(5)
    assert boid.alignment_urge.y > 0 and boid.cohesion_urge.y > 0 > boid.velocity.y
    assert boid.params["separation"] > boid.params["alignment"] > boid.params["cohesion"]


def test_an_obstacle_outranks_the_flock(bt):
    stage = sky(bt)
    boid = stage.spawn("boid", at=(150, 225), heading=0)
    stage.spawn("boid", at=(152, 218), heading=90)
    stage.step(15)
    boid.expect(branch="avoid obstacle")
    assert off_course(boid, 0) < -5, "it turned away from its neighbour, not towards the edge"


def test_a_boid_shies_from_a_distant_predator_and_stays_in_its_flock(bt):
    stage = sky(bt)
    boid = stage.spawn("boid", at=(500, 400), heading=0)
    still_predator(stage, (510, 320))
    stage.step(22)
    boid.expect(branch="flock", running="shy away", order="align")
    assert off_course(boid, 0) > 20
    boid.eventually(running="roam", within="1s")


def test_panic_overrides_even_an_obstacle(bt):
    stage = sky(bt)
    boid = stage.spawn("boid", at=(175, 230), heading=0, speed=100)
    still_predator(stage, (165, 230))
    boid.always(branch="panic", during="15 ticks")
    boid.expect(event="obstacle_hit")
    boid.eventually(branch="avoid obstacle", within="0.5s")


def test_a_boid_migrates_only_in_season(bt):
    stage = sky(bt, year=4, season=3, migration=4)
    boid = stage.spawn("boid", at=(850, 380), heading=90)
    boid.always(running="roam", during="0.9s")
    boid.eventually(running="migrate", within="0.2s")
    boid.eventually("abs(bearing(world_point(0.5, 0.5))) < 15", within="2.5s")
    boid.eventually(running="roam", within="3s")
    assert stage.time == pytest.approx(4)


def test_fright_outranks_migration(bt):
    stage = sky(bt, season=40)
    boid = stage.spawn("boid", at=(650, 400), heading=90)
    still_predator(stage, (570, 400))
    stage.step()
    boid.expect(running="shy away")


def test_a_lone_boid_cruises(bt):
    stage = sky(bt)
    boid = stage.spawn("boid", at=(450, 400), heading=0)
    stage.run("0.5s")
    assert boid.speed == pytest.approx(0.9 * 110, abs=2)


@pytest.mark.parametrize(("cruise", "speed"), [(0, 55), (3, 110)])
def test_a_boid_keeps_between_its_least_and_greatest_speed(bt, cruise, speed):
    stage = sky(bt, cruise=cruise)
    boid = stage.spawn("boid", at=(450, 400), heading=0, speed=80)
    stage.run("0.5s")
    assert boid.speed == pytest.approx(speed)


@pytest.mark.parametrize("prioritised", [False, True])
def test_when_prioritised_a_crowded_boid_spends_nothing_on_alignment(bt, prioritised):
    def velocity_with(alignment):
        stage = sky(bt, prioritised=prioritised, alignment=alignment)
        boid = stage.spawn("boid", at=(450, 400), heading=0)
        stage.spawn("boid", at=(450, 404), heading=40)
        stage.step()
        return boid.velocity

    assert (velocity_with(0) == velocity_with(20)) == prioritised


@pytest.mark.parametrize(("view_radius", "low", "high"), [(50, 0.85, 1), (0, 0, 0.75)])
def test_a_flock_comes_of_seeing_neighbours(bt, view_radius, low, high):
    settings = {"boid.view_radius": view_radius, "boid.count": 40, "world.size": [300, 300]}
    alone = {"predator.count": 0, "obstacle.count": 0}
    stage = bt.stage("boids", set=settings | alone, engine="crowd")
    stage.run("6s")
    assert low < stage.metrics["local_polarisation"] < high
