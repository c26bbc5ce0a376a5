"""The pack's leaves, in trees of the tests' own."""

import math

import numpy as np
import pytest

from bt_ai.simulation.simulation import run_of
from support.flocks import apart, off_course, stage_for

ALL_THREE = "{parallel: [separate, align, cohere]}"
NIMBLE = "{acceleration: 1000000}"


def scatter(stage, count, shift=(0, 0), side=90):
    chance = np.random.default_rng(stage.tick)
    places, headings = chance.uniform(0, side, (count, 2)) + shift, chance.uniform(0, 360, count)
    return [stage.spawn("dot", *each, speed=60) for each in zip(places, headings, strict=True)]


@pytest.mark.parametrize(
    ("own", "other", "way"), [((31, 31), (29, 29), (-1, -1)), ((59, 5), (1, 5), (1, 0))]
)
def test_a_neighbour_is_found_the_short_way_round_a_wrapping_world(bt, tmp_path, own, other, way):
    settings = {"world.size": [60, 60]}
    stage = stage_for(bt, tmp_path, "{cohere: {within: 10}}", edges="wrap", set=settings)
    dot = stage.spawn("dot", own, solid=False)
    stage.spawn("dot", other, solid=False)
    stage.step()
    assert dot.cohesion_urge == pytest.approx(np.array(way) * 100 / math.hypot(*way))


@pytest.mark.parametrize("tree", ["separate", "feel_fields"])
def test_two_on_one_spot_see_each_other_and_part(bt, tmp_path, tree):
    stage = stage_for(bt, tmp_path, tree)
    first, second = (stage.spawn("dot", (100, 100), 0) for _ in range(2))
    assert [dot.sense("flockmates", 10, 90) for dot in (first, second)] == [1, 1]
    stage.eventually(lambda: apart(first, second) > 10, within="1s")


@pytest.mark.parametrize("shift", [(300, 200), (960, 955)])
def test_shifting_everyone_leaves_the_urges_unchanged(bt, tmp_path, shift):
    def velocities(shift):
        stage = stage_for(bt, tmp_path, ALL_THREE, edges="wrap")
        dots = scatter(stage, 60, shift)
        stage.step()
        return np.array([dot.velocity for dot in dots])

    assert velocities(shift) == pytest.approx(velocities((100, 100)))


def test_alignment_alone_raises_the_agreement_of_headings(bt, tmp_path):
    stage = stage_for(bt, tmp_path, "align", body="{min_speed: 20}")
    scatter(stage, 20, side=50)
    assert stage.metrics["polarisation"] < 0.4
    stage.eventually("metric(polarisation) > 0.9", within="2s")


def test_flocks_of_different_seeds_have_no_common_drift(bt):
    settings = {"boid.count": 25, "predator.count": 0, "world.size": [1000, 130]}
    ways = []
    for seed in range(16):
        stage = bt.stage("boids", seed=seed, set=settings, engine="crowd")
        stage.step(40)
        ways.append(np.mean([boid.velocity for boid in stage.entities("boid")], axis=0))
    mean, error = np.mean(ways, axis=0), np.std(ways, axis=0) / math.sqrt(len(ways))
    assert (np.abs(mean) < 3 * error).all()


@pytest.mark.parametrize("route", ["assign", "spawn"])
def test_a_neighbour_put_there_between_ticks_is_seen_on_the_next(bt, tmp_path, route):
    stage = stage_for(bt, tmp_path, "cohere")
    dot, other = stage.spawn("dot", (100, 100)), stage.spawn("dot", (500, 500))
    stage.step()
    assert dot.sense("flockmates") == 0
    if route == "assign":
        other.position = (100, 130)
    else:
        stage.spawn("dot", (100, 130))
    assert dot.sense("flockmates") == 1
    stage.step()
    assert dot.cohesion_urge == (0, 100)


def test_urges_with_nobody_in_view_leave_a_move_its_full_say(bt, tmp_path):
    tree = "{parallel: [separate, align, cohere, feel_fields, {seek: [500, 100]}]}"
    stage = stage_for(bt, tmp_path, tree, body=NIMBLE)
    dot = stage.spawn("dot", (100, 100))
    stage.step()
    assert dot.velocity == pytest.approx((100, 0))


@pytest.mark.parametrize(
    ("urge", "gap", "velocity"),
    [
        ("separate: {gap: 20, kind: rock}", 10, (50, -50)),
        ("separate: {gap: 20, kind: rock, weight: 3}", 10, (25, -75)),
        ("separate: {gap: 20, kind: rock}", 21, (100, 0)),
        ("cohere: {within: 60, kind: rock, weight: 2}", 30, (50, 50)),
        ("align: {kind: rock, weight: 3}", 30, (25, 30)),
        ("match_velocity: {target: nearest(rock), weight: 3}", 300, (25, 30)),
        ("feel_fields: {kind: rock, reach: 30}", 20, (50, -50)),
        ("feel_fields: {kind: rock, reach: 30}", 36, (100, 0)),
        ("cohere: {}", 30, (100, 0)),
    ],
)
def test_an_urge_is_averaged_with_a_move_by_its_stated_weight(bt, tmp_path, urge, gap, velocity):
    tree = f"{{parallel: [{{{urge}}}, {{seek: [500, 100]}}]}}"
    stage = stage_for(bt, tmp_path, tree, body=NIMBLE)
    dot = stage.spawn("dot", (100, 100))
    stage.spawn("rock", (100, 100 + gap), 90, speed=40)
    stage.step()
    assert dot.velocity == pytest.approx(velocity)


