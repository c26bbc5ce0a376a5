import json
from pathlib import Path

import pytest

import bt_ai
from support.worlds import simulate

HUNTER = {
    "hunter": """uses: [steering]
params: {patience: 2}
blackboard: {prey: none, best: inf, trail: []}
tree:
  sequence:
    - set: {prey: nearest(hunter), trail: "[self.position, 'here']"}
    - emit: chosen
    - {slot: chase, max: 2, do: {for: patience, do: {pursue: prey}}}
"""
}


def hunt(folder, **options):
    return simulate(folder, HUNTER, "shared: {alarm: 1}\nwalls: [[0, 0, 9, 9]]", count=3, **options)


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_a_version_1_snapshot_still_opens(tmp_path, engine):
    sample = Path(__file__).with_name("simulation-v1.json").read_text(encoding="utf-8")
    straight, restored = hunt(tmp_path, seed=1), hunt(tmp_path, engine=engine)
    straight.step(7)
    restored.restore(json.loads(sample))
    for sim in (straight, restored):
        sim.step(20)
    assert restored.events == straight.events
    for old, new in zip(restored.entities(), straight.entities(), strict=True):
        assert (old.active, old.blackboard["prey"]) == (new.active, new.blackboard["prey"])
        assert old.position == pytest.approx(new.position)


def test_a_snapshot_of_another_scenario_or_tree_is_refused(tmp_path):
    saved = hunt(tmp_path).snapshot()
    with pytest.raises(bt_ai.SnapshotError, match="not of 'ripoff'"):
        bt_ai.Simulation.load("ripoff").restore(saved)
    with pytest.raises(bt_ai.SnapshotError, match="another tree"):
        simulate(tmp_path, {"hunter": "tree: idle"}).restore(saved)


@pytest.mark.parametrize(
    "part", ["columns", "agents", "breeds", "events", "size", "next_id", "metrics"]
)
def test_a_damaged_snapshot_is_refused_and_changes_nothing(tmp_path, part):
    sim = hunt(tmp_path)
    saved = sim.snapshot()
    sim.step(3)
    before = sim.digest()
    with pytest.raises(bt_ai.SnapshotError, match="damaged"):
        sim.restore(saved | {part: 1})
    assert sim.digest() == before


def test_the_digest_follows_entities_blackboards_and_active_nodes(tmp_path):
    sim = hunt(tmp_path)
    sim.step(3)
    saved, digests = sim.snapshot(), {sim.digest()}
    sim.entity(1).heading += 1e-9
    digests.add(sim.digest())
    sim.restore(saved)
    sim.entity(1).blackboard["best"] = 1
    digests.add(sim.digest())
    saved["agents"]["hunter"]["nodes"].clear()
    sim.restore(saved)
    assert len(digests | {sim.digest()}) == 4
