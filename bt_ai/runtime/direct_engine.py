"""The same py_trees nodes, driven by plain calls: in a Simulation, and with `engine="direct"`.

A node is given a step only if its `tick` is one that direct_steps.py mirrors. Any other, such as a
new type of node, is driven by its own `tick()`, and so are the nodes below it.
"""

from __future__ import annotations

from py_trees import composites, decorators

from bt_ai.runtime import direct_steps as steps
from bt_ai.runtime import leaves, trace
from bt_ai.runtime.building import Built
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.composites import HoldingSelector, Picker, ResumingSequence
from bt_ai.runtime.decorators import Gate
from bt_ai.runtime.direct_steps import Driver, Opening
from bt_ai.runtime.forcing import Forced, GuardField, Verdict
from bt_ai.runtime.guards import Guard
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.node_classes import class_of, guard_of

_ENDINGS = {trace.SUCCESS: SUCCESS, trace.FAILURE: FAILURE}


class _Plan:
    """The plain calls that tick the nodes of one tree. See direct_steps.py for `is_shown`."""

    def __init__(self, program: CompiledTree, is_shown: bool, gives_orders: bool) -> None:
        self.is_shown = is_shown
        self._codes, self._drivers = program.codes, dict[int, Driver]()
        for code in reversed(program.codes):
            driver, below = self._unguarded(code), code.tree[code.index : code.spec.end]
            # Only a node's own `stop` tells the host, which then drops orders and wishes for slots.
            if is_shown or gives_orders or any(node.type == "slot" for node in below):
                driver = driver._replace(halt=steps.by_own_stop)
            if guard_of(code) is Guard and not is_shown and not code.commits:
                driver = steps.plain_guard(code, driver)
            elif guard_of(code) is not None:
                driver = Driver(steps.guard(driver.step), steps.by_own_stop)
            self._drivers[code.index] = driver
        self.root = self._drivers[0].step

    def _unguarded(self, code: CompiledNode) -> Driver:
        tick, below = class_of(code).tick, [self._drivers[n] for n in code.spec.children]
        if tick is leaves.Action.tick:
            return steps.action(code)
        if below and tick in (composites.Selector.tick, HoldingSelector.tick):
            step = steps.selector(code, below, self.is_shown)
            return Driver(step, steps.composite_halt(code, below))
        if below and tick is composites.Sequence.tick:
            return self._sequence(code, below)
        if below and tick is ResumingSequence.tick:
            step = steps.resuming(self._sequence(code, below).step)
        elif below and tick is composites.Parallel.tick:
            step = steps.parallel(code, below)
        elif tick is Picker.tick:
            step = steps.picker(below)
        elif tick is leaves.Check.tick:
            step = steps.check(code)
        elif tick is leaves.LeafNode.tick:
            step = steps.leaf
        elif tick is decorators.Decorator.tick:
            step = steps.decorator(below[0].step)
        elif tick in (Gate.tick, decorators.OneShot.tick):
            step = steps.gate(steps.decorator(below[0].step))
        else:
            step = steps.by_own_tick
        return Driver(step, steps.by_own_stop)

    def _sequence(self, code: CompiledNode, below: list[Driver]) -> Driver:
        codes = [self._codes[index] for index in code.spec.children]
        tests = [c.test if class_of(c) is leaves.Check and not guard_of(c) else None for c in codes]
        opening, first = None, codes[0]
        if tests[0] is not None and not self.is_shown:
            rest = steps.sequence(code, below, tests, False, (first, SUCCESS))
            opening = Opening(tests[0], first.index, (first, FAILURE, code, FAILURE), rest)
        step = steps.sequence(code, below, tests, self.is_shown)
        return Driver(step, steps.composite_halt(code, below), opening)


class DirectInstance(TreeInstance):
    """A TreeInstance whose nodes are driven by steps, unless one of them has been forced."""

    gives_orders = False
    _is_shown = False

    def install(self, built: Built) -> None:
        super().install(built)
        self._use_steps(not (self.forcing and self.forcing.results))

    def _use_steps(self, are_used: bool) -> None:
        known, key = self.program.steps, (self._is_shown, self.gives_orders)
        if are_used and key not in known:
            known[key] = _Plan(self.program, *key).root
        self.drive = known[key] if are_used else None

    def shown_root(self) -> Node:
        """Gives the nodes that have ended their statuses, and from now on keeps those up."""
        if not self._is_shown:
            self._is_shown = True
            self._use_steps(self.drive is not None)
            last = dict(self.trace.steps)
            for guard, node in zip(self.outer, self.inner, strict=True):
                above, ending = guard.parent, _ENDINGS.get(last.get(guard.index, -1))
                is_kept = above and above.status is RUNNING and above.spec.type != "selector"
                if guard.status is not RUNNING and ending is not None:
                    guard.status = ending
                elif guard.status is not RUNNING and not is_kept:
                    guard.status = node.status = INVALID
        return self.root

    def force(self, index: int, result: Forced | None) -> None:
        """A forced node has a `tick` of its own, which only py_trees' ticks would call."""
        if result is not None:
            self._use_steps(False)
        super().force(index, result)

    def force_guard(self, index: int, field: GuardField, verdict: Verdict | None) -> None:
        self.shown_root()  # whose steps ask each guard itself
        super().force_guard(index, field, verdict)


class SimulatedInstance(DirectInstance):
    """The tree of an agent in a simulation, whose orders are dropped if their branch is stopped."""

    gives_orders = True

    def install(self, built: Built) -> None:
        # A user's Behaviour is among the nodes, and may look at the others' statuses.
        self._is_shown |= any(
            built.program.codes[index].spec.type == "behaviour" for index in built.calls
        )
        super().install(built)
