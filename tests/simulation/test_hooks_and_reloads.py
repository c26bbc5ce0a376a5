"""`on_exit` runs once however a node ends, and a reload is whole or not at all."""

import json

import py_trees
import pytest

import bt_ai
from support.worlds import simulate

NESTED = (
    "{name: outer, on_exit: {emit: outer}, sequence: [{name: inner, on_exit: {emit: inner}, %s}]}"
)


@pytest.fixture(params=["py_trees", "crowd"])
def start(request, tmp_path):
    return lambda text, **options: simulate(tmp_path, {"a": text}, engine=request.param, **options)


@pytest.fixture
def save(tmp_path):
    return lambda text: (tmp_path / "a.yaml").write_text(f"agent: a\n{text}", encoding="utf-8")


def names(game):
    return [event.name for event in game.events]


@bt_ai.action
def explode(agent):
    raise ValueError("boom")


@bt_ai.action
def hold(agent):
    try:
        while True:
            yield
    finally:
        raise RuntimeError("clean-up failed")


class Fussy(py_trees.behaviour.Behaviour):
    def __init__(self, name, size):
        super().__init__(name)
        if size < 0:
            raise ValueError("too small")

    def update(self):
        return bt_ai.Status.RUNNING


def test_removal_runs_the_exits_and_their_sends_and_writes_stand(start):
    handler = "shared: {left: 0}\nhandlers: [{on: bye, emit: heard}]\n"
    sim = start(
        handler + "tree: {idle: , on_exit: {sequence: [{send: bye}, {add: {shared.left: 1}}]}}",
        count=2,
    )
    sim.step()
    sim.remove(1)
    assert sim.shared["left"] == 1
    sim.step()
    assert [(event.name, event.entity) for event in sim.events] == [("heard", 2)]


def test_sleep_runs_the_exits_once(start):
    spawn = [{"agent": "a.yaml", "at": [0, 0], "sleep": {"beyond": 50, "from": "lamp"}}]
    sim = start(
        "tree: " + NESTED % "idle: ", spawn=json.dumps([*spawn, {"kind": "lamp", "at": [9, 0]}])
    )
    sim.step()
    sim.entity(2).position = (300, 0)
    sim.step(3)
    assert names(sim) == ["inner", "outer"]


def test_an_error_runs_the_exits_of_nodes_that_started_in_that_very_tick(start):
    sim = start("tree: " + NESTED % "explode: ", leaves=[explode])
    with pytest.raises(bt_ai.TickError, match="boom"):
        sim.step()
    assert names(sim) == ["inner", "outer"]


def test_a_restore_runs_no_exit_and_the_restored_node_still_has_its_own(start):
    sim = start("tree: " + NESTED % "wait: 2 ticks")
    sim.step()
    sim.restore(sim.snapshot())
    assert names(sim) == []
    sim.step(2)
    assert names(sim) == ["inner", "outer"]


def test_a_reload_runs_the_exits_of_only_the_nodes_that_it_drops(start, save):
    sim = start("tree: " + NESTED % "idle: ")
    sim.step()
    save("tree: " + NESTED % "wait: 9s")
    sim.reload()
    assert names(sim) == ["inner"]


def test_stop_runs_a_lone_brains_exits_inner_first():
    brain = bt_ai.loads("agent: a\ntree: " + NESTED % "idle: ").brain()
    brain.tick()
    brain.restore(brain.snapshot())
    brain.stop()
    brain.stop()
    assert names(brain) == ["inner", "outer"]


@pytest.mark.parametrize(("ending", "moves"), [("succeed", True), ("idle", False)])
def test_an_exit_steers_unless_an_interruption_ran_it(start, ending, moves):
    child = f"{{{ending}: , on_exit: {{seek: [500, 0]}}}}"
    spawn = "[{agent: a.yaml, at: [100, 0], heading: 0}]"
    sim = start(f"uses: [steering]\ntree: {{for: 0s, do: {child}}}", spawn=spawn)
    sim.step()
    assert (sim.entity(1).speed > 0) is moves


def test_all_agents_take_the_new_tree_though_a_clean_up_raises(start, save):
    sim = start("tree: hold", leaves=[hold], count=3)
    sim.step()
    save("tree: {emit: new}")
    with pytest.raises(bt_ai.TickError, match="clean-up failed"):
        sim.reload()
    sim.step()
    assert sim.metrics["new"] == 3


def test_nothing_changes_if_a_constructor_raises_and_the_next_good_save_works(tmp_path, save):
    sim = simulate(tmp_path, {"a": "params: {n: 1}\ntree: {emit: old}"}, leaves=[Fussy], count=2)
    save("params: {n: -1}\ntree: {Fussy: n}")
    with pytest.raises(bt_ai.TickError, match="too small"):
        sim.reload()
    sim.step()
    assert (sim.metrics["old"], sim.entity(2).params["n"]) == (2, 1)
    save("params: {n: 2}\ntree: {Fussy: n}")
    sim.reload()
    sim.step()
    assert [each.active for each in sim.entities()] == [["Fussy"]] * 2


def test_a_refresh_that_one_brain_cannot_take_is_taken_by_none(tmp_path, save):
    save("params: {n: 1}\ntree: {emit: old}")
    tree = bt_ai.load(tmp_path / "a.yaml", leaves=[Fussy])
    brains = [tree.brain(), tree.brain(params={"n": -1})]
    save("params: {n: 1}\ntree: {Fussy: n}\n\n")
    assert not tree.refresh() and "too small" in str(tree.error)
    for brain in brains:
        brain.tick()
    assert [names(brain) for brain in brains] == [["old"]] * 2
    save("params: {n: 1}\ntree: {emit: newest}")
    assert tree.refresh() and tree.error is None


def test_an_agent_whose_behaviour_cannot_be_made_does_not_stop_the_others(tmp_path):
    sim = simulate(tmp_path, {"a": "params: {n: 1}\ntree: {Fussy: n}"}, leaves=[Fussy])
    saved = sim.snapshot()
    saved["agents"]["a"]["params"]["n"] = -1
    sim.restore(saved)
    with pytest.raises(bt_ai.TickError, match="too small"):
        sim.step()
    saved["agents"]["a"]["params"]["n"] = 1
    sim.restore(saved)
    sim.step()
    assert sim.entity(1).active == ["Fussy"]
