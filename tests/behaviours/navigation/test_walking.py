import json
import math
from pathlib import Path

import pytest

from bt_ai.capture.simulations import frame_of, scene_of
from bt_ai.render.strokes import overlay_strokes
from bt_ai.simulation.simulation import run_of
from support import manual
from support.navigation import on_map, once, outcome
from support.worlds import simulate

ENGINES = pytest.mark.parametrize("engine", ["py_trees", "crowd"])
MAZE = "######### #A#...#$# #.#.#.#.# #...#...# #########"
ROOMS = "######### #A..#...# #...D.$.# #...#...# #########"
TO_JEWEL = "{go_to: nearest(jewel)}"


def free(folder, scenario, tree, at=(100, 100), body="{radius: 10}", others="", **options):
    spawn = f"[{{agent: a.yaml, at: {list(at)}}}, {others}]"
    agents = {"a": f"uses: [navigation]\nbody: {body}\n{tree}"}
    sim = simulate(folder, agents, scenario, spawn=spawn, rate=30, **options)
    return sim, sim.entity(1)


def trail(sim, agent, ticks):
    return [(sim.step(), agent.position)[1] for _ in range(ticks)]


@pytest.mark.parametrize(
    "body",
    [
        "{radius: 10}",
        "{radius: 20}",
        "{radius: 0}",
        "{radius: 7..9, max_speed: 600, acceleration: inf}",
        "{radius: 8, max_speed: 300, acceleration: 200}",
        "{radius: 8, turn_rate: 180}",
    ],
)
def test_go_to_walks_a_maze_with_any_body(tmp_path, body):
    sim = on_map(tmp_path, MAZE, {"a": f"body: {body}\n{once(TO_JEWEL)}"})
    assert outcome(sim, 400) == "done"
    assert math.dist(sim.entities("a")[0].position, (300, 60)) < 12


@pytest.mark.parametrize(
    ("scenario", "result", "longest"),
    [
        ("world: {edges: open}\nwalls: [[200, -100, 200, 400]]", "done", 490),
        ("world: {edges: open}\nobstacles: [{at: [200, 100], radius: 80}]", "done", 310),
        ("world: {edges: bounce}\nwalls: [[200, 0, 200, 300], [200, 321, 200, 800]]", "done", 490),
        ("world: {edges: bounce}\nwalls: [[200, 0, 200, 300], [200, 319, 200, 800]]", "failed", 0),
        ("world: {size: [500, 300], edges: wrap}\nwalls: [[200, 0, 200, 300]]", "done", 310),
    ],
)
def test_go_to_needs_no_map(tmp_path, scenario, result, longest):
    sim, _ = free(tmp_path, scenario, once("{go_to: [300, 100]}"))
    assert outcome(sim) == result
    assert (sim.time - 0.6) * 100 <= longest


@ENGINES
@pytest.mark.parametrize(
    ("door", "body", "result", "why"),
    [
        ("D", "{opens_doors: true}", "done", ""),
        ("D", "{}", "failed", "no way to (260, 100): door 2 is closed"),
        ("L", "{opens_doors: true}", "failed", "no way to (260, 100): door 2 is locked"),
        ("#", "{}", "failed", "it is walled off"),
        (".", "{radius: 21}", "failed", "too narrow for its radius of 21"),
        ("#", "{solid: false}", "done", ""),
    ],
)
def test_go_to_passes_only_what_its_body_can_and_says_why(
    tmp_path, engine, door, body, result, why
):
    agent = f"body: {body}\n{once(TO_JEWEL)}"
    sim = on_map(tmp_path, ROOMS.replace("D", door), {"a": agent}, engine=engine)
    assert outcome(sim) == result
    assert why in (said := sim.entities("a")[0].why("go_to")) and " _" not in said


