import math

import pytest

from support.flocks import stage_for


def wheel(stage, centre, turned):
    """Twelve on a circle of radius 50, each heading some degrees from straight out."""
    for angle in range(0, 360, 30):
        x, y = (50 * part(math.radians(angle)) for part in (math.cos, math.sin))
        stage.spawn("dot", (centre[0] + x, centre[1] + y), angle + turned)


@pytest.mark.parametrize(("edges", "centre"), [("open", (300, 300)), ("wrap", (0, 990))])
@pytest.mark.parametrize(("turned", "milling"), [(90, 1), (-90, 1), (0, 0)])
def test_a_wheel_mills_and_is_not_polarised(bt, tmp_path, edges, centre, turned, milling):
    stage = stage_for(bt, tmp_path, "idle", edges=edges)
    wheel(stage, centre, turned)
    assert stage.metrics["milling"] == pytest.approx(milling, abs=1e-9)
    assert stage.metrics["polarisation"] == pytest.approx(0, abs=1e-9)
    chord = 100 * math.sin(math.radians(15))
    assert stage.metrics["nearest_neighbour_distance"] == pytest.approx(chord)


def test_two_flocks_going_opposite_ways_are_polarised_only_locally(bt, tmp_path):
    stage = stage_for(bt, tmp_path, "idle")
    for at, heading in [((0, 0), 0), ((0, 20), 0), ((300, 0), 180), ((300, 20), 180)]:
        stage.spawn("dot", at, heading)
    assert stage.metrics["polarisation"] == pytest.approx(0, abs=1e-9)
    assert stage.metrics["local_polarisation"] == pytest.approx(1)


def test_a_loner_does_not_count_as_agreeing_with_itself(bt, tmp_path):
    stage = stage_for(bt, tmp_path, "idle")
    for at, heading in [((0, 0), 0), ((0, 20), 90), ((300, 0), 0)]:
        stage.spawn("dot", at, heading)
    assert stage.metrics["local_polarisation"] == pytest.approx(math.sqrt(0.5))


@pytest.mark.parametrize(("rules", "spacing"), [("", 26), ("rules: {measured_kind: rock}", 7)])
def test_the_flock_is_the_most_numerous_kind_unless_named(bt, tmp_path, rules, spacing):
    stage = stage_for(bt, tmp_path, "idle", more=rules)
    wheel(stage, (300, 300), 0)
    stage.spawn("rock", (0, 0))
    stage.spawn("rock", (0, 7))
    assert round(stage.metrics["nearest_neighbour_distance"]) == spacing


def test_with_no_flock_every_measure_is_zero(bt):
    assert set(bt.stage("boids", empty=True).metrics.values()) == {0}


@pytest.mark.parametrize("solid", ["true", "false"])
def test_each_meeting_with_an_obstacle_is_one_hit(bt, tmp_path, solid):
    stage = stage_for(bt, tmp_path, "{seek: [990, 800]}", body=f"{{solid: {solid}}}")
    dot = stage.spawn("dot", (740, 800), 0)
    stage.run("0.8s")
    assert stage.metrics["obstacle_hit"] == 1
    dot.position = (740, 800)
    stage.run("0.8s")
    assert stage.metrics["obstacle_hit"] == 2


@pytest.mark.parametrize(("clearance", "is_clear"), [(45, True), (0, False)])
def test_spawn_clearance_keeps_the_flock_from_starting_at_an_obstacle(bt, clearance, is_clear):
    stage = bt.stage("boids", set={"rules.spawn_clearance": clearance})
    gaps = [
        math.dist(boid.position, obstacle.position) - obstacle.radius - boid.radius
        for boid in stage.entities("boid")
        for obstacle in stage.entities("obstacle")
    ]
    assert (min(gaps) > 45) == is_clear
