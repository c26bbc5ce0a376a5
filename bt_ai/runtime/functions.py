"""The built-in functions, fields and operators of expressions, for single values."""

from __future__ import annotations

import functools
import math
import types
from collections.abc import Callable, Mapping
from typing import Any

from bt_ai import limits
from bt_ai.declarations.types import EntityRef
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import ORDERINGS, Expr
from bt_ai.language.yaml.literals import EXACT_INTEGER
from bt_ai.plain import show
from bt_ai.runtime import operations
from bt_ai.runtime.operations import ARITHMETIC, COMPARISONS, bounded, equal, number, truth

_CODE = (
    type,
    types.ModuleType,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodType,
    types.MethodWrapperType,
    types.FrameType,
    types.CodeType,
    types.TracebackType,
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
    functools.partial,
)
"""Through these a file could reach the whole program."""
_QUARTER_SINES = (0.0, 1.0, 0.0, -1.0)


def field(owner: Any, name: str) -> Any:
    """`owner.name` in an expression. A field of nobody is None."""
    if owner is None:
        return None
    if isinstance(owner, EntityRef):
        return owner._field(name)
    if name in ("x", "y") and type(owner) in (tuple, list) and len(owner) == 2:
        return owner[name == "y"]
    if isinstance(owner, _CODE):
        raise TypeError(f"'{name}' of a {type(owner).__name__} cannot be read")
    try:
        value = owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
    except (AttributeError, KeyError) as error:
        if getattr(error, "name", name) != name:
            raise
        names = map(str, owner if isinstance(owner, Mapping) else dir(owner))
        fix = suggest(name, [each for each in names if each[:1] != "_"])
        raise LookupError(f"{show(owner)} has no '{name}'. {fix}".strip()) from None
    if isinstance(value, _CODE):
        what = f"'{name}' is a {type(value).__name__}"
        raise TypeError(f"{what}, which cannot be read. Make it a property, or a @bt_ai.sense")
    return value


def items_of(value: Any) -> list[Any]:
    """A new list of a list's items. None has none."""
    if value is None:
        return []
    if isinstance(value, set | frozenset):
        raise TypeError("a set has no order, so no run could be repeated. Give a list")
    if isinstance(value, str | bytes | Mapping) or not hasattr(value, "__iter__"):
        raise TypeError(f"{show(value)} is not a list")
    if not hasattr(value, "__len__"):
        raise TypeError("an iterator can be read only once. Give a list")
    return list(value)


def picked(items: Any, fraction: float) -> Any:
    listed = items if type(items) is list else items_of(items)
    return listed[int(fraction * len(listed))] if listed else None


def sin(degrees: float) -> float:
    """Exact at right angles."""
    if not math.isfinite(degrees):
        return math.nan
    quarters, rest = divmod(degrees % 360, 90)
    return math.sin(math.radians(degrees % 360)) if rest else _QUARTER_SINES[int(quarters) % 4]


def cos(degrees: float) -> float:
    is_exact = not math.isfinite(degrees) or not degrees % 90
    return sin(degrees % 360 + 90) if is_exact else math.cos(math.radians(degrees % 360))


def atan2(y: float, x: float) -> float:
    return math.degrees(math.atan2(y + 0.0, x + 0.0))  # adding 0.0 makes -0.0 the same as 0


@functools.lru_cache(maxsize=64)
def ring_directions(count: float) -> tuple[tuple[float, float], ...]:
    if not 0 <= count <= limits.RING_POINTS or count % 1:
        most = f"{limits.RING_POINTS:,}"
        raise ValueError(f"a ring has a whole number of points up to {most}, not {show(count)}")
    return tuple((cos(360 * n / count), sin(360 * n / count)) for n in range(int(count)))


def _ring(centre: Any, radius: Any, count: Any) -> list[tuple[float, float]]:
    middle, radius = operations.point(centre), number(radius)
    directions = ring_directions(number(count))
    if middle is None or not math.isfinite(radius):
        return []
    return [(middle[0] + radius * x, middle[1] + radius * y) for x, y in directions]


def _append(items: Any, item: Any) -> list[Any]:
    longer = [*items_of(items), item]
    if len(longer) > limits.VALUE_ITEMS:
        raise ValueError(f"a list has over {limits.VALUE_ITEMS:,} items")
    return bounded(longer)


def _whole(rounding: Callable[[float], int]) -> Callable[[Any], Any]:
    return lambda value: rounding(x) if abs(x := number(value)) <= EXACT_INTEGER else x


def _round(value: Any, digits: Any = None) -> Any:
    if digits is None:
        return _whole(round)(value)
    return round(number(value), int(max(-300, min(300, number(digits)))))


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: choose(map(number, values[0] if len(values) == 1 else values))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": _extreme(min),
    "max": _extreme(max),
    "abs": lambda value: abs(number(value)),
    "clamp": lambda value, low, high: min(max(number(value), number(low)), number(high)),
    "len": len,
    "sqrt": lambda value: math.sqrt(x) if (x := number(value)) >= 0 else math.nan,
    "sin": lambda degrees: sin(number(degrees)),
    "cos": lambda degrees: cos(number(degrees)),
    "atan2": lambda y, x: atan2(number(y), number(x)),
    "floor": _whole(math.floor),
    "int": _whole(int),
    "round": _round,
    "ring": _ring,
    "append": _append,
    "without": lambda items, item: [each for each in items_of(items) if not equal(each, item)],
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **COMPARISONS,
    "not": lambda value: not truth(value),
    "neg": lambda value: ARITHMETIC["*"](value, -1),
    "point": lambda x, y: (number(x), number(y)),
    "list": lambda *items: bounded(list(items)),
    "index": operations.index,
}


def function_of(expr: Expr) -> Callable[..., Any]:
    """What gives an operator's, a function's or a field's value from those of its operands."""
    op, name = expr.op, expr.value
    if op == "field":
        return lambda owner: field(owner, name)
    if op == "kind":
        holds = {"kind": (str,), "list": (str, list, tuple)}.get(expr.type, (object,))
        return lambda value: value if isinstance(value, holds) else name
    function = FUNCTIONS[name] if op == "function" else _OPERATORS[op]
    optional = [place for place, arg in enumerate(expr.args) if arg.may_be_nobodys]
    if op in ("in", "not in") and 1 in optional:
        return lambda item, whole: function(item, () if whole is None else whole)
    if not optional or not (op in ORDERINGS or expr.may_be_nobodys):
        return function
    otherwise = False if op in ORDERINGS else None

    def unless_nobodys(*values: Any) -> Any:
        for place in optional:
            if values[place] is None:
                return otherwise
        return function(*values)

    return unless_nobodys
