"""Snapshots that were taken before a scenario's files were changed."""

import pytest

import bt_ai

AGENT = "agent: a\nblackboard: {n: 0}\ntree: %s"
SCENARIO = "scenario: s\nspawn: [{agent: a.yaml}]\n"
TREES = ["{set: {n: n + 1}}", "{sequence: [set: {n: n + 10}]}", "{selector: [set: {n: n + 100}]}"]


@pytest.fixture(params=["py_trees", "crowd"])
def load(request, tmp_path):
    """Loads one of three editions, which add 1, 10 and 100 on each tick."""
    for edition, tree in enumerate(TREES):
        (folder := tmp_path / str(edition)).mkdir()
        (folder / "a.yaml").write_text(AGENT % tree, encoding="utf-8")
        earlier = [f"../{each}/s.yaml" for each in range(edition)]
        (folder / "s.yaml").write_text(f"{SCENARIO}earlier: {earlier}", encoding="utf-8")
    return lambda n: bt_ai.Simulation.load(tmp_path / str(n) / "s.yaml", engine=request.param)


def added_by_a_tick(sim):
    before = sim.entities("a")[0].blackboard["n"]
    sim.step()
    return sim.entities("a")[0].blackboard["n"] - before


def test_a_snapshot_goes_on_with_the_files_that_it_was_taken_with(load):
    sim = load(2)
    for edition, added in [(0, 1), (2, 100), (1, 10), (0, 1)]:
        sim.restore(load(edition).snapshot())
        assert added_by_a_tick(sim) == added


def test_saved_again_it_keeps_its_edition_until_it_is_reloaded(load):
    first, second = load(2), load(2)
    first.restore(load(1).snapshot())
    second.restore(first.snapshot())
    assert added_by_a_tick(second) == 10
    second.reload()
    first.restore(second.snapshot())
    assert added_by_a_tick(first) == 100


def test_a_lax_restore_keeps_todays_trees(load):
    sim = load(2)
    sim.restore(load(0).snapshot(), strict=False)
    assert added_by_a_tick(sim) == 100


@pytest.mark.parametrize("damage", [{"tick": -1}, {"edition": -1}, {"edition": "first"}])
def test_a_damaged_old_snapshot_changes_nothing(load, damage):
    sim = load(2)
    with pytest.raises(bt_ai.SnapshotError):
        sim.restore(load(0).snapshot() | damage)
    assert added_by_a_tick(sim) == 100


def test_an_earlier_file_that_is_missing_is_an_error_at_load():
    with pytest.raises(bt_ai.LoadError, match=r"(?s)2:10.*there is no file 'gone\.yaml'"):
        bt_ai.Simulation.loads("scenario: s\nearlier: [gone.yaml]")
