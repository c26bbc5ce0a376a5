"""What a blackboard value is: its owner, its type, and how it looks from another agent."""

import collections
import copy
import json

import numpy as np
import pytest

import bt_ai
from bt_ai.packs import Pack
from support.worlds import simulate

pytestmark = pytest.mark.parametrize("engine", ["py_trees", "crowd"])


def acting(folder, engine, function, head="", tree="act", scenario="", count=3):
    text = f"uses: [steering]\n{head}\ntree: {tree}"
    leaves = [bt_ai.action(name="act")(function)]
    return simulate(folder, {"a": text}, scenario, count=count, engine=engine, leaves=leaves)


def values(sim, key):
    return [entity.blackboard.get(key, "absent") for entity in sim.entities()]


def restored(sim, **convert):
    encode, decode = convert.get("encode"), convert.get("decode")
    sim.restore(json.loads(json.dumps(sim.snapshot(encode=encode))), decode=decode)
    return sim


@pytest.mark.parametrize("source", ["[[0]]", "start", "other", "shared.common", "none or start"])
def test_a_key_owns_the_list_that_it_is_set_to(tmp_path, engine, source):
    head = "params: {start: [[0]]}\nshared: {common: [[0]]}\nblackboard: {bag: , other: [[0]]}"
    tree = f"{{sequence: [{{set: {{bag: {source}}}}}, act]}}"
    sim = acting(tmp_path, engine, lambda me: me.blackboard["bag"][0].append(me.id), head, tree)
    sim.step(2)
    assert values(sim, "bag") == [[[0, 1]], [[0, 2]], [[0, 3]]]
    assert values(sim, "other") == [[[0]]] * 3
    assert sim.entity(1).params["start"] == sim.shared["common"] == [[0]]


def test_a_leaf_cannot_use_up_a_param(tmp_path, engine):
    def take(agent, route):
        agent.blackboard["got"] = [route.pop(), agent.params["route"].pop()]

    sim = acting(tmp_path, engine, take, "params: {route: [1, 2, 3]}", "{act: route}")
    sim.step(2)
    assert values(sim, "got") == [[3, 3]] * 3


def test_a_leaf_reads_back_the_types_that_it_wrote(tmp_path, engine):
    written = [1, 2.0, (1, 2), (1.0, 2), (1.0, 2.0), True, None, np.float32(2), [1, 2], 2**60]

    def write(agent):
        for key, chosen in {"any": written, "number": written[:2], "pair": written[2:5]}.items():
            agent.blackboard[key] = chosen[(agent.id - 1) % len(chosen)]

    sim = acting(tmp_path, engine, write, count=10)
    sim.step()
    for _ in range(2):
        assert repr(values(sim, "any")) == repr(written)
        assert repr(values(sim, "number")) == repr(written[:2] * 5)
        assert repr(values(sim, "pair")[:3]) == repr(written[2:5])
        restored(sim)


@pytest.mark.parametrize("point", ["self.position", "position_of(self)", "self.position + (0, 0)"])
def test_a_point_that_an_expression_stores_is_a_vector(tmp_path, engine, point):
    head = f"remember:\n  at: {point}\n  all: '[{point}]'"
    sim = acting(tmp_path, engine, lambda me: None, head)
    sim.step()
    for _ in range(2):
        agent = sim.entity(2)
        assert agent.blackboard["at"].x == agent.blackboard["all"][0].x == agent.position.x
        restored(sim)


def test_only_the_agent_that_added_a_key_has_it(tmp_path, engine):
    def settle(agent):
        agent.blackboard.setdefault("home", agent.id)

    sim = acting(tmp_path, engine, settle, tree="{act: , if: self.id == 2}")
    sim.step()
    sim.spawn("a")
    assert values(restored(sim), "home") == ["absent", 2, "absent", "absent"]
    del sim.entity(2).blackboard["home"]
    assert [dict(entity.blackboard) for entity in sim.entities()] == [{}] * 4


