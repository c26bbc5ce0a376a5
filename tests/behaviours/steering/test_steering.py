import math

import numpy as np
import pytest

from support.worlds import simulate

OPEN = "world: {edges: open}"


def mover(folder, tree, body="{}", scenario=OPEN, others="", heading=0):
    spawn = f"[{{agent: a.yaml, at: [100, 100], heading: {heading}}}, {others}]"
    agent = f"uses: [steering]\nbody: {body}\ntree:\n  {tree}"
    sim = simulate(folder, {"a": agent}, scenario, spawn=spawn)
    return sim, sim.entity(1)


def path_of(sim, agent, ticks):
    places = []
    for _ in range(ticks):
        sim.step()
        places.append(agent.position)
    return places


@pytest.mark.parametrize(("leaf", "sign"), [("seek", 1), ("flee", -1)])
def test_seek_and_flee_reach_top_speed_along_the_line(tmp_path, leaf, sign):
    sim, agent = mover(tmp_path, f"{leaf}: [400, 500]")
    sim.step(5)
    assert agent.velocity == pytest.approx((60 * sign, 80 * sign))


def test_moves_given_together_are_averaged_by_weight(tmp_path):
    tree = "parallel: [{seek: {target: [1e9, 100], weight: 3}}, {seek: [100, 1e9]}]"
    sim, agent = mover(tmp_path, tree)
    sim.step(5)
    assert agent.velocity == pytest.approx((75, 25), abs=1e-3)


def test_a_vehicle_turns_no_faster_than_its_rate_and_moves_along_its_nose(tmp_path):
    sim, agent = mover(tmp_path, "seek: [100, 900]", "{turn_rate: 50}")
    sim.step(4)
    assert agent.heading == pytest.approx(20)
    assert math.degrees(math.atan2(agent.velocity.y, agent.velocity.x)) == pytest.approx(20)


@pytest.mark.parametrize(("leaf", "reaches"), [("arrive", True), ("seek", False)])
def test_arriving_slows_for_a_target_that_seeking_would_orbit(tmp_path, leaf, reaches):
    sim, agent = mover(tmp_path, f"{leaf}: [100, 130]", "{turn_rate: 90}")
    assert (min(math.dist(p, (100, 130)) for p in path_of(sim, agent, 100)) <= 5) == reaches


@pytest.mark.parametrize(("leaf", "sign"), [("pursue", 1), ("evade", -1)])
def test_pursuit_and_evasion_allow_for_where_the_target_is_going(tmp_path, leaf, sign):
    runner = "{kind: runner, at: [300, 100], heading: 90, speed: 50}"
    sim, agent = mover(tmp_path, f"{leaf}: nearest(runner)", others=runner)
    sim.step()
    assert agent.velocity.y / agent.velocity.x == pytest.approx(50 / 200)
    assert agent.velocity.x * sign > 0


def test_a_path_is_followed_in_order_and_ends_at_its_last_point(tmp_path):
    points = [[200, 100], [200, 200], [100, 200]]
    sim, agent = mover(tmp_path, f"once: {{sequence: [{{follow_path: {points}}}, {{emit: end}}]}}")
    places = path_of(sim, agent, 60)
    passed = [
        next(n for n, p in enumerate(places) if math.dist(p, point) <= 15) for point in points
    ]
    assert passed == sorted(passed)
    assert sim.events[0].tick == passed[-1] + 3


def test_a_looped_path_is_joined_at_its_nearest_point_and_never_ends(tmp_path):
    sim, agent = mover(tmp_path, "follow_path: {path: [[300, 100], [60, 100]], loop: true}")
    xs = [place.x for place in path_of(sim, agent, 80)]
    assert xs[1] < 100 < 280 < max(xs)
    assert min(xs[xs.index(max(xs)) :]) < 80 and agent.active == ["follow_path"]


def test_face_turns_on_the_spot_and_stop_succeeds_at_rest(tmp_path):
    tree = "once: {sequence: [{face: [100, 0]}, {for: 1s, do: wander}, stop, {emit: still}]}"
    sim, agent = mover(tmp_path, tree, "{turn_rate: 100, acceleration: 100}")
    sim.step(9)
    assert (agent.position, agent.heading) == ((100, 100), pytest.approx(270))
    while not sim.events:
        sim.step()
    assert (agent.speed, sim.tick) == (0, 25)


def test_wandering_curves_smoothly_and_differs_between_agents(tmp_path):
    sim, first = mover(tmp_path, "wander:", others="{agent: a.yaml, at: [100, 100], heading: 0}")
    sim.step(40)
    assert first.speed == pytest.approx(50)
    assert math.dist(first.position, sim.entity(2).position) > 10


