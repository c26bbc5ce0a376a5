"""A pack's senses for one archetype: computed for all its thinkers, on first use, once a tick."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.context import Context, Evaluate
from bt_ai.runtime.operations import point
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.world.kernels import ValueBatch, call_kernel, returned

if TYPE_CHECKING:
    from bt_ai.simulation.population import Population

Arguments = Callable[[Context], dict[str, Any]]


class Senses:
    def __init__(self, population: Population) -> None:
        self._population = population
        self._arrays: dict[str, ValueBatch] = {}
        self._lists: dict[str, list[Any]] = {}

    def forget(self) -> None:
        self._arrays.clear()
        self._lists.clear()

    def for_all(self, call: Expr) -> Callable[[], ValueBatch] | None:
        """None if the call depends on an agent's own memory or code, or on chance."""
        population = self._population
        leaf = population.spec.leaves[call.value] if call.op == "call" else None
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
        uniform = ScalarCompiler(population.spec.leaves, population).arguments(leaf, fixed)
        key, arrays = f"{call.text} {call.names}", self._arrays

        def compute() -> ValueBatch:
            if key not in arrays:
                given = {
                    name: ValueBatch("same", value)
                    for name, value in uniform(population.anyone).items()
                }
                given |= {name: inner() for name, inner in nested.items()}
                result = call_kernel(leaf, population.world, population.rows, given)
                arrays[key] = returned(leaf, result, len(population.rows))
            return arrays[key]

        return compute

    def for_each(self, call: Expr, arguments: Arguments) -> Evaluate:
        population, compute = self._population, self.for_all(call)
        if compute is None:
            return lambda context: self.for_one(call.value, context.id, arguments(context))
        key, lists = f"{call.text} {call.names}", self._lists

        def look_up(context: Context) -> Any:
            try:
                return lists[key][context.place]
            except KeyError:
                pass
            lists[key] = compute().items(len(population.rows), population.entity)
            return lists[key][context.place]

        return look_up

    def for_one(self, name: str, id: int, arguments: dict[str, Any]) -> Any:
        population = self._population
        leaf, row = population.leaf(name), population.entity(id).row
        if leaf.scalar_form is not None:
            places = {p.name: point(arguments[p.name]) for p in leaf.params if p.type == "point"}
            return leaf.scalar_form(population.world, row, **(arguments | places))
        given = {key: ValueBatch("same", value) for key, value in arguments.items()}
        result = call_kernel(leaf, population.world, np.array([row]), given)
        return returned(leaf, result, 1).item(0, population.entity)