def test_another_agent_is_seen_as_it_was_before_anyone_thought(tmp_path, engine):
    def peek(agent):
        other = agent.sense("nearest", "a")
        agent.blackboard["bag"].append(0)
        agent.blackboard["saw"] = (other.blackboard["n"], len(other.blackboard["bag"]))

    head = "blackboard: {n: 0, bag: []}\nremember: {n: n + 1}"
    sim = acting(tmp_path, engine, peek, head)
    sim.step(3)
    assert values(sim, "saw") == [(2, 2)] * 3


def test_a_write_to_another_agent_waits_and_is_never_lost_in_silence(tmp_path, engine):
    def hit(agent):
        sim.entity(3).blackboard["hp"] -= 1
        sim.entity(3).blackboard["hp"] -= 1

    head = "blackboard: {hp: 10, felt: 0}"
    tree = "{selector: [{act: , if: self.id <= tick}, {set: {felt: hp}}]}"
    sim = acting(tmp_path, engine, hit, head, tree)
    sim.step()
    assert dict(sim.entity(3).blackboard) == {"hp": 8, "felt": 10}
    sim.step()  # two agents take turns at one leaf, and the third sees neither's change
    assert dict(sim.entity(3).blackboard) == {"hp": 4, "felt": 8}
    tree = "{selector: [{act: , if: self.id == 1}, {act: , name: other, if: self.id == 2}]}"
    sim = acting(tmp_path, engine, hit, head, tree)
    with pytest.raises(bt_ai.TickError, match=r"'hp' of a 3.*Use 'add'"):
        sim.step()


def test_the_running_nodes_of_another_are_those_from_before_anyone_thought(tmp_path, engine):
    def peek(agent):
        agent.blackboard["saw"] = sim.entity(agent.id % 3 + 1).active

    waits = "{sequence: [{wait: 1 tick, name: first}, {idle: , name: second}], name: both}"
    sim = acting(tmp_path, engine, peek, tree=f"{{sequence: [act, {waits}], memory: false}}")
    for last in (None, "first", "second", "second"):
        before = sim.entity(1).active
        assert before[-1:] == ([last] if last else [])
        sim.step()
        assert values(sim, "saw") == [before] * 3
        if last == "second":
            restored(sim)


Cell = collections.namedtuple("Cell", "row column")


@pytest.mark.parametrize(
    "value",
    [
        collections.Counter("aab"),
        collections.defaultdict(list, a=[1]),
        frozenset([1]),
        np.zeros((0, 2), np.int16),
        np.array([np.inf, 1], np.float32),
    ],
)
def test_a_snapshot_keeps_a_values_type(tmp_path, engine, value):
    sim = acting(tmp_path, engine, lambda me: None, count=1)
    sim.entity(1).blackboard["k"] = value
    assert repr(values(restored(sim), "k")) == repr([value])


@pytest.mark.parametrize("value", [Cell(1, 2), np.sin, np.array([1j])])
def test_a_snapshot_encodes_any_other_value_or_names_its_key(tmp_path, engine, value):
    sim = acting(tmp_path, engine, lambda me: None, count=1)
    sim.entity(1).blackboard["odd"] = value
    with pytest.raises(bt_ai.SnapshotError, match=r"'odd'.*encode="):
        sim.snapshot()
    assert values(restored(sim, encode=lambda _: 0, decode=lambda _: value), "odd")[0] is value
    assert sim.digest()


def test_a_simulation_is_copied_only_by_snapshot(tmp_path, engine):
    with pytest.raises(TypeError, match="snapshot"):
        copy.deepcopy(acting(tmp_path, engine, lambda me: None))


def test_a_sense_may_give_one_value_for_all_the_rows_of_a_call(tmp_path, engine):
    pack = Pack("doubling")

    @pack.sense
    def double(world, rows, amount: float):
        return 2 * amount

    text = "remember: {n: double(self.id)}\ntree: idle"
    sim = simulate(tmp_path, {"a": text}, count=3, engine=engine, leaves=[pack])
    sim.step()
    assert values(sim, "n") == [2, 4, 6]