@pytest.mark.parametrize(
    ("target", "stands"),
    [("nearest(door)", (170, 100)), ("[158, 60]", (150, 60)), ("nearest(obstacle)", None)],
)
def test_go_to_gets_as_near_as_it_can_to_a_door_a_wall_or_an_obstacle(tmp_path, target, stands):
    agent = f"body: {{radius: 10}}\n{once(f'{{go_to: {target}}}')}"
    sim = on_map(tmp_path, ROOMS, {"a": agent}, more="obstacles: [{at: [70, 130], radius: 15}]")
    assert outcome(sim) == "done"
    place = sim.entities("a")[0].position
    assert math.dist(place, stands) < 8 if stands else math.dist(place, (70, 130)) < 28


def test_nearness_through_a_wall_is_no_arrival(tmp_path):
    agent = once("{go_to: {target: [140, 60], within: 90}}")
    sim = on_map(tmp_path, MAZE, {"a": agent})
    assert outcome(sim) == "done"
    assert sim.entities("a")[0].position.x > 110


def test_go_to_catches_a_target_that_runs_nearly_as_fast(tmp_path):
    runner = "{kind: jewel, at: [160, 100], heading: 0, speed: 85}"
    sim, _ = free(tmp_path, "world: {edges: open}", once(TO_JEWEL), others=runner)
    assert outcome(sim, 200) == "done"


def test_go_to_takes_another_way_when_a_door_locks_before_it(tmp_path):
    plan = "######### #A..D..$# #.#####.# #.......# #########"
    sim = on_map(tmp_path, plan, {"a": f"body: {{opens_doors: true}}\n{once(TO_JEWEL)}"})
    sim.step(15)
    sim.entities("door")[0].locked = True
    assert outcome(sim) == "done"
    assert "door_opened" not in sim.metrics


def test_a_patrol_goes_on_to_its_point_after_an_interruption(tmp_path):
    tree = """blackboard: {called: false}
tree:
  selector:
    - {while: called, patrol: [[100, 100], [110, 100]]}
    - patrol: [[100, 100], [300, 100], [300, 300]]"""
    sim, agent = free(tmp_path, "", tree)
    sim.step(90)
    assert "making for point 3 of 3" in agent.why()
    agent.blackboard["called"] = True
    sim.step(90)
    agent.blackboard["called"] = False
    places = trail(sim, agent, 110)
    assert min(math.dist(place, (300, 300)) for place in places[:110]) < 6
    assert min(math.dist(place, (300, 100)) for place in places) > 100


@ENGINES
@pytest.mark.parametrize(("options", "result"), [("", "failed"), (", skip: true", "done")])
def test_a_patrol_fails_at_a_point_with_no_way_unless_it_may_skip(
    tmp_path, engine, options, result
):
    leaf = f"{{patrol: {{path: [[60, 140], [260, 100], [140, 60]], loop: false{options}}}}}"
    sim = on_map(tmp_path, ROOMS, {"a": once(leaf)}, engine=engine)
    assert outcome(sim) == result
    assert math.dist(sim.entities("a")[0].position, (140, 60) if options else (60, 140)) < 12


def test_keep_away_leaves_by_the_way_out_and_not_into_the_dead_end(tmp_path):
    plan = "######### #$.A.#### ###.##### ###.##### ###.....# #########"
    agent = once("{keep_away: {target: nearest(jewel), distance: 200}}")
    sim = on_map(tmp_path, plan, {"a": agent})
    assert outcome(sim, 150) == "done"
    assert math.dist(sim.entities("a")[0].position, (60, 60)) >= 200


def test_keep_away_waits_still_at_the_furthest_place_when_none_is_far_enough(tmp_path):
    agent = once("{keep_away: {target: nearest(jewel), distance: 900}}")
    sim = on_map(tmp_path, "###### #$A..# #....# ######", {"a": agent})
    assert outcome(sim, 90) == "running"
    places = trail(sim, sim.entities("a")[0], 30)
    assert max(math.dist(place, places[0]) for place in places) < 0.5
    assert math.dist(places[0], (180, 100)) < 22


