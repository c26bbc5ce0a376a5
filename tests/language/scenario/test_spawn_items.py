"""A setting on one spawn item stays on that item."""

import json

import pytest

from support.worlds import simulate

pytestmark = pytest.mark.parametrize("engine", ["py_trees", "crowd"])
COUNTER = {"a": "uses: [steering]\nparams: {by: 1}\nblackboard: {n: 0}\ntree: {set: {n: n + by}}"}


def counted(sim):
    return [entity.blackboard["n"] for entity in sim.entities("a")]


def counters(folder, *settings, **options):
    items = "".join(f"{{agent: a.yaml, at: [0, 0], {each}}}, " for each in settings)
    return simulate(folder, COUNTER, spawn=f"[{items}{{kind: sun, at: [300, 300]}}]", **options)


@pytest.mark.parametrize(
    ("setting", "total"),
    [("think_every: 4", 2), ("sleep: {beyond: 10, from: sun}", 0), ("params: {by: 5}", 40)],
)
def test_the_other_items_of_an_agent_keep_their_own_settings(tmp_path, engine, setting, total):
    sim = counters(tmp_path, setting, "", setting, "", engine=engine)
    sim.step(8)
    assert counted(sim) == [total, 8, total, 8]
    assert {(entity.kind, entity.variant) for entity in sim.entities("a")} == {("a", "a")}
    assert sim.entity(1).sense("count", "a") == 3


def test_a_setting_from_outside_reaches_every_item_and_an_items_own_wins(tmp_path, engine):
    settings = {"a#2.by": 7, "a.by": 3, "a.count": 4}
    sim = counters(tmp_path, "", "params: {by: 5}", set=settings, engine=engine)
    sim.step()
    assert counted(sim) == [3, 3, 7, 7]


def test_a_reload_gives_an_item_its_own_settings_and_takes_them_back(tmp_path, engine):
    sim = counters(tmp_path, "", "", "", engine=engine)
    for second, expected in (("params: {by: 10}", [2, 11, 2]), ("", [4, 22, 4])):
        sim.step()
        counters(tmp_path, "", second, "")
        sim.reload()
        sim.step()
        assert counted(sim) == expected


def test_a_snapshot_brings_back_what_was_set_from_outside(tmp_path, engine):
    settings = {"a.think_every": 3, "a.sleep_beyond": 1000, "a.radius": 9}
    items = ("sleep: {beyond: 10, from: sun}", "params: {by: 5}")
    first, second = (
        counters(tmp_path, *items, set=settings),
        counters(tmp_path, *items, engine=engine),
    )
    second.restore(json.loads(json.dumps(first.snapshot(), allow_nan=False)))
    for sim in (first, second):
        sim.step(6)
        assert (counted(sim), sim.spawn("a").radius) == ([2, 10], 9)
    assert first.digest() == second.digest()


def test_things_with_no_tree_have_blackboards_of_their_own(tmp_path, engine):
    spawn = "[{kind: store, count: 2, blackboard: {wood: 5, log: []}}, {kind: store}]"
    sim = simulate(tmp_path, {}, spawn=spawn, engine=engine)
    before, saved = sim.digest(), json.loads(json.dumps(sim.snapshot()))
    sim.entity(1).blackboard["log"].append("oak")
    sim.entity(3).blackboard["wood"] += 1
    values = [{"wood": 5, "log": ["oak"]}, {"wood": 5, "log": []}, {"wood": 1, "log": []}]
    assert [dict(store.blackboard) for store in sim.entities()] == values
    changed = json.loads(json.dumps(sim.snapshot()))
    assert sim.digest() != before
    sim.restore(saved)
    assert sim.digest() == before
    sim.restore(changed)
    assert [dict(store.blackboard) for store in sim.entities()] == values
