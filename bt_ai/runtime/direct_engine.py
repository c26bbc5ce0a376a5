"""`engine="direct"`: the same py_trees nodes, with the common ones driven by plain calls.

A node is given a step only if its `tick` is one that direct_steps.py mirrors. Any other, such as a
new type of node, is driven by its own `tick()`, and its children then by their steps again.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from weakref import WeakKeyDictionary

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour

from bt_ai.runtime import direct_steps as steps
from bt_ai.runtime import leaves, trace
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.composites import HoldingSelector
from bt_ai.runtime.direct_steps import Driver, Opening, Step
from bt_ai.runtime.guards import Guard
from bt_ai.runtime.instance import Built, Forced, TreeInstance
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.node_classes import class_of, guard_of


class _Plan:
    """The plain calls with which the direct engine ticks the nodes of one tree.

    See direct_steps.py for `is_shown`.
    """

    def __init__(self, program: CompiledTree, is_shown: bool) -> None:
        self.is_shown = is_shown
        self.reentries: dict[int, Step] = {}
        """By index, the steps of the nodes whose parents are driven by their own `tick()`."""
        self._codes, self._drivers = program.codes, dict[int, Driver]()
        for code in reversed(program.codes):
            driver, spec = self._unguarded(code), code.spec
            # Only py_trees' own `stop` tells the host, which then drops the requests for slots.
            if is_shown or any(node.type == "slot" for node in code.tree[spec.index : spec.end]):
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
        if tick is leaves.Check.tick:
            step = steps.check(code)
        elif tick is leaves.Leaf.tick:
            step = steps.leaf
        elif tick is decorators.Decorator.tick:
            step = steps.decorator(below[0].step)
        else:
            step = steps.by_own_tick
            for index, child in zip(code.spec.children, below, strict=True):
                has_nodes = guard_of(self._codes[index]) or code.tree[index].children
                if has_nodes and child.step is not step:
                    self.reentries[index] = child.step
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


_ENDINGS = {trace.SUCCESS: SUCCESS, trace.FAILURE: FAILURE}
_PLANS: WeakKeyDictionary[CompiledTree, dict[bool, _Plan]] = WeakKeyDictionary()


class DirectInstance(TreeInstance):
    """A TreeInstance whose nodes are driven by steps, unless one of them has been forced."""

    is_driven = False
    """Whether a step is calling a node's `tick()`, and not someone who walks the tree."""
    _is_shown = False
    _plan: _Plan | None = None

    def install(self, built: Built) -> None:
        self._plan = self.drive = None
        super().install(built)
        self._use_steps(not self._forced)

    def _use_steps(self, are_used: bool) -> None:
        for index in self._plan.reentries if self._plan else ():
            del self.outer[index].tick
        self._plan = self.drive = None
        if are_used:
            plans = _PLANS.setdefault(self.program, {})
            if self._is_shown not in plans:
                plans[self._is_shown] = _Plan(self.program, self._is_shown)
            self._plan = plans[self._is_shown]
            self.drive = self._plan.root
            for index, step in self._plan.reentries.items():
                self.outer[index].tick = partial(self._reenter, self.outer[index], step)

    def _reenter(self, node: Behaviour, step: Step) -> Iterator[Behaviour]:
        if not self.is_driven:
            return type(node).tick(node)
        step(node, self, self.log)
        del self.log[-2:]  # it is logged again as its parent yields it
        return iter((node,))

    def shown_root(self) -> Node:
        """Gives the nodes that have ended their statuses, and from now on keeps those up."""
        if not self._is_shown:
            self._is_shown = True
            self._use_steps(self._plan is not None)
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

    def _apply_forced_guards(self, index: int) -> None:
        self.shown_root()  # whose steps ask each guard itself
        super()._apply_forced_guards(index)
