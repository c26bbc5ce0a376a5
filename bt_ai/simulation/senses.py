"""A pack's senses for one archetype: computed for all its thinkers, on first use, once a tick."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bt_ai.declarations.leaves import Leaf
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.environment import Arguments, Environment, Evaluate
from bt_ai.runtime.operations import point
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, call_kernel, returned
from bt_ai.world.world import World


class Senses:
    """Calls packs' senses: in batches between `begin` and `end`, and else for one agent."""

    def __init__(
        self,
        world: World,
        leaves: Mapping[str, Leaf],
        anyone: Environment,
        entity: Callable[[int], Any],
    ) -> None:
        """`anyone` evaluates the arguments that are the same for all agents."""
        self.world, self.leaves, self._anyone, self.entity = world, leaves, anyone, entity
        self._rows: Array | None = None
        self._arrays: dict[str, ValueBatch] = {}
        self._lists: dict[str, list[Any]] = {}

    def begin(self, rows: Array) -> None:
        """These agents are about to ask. An Environment's `place` is its index among them."""
        self.end()
        self._rows = rows

    def end(self) -> None:
        self._rows = None
        self._arrays.clear()
        self._lists.clear()

    def for_all(self, call: Expr) -> Callable[[], ValueBatch] | None:
        """None if the call depends on an agent's own memory or code, or on chance."""
        leaf = self.leaves[call.value] if call.op == "call" else None
        if leaf is None or not leaf.kernel:
            return None
        nested, fixed = {}, []
        for name, arg in zip(call.names, call.args, strict=True):
            if arg.uniform:
                fixed.append((name, arg))
            elif (inner := self.for_all(arg)) is not None:
                nested[name] = inner
            else:
                return None
        uniform = ScalarCompiler(self.leaves, self).arguments(leaf, fixed)
        key, arrays = f"{call.text} {call.names}", self._arrays

        def compute() -> ValueBatch:
            if key not in arrays:
                assert self._rows is not None, "no batch has begun"
                given = {n: ValueBatch("same", v) for n, v in uniform(self._anyone).items()}
                given |= {name: inner() for name, inner in nested.items()}
                result = call_kernel(leaf, self.world, self._rows, given)
                arrays[key] = returned(leaf, result, len(self._rows))
            return arrays[key]

        return compute

    def sense(self, call: Expr, arguments: Arguments) -> Evaluate:
        compute = self.for_all(call)
        if compute is None:
            return lambda env: self.for_one(call.value, env.id, arguments(env))
        key, lists = f"{call.text} {call.names}", self._lists

        def look_up(env: Environment) -> Any:
            try:
                return lists[key][env.place]
            except KeyError:
                pass
            if self._rows is None:
                return self.for_one(call.value, env.id, arguments(env))
            lists[key] = compute().items(len(self._rows), self.entity)
            return lists[key][env.place]

        return look_up

    def for_one(self, name: str, id: int, arguments: dict[str, Any]) -> Any:
        leaf, row = self.leaves[name], self.entity(id).row
        if leaf.scalar_form is not None and not (
            self.world.groups and any(map(self.world.is_group, arguments.values()))
        ):
            places = {p.name: point(arguments[p.name]) for p in leaf.params if p.type == "point"}
            return leaf.scalar_form(self.world, row, **(arguments | places))
        given = {key: ValueBatch("same", value) for key, value in arguments.items()}
        result = call_kernel(leaf, self.world, np.array([row]), given)
        return returned(leaf, result, 1).item(0, self.entity)
