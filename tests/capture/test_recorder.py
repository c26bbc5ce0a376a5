"""The flight recorder."""

import enum
import textwrap
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import py_trees
import pygame
import pytest
from click.testing import CliRunner

import bt_ai
from bt_ai.cli.main import main
from bt_ai.frames.stored_values import frozen
from bt_ai.recording.store import Recording
from bt_ai.runtime.brain import watchers_of
from support.link import until

COUNTER = """
agent: counter
blackboard: {count: 0}
tree:
  selector:
    - {name: rest, while: count % 7 > 4, set: {count: count + 1}}
    - {name: work, if: self.hp > 0, set: {count: count + 1}}
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made, record = [], bt_ai.record
    monkeypatch.setattr(bt_ai, "record", lambda *a, **k: made.append(record(*a, **k)) or made[-1])
    yield
    for recorder in made:
        recorder.close()


def counters(count=2):
    tree = bt_ai.loads(COUNTER, name="counter.yaml")
    return [tree.brain(SimpleNamespace(hp=5, position=(n, 2 * n))) for n in range(count)]


def play(brains, ticks, dt=0.1):
    for _ in range(ticks):
        for brain in brains:
            brain.tick(dt)


def frames_in(path):
    with closing(Recording(path)) as recording:
        return list(recording.history.frames())


@pytest.mark.parametrize("last", ["2s", 2, "2000 ms", "20 ticks"])
def test_it_keeps_the_latest_ticks_and_each_is_as_the_brains_told_it(last):
    brains, told = counters(), {}
    recorder = bt_ai.record(brains, last=last)
    for tick in range(1, 51):
        play(brains, 1)
        told[tick] = (brains[1].branch, dict(brains[1].blackboard))
    recorder.save("bug.btr")
    frames = frames_in("bug.btr")
    assert {f.tick: (f.branch_of(2), f.records[2].blackboard) for f in frames} == {
        tick: told[tick] for tick in range(30, 51)
    }
    assert (frames[0].scene.rate, frames[0].columns["position"].tolist()) == (10, [[0, 0], [1, 2]])
    answer = CliRunner().invoke(main, ["why", "bug.btr", "--tick", "5s", "--agent", "2"])
    assert answer.output == f"counter 2, tick 50:\n{brains[1].why()}\n"


def test_memory_bounds_what_is_kept():
    brains = counters(100)
    recorder = bt_ai.record(brains, last="1000s", memory=1_000_000)
    play(brains, 120)
    recorder.save("bug.btr")
    ticks = [frame.tick for frame in frames_in("bug.btr")]
    assert ticks[-1] == 120 and 20 < len(ticks) < 100


def test_with_a_path_it_writes_the_whole_run_and_lets_go_when_closed():
    brains = counters()
    with bt_ai.record(brains, "run.btr", last=1) as recorder:
        play(brains, 130)
        with pytest.raises(bt_ai.UsageError, match="close"):
            recorder.save("run.btr")
    play(brains, 5)
    assert [frame.tick for frame in frames_in("run.btr")] == list(range(131))


def test_the_first_error_is_saved_before_it_reaches_the_game():
    brains = counters(3)
    bt_ai.record(brains, on_error="crash.btr")
    play(brains, 2)
    del brains[1].agent.hp
    for _ in range(2):
        with pytest.raises(bt_ai.TickError):
            play(brains, 1)
    last = frames_in("crash.btr")[-1]
    assert (last.tick, last.failure.agent, "hp" in last.failure.message) == (3, 2, True)


def test_trouble_in_the_recorder_is_logged_once_and_never_reaches_the_game(caplog):
    brains = counters()
    recorder = bt_ai.record(brains, position=lambda agent: agent.place)
    play(brains, 3)
    assert (len(caplog.records), "no attribute 'place'" in recorder.error) == (1, True)
    with pytest.raises(bt_ai.UsageError, match="no tick has been recorded"):
        recorder.save("a.btr")


def test_simulations_and_handwritten_trees_are_recorded_too():
    simulation, root = bt_ai.Simulation.load("ripoff"), py_trees.behaviours.Running("wait")
    for name, recorded, tick in [("a", simulation, simulation.step), ("b", root, root.tick_once)]:
        with bt_ai.record(recorded, last="3 ticks") as recorder:
            for _ in range(9):
                tick()
        recorder.save(f"{name}.btr")
        assert [frame.tick for frame in frames_in(f"{name}.btr")] == [6, 7, 8, 9]


def test_agents_may_come_and_go_and_have_keys_of_their_own():
    brains = []
    recorder = bt_ai.record(brains)
    brains += counters(3)
    until(lambda: watchers_of(brains[2]))
    brains[1].blackboard["extra"] = 1
    play(brains, 2)
    del brains[0]
    play(brains, 2)
    recorder.save("a.btr")
    records = frames_in("a.btr")[-1].records
    assert {id: record.blackboard for id, record in records.items()} == {
        2: {"count": 4, "extra": 1},
        3: {"count": 4},
    }


@pytest.mark.parametrize("huge", [None, list(range(200_000))])
def test_any_value_is_kept_as_it_was_in_its_tick(huge):
    class Shy:
        def __repr__(self):
            raise OSError

    endless = []
    endless.append(endless)
    values = {
        "vector": pygame.Vector2(1, 2),
        "nested": {"a": [1, (2.5, None)], "b": {3}},
        "array": np.arange(3),
        "mood": enum.Enum("Mood", "CALM").CALM,
        "code": [len, tuple, Shy],
        "shy": Shy(),
        "endless": endless,
        "huge": huge,
    }
    (brain,) = counters(1)
    recorder = bt_ai.record(brain)
    brain.blackboard.update(values)
    brain.tick()
    expected = {key: repr(frozen(value)) for key, value in values.items()}
    values["vector"].x, values["array"][0] = 9, 9
    values["nested"]["a"].clear()
    recorder.save("a.btr")
    kept = frames_in("a.btr")[-1].records[1].blackboard
    assert {key: repr(kept[key]) for key in values} == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"last": "30"}, "last= must be a duration"),
        ({"last": "30 parsecs"}, "last= must be a duration"),
        ({"last": float("nan")}, "last= must be a duration"),
        ({"memory": 64}, "in bytes"),
        ({"on_error": "nowhere/a.btr"}, "there is no folder"),
        ({"on_error": True}, "needs a file name"),
    ],
)
def test_a_wrong_call_is_refused_at_once(options, words):
    with pytest.raises(bt_ai.Error, match=words):
        bt_ai.record(counters(), **options)


def test_a_group_is_recorded_with_its_ids_its_messages_and_its_staggered_thinking():
    text = """
        agent: guard
        tree:
          selector:
            - {name: alert, on: alarm, idle: }
            - {if: self.sees, send: alarm}
        """
    tree, group = bt_ai.loads(textwrap.dedent(text)), bt_ai.Group(seed=1)
    recorder = bt_ai.record(group)
    agents = [SimpleNamespace(sees=n == 1, position=(n, 0)) for n in range(3)]
    brains = [group.add(tree, agent, think_every=2) for agent in agents]
    group.remove(brains[0])
    for _ in range(6):
        group.tick(0.1)
    recorder.save("a.btr")
    frames = frames_in("a.btr")
    assert [frame.tick for frame in frames] == list(range(7))
    assert {id: frames[-1].branch_of(id) for id in frames[-1].agents().tolist()} == {
        2: brains[1].branch,
        3: "alert",
    }
    assert sorted(record.trace.tick for record in frames[-1].records.values()) == [5, 6]
    assert {each[1:4] for frame in frames for each in frame.messages} == {("alarm", 2, 3)}
    assert frames[-1].time == pytest.approx(0.6)
