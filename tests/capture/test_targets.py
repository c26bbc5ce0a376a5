"""Simulations, Brains and hand-written trees are captured and edited in one way."""

import subprocess
import sys
from types import SimpleNamespace

import py_trees
import pytest

import bt_ai
from bt_ai.capture.buffer import FrameBuffer
from bt_ai.capture.game_target import GameTarget
from bt_ai.capture.places import GameWorld
from bt_ai.capture.simulation_target import SimulationTarget
from bt_ai.declarations.types import EntityRef
from bt_ai.runtime.group import state_of
from bt_ai.session.commands import Force, Move, SetParam, SetValue
from bt_ai.session.edits import apply_edit
from bt_ai.simulation.simulation import run_of

AGENT = """
agent: guard
params: {route: [1, 2], pace: 2}
blackboard: {count: 0, friend: none, seen: []}
shared: {alarm: false}
tree: {name: root, selector: [{name: work, set: {count: count + pace}}]}
"""


def following(target):
    target.follow(lambda: None)
    target.sample_now()
    target.frame()
    return target


@pytest.fixture(params=["simulation", "brain"])
def guard(request, tmp_path):
    if request.param == "brain":
        brain = bt_ai.loads(AGENT).brain(SimpleNamespace(x=1, y=2))
        return following(GameTarget([brain], GameWorld())), brain.tick
    (tmp_path / "guard.yaml").write_text(AGENT, encoding="utf-8")
    text = "scenario: yard\nspawn: [{agent: guard.yaml}]"
    simulation = bt_ai.Simulation.loads(text, name=str(tmp_path / "yard.yaml"))
    return following(SimulationTarget(run_of(simulation))), simulation.step


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (SetParam("guard", "route", 5), "'route' cannot be 5. Give it a list."),
        (SetParam("guard", "pace", float("nan")), "Give it a number."),
        (SetParam("guard", "pase", 1), "'guard' has no param 'pase'. Did you mean 'pace'"),
        (SetValue(1, "count", "abc"), "'count' cannot be 'abc'. Give it a number."),
        (SetValue(1, "count", None), "Give it a number."),
        (SetValue(1, "cont", 1), "Did you mean 'count'"),
        (SetValue(0, "alarm", "abc"), "Give it true or false."),
        (Force(1, "root/wrok", "failure"), "Did you mean 'root/work'"),
    ],
)
def test_a_senseless_edit_is_refused_alike_and_the_next_tick_runs(guard, edit, words):
    target, tick = guard
    with pytest.raises(bt_ai.UsageError, match=words):
        apply_edit(target, edit)
    tick()
    assert target.frame().records[1].blackboard["count"] == 2


def test_edits_are_made_and_told_alike(guard):
    target, tick = guard
    edits = [
        SetValue(1, "count", 2.5),
        SetParam("guard", "pace", 10),
        SetValue(1, "friend", EntityRef(1, "guard")),
        SetValue(1, "friend", None),
        SetValue(0, "alarm", True),
    ]
    assert [apply_edit(target, edit) for edit in edits][:2] == [
        "set count of guard 1 to 2.5",
        "set guard.pace to 10",
    ]
    tick()
    frame = target.frame()
    assert frame.records[1].blackboard == {"count": 12.5, "friend": None, "seen": []}
    assert (frame.params["guard"]["pace"], frame.shared) == (10, {"alarm": True})
    forced = apply_edit(target, Force(1, "root/work", "failure"))
    tick()
    assert (forced, target.frame().branch_of(1)) == ("forced work of guard 1 to failure", None)


def test_a_frame_is_safe_from_later_changes_and_shares_what_has_not_changed(guard):
    target, tick = guard
    tick()
    first = target.frame()
    target.agent(1).blackboard.live["seen"].append(1)
    tick()
    second = target.frame()
    assert [frame.records[1].blackboard["seen"] for frame in (first, second)] == [[], [1]]
    assert first.params is second.params and first.shared is second.shared


def test_a_handwritten_trees_keys_keep_their_types_too():
    py_trees.blackboard.Blackboard.clear()
    py_trees.blackboard.Blackboard.set("level", 3)
    target = following(GameTarget([py_trees.behaviours.Running("root")], GameWorld()))
    for edit, words in [(SetValue(1, "level", "abc"), "a number"), (Move(1, (0, 0)), "own")]:
        with pytest.raises(bt_ai.UsageError, match=words):
            apply_edit(target, edit)
    apply_edit(target, SetValue(1, "level", 4))
    assert py_trees.blackboard.Blackboard.get("level") == 4
    py_trees.blackboard.Blackboard.clear()


def test_a_lone_brains_recording_keeps_its_failure():
    brain = bt_ai.loads("{agent: a, blackboard: {n: 0}, tree: {check: 1 / n > self.hp}}").brain()
    buffer = FrameBuffer.of_brain(brain)
    with pytest.raises(bt_ai.TickError):
        brain.tick()
    failure = buffer.history.frame(1).failure
    assert (failure.agent, "Traceback" in failure.traceback) == (1, True)


def test_a_group_gives_its_own_ids_names_and_ends_of_ticks():
    tree, group = bt_ai.loads(AGENT), bt_ai.Group()
    group.add(tree, id=7, name="Ada")
    group.add(tree, id=3, think_every=3)
    buffer = FrameBuffer(GameTarget(group, GameWorld()), 10**6)
    for _ in range(4):
        group.tick()
    buffer.detach()
    buffer.history.seal()
    frame = buffer.history.frame(4)
    assert [frame.label(id) for id in frame.agents().tolist()] == ["guard 3", "Ada"]
    assert [frame.records[id].trace.tick for id in (3, 7)] == [3, 4]
    assert state_of(group).tick_watchers == []


def test_recording_a_brain_imports_no_world(tmp_path):
    code = f"""
import sys, bt_ai
from bt_ai.capture.buffer import FrameBuffer
brain = bt_ai.loads("{{agent: a, tree: idle}}").brain()
buffer = FrameBuffer.of_brain(brain)
brain.tick()
buffer.save({str(tmp_path / "a.btr")!r})
print([name for name in ("world", "simulation", "crowd") if f"bt_ai.{{name}}" in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
