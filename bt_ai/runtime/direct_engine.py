"""`engine="direct"`: the same py_trees nodes, with the common ones driven by plain calls.

A node is given a step only if its `tick` is one that direct_steps.py mirrors. Any other, such as a
new type of node, is driven by its own `tick()`, and its children then by their steps again.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour

from bt_ai.runtime import direct_steps, leaves
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.composites import HoldingSelector
from bt_ai.runtime.direct_steps import Step
from bt_ai.runtime.instance import Built, Forced, TreeInstance
from bt_ai.runtime.node_classes import class_of, guard_of


class _Plan(NamedTuple):
    """How one tree is driven."""

    root: Step
    reentries: dict[int, Step]
    """By index, the steps of the nodes whose parents are driven by their own `tick()`."""


_PLANS: WeakKeyDictionary[CompiledTree, _Plan] = WeakKeyDictionary()


def _plan(program: CompiledTree) -> _Plan:
    steps: dict[int, Step] = {}
    reentries: dict[int, Step] = {}
    for code in reversed(program.codes):
        tick, children = class_of(code).tick, code.spec.children
        below = [steps[child] for child in children]
        if tick is leaves.Check.tick:
            step = direct_steps.check(code)
        elif tick is leaves.Action.tick:
            step = direct_steps.action(code)
        elif tick is leaves.Leaf.tick:
            step = direct_steps.leaf
        elif tick is decorators.Decorator.tick:
            step = direct_steps.decorator(below[0])
        elif below and tick in (composites.Selector.tick, HoldingSelector.tick):
            step = direct_steps.selector(code, below)
        elif below and tick is composites.Sequence.tick:
            codes = [program.codes[child] for child in children]
            tests = [
                each.test if class_of(each) is leaves.Check and not guard_of(each) else None
                for each in codes
            ]
            step = direct_steps.sequence(code, below, tests)
        else:
            step = direct_steps.by_own_tick
            for child in (program.codes[index] for index in children):
                if guard_of(child) or (child.spec.children and steps[child.index] is not step):
                    reentries[child.index] = steps[child.index]
        steps[code.index] = direct_steps.guard(step) if guard_of(code) else step
    return _Plan(steps[0], reentries)


class DirectInstance(TreeInstance):
    """A TreeInstance whose nodes are driven by steps, until one of them is forced."""

    is_driven = False
    """Whether a step is calling a node's `tick()`, and not someone who walks the tree."""

    def install(self, built: Built) -> None:
        self.drive = None
        super().install(built)
        if not self._forced:
            plan = _PLANS.get(self.program) or _PLANS.setdefault(self.program, _plan(self.program))
            self.drive = plan.root
            for index, step in plan.reentries.items():
                self.outer[index].tick = partial(self._reenter, self.outer[index], step)

    def _reenter(self, node: Behaviour, step: Step) -> Iterator[Behaviour]:
        if not self.is_driven:
            return type(node).tick(node)
        step(node, self, self.log)
        del self.log[-2:]  # it is logged again as its parent yields it
        return iter((node,))

    def force(self, index: int, result: Forced | None) -> None:
        """A forced node has a `tick` of its own, which only py_trees' ticks would call."""
        if result is not None and self.drive is not None:
            self.drive = None
            for each in _PLANS[self.program].reentries:
                del self.outer[each].tick
        super().force(index, result)