EAST, WEST = "{seek: {target: [900, 100], weight: %s}}", "{seek: {target: [0, 100], weight: %s}}"
SOUTH = "{match_velocity: {target: nearest(rock), weight: %s}}"
NOTHING = "align"


@pytest.mark.parametrize(
    ("urges", "acceleration"),
    [
        pytest.param([EAST % 1, SOUTH % 2], (100, 200), id="all fit"),
        pytest.param([EAST % 3, SOUTH % 2], (300, 100), id="the last is cut short"),
        pytest.param([SOUTH % 2, EAST % 3], (200, 200), id="order decides"),
        pytest.param([SOUTH % 5, EAST % 3], (0, 400), id="the rest get nothing"),
        pytest.param([EAST % 2, NOTHING, WEST % 2, SOUTH % 1], (0, 0), id="sizes are summed"),
    ],
)
def test_acceleration_is_allocated_in_order_until_spent(bt, tmp_path, urges, acceleration):
    stage = stage_for(bt, tmp_path, f"{{parallel: [prioritise, {', '.join(urges)}]}}")
    dot = stage.spawn("dot", (100, 100))
    stage.spawn("rock", (500, 500), 90, speed=100)
    stage.step()
    assert dot.velocity * 60 == pytest.approx(acceleration, abs=1e-6)


def test_an_allocation_holds_between_thoughts(bt, tmp_path):
    tree = f"{{parallel: [prioritise, {EAST % 1}]}}"
    stage = stage_for(bt, tmp_path, tree, set={"dot.think_every": 4})
    dot = stage.spawn("dot", (100, 100))
    dot.eventually(lambda: dot.speed > 0, within="4 ticks")
    stage.step(3)
    assert dot.velocity * 60 == pytest.approx((400, 0))


def test_the_three_urges_share_one_search(bt, tmp_path, monkeypatch):
    stage = stage_for(bt, tmp_path, ALL_THREE)
    scatter(stage, 5)
    world, searches = run_of(stage).world, []
    search = world.neighbour_sums
    monkeypatch.setattr(world, "neighbour_sums", lambda *args: searches.append(1) or search(*args))
    stage.step(2)
    assert len(searches) == 2


def test_nearest_seen_passes_over_one_in_the_blind_spot(bt, tmp_path):
    stage = stage_for(bt, tmp_path, "idle")
    dot = stage.spawn("dot", (100, 100), 0)
    behind, _, near = (stage.spawn("rock", (x, 100)) for x in (90, 140, 130))
    assert dot.sense("nearest_seen", "rock", 50) == behind
    assert dot.sense("nearest_seen", "rock", 50, 300) == near
    assert dot.sense("nearest_seen", "rock", 20, 300) is None


@pytest.mark.parametrize(
    ("at", "heading", "margin", "is_in_the_way"),
    [
        ((680, 800), 0, 0, True),
        ((670, 800), 0, 0, False),
        ((680, 800), 180, 0, False),
        ((760, 756), 0, 0, True),
        ((760, 754), 0, 0, False),
        ((760, 754), 0, 2, True),
        ((810, 800), 0, 0, True),
    ],
)
def test_an_obstacle_is_ahead_if_the_body_would_sweep_it(
    bt, tmp_path, at, heading, margin, is_in_the_way
):
    dot = stage_for(bt, tmp_path, "idle").spawn("dot", at, heading)
    assert bool(dot.sense("obstacle_ahead", 80, margin)) == is_in_the_way


def test_an_obstacle_to_be_hit_comes_before_a_nearer_one_to_be_grazed(bt, tmp_path):
    stage = stage_for(bt, tmp_path, "idle")
    dot = stage.spawn("dot", (100, 100), 0)
    stage.spawn("obstacle", (120, 120), radius=10)
    stage.spawn("obstacle", (180, 100), radius=10)
    first_hit = stage.spawn("obstacle", (150, 100), radius=10)
    assert dot.sense("obstacle_ahead", 80, 10) == first_hit


@pytest.mark.parametrize(("heading", "aim"), [(5, 30), (-5, -30), (50, 50)])
def test_the_aim_is_the_nearer_tangent_unless_it_already_passes_wider(bt, tmp_path, heading, aim):
    stage = stage_for(bt, tmp_path, "idle")
    dot, (obstacle,) = stage.spawn("dot", (700, 800), heading), stage.entities("obstacle")
    x, y = dot.sense("past_silhouette", obstacle, 5)
    assert math.degrees(math.atan2(y - 800, x - 700)) == pytest.approx(aim)
    assert dot.sense("past_silhouette", None) is None


def test_from_inside_an_obstacle_the_aim_leads_out(bt, tmp_path):
    stage = stage_for(
        bt, tmp_path, "{seek: past_silhouette(obstacle_ahead)}", body="{solid: false}"
    )
    dot = stage.spawn("dot", (790, 800), 10)
    stage.step()
    assert off_course(dot, 0) > 150
    dot.eventually("distance(nearest(obstacle)) > 45", within="1s")


@pytest.mark.parametrize(("drift", "velocity"), [(0, (0, -100)), (0.2, (60, -20))])
def test_with_drift_it_keeps_pace_as_it_separates(bt, tmp_path, drift, velocity):
    stage = stage_for(bt, tmp_path, f"{{separate: {{drift: {drift}}}}}", body=NIMBLE)
    upper, _ = (stage.spawn("dot", (100, y), 0, speed=60) for y in (100, 110))
    stage.step()
    assert upper.velocity == pytest.approx(velocity)
