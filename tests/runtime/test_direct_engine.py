"""The direct engine beside the default one, on seeded random trees of every type of node."""

import json
import random

import py_trees
import pytest

import bt_ai
from bt_ai.runtime.brain import instance_of
from support import random_agents, random_trees

TICKS = 25


class Dot:
    def __init__(self, id):
        self.id, self.position, self.speed, self.calls = id, (id * 20.0, 0.0), 1.0, []


@bt_ai.action
def dither(dot, brain):
    try:
        while brain.random() < 0.7:
            dot.calls.append("dither")
            yield
        return brain.random() < 0.5
    finally:
        dot.calls.append("dithered")


@bt_ai.action
def nudge(dot):
    dot.calls.append("nudge")
    if len(dot.calls) % 23 == 0:
        raise ValueError("stumbled")
    return [None, True, False, bt_ai.Status.RUNNING][len(dot.calls) % 4]


class Wander(py_trees.behaviour.Behaviour):
    def update(self):
        self.agent.calls.append("update")
        return bt_ai.Status.RUNNING if self.brain.random() < 0.8 else bt_ai.Status.FAILURE

    def terminate(self, new_status):
        self.agent.calls.append(new_status.name)


def _number(random, depth=0):
    return random.choice(["n % 5", "x", "tick % 7", "self.id", "random(0, 5)", "2"])


def _test(random, depth=0):
    return f"{_number(random)} {random.choice(['<', '>='])} {random.choice([1, 2, 3, 4])}"


def _leaf(random):
    return random.choice(
        [
            *[{"check": _test(random)}] * 3,
            {"set": {"n": "n + 1", "friend": "best(dot, lowest=random())"}},
            {"wait": random_trees.duration(random)},
            {random.choice(["succeed", "fail", "idle"]): None},
            *[{random.choice(["dither", "nudge", "Wander"]): None}] * 3,
        ]
    )


@pytest.fixture
def random_text(monkeypatch):
    """The random files of the simulation's tests, with nothing in them that needs a world."""
    for module in (random_agents, random_trees):
        monkeypatch.setattr(module, "number", _number)
        monkeypatch.setattr(module, "test", _test)
    monkeypatch.setattr(random_trees, "leaf", _leaf)

    def text(seed):
        chance = random.Random(seed)
        parts = random_agents.agent(chance) if seed % 2 else {"tree": random_trees.node(chance)}
        head = {"agent": "dot", "params": random_trees.PARAMS, "shared": {"level": 0}}
        written = json.dumps(head | {"blackboard": random_trees.KEYS} | parts)
        return written.replace("nearest(", "best(").replace('"wander"', '"Wander"')

    return text


def observed(group):
    try:
        error = group.tick(0.1)
    except bt_ai.TickError as failure:
        error = str(failure)
    brains = [(brain.why(), brain.active, brain.agent.calls) for brain in group]
    return error, brains, group.events, group.snapshot()


def statuses(group):
    return [(node.name, node.status) for brain in group for node in brain.root.iterate()]


@pytest.mark.parametrize("seed", range(40))
def test_a_random_tree_runs_alike_on_both_through_a_restore_and_a_reload(seed, random_text):
    leaves = [dither, nudge, Wander]
    groups = [bt_ai.Group(seed, engine=engine) for engine in ("py_trees", "direct")]
    tree = bt_ai.loads(random_text(seed), leaves=leaves)
    for group in groups:
        for id in (1, 2):
            group.add(tree, Dot(id))
    for tick in range(TICKS):
        if tick == 10:
            saved = [group.snapshot() for group in groups]
            for group, others in zip(groups, reversed(saved), strict=True):
                group.restore(others)
        if tick == 18:
            tree = bt_ai.loads(random_text(seed), leaves=leaves)
            for group in groups:
                group.reload(tree)
        if tick >= 18 and seed % 4 < 2:  # from the first look on, the statuses are kept up
            assert statuses(groups[1]) == statuses(groups[0]), f"tick {tick + 1}"
        assert observed(groups[1]) == observed(groups[0]), f"tick {tick + 1}"


TREE = """
agent: a
tree:
  selector:
    - {name: rest, cooldown: 2 ticks, do: {sequence: [{check: tick > 1}, succeed]}}
    - {name: roam, while: tick > 0, idle: }
"""


def branches(brain, ticks):
    return [(brain.tick(), brain.branch)[1] for _ in range(ticks)]


def test_the_common_nodes_are_driven_without_their_ticks(monkeypatch):
    brain = bt_ai.loads(TREE).brain(engine="direct")
    for stock in (py_trees.composites.Selector, py_trees.composites.Sequence):
        monkeypatch.delattr(stock, "tick")
    assert branches(brain, 4) == ["roam", "rest", "roam", "rest"]


def test_a_forced_node_gives_its_result():
    brain = bt_ai.loads(TREE).brain(engine="direct")
    instance_of(brain).force(2, lambda: bt_ai.Status.RUNNING)
    assert branches(brain, 2) == ["rest", "rest"]


def test_a_py_trees_visitor_sees_every_node():
    def visited(engine):
        tree = py_trees.trees.BehaviourTree(bt_ai.loads(TREE).brain(engine=engine).root)
        tree.add_visitor(visitor := py_trees.visitors.SnapshotVisitor())
        tree.tick()
        return len(visitor.visited)

    assert visited("direct") == visited("py_trees") == 5