@ENGINES
@pytest.mark.parametrize(
    ("leaf", "kind", "place"),
    [
        ("[260, 60]", "a", (260, 60)),
        ("[202, 60]", "a", (205, 60)),
        ("[180, 60]", "a", None),
        ("{at: [100, 140], target: nearest(jewel)}", "jewel", (100, 140)),
        ("{at: [100, 140], target: nearest(a)}", "a", None),
    ],
)
def test_teleport_lands_clear_of_walls_or_fails(tmp_path, engine, leaf, kind, place):
    sim = on_map(tmp_path, ROOMS, {"a": once(f"{{teleport: {leaf}}}")}, engine=engine)
    assert outcome(sim, 1) == ("done" if place else "failed")
    assert sim.entities(kind)[0].position == pytest.approx(place or (60, 60))


@ENGINES
@pytest.mark.parametrize(
    ("sense", "body", "value"),
    [
        ("path_distance((140, 60))", "{}", 80),
        ("path_distance(nearest(jewel))", "{}", math.inf),
        ("path_distance((260, 60))", "{opens_doors: true}", pytest.approx(218, abs=12)),
        ("path_distance(nearest(a))", "{}", math.inf),
        ("reachable(nearest(jewel))", "{}", False),
        ("reachable(nearest(jewel))", "{opens_doors: true}", True),
        ("reachable(nearest(door))", "{}", True),
        ("reachable((20, 20))", "{}", False),
        ("door_towards(nearest(jewel)) == nearest(door)", "{}", True),
        ("door_towards((300, 60)) == nearest(door)", "{opens_doors: true}", True),
        ("door_towards((140, 140))", "{}", None),
        ("random_point((260, 100), 30)", "{}", None),
    ],
)
def test_a_sense_has_its_stated_value(tmp_path, engine, sense, body, value):
    agent = f"body: {body}\nremember:\n  got: {sense}\ntree: idle"
    sim = on_map(tmp_path, ROOMS, {"a": agent}, engine=engine)
    sim.step()
    assert sim.entities("a")[0].blackboard["got"] == value


