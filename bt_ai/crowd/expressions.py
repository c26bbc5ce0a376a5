"""Expressions as closures over arrays of members: the array form of runtime/scalar.py."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from bt_ai.chance import draw
from bt_ai.crowd import operations
from bt_ai.crowd.askers import Askers, Candidates
from bt_ai.crowd.crowd import Blame, Crowd
from bt_ai.crowd.host import CrowdHost
from bt_ai.crowd.queries import ArrayQuery
from bt_ai.crowd.values import LazyValues, column_values, numbers, spread, written
from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import REQUIRED, Leaf, Param
from bt_ai.language.expressions.expr import ORDERINGS, Expr
from bt_ai.runtime import operations as scalar
from bt_ai.runtime.functions import function_of, picked
from bt_ai.runtime.scalar import converter, settled
from bt_ai.runtime.trace import detail_slot, noted_parts
from bt_ai.world.geometry import Array, length
from bt_ai.world.kernels import ValueBatch, as_array, call_kernel, objects, reasons_of, returned

Evaluate = Callable[[Array], ValueBatch]
Test = Callable[[Array], Array]
Arguments = Callable[[Array], dict[str, ValueBatch]]
_READY = {"number": ("number", "flag"), "entity": ("entity",), "point": ("point", "entity")}
"""The forms that need no checking, for each type of argument."""


class ArrayCompiler:
    """Its closures are never given an empty array. An error fails only the agents that cause it."""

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
            return _joined([self.test(arg) for arg in expr.args], expr.op == "or")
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
            return self._same(expr, lambda value: value)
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
            return self._call(expr) if op == "call" else self._attribute(expr)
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
            return self._first_decisive(args, op == "or")
        if op == "if":
            return self._either(*args)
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

    def _same(self, expr: Expr, convert: Callable[[Any], Any]) -> Evaluate:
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
            (n, self._argument(params.get(n, Param(n)), settled(expr, self._host.senses)))
            for n, expr in given
        ]
        return lambda members: {name: evaluate(members) for name, evaluate in parts}

    def _argument(self, param: Param, expr: Expr) -> Evaluate:
        if param.choices and expr.literal:
            return lambda members: ValueBatch("same", param.choices[expr.value])
        evaluate, convert = self.value(expr), converter(param, True)
        if convert is None:
            return evaluate
        if expr.uniform:
            return self._same(expr, convert)

        def checked(members: Array) -> ValueBatch:
            many = evaluate(members)
            if param.type == "flag" and many.form != "same":
                return ValueBatch("flag", self.truth(many, members))
            if many.form in _READY.get(param.type, ()) and not _has_infinite_point(many):
                return many
            spare = 0 if param.type in ("number", "flag") else None
            return self.askers.apply(members, convert, many, spare=spare)

        return checked

    def operator(self, expr: Expr) -> Callable[..., ValueBatch]:
        """Gives an operator's or a function's value from the members and its operands' values."""
        if expr.op == "not":
            return lambda members, value: ValueBatch("flag", ~self.truth(value, members))
        quick, slow = operations.quick_form(expr, self._host.world), function_of(expr)

        def combine(members: Array, *args: ValueBatch) -> ValueBatch:
            result = None if all(arg.form == "same" for arg in args) else quick(*args)
            return result or self.askers.apply(members, slow, *args)

        return combine

    def _one_by_one(self, expr: Expr) -> Evaluate:
        evaluate = self._scalar.value(expr)
        return lambda members: self.askers.one_by_one(members, evaluate)

    def _attribute(self, expr: Expr) -> Evaluate:
        rows, world, name, slow = (
            self.askers.rows,
            self._host.world,
            expr.value,
            self._one_by_one(expr),
        )

        def read(members: Array) -> ValueBatch:
            if not name:
                return ValueBatch("entity", self._crowd.walk.ids.take(members))
            if name == "speed":
                return ValueBatch("number", length(world.velocity.take(rows(members), axis=0)))
            if name not in world.table.columns or name == "branch":
                return slow(members)
            return column_values(world, world[name], name, rows(members))

        return read

    def _call(self, expr: Expr) -> Evaluate:
        crowd, host, askers = self._crowd, self._host, self.askers
        leaf, for_all = host.program.spec.leaves[expr.value], host.senses.for_all(expr)
        if not leaf.kernel and leaf.array_form is None:
            return self._one_by_one(expr)
        arguments = self.arguments(leaf, zip(expr.names, expr.args, strict=True))
        call_with, reasons_for_all = (
            call_kernel if leaf.kernel else call_array_form,
            host.senses.reasons(expr),
        )

        def note(members: Array, reasons: Callable[[int], str], places: Array) -> None:
            if self._reports:
                lazy = ValueBatch("object", LazyValues(reasons, places))
                crowd.walk.seen.append((detail_slot(expr), members, lazy))

        def call(members: Array) -> ValueBatch:
            try:
                if for_all is not None:
                    values, reasons = for_all(), reasons_for_all()
                    if reasons is not None:
                        note(members, reasons, crowd.walk.places(members))
                    is_everyone = len(members) == len(host.rows)
                    return values if is_everyone else values.take(crowd.walk.places(members))
                result = call_with(leaf, host.world, askers.rows(members), arguments(members))
                if type(result) is Explained:
                    note(members, reasons_of(result), np.arange(len(members)))
                return returned(leaf, result, len(members))
            except Exception as error:
                askers.fail(members, error)
                return ValueBatch("same", None)

        return call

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

    def _where(
        self, whole: ValueBatch, members: Array, places: Array, other: Evaluate
    ) -> ValueBatch:
        if len(places) in (0, len(members)):
            return other(members) if len(places) else whole
        whole = spread(whole, len(members))
        whole = ValueBatch(whole.form, whole.data.copy())
        return written(whole, places, other(members.take(places)), self._host.entity)

    def _first_decisive(self, parts: list[Evaluate], decisive: bool) -> Evaluate:
        def evaluate(members: Array) -> ValueBatch:
            result = parts[0](members)
            for part in parts[1:]:
                undecided = (self.truth(result, members) != decisive).nonzero()[0]
                result = self._where(result, members, undecided, part)
            return result

        return evaluate

    def _either(self, then: Evaluate, test: Evaluate, otherwise: Evaluate) -> Evaluate:
        def evaluate(members: Array) -> ValueBatch:
            holds = self.truth(test(members), members)
            if holds.all() or not holds.any():
                return (then if holds[0] else otherwise)(members)
            chosen = spread(then(members[holds]), int(holds.sum()))
            stretched = chosen.take(np.maximum(holds.cumsum() - 1, 0))
            return self._where(stretched, members, (~holds).nonzero()[0], otherwise)

        return evaluate


