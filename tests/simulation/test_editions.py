"""Snapshots that were taken before a release changed the bundled files."""

import pytest

import bt_ai

AGENT = "agent: a\nparams: {step: %d}\nblackboard: {n: 0}\ntree: %s"
OLD = AGENT % (1, "{set: {n: n + step}}")
NEW = AGENT % (100, "{sequence: [set: {n: n + step}]}")


@pytest.fixture
def variant(tmp_path):
    """A user's variant of a bundled agent. Until `upgrade` it adds 1 a tick, and then 100."""
    (tmp_path / "bundled/game").mkdir(parents=True)
    (tmp_path / "bundled/game/a.yaml").write_text(OLD, encoding="utf-8")
    (tmp_path / "mine.yaml").write_text("agent: b\nextends: bundled/game/a.yaml", encoding="utf-8")
    return tmp_path / "mine.yaml"


def upgrade(variant):
    bundled = variant.with_name("bundled")
    (bundled / "_0.1").mkdir()
    (bundled / "game").rename(bundled / "_0.1/game")
    (bundled / "game").mkdir()
    (bundled / "game/a.yaml").write_text(NEW, encoding="utf-8")
    bt_ai.language.editions._edition_of.cache_clear()


@pytest.fixture(params=["py_trees", "crowd", "brain"])
def load(request, variant):
    if request.param == "brain":
        return lambda: bt_ai.load(variant).brain()
    text, name = "scenario: s\nspawn: [{agent: mine.yaml}]", str(variant.with_name("s.yaml"))
    return lambda: bt_ai.Simulation.loads(text, name=name, engine=request.param)


@pytest.fixture
def old(load, variant):
    snapshot = load().snapshot()
    upgrade(variant)
    return snapshot


def added_by_a_tick(game):
    is_brain = isinstance(game, bt_ai.Brain)
    keys = (game if is_brain else game.entities()[0]).blackboard
    before = keys["n"]
    game.tick(1) if is_brain else game.step()
    return keys["n"] - before


def test_a_snapshot_goes_on_with_the_files_that_it_was_taken_with(load, old):
    game, new = load(), load().snapshot()
    for snapshot, added in [(old, 1), (new, 100), (old, 1)]:
        game.restore(snapshot)
        assert added_by_a_tick(game) == added


def test_saved_again_it_keeps_its_edition_until_it_is_reloaded(load, old, variant):
    first, second = load(), load()
    first.restore(old)
    second.restore(first.snapshot())
    assert added_by_a_tick(second) == 1
    second.reload(bt_ai.load(variant)) if isinstance(second, bt_ai.Brain) else second.reload()
    first.restore(second.snapshot())
    assert added_by_a_tick(first) == 100


def test_a_lax_restore_keeps_todays_trees(load, old):
    game = load()
    game.restore(old, strict=False)
    assert game.snapshot()["edition"] == "0.2"


@pytest.mark.parametrize("damage", [{"shared": 3}, {"edition": "9.0"}, {"edition": "../.."}])
def test_a_refused_snapshot_changes_nothing(load, old, damage):
    game = load()
    with pytest.raises(bt_ai.SnapshotError):
        game.restore(old | damage)
    assert added_by_a_tick(game) == 100
