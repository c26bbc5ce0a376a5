"""Expressions as closures over arrays of members: the array form of runtime/scalar.py."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from bt_ai.chance import draw
from bt_ai.crowd import operations
from bt_ai.crowd.crowd import Blame, Crowd
from bt_ai.crowd.values import numbers, packed, spread, written
from bt_ai.declarations.leaves import REQUIRED, Leaf, Param
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime import operations as scalar
from bt_ai.runtime.scalar import BUILDERS, converter
from bt_ai.world.geometry import Array, length
from bt_ai.world.kernels import ValueBatch, as_array, call_kernel, objects, returned

Evaluate = Callable[[Array], ValueBatch]
Test = Callable[[Array], Array]
Arguments = Callable[[Array], dict[str, ValueBatch]]
_READY = {"number": ("number", "flag"), "entity": ("entity",), "point": ("point", "entity")}
"""The forms that need no checking, for each type of argument."""


class ArrayCompiler:
    """Its closures are never given an empty array. An error fails only the agents that cause it."""

    def __init__(self, crowd: Crowd, blame: Blame, running: Callable[[], Array] | None = None):
        self._crowd, self._host, self._blame, self._running = crowd, crowd.host, blame, running

    def test(self, expr: Expr) -> Test:
        crowd, slot = self._crowd, expr.slot
        if expr.op == "not":
            inner = self.test(expr.args[0])
            return lambda members: ~inner(members)
        if expr.op in ("and", "or"):
            return _joined([self.test(arg) for arg in expr.args], expr.op == "or")
        is_comparison = expr.op in scalar.COMPARISONS
        parts = [self.value(part) for part in (expr.args if is_comparison else (expr,))]
        combine = self._operator(expr) if is_comparison else lambda members, value: value

        def atom(members: Array) -> Array:
            values = [part(members) for part in parts]
            holds = self.truth(combine(members, *values), members)
            crowd.walk.seen.append((slot, members, (ValueBatch("flag", holds), *values)))
            return holds

        return atom

    def truth(self, many: ValueBatch, members: Array) -> Array:
        holds = operations.truth(self._host.world, many)
        if holds is None:
            found = self._crowd.apply(members, self._blame, scalar.truth, many, spare=False)
            holds = spread(found, len(members)).data
        return holds

    def number(self, expr: Expr) -> Callable[[Array], Array]:
        evaluate = self.value(expr)

        def floats(members: Array) -> Array:
            many = evaluate(members)
            if numbers(many) is None:
                many = self._crowd.apply(
                    members, self._blame, lambda v: float(scalar.number(v)), many
                )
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

    def value(self, expr: Expr) -> Evaluate:
        crowd, op = self._crowd, expr.op
        if expr.uniform:
            return self._same(expr, lambda value: value)
        if op == "key":
            return lambda members: crowd.boards.read(expr.value, members)
        if op == "local":
            return lambda members: crowd.locals.read(expr.value, members)
        if op == "starting" and (running := self._running):
            return lambda members: ValueBatch("flag", ~running().take(members))
        if op in ("call", "self"):
            return self._call(expr) if op == "call" else self._attribute(expr)
        if op == "random":
            return self._random(expr)
        args = [self.value(arg) for arg in expr.args]
        if op in ("and", "or"):
            return self._first_decisive(args, op == "or")
        if op == "if":
            return self._either(*args)
        combine = self._operator(expr)
        return lambda members: combine(members, *(arg(members) for arg in args))

    def _same(self, expr: Expr, convert: Callable[[Any], Any]) -> Evaluate:
        if expr.literal:
            with suppress(TypeError):  # told when it is ticked, as the other engine does
                fixed = ValueBatch("same", convert(expr.value))
                return lambda members: fixed
        evaluate, anyone = self._host.program.compiler.value(expr), self._host.anyone

        def same(members: Array) -> ValueBatch:
            try:
                return ValueBatch("same", convert(evaluate(anyone)))
            except Exception as error:
                self._crowd.fail(members, error, self._blame)
                return ValueBatch("same", 0)

        return same

    def arguments(self, leaf: Leaf, given: Iterable[tuple[str, Expr]]) -> Arguments:
        params = {param.name: param for param in leaf.params}
        parts = [(n, self._argument(params.get(n, Param(n)), expr)) for n, expr in given]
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
            return self._crowd.apply(members, self._blame, convert, many, spare=spare)

        return checked

    def _operator(self, expr: Expr) -> Callable[..., ValueBatch]:
        op, world = expr.op, self._host.world
        quick: Callable[..., ValueBatch | None]
        slow: Callable[..., Any]
        if op in scalar.COMPARISONS:
            quick, slow = partial(operations.compare, op, world), scalar.COMPARISONS[op]
        elif op in scalar.ARITHMETIC:
            quick, slow = partial(operations.calculate, op), scalar.ARITHMETIC[op]
        elif op == "function":
            quick, slow = partial(operations.function, expr.value), scalar.FUNCTIONS[expr.value]
        elif op == "not":
            return lambda members, value: ValueBatch("flag", ~self.truth(value, members))
        else:
            quick, slow = _QUICK[op], scalar.index if op == "index" else BUILDERS[op]

        def combine(members: Array, *args: ValueBatch) -> ValueBatch:
            result = None if all(arg.form == "same" for arg in args) else quick(*args)
            return result or self._crowd.apply(members, self._blame, slow, *args)

        return combine

    def _one_by_one(self, expr: Expr) -> Evaluate:
        crowd, evaluate = self._crowd, self._host.program.compiler.value(expr)

        def each(members: Array) -> ValueBatch:
            listed = members.tolist()
            return packed(
                crowd.for_each(members, self._blame, lambda n: evaluate(crowd.context(listed[n])))
            )

        return each

    def _attribute(self, expr: Expr) -> Evaluate:
        crowd, world, name, slow = self._crowd, self._host.world, expr.value, self._one_by_one(expr)

        def read(members: Array) -> ValueBatch:
            if name == "speed":
                return ValueBatch(
                    "number", length(world.velocity.take(crowd.rows(members), axis=0))
                )
            if name not in world.table.columns:
                return slow(members)
            data = world[name].take(crowd.rows(members), axis=0)
            if world.table.columns[name].entity or data.ndim == 2:
                return ValueBatch("point" if data.ndim == 2 else "entity", data)
            return ValueBatch("flag" if data.dtype == bool else "number", data)

        return read

    def _call(self, expr: Expr) -> Evaluate:
        crowd, host = self._crowd, self._host
        leaf, for_all = host.program.spec.leaves[expr.value], host.senses.for_all(expr)
        if not leaf.kernel and leaf.array_form is None:
            return self._one_by_one(expr)
        arguments = self.arguments(leaf, zip(expr.names, expr.args, strict=True))

        def call(members: Array) -> ValueBatch:
            try:
                if for_all is not None:
                    is_everyone = len(members) == len(host.rows)
                    return for_all() if is_everyone else for_all().take(crowd.walk.places(members))
                call_with = call_kernel if leaf.kernel else call_array_form
                result = call_with(leaf, host.world, crowd.rows(members), arguments(members))
                return returned(leaf, result, len(members))
            except Exception as error:
                crowd.fail(members, error, self._blame)
                return ValueBatch("same", None)

        return call

    def _random(self, expr: Expr) -> Evaluate:
        crowd, clock, limits = self._crowd, self._host.clock, [self.number(a) for a in expr.args]

        def evaluate(members: Array) -> ValueBatch:
            ids = crowd.walk.ids.take(members).astype(np.uint64)
            ends: list[Any] = [limit(members) for limit in limits]
            low, high = ends if len(ends) == 2 else (0, ends[0] if ends else 1)
            with np.errstate(all="ignore"):
                return ValueBatch(
                    "number", low + (high - low) * draw(clock.seed, ids, expr.value, clock.tick)
                )

        return evaluate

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


_QUICK: dict[str, Callable[..., ValueBatch | None]] = {
    "neg": lambda value: operations.calculate("*", value, ValueBatch("same", -1)),
    "point": operations.point,
    "index": operations.index,
    "list": lambda *items: None,
}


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
