"""Leaves' changes in place to lists, dicts and sets that are shared or another agent's."""

import heapq

import pytest

import bt_ai
from support.worlds import simulate

pytestmark = [
    pytest.mark.parametrize("engine", ["py_trees", "crowd"]),
    pytest.mark.parametrize("owner", ["shared", "neighbour"]),
]


def changing(folder, engine, owner, start, change):
    """Agents 3, 1 and 2 reach the leaf in that order on the crowd engine. Agent 4 only owns."""

    @bt_ai.action
    def act(agent):
        return change(
            (agent.shared if owner == "shared" else sim.entity(4).blackboard)["it"], agent
        )

    tree = "{selector: [{act: , if: self.id == 3}, {act: , if: self.id < 3, name: later}]}"
    text = f"shared: {{it: }}\nblackboard: {{it: }}\ntree: {tree}"
    sim = simulate(folder, {"a": text}, "", count=4, engine=engine, leaves=[act])
    board = sim.shared if owner == "shared" else sim.entity(4).blackboard
    board["it"] = start()
    return sim, board


def ignoring(change):
    return lambda it, me: (change(it, me.id) and None) or None


MERGED = {
    "append": (lambda: [0], lambda it, id: it.append(id), [0, 1, 2, 3]),
    "insert": (lambda: [0], lambda it, id: it.insert(0, id), [3, 2, 1, 0]),
    "remove": (lambda: [3, 0, 2, 1], lambda it, id: it.remove(id), [0]),
    "own place": (lambda: [0] * 4, lambda it, id: it.__setitem__(id, id), [0, 1, 2, 3]),
    "grid": (
        lambda: [[0, 0], [0, 0]],
        lambda it, id: it[id // 2].__setitem__(id % 2, id),
        [[0, 1], [2, 3]],
    ),
    "clear": (lambda: [9], lambda it, id: it.clear() if id == 2 else it.append(id), [1, 3]),
    "heap": (lambda: [5], lambda it, id: id == 2 and heapq.heappush(it, id), [2, 5]),
    "set": (lambda: {0, 1}, lambda it, id: it.symmetric_difference_update({id}), {0, 2, 3}),
    "own key": (dict, lambda it, id: it.update({id: -id}), {1: -1, 2: -2, 3: -3}),
    "one key": (dict, lambda it, id: it.update(first=id), {"first": 1}),
    "pop": (lambda: dict.fromkeys(range(4)), lambda it, id: it.pop(id), {0: None}),
    "nested": (dict, lambda it, id: it.setdefault("all", []).append(id), {"all": [1, 2, 3]}),
    "tuple": (lambda: (7, []), lambda it, id: it[1].append(id), (7, [1, 2, 3])),
}


@pytest.mark.parametrize("case", MERGED)
def test_changes_are_merged_in_order_of_id(tmp_path, engine, owner, case):
    start, change, expected = MERGED[case]
    sim, board = changing(tmp_path, engine, owner, start, ignoring(change))
    real = board["it"]
    sim.step()
    assert board["it"] is real
    assert repr(real) == repr(expected)


def test_a_leaf_sees_only_its_own_changes_until_the_next_tick(tmp_path, engine, owner):
    def change(it, me):
        it.append(me.id)
        me.blackboard["saw"] = list(it)

    sim, _ = changing(tmp_path, engine, owner, list, change)
    sim.step(2)
    assert [sim.entity(id).blackboard["saw"] for id in (1, 3)] == [[1, 2, 3, 1], [1, 2, 3, 3]]


@pytest.mark.parametrize(
    ("start", "change"),
    [
        (lambda: [7, 8, 9], lambda it, id: it.pop()),
        (lambda: {"n": 0}, lambda it, id: it.update(n=it["n"] + 1)),
        (dict, lambda it, id: it.setdefault("bed", id)),
    ],
)
def test_a_change_is_never_lost_in_silence(tmp_path, engine, owner, start, change):
    sim, _ = changing(tmp_path, engine, owner, start, ignoring(change))
    with pytest.raises(bt_ai.TickError, match=r"entity 2 changed 'it'.*one change is lost"):
        sim.step()


def test_a_generator_may_keep_the_value_across_ticks(tmp_path, engine, owner):
    def change(it, me):
        while True:
            it.append((me.id, len(it)))
            yield

    sim, board = changing(tmp_path, engine, owner, list, change)
    sim.step(3)
    assert board["it"] == [(id, seen) for seen in (0, 3, 6) for id in (1, 2, 3)]
