"""Operators on arrays. Each gives what runtime/operations.py gives, or None to leave it to that."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bt_ai.crowd.values import numbers, points
from bt_ai.language.expressions.expr import ARITHMETIC, COMPARISONS, Expr
from bt_ai.language.yaml.literals import EXACT_INTEGER
from bt_ai.runtime.functions import atan2, cos, sin
from bt_ai.world.geometry import Array, vectors
from bt_ai.world.kernels import ValueBatch
from bt_ai.world.world import World

_COMPARE: dict[str, Any] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_CALCULATE: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.remainder,
}
_ROUNDINGS: dict[str, Any] = {"floor": np.floor, "round": np.rint, "int": np.trunc}
_ONE_BY_ONE: dict[str, Callable[..., float]] = {"sin": sin, "cos": cos, "atan2": atan2}


def in_play(world: World, ids: Array) -> Array:
    rows = world.rows_of(ids)
    found: Array = (rows >= 0) & world["present"].take(rows)
    return found


def truth(world: World, many: ValueBatch) -> Array | None:
    if many.form == "entity":
        return in_play(world, many.data)
    if many.form == "point":
        known: Array = ~(np.isnan(many.data[:, 0]) | np.isnan(many.data[:, 1]))
        return known
    return many.data.astype(bool, copy=False) if many.form in ("flag", "number") else None


def compare(op: str, world: World, a: ValueBatch, b: ValueBatch) -> ValueBatch | None:
    x, y = numbers(a), numbers(b)
    if op in _COMPARE and x is not None and y is not None:
        return ValueBatch("flag", _COMPARE[op](x, y))
    if op not in ("==", "!="):
        return None
    if b.form == "same" and b.data is None and a.form in ("entity", "point"):
        return ValueBatch("flag", np.equal(truth(world, a), op == "!="))  # type: ignore[arg-type]
    if a.form == b.form == "entity":
        nobody = ~in_play(world, a.data + b.data) & ((a.data == 0) | (b.data == 0))
        return ValueBatch("flag", ((a.data == b.data) | nobody) == (op == "=="))
    return None


def _is_whole(value: Any) -> bool:
    return np.result_type(value).kind != "f"


def calculate(op: str, a: ValueBatch, b: ValueBatch) -> ValueBatch | None:
    if op == "**" and b.form == "same" and type(b.data) is int and b.data == 2:
        op, b = "*", a
        if numbers(a) is None:
            return None
    if op not in _CALCULATE:
        return None
    x, y = numbers(a), numbers(b)
    is_point = x is None or y is None
    if is_point:
        x, y = (points(m) if n is None else np.asarray(n)[..., None] for m, n in ((a, x), (b, y)))
        if x is None or y is None:
            return None
    with np.errstate(all="ignore"):
        result = _CALCULATE[op](x, y, dtype=np.float64)
        if op in ("/", "//") and not np.all(y):
            result = np.where(y == 0, x * np.inf, result)
    if is_point:
        return ValueBatch("point", result) if (np.abs(result) <= EXACT_INTEGER).all() else None
    if op != "/" and _is_whole(x) and _is_whole(y) and np.abs(result).max() <= EXACT_INTEGER:
        result = result.astype(np.int64)
    return ValueBatch("number", result)


def _least(a: Any, b: Any) -> Any:
    return np.where(b < a, b, a)


def _greatest(a: Any, b: Any) -> Any:
    return np.where(b > a, b, a)


def function(name: str, *args: ValueBatch) -> ValueBatch | None:
    values = [numbers(arg) for arg in args]
    if any(value is None or np.result_type(value).kind == "b" for value in values):
        return None
    if name == "abs":
        return ValueBatch("number", np.abs(values[0]))
    if name == "clamp":
        return ValueBatch("number", _least(_greatest(values[0], values[1]), values[2]))
    if name in _ONE_BY_ONE:
        # numpy's own may differ from Python's in the last bit.
        each = (np.asarray(value, float).tolist() for value in np.broadcast_arrays(*values))
        return ValueBatch("number", np.array(list(map(_ONE_BY_ONE[name], *each))))
    if name == "sqrt":
        return ValueBatch("number", np.sqrt(np.where(values[0] >= 0, values[0], np.nan)))
    if name in _ROUNDINGS and len(values) == 1 and (np.abs(values[0]) <= EXACT_INTEGER).all():
        return ValueBatch("number", _ROUNDINGS[name](values[0]).astype(np.int64))
    if name not in ("min", "max") or len(values) == 1:
        return None
    choose: Callable[[Any, Any], Any] = _least if name == "min" else _greatest
    result = values[0]
    for value in values[1:]:
        result = choose(result, value)
    return ValueBatch("number", result)


def point(a: ValueBatch, b: ValueBatch) -> ValueBatch | None:
    x, y = numbers(a), numbers(b)
    if x is None or y is None or bool in (np.result_type(x), np.result_type(y)):
        return None
    result = vectors(*np.broadcast_arrays(x, y))
    return ValueBatch("point", result) if (np.abs(result) <= EXACT_INTEGER).all() else None


def index(whole: ValueBatch, key: ValueBatch) -> ValueBatch | None:
    if key.form == "same" and type(key.data) is int and key.data in (0, 1):
        pairs = points(whole)
        return None if pairs is None else ValueBatch("number", pairs[:, key.data].copy())
    return None


def quick_form(expr: Expr, world: World) -> Callable[..., ValueBatch | None]:
    """The array form of `function_of(expr)`."""
    op = expr.op
    if op in COMPARISONS:
        return partial(compare, op, world)
    if op in ARITHMETIC:
        return partial(calculate, op)
    if op == "function":
        return partial(function, expr.value)
    if op == "neg":
        return lambda value: calculate("*", value, ValueBatch("same", -1))
    if op == "field" and expr.value in ("x", "y"):
        return lambda value: index(value, ValueBatch("same", "xy".index(expr.value)))
    return point if op == "point" else index if op == "index" else lambda *args: None