def _varies(expr: Expr, host: CrowdHost) -> bool:
    """Whether it may differ between one asker's items: by `it`, by chance, or in Python code."""
    leaves = host.program.spec.leaves
    return expr.reads_item or any(
        part.op in ("random", "pick") or (part.op == "call" and not leaves[part.value].kernel)
        for part in expr.walk()
    )


def _has_infinite_point(many: ValueBatch) -> bool:
    return many.form == "point" and bool(np.isinf(many.data).any())


def _joined(parts: list[Test], decisive: bool) -> Test:
    def test(members: Array) -> Array:
        holds = parts[0](members).copy()
        for part in parts[1:]:
            undecided = (holds != decisive).nonzero()[0]
            if not len(undecided):
                break
            holds[undecided] = part(members.take(undecided))
        return holds

    return test


def call_array_form(leaf: Leaf, world: Any, rows: Array, given: dict[str, ValueBatch]) -> Any:
    defaults = {
        p.name: ValueBatch("same", p.default) for p in leaf.params if p.default is not REQUIRED
    }
    types = {param.name: param.type for param in leaf.params}
    arguments = {
        name: as_array(world, types[name], many, len(rows))
        if types.get(name) in ("number", "flag", "point", "entity")
        else many.data
        for name, many in (defaults | given).items()
    }
    assert leaf.array_form is not None
    return leaf.array_form(world, rows, **arguments)
