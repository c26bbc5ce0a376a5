"""Sense, think, act: on both engines."""

import functools

import pytest

import bt_ai
from bt_ai import Status
from bt_ai.simulation.simulation import run_of
from support import worlds

STEERING = "uses: [steering]\n"


@pytest.fixture(params=["py_trees", "crowd"])
def simulate(request, tmp_path):
    return functools.partial(worlds.simulate, tmp_path, engine=request.param)


def test_the_orders_of_a_branch_cut_off_in_the_same_tick_are_dropped(simulate):
    cut, kept = "{until: one, parallel: [{seek: [0, 0]}, succeed]}", "{seek: [0, 0]}"
    sim = simulate({"cut": f"{STEERING}tree: {cut}", "kept": f"{STEERING}tree: {kept}"})
    sim.step(3)
    assert [entity.speed > 0 for entity in sim.entities()] == [False, True]


def test_an_order_lasts_one_tick_so_an_interrupted_move_needs_no_clean_up(simulate):
    sim = simulate({"a": STEERING + "tree: {while: tick < 5, wander: }"})
    sim.step(4)
    assert sim.entity(1).speed > 0
    sim.step(4)
    assert sim.entity(1).speed == 0


def test_the_lowest_id_wins_a_shared_key_and_all_see_it_a_tick_later(simulate):
    agent = "blackboard: {saw: 0}\ntree:\n  sequence:\n"
    agent += "    - set: {shared.by: self.id}\n    - set: {saw: shared.by}"
    sim = simulate({"a": agent}, "shared: {by: 0}", count=3)
    seen = []
    for _ in range(2):
        sim.step()
        seen.append([entity.blackboard["saw"] for entity in sim.entities()])
    assert seen == [[0, 0, 0], [1, 1, 1]]


SLOTTED = """tree:
  selector:
    - {name: inside, while: allowed, slot: door, max: 2, do: {wait: 2 ticks}}
    - {name: queue, idle: }
blackboard: {allowed: true}
"""


def inside(sim):
    return [entity.id for entity in sim.entities() if entity.branch == "inside"]


def test_a_slot_admits_at_most_its_number_and_everyone_in_turn(simulate):
    sim, turns = simulate({"a": SLOTTED}, count=5), []
    for _ in range(10):
        sim.step()
        turns.append(inside(sim))
    assert turns == [[]] + [[1, 2]] * 3 + [[3, 4]] * 3 + [[1, 5]] * 3


@pytest.mark.parametrize("ending", ["interrupted", "removed", "offstage"])
def test_a_slot_is_freed_however_its_child_ends(simulate, ending):
    sim = simulate({"a": SLOTTED.replace("{wait: 2 ticks}", "idle")}, count=3)
    sim.step(2)
    if ending == "interrupted":
        sim.entity(1).blackboard["allowed"] = False
    elif ending == "removed":
        sim.remove(1)
    else:
        sim.entity(1).present = False
    sim.step(2)
    assert inside(sim) == [2, 3]


def test_thinking_every_fifth_tick_is_staggered_and_all_move_on_every_tick(simulate):
    agent = STEERING + "tree: {parallel: [wander, {repeat: forever, do: {emit: thought}}]}"
    sim = simulate({"a": agent}, spawn="[{agent: a.yaml, count: 100, think_every: 5}]")
    sim.step(5)
    for _ in range(5):
        before = [entity.position for entity in sim.entities()]
        sim.step()
        assert sum(event.tick == sim.tick for event in sim.events) == 20
        assert all(e.position != was for e, was in zip(sim.entities(), before, strict=True))


def test_one_who_is_far_away_sleeps_is_interrupted_once_and_wakes(simulate):
    closed = []

    @bt_ai.action
    def watch(agent):
        try:
            while True:
                yield
        finally:
            closed.append(agent.id)

    spawn = (
        "[{agent: a.yaml, at: [0, 0], sleep: {beyond: 50, from: lamp}}, {kind: lamp, at: [9, 0]}]"
    )
    sim = simulate({"a": "tree: watch"}, spawn=spawn, leaves=[watch])
    (agent, lamp), states = sim.entities(), []
    for place in (10, 200, 200, 10):
        lamp.position = (place, 0)
        sim.step()
        states.append((agent.asleep, agent.active))
    assert states == [(False, ["watch"]), (True, []), (True, []), (False, ["watch"])]
    assert closed == [agent.id]


def lamp_and_sleeper(simulate, text="tree: idle"):
    sleep = "sleep: {beyond: 50, from: lamp, margin: 20}"
    spawn = f"[{{agent: a.yaml, at: [0, 0], {sleep}}}, {{kind: lamp, at: [9, 0]}}]"
    return simulate({"a": text}, spawn=spawn)


def sleeps_with_the_lamp_at(sim, *places):
    states = []
    for place in places:
        sim.entity(2).position = (place, 0)
        sim.step()
        states.append(sim.entity(1).asleep)
    return states


def test_within_the_margin_of_sleep_one_stays_as_it_was(simulate):
    states = sleeps_with_the_lamp_at(lamp_and_sleeper(simulate), 51, 70, 71, 69, 51, 50, 69)
    assert states == [False, False, True, True, True, False, False]


def test_a_snapshot_keeps_the_margin_of_sleep_and_who_sleeps_within_it(simulate):
    sim = lamp_and_sleeper(simulate)
    sleeps_with_the_lamp_at(sim, 80, 60)
    saved = sim.snapshot()
    sleeps_with_the_lamp_at(sim, 10)
    sim.restore(saved)
    assert sleeps_with_the_lamp_at(sim, 60, 50, 60) == [True, False, False]


