import json
import math

import pytest

import bt_ai
from support.fights import ENGINES, arena, keys, once

pytestmark = pytest.mark.parametrize("engine", ENGINES)
DUMMY = """body: {max_health: 100}
blackboard: {hits: []}
handlers: [{on: hit, set: {hits: 'append(hits, [message.value, message.sender.id])'}}]"""


def healths(sim, kind="dummy"):
    return [each.health for each in sim.entities(kind)]


def test_allies_share_a_team_and_one_with_none_is_neither(tmp_path, engine):
    agent = "remember: {n: '[count(allies), count(enemies), nearest(enemies).team, self.team]'}"
    spawn = [
        f"a at: [{x}, 0], body: {{team: {t}}}" for x, t in enumerate(["red", "red", "blue", "none"])
    ]
    sim = arena(tmp_path, {"a": agent}, spawn, engine=engine)
    sim.step()
    assert [keys(sim, id, "n") for id in (1, 3, 4)] == [
        [1, 1, "blue", "red"], [0, 2, "red", "blue"], [0, 0, None, None],
    ]  # fmt: skip
    sim.entity(4).team = "green"
    sim.step()
    assert keys(sim, 3, "n") == [0, 3, "red", "blue"] and sim.entity(4).team == "green"


@pytest.mark.parametrize("speed", [50, 1e6])
@pytest.mark.parametrize(("wall", "expected"), [(400, [100, 75, 100]), (150, [100, 100, 100])])
def test_a_shot_passes_allies_and_stops_at_a_wall_or_the_first_other(
    tmp_path, engine, speed, wall, expected
):
    gunner = "body: {team: red}\n" + once(
        f"{{shoot: {{target: [300, 50], damage: 25, speed: {speed}}}}}"
    )
    spawn = ["gunner at: [100, 50]", "dummy at: [130, 50], body: {team: red}"]
    spawn += ["dummy at: [[200, 54], [212, 50]]"]
    walls = f"walls: [[{wall}, 0, {wall}, 100]]"
    sim = arena(tmp_path, {"gunner": gunner, "dummy": DUMMY}, spawn, walls, engine=engine)
    sim.step(40)
    assert healths(sim) == expected
    assert keys(sim, 3, "hits") == [[25, 1]] * (wall == 400)


def test_each_shot_of_a_volley_spreads_on_its_own(tmp_path, engine):
    shot = "{shoot: {target: [300, 300], damage: 1, spread: 40}}"
    agents = {"gunner": once(*[shot] * 30), "dummy": DUMMY}
    spawn = [
        "gunner at: [200, 300]",
        "dummy at: [[300, 278], [300, 322], [300, 370]], body: {radius: 20}",
    ]
    sim = arena(tmp_path, agents, spawn, engine=engine)
    sim.step(5)
    left, right, wide = healths(sim)
    assert left < 95 and right < 95 and wide == 100


def test_many_shots_find_their_targets_across_a_wrapped_edge(tmp_path, engine):
    agents = {
        "gunner": once("{shoot: 'self.position + (30, 0)'}"),
        "dummy": "body: {max_health: 100}",
    }
    spawn = [
        f"{n} at: {[[x, 5 * y] for y in range(150)]}, body: {{radius: 2}}"
        for n, x in (("gunner", 990), ("dummy", 40))
    ]
    sim = arena(tmp_path, agents, spawn, engine=engine)
    sim.step(3)
    assert healths(sim) == [90] * 150


@pytest.mark.parametrize(
    ("x", "reason"),
    [
        (75, ""),
        (60, "dummy 2 is 40 away, beyond its reach of 30"),
        (125, "dummy 2 is behind a wall"),
    ],
)
def test_a_strike_needs_reach_and_a_clear_line(tmp_path, engine, x, reason):
    agents = {"a": "tree: {strike: nearest(dummy)}", "dummy": DUMMY}
    spawn = ["a at: [100, 50]", f"dummy at: [{x}, 50]"]
    sim = arena(tmp_path, agents, spawn, "walls: [[110, 0, 110, 100]]", engine=engine)
    sim.step()
    assert healths(sim) == [100 if reason else 90]
    assert reason in sim.entity(1).why("strike")


def test_a_blast_spares_itself_allies_and_the_sheltered(tmp_path, engine):
    agents = {
        "a": "body: {team: red, max_health: 5}\n" + once("{blast: {radius: 50}}"),
        "dummy": DUMMY,
    }
    spawn = ["a at: [100, 50]", "dummy at: [[50, 50], [49, 50], [130, 50]]"]
    spawn += ["dummy at: [90, 50], body: {team: red}"]
    sim = arena(tmp_path, agents, spawn, "walls: [[110, 0, 110, 100]]", engine=engine)
    sim.step()
    assert healths(sim) + healths(sim, "a") == [90, 100, 100, 100, 5]


@pytest.mark.parametrize(("amount", "left"), [(0, []), (30, [20]), (500, [100])])
def test_damage_and_healing_are_summed_before_death_is_tested(tmp_path, engine, amount, left):
    agents = {
        "a": once("{strike: {target: nearest(dummy), damage: 55}}"),
        "medic": once(f"{{heal: {{target: nearest(dummy), amount: {amount}}}}}"),
        "dummy": DUMMY,
    }
    spawn = ["a at: [[0, 9], [9, 0]]", "dummy at: [9, 9]", "medic at: [90, 9]"]
    sim = arena(tmp_path, agents, spawn, engine=engine)
    sim.step()
    assert healths(sim) == left
    assert [(e.entity, e.data["by"]) for e in sim.events if e.name == "killed"] == [(3, 1)] * (
        not left
    )


