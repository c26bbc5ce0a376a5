"""The force field, the leader and the central force."""

import pytest

from support.flocks import apart, off_course


def test_an_obstacles_field_bends_a_birds_path_round_it(bt):
    stage = bt.stage("force_field", empty=True)
    bird = stage.spawn("bird", at=(240, 150), heading=0)
    bird.eventually(lambda: bird.position.x > 500, within="7s")
    assert bird.position.y < 160 - 50
    assert stage.metrics["obstacle_hit"] == 0


def test_birds_fields_push_them_apart_from_any_side(bt):
    stage = bt.stage("force_field", empty=True)
    first = stage.spawn("bird", at=(170, 330), heading=270)
    second = stage.spawn("bird", at=(171, 334), heading=270)
    stage.step()
    assert first.field_urge.y < 0 < second.field_urge.y
    stage.eventually(lambda: apart(first, second) > 18, within="1s")


@pytest.mark.parametrize(
    ("scenario", "kind", "route", "start", "lap"),
    [
        ("force_field", "bird", "circuit", (170, 250), "25s"),
        ("follow_leader", "leader", "route", (250, 170), "30s"),
        ("central_force", "beacon", "route", (270, 250), "35s"),
    ],
)
def test_the_route_is_flown_round_and_round(bt, scenario, kind, route, start, lap):
    flyer = bt.stage(scenario, empty=True).spawn(kind, at=start, heading=0)
    flyer.eventually(lambda: flyer.waypoint == len(flyer.params[route]) - 1, within=lap)
    flyer.eventually(lambda: flyer.waypoint == 0, within="15s")


def straight_leader(bt):
    stage = bt.stage("follow_leader", empty=True)
    leader = stage.spawn("leader", at=(500, 400), heading=0, speed=70, coasts=True)
    leader.stub("follow_path", "running")
    return stage, leader


def test_a_follower_chases_until_near_and_then_matches_the_leaders_velocity(bt):
    stage, leader = straight_leader(bt)
    follower = stage.spawn("follower", at=(380, 470), heading=0, mass=1, turn_rate=100)
    follower.always(branch="chase", during="0.5s")
    follower.eventually(branch="match", within="4s")
    assert apart(follower, leader) == pytest.approx(85, abs=2)
    stage.run("1.5s")
    assert follower.velocity == pytest.approx(leader.velocity, abs=1)


def test_a_follower_that_has_drifted_only_a_little_does_not_chase(bt):
    stage, _ = straight_leader(bt)
    follower = stage.spawn("follower", at=(400, 400), heading=0, speed=70)
    follower.always(branch="match", during="0.5s")


def test_followers_do_not_pile_up(bt):
    stage, _ = straight_leader(bt)
    first, second = (stage.spawn("follower", (450, y), 0, speed=70) for y in (400, 403))
    stage.eventually(lambda: apart(first, second) > 15, within="2s")


def test_followers_differ_in_mass_and_turning(bt):
    followers = bt.stage("follow_leader").entities("follower")
    assert len({each.mass for each in followers}) == len(followers)
    assert len({each.turn_rate for each in followers}) == len(followers)


@pytest.mark.parametrize("handicap", [{"mass": 3}, {"turn_rate": 35}])
def test_a_heavy_or_slow_turning_follower_falls_behind(bt, handicap):
    def gap_after_a_chase(**body):
        stage, leader = straight_leader(bt)
        body = {"mass": 1, "turn_rate": 140, **body}
        follower = stage.spawn("follower", at=(250, 400), heading=90, **body)
        stage.run("2s")
        return apart(follower, leader)

    assert gap_after_a_chase(**handicap) > gap_after_a_chase() + 20


def test_a_moth_is_drawn_along_by_the_moving_beacon(bt):
    stage = bt.stage("central_force", empty=True)
    beacon = stage.spawn("beacon", at=(270, 250), heading=0)
    moth = stage.spawn("moth", at=(270, 550), heading=0, mass=1)
    stage.step(10)
    assert off_course(moth, 0) < -10
    moth.eventually("distance(nearest(beacon)) < 80", within="4s")
    moth.always("distance(nearest(beacon)) < 200", during="5s")
    assert beacon.position.x > 550