def test_random_points_cover_the_floor_that_it_can_reach_and_differ_by_call_site(tmp_path):
    agent = "remember:\n  one: random_point()\n  two: random_point()\ntree: idle"
    sim, tiles = on_map(tmp_path, ROOMS, {"a": agent}), set()
    for _ in range(40):
        sim.step()
        one, two = (sim.entities("a")[0].blackboard[key] for key in ("one", "two"))
        assert one != two
        tiles |= {(x // 40, y // 40) for x, y in (one, two)}
    assert tiles - {(4, 2)} == {(x, y) for x in (1, 2, 3) for y in (1, 2, 3)}


def test_stuck_holds_after_a_second_of_pushing_and_not_while_walking_or_standing(tmp_path):
    agent = "remember: {got: stuck}\ntree: {sequence: [{for: 3s, do: {seek: [999, 60]}}, idle]}"
    sim = on_map(tmp_path, ROOMS, {"a": agent})
    seen = [(sim.step(15), sim.entities("a")[0].blackboard["got"])[1] for _ in range(8)]
    assert seen[:3] + seen[4:6] + seen[7:] == [False, False, False, True, True, False]


def test_a_users_own_go_to_and_reachable_win_and_leave_patrol_whole(tmp_path):
    (tmp_path / "own.py").write_text(
        "import bt_ai\n"
        "@bt_ai.action\ndef go_to(agent): agent.blackboard['mine'] = True\n"
        "@bt_ai.condition\ndef reachable(agent): return False\n"
    )
    tree = once("go_to", "{patrol: {path: [[150, 100]], loop: false}}")
    agents = {"a": f"uses: [navigation, ./own.py]\nblackboard: {{mine: false}}\n{tree}"}
    sim = simulate(tmp_path, agents, spawn="[{agent: a.yaml, at: [100, 100]}]")
    assert (outcome(sim), sim.entity(1).blackboard["mine"]) == ("done", True)


def test_a_busy_level_runs_alike_on_both_engines_and_from_a_snapshot(tmp_path):
    plan = "########### #AA.#..BB.# #...D.....# #...###D### #.$.......# ###########"
    body = "body: {radius: 6..9, max_speed: 200, acceleration: 1600, "
    body += "collides: true, opens_doors: true}\n"
    agents = {
        "a": body + "blackboard: {spot: none}\ntree: {sequence: [{set: {spot: random_point()}}, "
        "{go_to: spot}, {close: nearest(door)}, {patrol: {path: [[380, 60]], loop: false}}]}",
        "b": body + "tree: {sequence: [{go_to: nearest(a)}, {keep_away: nearest(a)}]}",
    }
    more = "obstacles: [{at: [260, 110], radius: 9}]"
    first, second, late = (
        on_map(tmp_path, plan, agents, more=more, engine=engine)
        for engine in ("py_trees", "crowd", "crowd")
    )
    for tick in range(100):
        if tick == 55:
            late.restore(json.loads(json.dumps(first.snapshot())))
        for sim in (first, second, late)[: 2 + (tick >= 55)]:
            sim.step()
        assert first.digest() == second.digest(), tick
    assert late.digest() == first.digest()
    assert first.metrics["door_opened"] > 0


@pytest.mark.parametrize(
    ("leaf", "label"), [(TO_JEWEL, "route"), ("{follow_path: [[140, 60], [300, 60]]}", "path")]
)
def test_the_way_ahead_and_doors_are_drawn_while_it_walks(tmp_path, leaf, label):
    plan = MAZE.replace("#########", "####L####", 1)
    sim = on_map(tmp_path, plan, {"a": f"tree: {{sequence: [{{for: 3 ticks, do: {leaf}}}, idle]}}"})
    scene, drawn = scene_of(run_of(sim)), []
    for _ in range(2):
        sim.step(3)
        strokes = overlay_strokes(scene, frame_of(run_of(sim), scene))
        drawn.append({each.label: each.segments for each in strokes})
    assert [set(each) for each in drawn] == [{label, "locked door"}, {"locked door"}]
    assert drawn[0][label][-1, 1].tolist() == [300, 60]


def test_the_manuals_page_runs_as_written(tmp_path):
    assert manual.follow(Path(__file__).parents[3] / "docs" / "navigation.md", tmp_path).done


@pytest.mark.parametrize("edges", ["open", "wrap", "bounce"])
def test_no_argument_makes_a_leaf_raise_or_corrupts_the_walker(tmp_path, edges):
    leaves = [
        "go_to: {target: [300, 9], within: odd}",
        "go_to: {target: [300, 9], speed: odd}",
        "go_to: '(odd, 9)'",
        "keep_away: {target: [99, 99], distance: odd}",
        "keep_away: {target: '(odd, 9)', speed: odd}",
        "patrol: {path: [[odd, 9], [300, 9]], skip: true}",
        "patrol: {path: [[300, 9]], within: odd, speed: odd}",
        "patrol: []",
        "teleport: '(odd, 9)'",
        "set: {got: 'random_point((odd, 9), 50)'}",
        "set: {got: 'random_point(self, odd)'}",
        "set: {got: 'path_distance((odd, 9))'}",
        "set: {got: 'door_towards((9, odd))'}",
        "open: {target: nearest(door), reach: odd}",
    ]
    steps = ", ".join(f"{{force_success: {{{leaf}}}}}" for leaf in leaves)
    tree = f"blackboard: {{odd: 0, got: none}}\ntree: {{parallel: [{steps}]}}"
    scenario = f"world: {{edges: {edges}}}\nwalls: [[200, 0, 200, 400]]"
    for engine in ("py_trees", "crowd"):
        sim, agent = free(tmp_path, scenario, tree, others="{kind: door}", engine=engine)
        for agent.blackboard["odd"] in (math.nan, math.inf, -math.inf, -1, 0, 1e300, 1e11):
            sim.step()
            assert all(map(math.isfinite, (*agent.position, *agent.velocity, agent.heading)))