def test_one_whose_tree_reads_the_keys_stays_awake_while_it_is_played(simulate):
    sim = lamp_and_sleeper(simulate, "uses: [controls]\ntree: move_by_keys")
    assert sleeps_with_the_lamp_at(sim, 200) == [True]
    sim.entity(1).piloted = True
    assert sleeps_with_the_lamp_at(sim, 200) == [False]


def test_a_moved_entity_is_seen_in_its_new_place_on_the_next_tick(simulate):
    sim = simulate({"a": STEERING + "remember: {gap: distance(nearest(a))}\ntree: idle"}, count=2)
    sim.step()
    sim.entity(1).position, sim.entity(2).position = (10, 10), (13, 14)
    sim.step()
    assert sim.entity(1).blackboard["gap"] == 5


def test_one_who_has_been_removed_is_nobody(simulate):
    agent = (
        STEERING + "remember: {prey: prey or nearest(a), gap: distance(prey)}\ntree: {seek: prey}"
    )
    sim = simulate(
        {"a": agent.replace("prey or nearest(a)", "nearest(a) if tick == 1 else prey")}, count=2
    )
    sim.step()
    sim.remove(sim.entity(2))
    sim.step()
    assert sim.entity(1).blackboard["gap"] == float("inf")
    assert "prey was nobody" in sim.entity(1).why("seek")
    assert sim.spawn("a").id == 3


def test_a_users_leaf_reads_senses_and_gives_orders(simulate):
    @bt_ai.action
    def fetch(agent, kind: bt_ai.Kind):
        while agent.order("arrive", agent.sense("nearest", kind), within=2) == Status.RUNNING:
            yield
        agent.emit("fetched", gap=agent.sense("distance", (40, 0)))

    spawn = "[{agent: a.yaml, at: [0, 0]}, {kind: ball, at: [40, 0]}]"
    sim = simulate({"a": STEERING + "tree: {once: {fetch: ball}}"}, spawn=spawn, leaves=[fetch])
    sim.step(30)
    (event,) = sim.events
    assert (event.name, event.entity, sim.metrics["fetched"]) == ("fetched", 1, 1)
    assert event.data["gap"] <= 2


def test_a_leaf_cannot_change_the_world(simulate):
    @bt_ai.action
    def teleport(agent):
        agent.position = (0, 0)

    with pytest.raises(bt_ai.TickError, match="read-only"):
        simulate({"a": "tree: teleport"}, leaves=[teleport]).step()


@pytest.mark.parametrize(
    "node", ["{check: hp < 3}", "{seek: hp}", "{wait: hp}", "{set: {hp: hp + 1}}"]
)
def test_an_error_in_one_agent_is_located_and_spares_the_others(simulate, node):
    node = node.replace("seek: hp", "seek: hp * (1, 1)").replace("hp * (1, 1)", '"hp * (1, 1)"')
    tree = f"{{parallel: [wander, {{name: faulty, force_success: {node}}}, {{emit: done}}]}}"
    sim = simulate({"a": f"{STEERING}blackboard: {{hp: 1}}\ntree: {tree}"}, count=3)
    sim.entity(2).blackboard["hp"] = "full"
    with pytest.raises(bt_ai.TickError, match=r"a.yaml:4:\d+: '\w+' of a 2 failed on tick 1"):
        sim.step()
    assert [event.entity for event in sim.events] == [1, 3]
    assert [bool(entity.active and entity.speed) for entity in sim.entities()] == [
        True,
        False,
        True,
    ]
    assert (sim.entity(2).speed, sim.entity(2).blackboard["hp"]) == (0, "full")
    sim.entity(2).blackboard["hp"] = 1
    sim.step()
    assert "wander" in sim.entity(2).active


def test_an_array_form_is_called_once_for_a_crowd_and_gives_the_same_run(tmp_path):
    calls = []

    @bt_ai.condition
    def east_of(agent, x: float):
        return agent.position.x > x

    @bt_ai.action
    def rest(agent):
        return Status.RUNNING

    @bt_ai.array_form(east_of)
    def all_east_of(world, rows, x):
        calls.append(len(rows))
        return world.position[rows, 0] > x

    bt_ai.array_form(rest)(lambda world, rows: Status.RUNNING)
    agents = {"a": STEERING + "tree: {selector: [{while: east_of(500), rest: }, wander]}"}
    sims = [
        worlds.simulate(tmp_path, agents, count=20, engine=engine, leaves=[east_of, rest])
        for engine in ("py_trees", "crowd")
    ]
    for sim in sims:
        sim.step(3)
    assert calls == [20] * 3
    assert sims[0].digest() == sims[1].digest()


def test_a_forced_result_stands_in_for_a_node_until_it_is_released(simulate):
    sim = simulate(
        {"a": "tree: {selector: [{name: hi, sequence: [idle]}, {name: lo, idle: }]}"}, count=2
    )
    engine, seen = run_of(sim).groups["a"].engine, []
    for forced in (None, lambda: Status.FAILURE, lambda: Status.RUNNING, None):
        engine.force(1, 1, forced)
        sim.step()
        seen.append(sim.entity(1).active[1:])
    assert seen == [["hi", "idle"], ["lo"], ["hi"], ["hi", "idle"]]
    assert engine.outcomes(2)[0].tolist() == [1, 2]


def test_a_reload_restarts_a_running_leaf_whose_code_was_edited(simulate, tmp_path):
    code = "import bt_ai\n@bt_ai.action\ndef say(agent):\n"
    code += "  while True:\n    agent.emit({!r})\n    yield"
    (tmp_path / "mine.py").write_text(code.format("old"), encoding="utf-8")
    sim = simulate({"a": "uses: [./mine.py]\ntree: say"})
    sim.step()
    (tmp_path / "mine.py").write_text(code.format("new"), encoding="utf-8")
    sim.reload()
    sim.step()
    assert [event.name for event in sim.events] == ["old", "new"]
