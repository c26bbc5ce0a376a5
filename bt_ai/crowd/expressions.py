"""Expressions as closures over arrays of members: the array form of runtime/scalar.py."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from bt_ai.chance import draw
from bt_ai.crowd import calls, logic, operations
from bt_ai.crowd.askers import Askers, Candidates
from bt_ai.crowd.crowd import Blame, Crowd
from bt_ai.crowd.host import CrowdHost
from bt_ai.crowd.queries import ArrayQuery
from bt_ai.crowd.values import numbers, spread
from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.language.expressions.expr import ORDERINGS, Expr
from bt_ai.runtime import operations as scalar
from bt_ai.runtime.functions import function_of, picked
from bt_ai.runtime.scalar import settled
from bt_ai.runtime.trace import noted_parts
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects

Evaluate = Callable[[Array], ValueBatch]
Test = Callable[[Array], Array]
Arguments = Callable[[Array], dict[str, ValueBatch]]


class ArrayCompiler:
    """Turns an Expr into a function of an array of members, which is never empty.

    An error fails only the agents that cause it.
    """

    def __init__(self, crowd: Crowd, blame: Blame, running: Callable[[], Array] | None = None):
        self._crowd, self._host, self._running = crowd, crowd.host, running
        self.askers = Askers(crowd, blame)
        self._scalar = crowd.host.program.compiler
        self._noted: Mapping[int, bool] = {}
        self._reports = True
        self._outer: ArrayCompiler | None = None
        """Inside a query: the compiler for what is the same for all of an asker's items."""

    def test(self, expr: Expr) -> Test:
        if expr.op == "not":
            inner = self.test(expr.args[0])
            return lambda members: ~inner(members)
        if expr.op in ("and", "or"):
            return logic.joined([self.test(arg) for arg in expr.args], expr.op == "or")
        evaluate = self._noting(expr, True)
        return lambda members: evaluate(members)[0]

    def _noting(self, expr: Expr, is_test: bool) -> Callable[[Array], tuple[Array, ValueBatch]]:
        """Gives its truth and its value, and notes them in the walk."""
        crowd, slot, is_comparison = self._crowd, expr.slot, expr.op in scalar.COMPARISONS
        operand = self.measure if expr.op in ORDERINGS else self.value
        parts = list(map(operand, expr.args)) if is_comparison else [self._value(expr)]
        combine = self.operator(expr) if is_comparison else lambda members, value: value

        def noted(members: Array) -> tuple[Array, ValueBatch]:
            values = [part(members) for part in parts]
            result = combine(members, *values)
            holds = (
                self.truth(result, members)
                if is_test or is_comparison
                else np.ones(len(members), bool)
            )
            crowd.walk.seen.append((slot, members, (ValueBatch("flag", holds), *values)))
            return holds, result

        return noted

    def truth(self, many: ValueBatch, members: Array) -> Array:
        holds = operations.truth(self._host.world, many)
        if holds is None:
            found = self.askers.apply(members, scalar.truth, many, spare=False)
            holds = spread(found, len(members)).data
        return holds

    def number(self, expr: Expr) -> Callable[[Array], Array]:
        evaluate = self.value(expr)

        def floats(members: Array) -> Array:
            many = evaluate(members)
            if numbers(many) is None:
                many = self.askers.apply(members, lambda v: float(scalar.number(v)), many)
            return np.full(len(members), many.data, float)

        return floats

    def stored(self, expr: Expr) -> Evaluate:
        evaluate = self.value(expr)

        def kept(members: Array) -> ValueBatch:
            many = evaluate(members)
            if many.form == "object":
                return objects(list(map(scalar.kept_in_world, many.data.tolist())))
            return (
                ValueBatch("same", scalar.kept_in_world(many.data)) if many.form == "same" else many
            )

        return kept

    def remembered(self, expr: Expr) -> Evaluate:
        """As `stored`, and notes in the walk the value and those that made it."""
        compiler = copy.copy(self)
        compiler._noted = noted_parts(expr)
        return compiler.stored(expr)

    def value(self, expr: Expr) -> Evaluate:
        if expr.slot not in self._noted:
            return self._value(expr)
        evaluate = self._noting(expr, self._noted[expr.slot])
        return lambda members: evaluate(members)[1]

    def measure(self, expr: Expr) -> Evaluate:
        """As `value`, but a number of nobody may be NaN, which compares the same and is quicker."""
        if not expr.may_be_nobodys or expr.uniform or expr.slot in self._noted:
            return self.value(expr)
        if self._outer is not None and not _varies(expr, self._host):
            return self._once_for_each_asker(self._outer.measure(expr))
        if expr.op == "field":
            return self._field(expr, True)
        if expr.op not in ("+", "-", "*", "/", "neg"):
            return self.value(expr)
        combine, args = self.operator(expr), list(map(self.measure, expr.args))
        return lambda members: combine(members, *(arg(members) for arg in args))

    def _value(self, expr: Expr) -> Evaluate:
        expr = settled(expr, self._host.senses)
        crowd, op, askers = self._crowd, expr.op, self.askers
        if expr.uniform and not (self._noted and expr.args):
            return self.same(expr, lambda value: value)
        if self._outer is not None and not _varies(expr, self._host):
            return self._once_for_each_asker(self._outer.value(expr))
        if op == "it" and isinstance(askers, Candidates):
            return askers.items_of
        if op == "key":
            return lambda members: crowd.boards.read(expr.value, members)
        if op == "local":
            return lambda members: crowd.locals.read(expr.value, members)
        if op == "starting" and (running := self._running):
            return lambda members: ValueBatch("flag", ~running().take(members))
        if op in ("call", "self"):
            return (
                calls.sense(self, expr, self._reports)
                if op == "call"
                else calls.attribute(self, expr)
            )
        if op in ("random", "pick"):
            return self._random(expr) if op == "random" else self._pick(expr)
        if op in ("field", "query"):
            return self._field(expr, False) if op == "field" else self._query(expr)
        args = list(map(self.measure if op in ORDERINGS else self.value, expr.args))
        if op == "holders":
            slot, count = expr.args[0].value, self._host.holders_all
            return lambda members: ValueBatch(
                "number", count(askers.rows(members), slot, args[1](members))
            )
        if op in ("and", "or"):
            return logic.first_decisive(self.truth, self._host.entity, args, op == "or")
        if op == "if":
            return logic.either(self.truth, self._host.entity, *args)
        combine = self.operator(expr)
        return lambda members: combine(members, *(arg(members) for arg in args))

    def _query(self, expr: Expr) -> Evaluate:
        outer = copy.copy(self)
        outer._noted, outer._reports, outer._scalar = {}, False, self._scalar.for_items()
        inner, candidates = copy.copy(outer), Candidates(self.askers)
        inner.askers, inner._outer = candidates, outer
        return ArrayQuery(expr, self, inner, candidates, self._reports)

    def _once_for_each_asker(self, evaluate: Evaluate) -> Evaluate:
        candidates = self.askers
        assert isinstance(candidates, Candidates)

        def repeated(pairs: Array) -> ValueBatch:
            owners = candidates.owners.take(pairs)
            is_first = np.diff(owners, prepend=-1) != 0
            return evaluate(owners[is_first]).take(is_first.cumsum() - 1)

        return repeated

    def _field(self, expr: Expr, as_numbers: bool) -> Evaluate:
        owner, otherwise, senses = self.value(expr.args[0]), self.operator(expr), self._host.senses

        def read(members: Array) -> ValueBatch:
            owners = owner(members)
            found = (
                senses.fields(owners.data, expr.value, as_numbers)
                if owners.form == "entity"
                else None
            )
            return found or otherwise(members, owners)

        return read

    def same(self, expr: Expr, convert: Callable[[Any], Any]) -> Evaluate:
        """For an expression that is the same for all, which is evaluated only once."""
        if expr.literal:
            with suppress(TypeError):  # told when it is ticked, as the other engine does
                fixed = ValueBatch("same", convert(expr.value))
                return lambda members: fixed
        evaluate, anyone = self._scalar.value(expr), self._host.anyone

        def same(members: Array) -> ValueBatch:
            try:
                return ValueBatch("same", convert(evaluate(anyone)))
            except Exception as error:
                self.askers.fail(members, error)
                return ValueBatch("same", 0)

        return same

    def arguments(self, leaf: Leaf, given: Iterable[tuple[str, Expr]]) -> Arguments:
        params = {param.name: param for param in leaf.params}
        parts = [
            (n, calls.argument(self, params.get(n, Param(n)), settled(expr, self._host.senses)))
            for n, expr in given
        ]
        return lambda members: {name: evaluate(members) for name, evaluate in parts}

    def operator(self, expr: Expr) -> Callable[..., ValueBatch]:
        """Gives an operator's or a function's value from the members and its operands' values."""
        if expr.op == "not":
            return lambda members, value: ValueBatch("flag", ~self.truth(value, members))
        quick, slow = operations.quick_form(expr, self._host.world), function_of(expr)

        def combine(members: Array, *args: ValueBatch) -> ValueBatch:
            result = None if all(arg.form == "same" for arg in args) else quick(*args)
            return result or self.askers.apply(members, slow, *args)

        return combine

    def one_by_one(self, expr: Expr) -> Evaluate:
        evaluate = self._scalar.value(expr)
        return lambda members: self.askers.one_by_one(members, evaluate)

    def _draws(self, site: int, members: Array) -> Array:
        clock, ids = self._host.clock, self._crowd.walk.ids.take(self.askers.members(members))
        drawn: Array = draw(
            clock.seed, ids.astype(np.uint64) + self.askers.item_keys(members), site, clock.tick
        )
        return drawn

    def _random(self, expr: Expr) -> Evaluate:
        limits = [self.number(arg) for arg in expr.args]

        def evaluate(members: Array) -> ValueBatch:
            ends: list[Any] = [limit(members) for limit in limits]
            low, high = ends if len(ends) == 2 else (0, ends[0] if ends else 1)
            with np.errstate(all="ignore"):
                return ValueBatch("number", low + (high - low) * self._draws(expr.value, members))

        return evaluate

    def _pick(self, expr: Expr) -> Evaluate:
        items = self.value(expr.args[0])
        return lambda members: self.askers.apply(
            members, picked, items(members), ValueBatch("number", self._draws(expr.value, members))
        )


def _varies(expr: Expr, host: CrowdHost) -> bool:
    """Whether it may differ between one asker's items: by `it`, by chance, or in Python code."""
    leaves = host.program.spec.leaves
    return expr.reads_item or any(
        part.op in ("random", "pick") or (part.op == "call" and not leaves[part.value].kernel)
        for part in expr.walk()
    )