@pytest.mark.parametrize("weapon", ["strike", "shoot"])
def test_a_door_with_health_can_be_broken(tmp_path, engine, weapon):
    tree = f"tree: {{selector: [{{{weapon}: nearest(door)}}, {{go_to: [300, 50]}}]}}"
    spawn = ["a at: [100, 50]", "door at: [125, 50], body: {max_health: 30, locked: true}"]
    walls = "world: {edges: bounce}\nwalls: [[125, 0, 125, 30], [125, 70, 125, 800]]"
    sim = arena(tmp_path, {"a": tree}, spawn, walls, uses="navigation, combat", engine=engine)
    sim.step(40)
    assert not sim.entities("door") and sim.entity(1).position.x > 290


def test_killed_handlers_run_before_it_leaves_and_can_set_off_others(tmp_path, engine):
    barrel = "body: {max_health: 10}\nhandlers: [{on: killed, blast: {radius: 60}}]"
    spawn = ["a at: [0, 9]", "barrel at: [[20, 9], [70, 9], [120, 9], [190, 9]]"]
    agents = {"a": once("{strike: nearest(barrel)}"), "barrel": barrel}
    sim, left = arena(tmp_path, agents, spawn, engine=engine), []
    for _ in range(4):
        sim.step()
        left.append(len(sim.entities("barrel")))
    assert left == [3, 2, 1, 1]


PHOENIX = """body: {max_health: 20, respawn_time: 0.5, team: birds}
blackboard: {starts: 0}
handlers: [{on: killed, emit: mourned}]
tree:
  selector:
    - {on: omen, keep: 100s, if: self.position.x == 100 and time > 0.5, emit: haunted}
    - on_exit: {emit: left}
      sequence: [{cooldown: 100s, do: {set: {starts: starts + 1}}}, {seek: [400, 50]}]
"""


def test_a_respawn_starts_the_body_tree_inbox_and_blackboard_afresh(tmp_path, engine):
    killer = once("{wait: 0.3s}", "{strike: {target: nearest(phoenix), damage: 50, reach: 999}}")
    spawn = ["phoenix at: [100, 50], blackboard: {starts: 7}", "a at: [0, 0]"]
    sim = arena(tmp_path, {"phoenix": PHOENIX, "a": killer}, spawn, engine=engine)
    sim.entity(1).send("omen")
    while "killed" not in sim.metrics:
        sim.step()
    died, saved = sim.tick, json.loads(json.dumps(sim.snapshot()))
    assert not sim.entity(1) and sim.metrics["mourned"] == sim.metrics["left"] == 1
    sim.restore(saved)
    while not sim.entity(1):
        sim.step()
    bird = sim.entity(1)
    assert (sim.tick - died, bird.health, bird.team, keys(sim, 1, "starts")) == (5, 20, "birds", 8)
    assert bird.position.x == pytest.approx(104) and "haunted" not in sim.metrics


def test_cover_is_the_nearest_place_on_foot_that_hides_the_whole_body(tmp_path, engine):
    hider = """blackboard: {spot: none}
remember: {exposed: 'clear_line(self, nearest(gun))', near: 'cover_from(nearest(gun), 20)'}
tree: {sequence: [{set: {spot: cover_from(nearest(gun))}}, {go_to: spot}, idle]}"""
    spawn = ["hider at: [300, 200]", "gun at: [100, 100]"]
    scenery = "obstacles: [{at: [250, 100], radius: 15}]"
    sim = arena(
        tmp_path,
        {"hider": hider},
        spawn,
        scenery,
        uses="navigation, perception, combat",
        engine=engine,
    )
    sim.step()
    assert keys(sim, 1, "exposed", "near") == (True, None)
    sim.step(30)
    assert keys(sim, 1, "exposed", "near") == (False, sim.entity(1).position)
    assert math.dist(sim.entity(1).position, (300, 200)) < 100


def test_hive_beside_combat_is_a_load_error_that_says_why(tmp_path, engine):
    message = "cannot be used together: each keeps its own 'health', 'max_health'"
    with pytest.raises(bt_ai.LoadError, match=message):
        arena(tmp_path, {"a": ""}, ["a"], uses="hive, combat", engine=engine)
    with pytest.raises(bt_ai.LoadError, match=message):
        arena(tmp_path, {"a": ""}, ["a"], "uses: [hive]", engine=engine)


def test_a_users_own_key_param_and_leaf_win_over_the_packs(tmp_path, engine):
    @bt_ai.action
    def shoot(agent):
        agent.emit("bang")

    agent = "params: {sight: 3}\nblackboard: {health: 4, n: 0}\n" + once(
        "shoot", "{set: {n: health + sight}}"
    )
    sim = arena(tmp_path, {"a": agent}, ["a"], leaves=[shoot], engine=engine)
    sim.step()
    assert (keys(sim, 1, "n"), sim.metrics["bang"]) == (7, 1)
