import sys

import pytest

import bt_ai
from bt_ai.language import catalogue
from support.navigation import on_map, once, outcome
from support.worlds import simulate

HALL = "####### #A.D.$# #######"


def test_a_closed_door_stops_bodies_and_sight_until_it_is_opened(tmp_path):
    tree = "remember: {sees: can_see(nearest(jewel))}\ntree: {seek: nearest(jewel)}"
    sim = on_map(tmp_path, HALL, {"a": tree})
    sim.step(60)
    (agent,), (door,) = sim.entities("a"), sim.entities("door")
    assert (agent.position.x, agent.blackboard["sees"]) == (pytest.approx(135), False)
    door.open = True
    sim.step(20)
    assert agent.position.x > 160 and agent.blackboard["sees"]


@pytest.mark.parametrize(
    ("walls", "stop"),
    [
        ("[[200, 0, 200, 70], [200, 130, 200, 900]]", 195),
        ("[[0, 90, 900, 90], [0, 150, 900, 150]]", 195),
        ("[]", 175),
    ],
)
def test_with_no_map_a_door_fills_its_gap_or_is_a_block(tmp_path, walls, stop):
    spawn = "[{agent: a.yaml, at: [100, 110]}, {kind: door, at: [200, 100]}]"
    agents = {"a": "uses: [navigation]\ntree: {seek: [400, 110]}"}
    sim = simulate(tmp_path, agents, f"walls: {walls}", spawn=spawn)
    sim.step(30)
    assert sim.entity(1).position.x == pytest.approx(stop)


@pytest.mark.parametrize(
    ("first", "second", "is_open", "is_locked"),
    [
        ("open", "close", True, False),
        ("lock", "unlock", False, False),
        ("lock", "open", False, True),
    ],
)
def test_requests_in_one_tick_are_settled_by_rule(tmp_path, first, second, is_open, is_locked):
    agents = {"a": once(f"{{{first}: nearest(door)}}"), "b": once(f"{{{second}: nearest(door)}}")}
    sim = on_map(tmp_path, "####### #ABD..# #######", agents)
    sim.step(2)
    (door,) = sim.entities("door")
    assert (door.open, door.locked) == (is_open, is_locked)


def test_a_door_waits_to_close_until_the_body_in_it_has_gone(tmp_path):
    steps = ("{open: nearest(door)}", "{arrive: nearest(door)}", "{close: nearest(door)}")
    sim = on_map(tmp_path, HALL, {"a": once(*steps, "{wait: 1s}", "{arrive: nearest(jewel)}")})
    sim.step(55)
    (door,) = sim.entities("door")
    assert door.open and door.door_closing
    assert (outcome(sim), door.open, sim.metrics["door_closed"]) == ("done", False, 1)


@pytest.mark.parametrize(
    "leaf", ["nearest(door)", "nearest(jewel)", "{target: nearest(door), reach: 10}"]
)
def test_open_fails_on_what_is_locked_no_door_or_out_of_reach(tmp_path, leaf):
    plan = HALL.replace("D", "L") if leaf == "nearest(door)" else HALL
    assert outcome(on_map(tmp_path, plan, {"a": once(f"{{open: {leaf}}}")}), 2) == "failed"


def test_a_kind_called_door_blocks_nothing_in_a_game_without_navigation(tmp_path):
    spawn = "[{agent: a.yaml, at: [100, 100]}, {kind: door, at: [200, 100]}]"
    sim = simulate(tmp_path, {"a": "uses: [steering]\ntree: {seek: [400, 100]}"}, spawn=spawn)
    sim.step(25)
    assert sim.entity(1).position.x > 300


def test_a_users_own_kind_called_door_wins(tmp_path):
    (tmp_path / "own.py").write_text(
        "from bt_ai.packs import Pack\npack = Pack('own')\npack.kind('door', radius=3)\n"
    )
    agents = {"a": "uses: [navigation, ./own.py]\ntree: idle"}
    sim = simulate(tmp_path, agents, spawn="[{agent: a.yaml}, {kind: door}]")
    assert sim.entity(2).radius == 3


def test_an_installed_pack_called_navigation_wins_over_the_bundled_one(tmp_path, monkeypatch):
    (tmp_path / "own_ways.py").write_text("from bt_ai.packs import Pack\npack = Pack('x', 'Mine.')")
    (info := tmp_path / "own-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: own\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[bt_ai.packs]\nnavigation = own_ways:pack\n")
    monkeypatch.setattr("sys.path", [*sys.path, str(tmp_path)])
    assert catalogue.load_pack("navigation").doc == "Mine."


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_two_bodies_that_share_a_doorway_both_arrive_at_its_closed_door(tmp_path, engine):
    body = "uses: [navigation]\nbody: {radius: 8, collides: true}\n"
    agents = {"a": body + "tree: {parallel: [{go_to: nearest(door)}], on_exit: {emit: there}}"}
    spawn = "[{agent: a.yaml, at: [[150, 92], [150, 108]]}, {kind: door, at: [200, 100]}]"
    walls = "walls: [[200, 0, 200, 83], [200, 117, 200, 900]]"
    sim = simulate(tmp_path, agents, walls, spawn=spawn, engine=engine, rate=30)
    sim.step(60)
    assert {event.entity for event in sim.events if event.name == "there"} == {1, 2}
    assert all(each.position.x > 185 for each in sim.entities("a"))


def test_a_door_is_fitted_again_when_its_map_is_reloaded(tmp_path):
    def draw(rows):
        file.write_text(
            f"scenario: s\nuses: [navigation]\nmap: {{plan: {rows}, legend: {{D: door}}}}"
        )

    file = tmp_path / "s.yaml"
    draw(["...", "#D#", "..."])
    sim = bt_ai.Simulation.load(file)
    sim.step()
    (door,) = sim.entities("door")
    assert door.heading == 0
    draw([".#.", ".D.", ".#."])
    sim.reload()
    sim.step()
    assert door.heading == 90
