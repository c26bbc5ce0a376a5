"""The array forms of senses, of leaves' arguments and of `self.NAME`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.crowd.logic import Evaluate
from bt_ai.crowd.values import LazyValues, column_values
from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import REQUIRED, Leaf, Param
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.conversions import converter
from bt_ai.runtime.trace import detail_slot
from bt_ai.world.geometry import Array, length
from bt_ai.world.kernels import ValueBatch, as_array, call_kernel, reasons_of, returned
from bt_ai.world.world import World

if TYPE_CHECKING:
    from bt_ai.crowd.expressions import ArrayCompiler

_READY = {"number": ("number", "flag"), "entity": ("entity",), "point": ("point", "entity")}
"""The forms that need no checking, for each type of argument."""


def argument(compiler: ArrayCompiler, param: Param, expr: Expr) -> Evaluate:
    if param.choices and expr.literal:
        return lambda members: ValueBatch("same", param.choices[expr.value])
    evaluate, convert = compiler.value(expr), converter(param, True)
    if convert is None:
        return evaluate
    if expr.uniform:
        return compiler.same(expr, convert)

    def checked(members: Array) -> ValueBatch:
        many = evaluate(members)
        if param.type == "flag" and many.form != "same":
            return ValueBatch("flag", compiler.truth(many, members))
        if many.form in _READY.get(param.type, ()) and not _has_infinite_point(many):
            return many
        spare = 0 if param.type in ("number", "flag") else None
        return compiler.askers.apply(members, convert, many, spare=spare)

    return checked


def attribute(compiler: ArrayCompiler, expr: Expr) -> Evaluate:
    crowd, rows, name = compiler.askers.crowd, compiler.askers.rows, expr.value
    world, slow = crowd.host.world, compiler.one_by_one(expr)

    def read(members: Array) -> ValueBatch:
        if not name:
            return ValueBatch("entity", crowd.walk.ids.take(members))
        if name == "speed":
            return ValueBatch("number", length(world.velocity.take(rows(members), axis=0)))
        if name not in world.table.columns or name == "branch":
            return slow(members)
        return column_values(world, world[name], name, rows(members))

    return read


def sense(compiler: ArrayCompiler, expr: Expr, reports: bool) -> Evaluate:
    askers = compiler.askers
    crowd, host = askers.crowd, askers.crowd.host
    leaf, for_all = host.program.spec.leaves[expr.value], host.senses.for_all(expr)
    if not leaf.kernel and leaf.array_form is None:
        return compiler.one_by_one(expr)
    arguments = compiler.arguments(leaf, zip(expr.names, expr.args, strict=True))
    call_with = call_kernel if leaf.kernel else call_array_form
    reasons_for_all = host.senses.reasons(expr)

    def note(members: Array, reasons: Callable[[int], str], places: Array) -> None:
        if reports:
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


def _has_infinite_point(many: ValueBatch) -> bool:
    return many.form == "point" and bool(np.isinf(many.data).any())


def call_array_form(leaf: Leaf, world: World, rows: Array, given: dict[str, ValueBatch]) -> Any:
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
