"""Random trees against the same trees built by hand from stock py_trees."""

import json

import py_trees
from hypothesis import given, settings
from hypothesis import strategies as st
from py_trees import composites, decorators
from py_trees.common import OneShotPolicy, ParallelPolicy, Status

import bt_ai
from support.scripted import STATUSES, Script, at

TICKS = 12
WRAPPERS = {
    "invert": decorators.Inverter,
    "force_success": decorators.FailureIsSuccess,
    "force_failure": decorators.SuccessIsFailure,
    "once": lambda name, child: decorators.OneShot(
        name, child, OneShotPolicy.ON_SUCCESSFUL_COMPLETION
    ),
}
COUNTERS = {"retry": decorators.Retry, "repeat": decorators.Repeat}


def letters(alphabet):
    return st.text(alphabet, min_size=TICKS, max_size=TICKS)


def grow(children):
    several = st.lists(children, max_size=4)
    return st.one_of(
        st.tuples(st.sampled_from(["selector", "sequence", "parallel"]), st.booleans(), several),
        st.tuples(st.sampled_from(["selector", "sequence"]), st.booleans(), several),
        st.tuples(st.sampled_from(list(WRAPPERS)), st.none(), children),
        st.tuples(st.sampled_from(list(COUNTERS)), st.integers(1, 3), children),
        st.tuples(st.just("while"), letters("TTTF"), children),
    )


RECIPES = st.recursive(st.tuples(st.just("leaf"), letters("SFR"), st.none()), grow, max_leaves=14)


class StockLeaf(py_trees.behaviour.Behaviour):
    def __init__(self, name, letters, log):
        super().__init__(name)
        self.letters, self.log = letters, log

    def update(self):
        self.log.ticked.append(self.name)
        return STATUSES[at(self.letters, self.log.tick)]

    def terminate(self, new_status):
        if self.status == Status.RUNNING and new_status == Status.INVALID:
            self.log.interrupted.append(f"!{self.name}")


class Twins:
    """Builds a recipe twice: as YAML data, and as stock nodes."""

    def __init__(self):
        self.results, self.flags, self.log = {}, {}, Script({})

    def build(self, recipe):
        kind, option, inside = recipe
        if kind == "leaf":
            name = f"leaf{len(self.results)}"
            self.results[name] = option
            return name, StockLeaf(name, option, self.log)
        if isinstance(inside, list):
            pairs = [self.build(child) for child in inside]
            return self._composite(kind, option, [a for a, _ in pairs], [b for _, b in pairs])
        written, stock = self.build(inside)
        if kind in WRAPPERS:
            return {kind: written}, WRAPPERS[kind](kind, stock)
        if kind in COUNTERS:
            return {kind: option, "do": written}, COUNTERS[kind](kind, stock, option)
        flag = f"flag{len(self.flags)}"
        self.flags[flag] = option
        guard = decorators.EternalGuard(flag, stock, lambda: at(option, self.log.tick) == "T")
        return {"while": flag, "sequence": [written]}, guard

    def _composite(self, kind, option, written, stock):
        if kind == "parallel":
            policy = ParallelPolicy.SuccessOnOne() if option else ParallelPolicy.SuccessOnAll()
            until = "one" if option else "all"
            return {kind: written, "until": until}, composites.Parallel(kind, policy, stock)
        made = composites.Selector if kind == "selector" else composites.Sequence
        return {kind: written, "memory": option}, made(kind, option, stock)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(RECIPES)
def test_a_random_tree_gives_the_trace_of_stock_py_trees(recipe):
    twins = Twins()
    written, stock = twins.build(recipe)
    script = Script(twins.results)
    text = json.dumps({"agent": "a", "blackboard": dict.fromkeys(twins.flags, 0), "tree": written})
    brain = bt_ai.loads(text, leaves=script.leaves).brain()
    for tick in range(1, TICKS + 1):
        script.next_tick()
        twins.log.next_tick()
        brain.blackboard.update({flag: at(v, tick) == "T" for flag, v in twins.flags.items()})
        stock.tick_once()
        assert script.line(brain.tick(0.1)) == twins.log.line(stock.status)


def test_py_trees_own_ticks_do_the_control_flow():
    text = """
        agent: a
        tree:
          while: tick > 0
          selector: [{sequence: [{parallel: [{retry: 2, do: {invert: idle}}]}]}]
    """
    nodes = list(bt_ai.loads(text).brain().root.iterate())
    stock = [
        decorators.Inverter,
        decorators.Retry,
        composites.Parallel,
        composites.Sequence,
        composites.Selector,
        decorators.EternalGuard,
    ]
    assert all(isinstance(node, py_trees.behaviour.Behaviour) for node in nodes)
    for node, kind in zip(nodes[1:], stock, strict=True):
        assert isinstance(node, kind)
        assert type(node).tick is kind.tick


def test_py_trees_own_tools_work_on_a_brains_root():
    brain = bt_ai.loads("agent: a\ntree: {name: top, if: true, selector: [fail, idle]}").brain()
    visitor = py_trees.visitors.SnapshotVisitor()
    brain.tick(0.1)
    tree = py_trees.trees.BehaviourTree(brain.root)
    tree.add_visitor(visitor)
    tree.tick()
    assert len(visitor.visited) == 4
    assert brain.root.tip().name == "idle"
    assert "idle" in py_trees.display.unicode_tree(brain.root, show_status=True)
    assert "idle" in py_trees.display.dot_tree(brain.root).to_string()


def test_brains_leave_nothing_on_py_trees_global_blackboard():
    before = dict(py_trees.blackboard.Blackboard.clients)
    bt_ai.loads("agent: a\ntree: {while: true, idle: }").brain().tick(0.1)
    assert py_trees.blackboard.Blackboard.clients == before
