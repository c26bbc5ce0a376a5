"""Snapshots, reloads and what brains share."""

import json
from pathlib import Path

import pytest

import bt_ai
from support.scripted import Script

WALKER = """agent: walker
params: {pause: 5}
blackboard: {laps: 0, spot: [1, 2], far: inf}
shared: {alarm: false}
tree:
  sequence:
    - set: {laps: laps + 1, spot: "(random(), laps)"}
    - wait: pause ticks
    - {cooldown: 1s, do: {emit: lap}}
"""


def run(brain, ticks):
    return [(brain.tick(0.1), brain.active, dict(brain.blackboard)) for _ in range(ticks)]


def test_a_restored_brain_goes_on_as_the_first_does():
    first, second = bt_ai.loads(WALKER).brain(seed=7), bt_ai.loads(WALKER).brain()
    run(first, 9)
    second.restore(json.loads(json.dumps(first.snapshot(), allow_nan=False)))
    assert (second.branch, second.why("wait")) == (first.branch, first.why("wait"))
    assert run(second, 30) == run(first, 30)


def test_a_version_1_snapshot_still_opens():
    sample = Path(__file__).with_name("brain-v1.json").read_text(encoding="utf-8")
    first, second = bt_ai.loads(WALKER).brain(seed=7), bt_ai.loads(WALKER).brain()
    run(first, 9)
    second.restore(json.loads(sample))
    assert run(second, 30) == run(first, 30)


def test_a_snapshot_of_another_tree_is_refused_unless_told():
    first, other = (bt_ai.loads(t).brain() for t in (WALKER, WALKER + "    - idle\n"))
    run(first, 3)
    with pytest.raises(bt_ai.SnapshotError, match=r"another tree.*sequence/idle"):
        other.restore(first.snapshot())
    other.restore(first.snapshot(), strict=False)
    assert other.active == ["sequence", "wait"]


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 3}, "Upgrade"), ({"format": "x"}, "not a snapshot"), ({"clock": []}, "damaged")],
)
def test_a_bad_snapshot_is_refused_and_changes_nothing(change, words):
    brain = bt_ai.loads(WALKER).brain()
    early = brain.snapshot()
    run(brain, 3)
    before = brain.snapshot()
    with pytest.raises(bt_ai.SnapshotError, match=words):
        brain.restore(early | change)
    assert brain.snapshot() == before


def test_ones_own_objects_are_saved_through_encode_and_decode():
    brain, sprite = bt_ai.loads(WALKER).brain(), object()
    brain.blackboard["spot"] = [sprite]
    with pytest.raises(bt_ai.SnapshotError, match=r"'spot'.*encode="):
        brain.snapshot()
    brain.restore(brain.snapshot(encode=lambda _: "hero"), decode={"hero": sprite}.get)
    assert brain.blackboard["spot"] == [sprite]


def test_brains_of_one_tree_share_only_the_shared_blackboard():
    tree = bt_ai.loads(
        "agent: a\nblackboard: {bag: []}\nshared: {alarm: 0}\ntree: {set: {shared.alarm: 1}}"
    )
    shared = {}
    first, second = tree.brain(shared=shared), tree.brain(shared=shared)
    first.blackboard["bag"].append("key")
    first.tick()
    assert (second.blackboard["bag"], second.shared["alarm"]) == ([], 1)


def test_a_reload_keeps_unchanged_nodes_and_interrupts_removed_ones_once():
    script = Script(dict.fromkeys("abc", "R"))
    before, after = (
        bt_ai.loads(
            f"agent: x\ntree: {{parallel: [{names}, {{wait: 2 ticks}}]}}", leaves=script.leaves
        )
        for names in ("a, b", "c, a")
    )
    brain = before.brain()
    script.next_tick()
    brain.tick()
    brain.reload(after)
    assert script.interrupted == ["!b"]
    for _ in range(2):
        script.next_tick()
        assert script.line(brain.tick()) == "R c a"
    assert brain.active == ["parallel", "c", "a"]


def test_refresh_takes_a_good_save_and_runs_on_after_a_broken_one(tmp_path):
    path = tmp_path / "walker.yaml"
    path.write_text(WALKER, encoding="utf-8")
    tree = bt_ai.load(path)
    brain = tree.brain()
    run(brain, 2)
    assert not tree.refresh()
    path.write_text("", encoding="utf-8")
    assert (tree.refresh(), tree.error) == (False, None)
    path.write_text(WALKER.replace("wait:", "wiat:") + "\n", encoding="utf-8")
    assert not tree.refresh()
    assert "Did you mean 'wait'" in str(tree.error)
    path.write_text(WALKER.replace("pause: 5", "pause: 500"), encoding="utf-8")
    assert tree.refresh()
    assert (tree.error, brain.params["pause"], brain.active) == (None, 500, ["sequence", "wait"])
