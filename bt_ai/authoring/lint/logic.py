"""What can be known of a condition without running it. Params can be tuned, so none is known."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import Any, NamedTuple

from bt_ai.language.expressions.expr import Expr

_UNKNOWN: Any = object()
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_EQUATE = {"==": operator.eq, "!=": operator.ne}
_CALCULATE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}


class _Range(NamedTuple):
    """The values of `subject` for which a comparison holds. Both ends are included."""

    subject: Expr
    low: float
    high: float


def value_of(expr: Expr | None) -> float | None:
    """The number that an expression always is, if there is one."""
    value = _UNKNOWN if expr is None else _fold(expr)
    return value if isinstance(value, int | float) else None


def truth_of(expr: Expr) -> bool | None:
    """Whether a condition always holds or never does. None if that depends."""
    if expr.op == "not":
        inner = truth_of(expr.args[0])
        return None if inner is None else not inner
    if expr.op in ("and", "or"):
        truths, decisive = {truth_of(arg) for arg in expr.args}, expr.op == "or"
        pairs = permutations(filter(_is_steady, _parts(expr, expr.op)), 2)
        if decisive in truths or any((_opposite if decisive else _exclude)(*p) for p in pairs):
            return decisive
        return None if None in truths else not decisive
    if expr.op in ("list", "point"):
        return bool(expr.args)
    if expr.op in _COMPARE | _EQUATE and expr.args[0] == expr.args[1] and _is_steady(expr):
        # `x == x` and `x != x` are left alone: they are how one tests for NaN.
        return False if expr.op in ("<", ">") else True if expr.op in _COMPARE else _known(expr)
    return _known(expr)


def implies(given: Iterable[Expr], wanted: Expr) -> bool:
    """Whether `wanted` plainly holds whenever all of `given` do."""
    facts = [part for expr in given for part in _parts(expr, "and")]
    if not _is_steady(wanted):
        return False
    if wanted in facts:
        return True
    if wanted.op in ("and", "or"):
        return (all if wanted.op == "and" else any)(implies(facts, arg) for arg in wanted.args)
    wide = _range_of(wanted)
    return wide is not None and any(
        narrow.subject == wide.subject and wide.low <= narrow.low and narrow.high <= wide.high
        for narrow in map(_range_of, facts)
        if narrow
    )


def _known(expr: Expr) -> bool | None:
    value = _fold(expr)
    return None if value is _UNKNOWN else bool(value)


def _fold(expr: Expr) -> Any:
    if expr.literal:
        return expr.value
    if expr.op not in _COMPARE | _EQUATE | _CALCULATE:
        return _UNKNOWN
    left, right = map(_fold, expr.args)
    if left is _UNKNOWN or right is _UNKNOWN:
        return _UNKNOWN
    try:
        return (_COMPARE | _EQUATE | _CALCULATE)[expr.op](left, right)
    except (TypeError, ArithmeticError):
        return _UNKNOWN


def _parts(expr: Expr, joiner: str) -> Iterator[Expr]:
    if expr.op == joiner:
        for arg in expr.args:
            yield from _parts(arg, joiner)
    else:
        yield expr


def _is_steady(expr: Expr) -> bool:
    """Whether asking twice in a tick gives the same answer."""
    return all(part.op not in ("random", "pick") for part in expr.walk())


def _opposite(one: Expr, other: Expr) -> bool:
    return one.op == "not" and one.args[0] == other


def _exclude(one: Expr, other: Expr) -> bool:
    first, second = _range_of(one), _range_of(other)
    if first and second:
        return first.subject == second.subject and first.high < second.low
    if one.op == other.op == "==" and one.args[0] == other.args[0]:
        left, right = _fold(one.args[1]), _fold(other.args[1])
        return left is not _UNKNOWN and right is not _UNKNOWN and bool(left != right)
    return _opposite(one, other)


def _range_of(expr: Expr) -> _Range | None:
    if expr.op not in _MIRRORED:
        return None
    op, (subject, bound) = expr.op, expr.args
    if value_of(bound) is None:
        op, subject, bound = _MIRRORED[op], bound, subject
    if (limit := value_of(bound)) is None:
        return None
    low = {">": math.nextafter(limit, math.inf), ">=": limit, "==": limit}.get(op, -math.inf)
    high = {"<": math.nextafter(limit, -math.inf), "<=": limit, "==": limit}.get(op, math.inf)
    return _Range(subject, low, high)