@pytest.mark.parametrize(
    ("edges", "x", "velocity"), [("wrap", 30, 100), ("bounce", 120, -100), ("open", 180, 100)]
)
def test_each_kind_of_edge(tmp_path, edges, x, velocity):
    ball = "{kind: ball, at: [100, 10], heading: 0, speed: 100}"
    sim, _ = mover(
        tmp_path, "idle:", scenario=f"world: {{size: [150, 150], edges: {edges}}}", others=ball
    )
    sim.step(8)
    assert (sim.entity(2).position.x, sim.entity(2).velocity.x) == pytest.approx((x, velocity))


@pytest.mark.parametrize(
    "block", ["walls: [[150, 0, 150, 900]]", "obstacles: [{at: [450, 100], radius: 300}]"]
)
def test_walls_and_obstacles_stop_a_solid_body(tmp_path, block):
    sim, agent = mover(tmp_path, "seek: [450, 100]", "{max_speed: 300}", f"{OPEN}\n{block}")
    assert max(place.x for place in path_of(sim, agent, 30)) == pytest.approx(145)


@pytest.mark.parametrize(
    ("sense", "value"),
    [
        ("distance(nearest(post))", 30),
        ("distance(nearest(a))", math.inf),
        ("distance_between(nearest(post), (130, 110))", 10),
        ("position_of(farthest(post, (0, 0)))", (100, 300)),
        ("count(post) + count(post, 50) * 10", 12),
        ("centre_of(post)", (115, 200)),
        ("direction_to((100, 0))", (0, -1)),
        ("center_of(post, 50)", (130, 100)),
        ("beyond(nearest(post), self.position, 5)", (135, 100)),
        ("ahead(10, 90)", (100, 110)),
        ("bearing((100, 0))", -90),
        ("speed_of(nearest(a))", 0),
        ("can_see(nearest(post), 40, 90)", True),
        ("can_see((70, 100), 40, 90)", False),
        ("can_see((100, 300))", False),
        ("nearest_wall", (100, 200)),
        ("world_point(0.5, 1)", (500, 800)),
    ],
)
def test_a_sense_has_its_stated_value(tmp_path, sense, value):
    posts, scenario = (
        "{kind: post, at: [[130, 100], [100, 300]]}",
        f"{OPEN}\nwalls: [[0, 200, 200, 200]]",
    )
    sim, agent = mover(
        tmp_path, f"idle:\nremember:\n  it: {sense}", scenario=scenario, others=posts
    )
    sim.step()
    assert agent.blackboard["it"] == pytest.approx(value)


def test_one_who_cannot_stop_turns_round_for_a_target_dead_astern(tmp_path):
    sim, agent = mover(tmp_path, "seek: [-500, 100]", "{min_speed: 50}")
    sim.step(15)
    assert agent.velocity.x < -90


@pytest.mark.parametrize("body", ["{}", "{turn_rate: 300}", "{turn_smoothing: 0.4}"])
def test_a_meander_turns_both_ways_in_long_curves_within_its_sway(tmp_path, body):
    sim, agent = mover(tmp_path, "meander: {sway: 50, period: 4}", body)
    headings = [(sim.step(), agent.heading)[1] for _ in range(100)]
    rates = 10 * ((np.diff(headings) + 180) % 360 - 180)
    assert 20 < rates.max() <= 50 and -50 <= rates.min() < -20
    assert 3 <= np.count_nonzero(np.diff(rates > 0)) <= 7
    assert agent.speed == pytest.approx(50, abs=3)


@pytest.mark.parametrize(("target", "gap"), [((400, 100), 250), ((0, 100), 100), ((120, 100), 0)])
def test_a_distance_ahead_is_less_by_what_it_will_close(tmp_path, target, gap):
    _, agent = mover(tmp_path, "idle")
    agent.velocity = (100, 30)
    assert agent.sense("distance", target, ahead=0.5) == pytest.approx(gap)


@pytest.mark.parametrize("target", [[300, 100], [110, 100]])
def test_seek_with_an_orbit_circles_at_that_distance(tmp_path, target):
    sim, agent = mover(tmp_path, f"seek: {{target: {target}, orbit: 60}}", "{turn_rate: 180}")
    sim.step(180)
    assert all(abs(math.dist(place, target) - 60) < 3 for place in path_of(sim, agent, 60))
    assert agent.speed == pytest.approx(100)
