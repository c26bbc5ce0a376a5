"""What operators mean for single values. The crowd engine matches these.

Nothing here can raise on numbers, hang, or grow without bound: x / 0 is infinite with the sign
of x, 0 / 0 and x % 0 are NaN, and integers too large to be exact become floats.
"""

from __future__ import annotations

import inspect
import math
import operator
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from py_trees.common import Status

from bt_ai import limits
from bt_ai.declarations.types import EntityRef
from bt_ai.language.yaml.literals import EXACT_INTEGER
from bt_ai.plain import show
from bt_ai.runtime.values import owned, owned_in_world

Binary = Callable[[Any, Any], Any]
_NUMBERS = frozenset((int, float, bool))
_SINGLE = _NUMBERS | {str, type(None)}
_NOT_VECTORS = (str, bytes, dict, float, int, EntityRef)
_NOT_TRUTHS = frozenset((Status, GeneratorType, CoroutineType, AsyncGeneratorType))


def number(value: Any) -> Any:
    if type(value) in _NUMBERS:
        return value
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        return number(value.item())
    if isinstance(value, Real):
        return value if isinstance(value, int) else float(value)
    raise TypeError(f"{show(value)} is not a number")


def point(value: Any) -> tuple[float, float] | None:
    """A place as a pair of floats. An entity stands for its position; nobody is None."""
    if value is None:
        return None
    if isinstance(value, tuple) and len(value) == 2:
        x, y = value
        if type(x) is float and type(y) is float and abs(x + y) < math.inf:
            return x, y
    if isinstance(value, EntityRef):
        value = getattr(value, "position", None) if value else None
    elif not _is_vector(value):
        value = getattr(value, "position", value)  # one of the user's own sprites
    if value is None:
        return None
    if not _is_vector(value) or len(value) != 2:
        raise TypeError(f"{show(value)} is not a point")
    x, y = float(number(value[0])), float(number(value[1]))
    return (x, y) if math.isfinite(x) and math.isfinite(y) else None


def kept(value: Any) -> Any:
    """A value fit to be remembered: lists and other libraries' vectors are copied."""
    return value if type(value) in _NUMBERS else owned(_as_tuple(value))


def kept_in_world(value: Any) -> Any:
    """As `kept`, in a simulation."""
    if type(value) in _NUMBERS or value is None or isinstance(value, EntityRef):
        return value
    return owned_in_world(value if type(value) is tuple else _as_tuple(value))


def _as_tuple(value: Any) -> Any:
    if isinstance(value, (tuple, list, EntityRef)) or not _is_vector(value):
        return value
    if getattr(value, "ndim", 1) != 1 or len(value) not in (2, 3):
        return value
    with suppress(TypeError, LookupError):
        return tuple(number(value[place]) for place in range(len(value)))
    return value


def _is_vector(value: Any) -> bool:
    if isinstance(value, _NOT_VECTORS):
        return False
    return hasattr(value, "__len__") and hasattr(value, "__getitem__")


def _divide(a: float, b: float) -> float:
    if b:
        return a / b
    return math.inf if a > 0 else -math.inf if a < 0 else math.nan


def _floor_divide(a: float, b: float) -> float:
    return a // b if b else _divide(a, b)


def _remainder(a: float, b: float) -> float:
    return a % b if b else math.nan


def _power(a: float, b: float) -> float:
    if b == 2 and type(b) is int:
        return a * a  # as the array form does it
    try:
        result = math.pow(a, b)
    except OverflowError:
        return -math.inf if a < 0 and b % 2 == 1 else math.inf
    except ValueError:
        return math.inf if a == 0 else math.nan
    whole = isinstance(a, int) and isinstance(b, int) and b >= 0 and abs(result) <= EXACT_INTEGER
    return int(result) if whole else result


def _arithmetic(on_numbers: Binary) -> Binary:
    def apply(a: Any, b: Any) -> Any:
        if type(a) in _NUMBERS and type(b) in _NUMBERS:
            result = on_numbers(a, b)
            return float(result) if type(result) is int and abs(result) > EXACT_INTEGER else result
        sizes = {len(side) for side in (a, b) if _is_vector(side)}
        if not sizes:
            return apply(number(a), number(b))
        if len(sizes) > 1:
            raise TypeError(f"{show(a)} and {show(b)} differ in length")
        (size,) = sizes
        left, right = (side if _is_vector(side) else [side] * size for side in (a, b))
        return tuple(apply(number(x), number(y)) for x, y in zip(left, right, strict=True))

    return apply


def equal(a: Any, b: Any) -> bool:
    if type(a) in _SINGLE and type(b) in _SINGLE:
        return a == b  # type: ignore[no-any-return]
    if type(a) not in _NUMBERS and _is_vector(a) and _is_vector(b):
        return len(a) == len(b) and all(equal(x, y) for x, y in zip(a, b, strict=True))
    result = a == b
    return result if type(result) is bool else not _is_vector(result) and bool(result)


def _contains(item: Any, whole: Any) -> bool:
    return any(equal(item, each) for each in whole) if _is_vector(whole) else item in whole


def index(whole: Any, key: Any) -> Any:
    """An item, or none if there is no such item."""
    if whole is None:
        return None
    if not isinstance(key, str) and not isinstance(whole, dict):
        if number(key) % 1:
            return None
        key = int(key)
    try:
        return whole[key]
    except (IndexError, KeyError):
        return None


def truth(value: Any) -> bool:
    if type(value) in _NOT_TRUTHS:
        return bool(answer(value))
    try:
        return bool(value)
    except ValueError:  # a numpy array, which counts as a list does
        return len(value) > 0


def answer(result: Any) -> Any:
    """What a condition's result means. Python would count each of those changed here as true."""
    if type(result) is Status:
        if result in (Status.SUCCESS, Status.FAILURE):
            return result is Status.SUCCESS
        raise TypeError(f"a condition gave {result.name}. To take time, make it a @bt_ai.action")
    if inspect.isawaitable(result) or isinstance(result, GeneratorType | AsyncGeneratorType):
        if isinstance(result, CoroutineType):
            result.close()  # or Python would warn that it was never awaited
        what = "a generator" if isinstance(result, GeneratorType) else "something to await"
        raise TypeError(f"a condition gave {what}, but must answer at once. Return true or false")
    return result


def bounded(items: list[Any]) -> list[Any]:
    """Refuses a list that has grown, tick by tick, by being put inside itself."""
    level, total = items, 0
    for _ in range(limits.VALUE_DEPTH - 1):
        inner = [item for item in level if isinstance(item, list | tuple)]
        total += sum(map(len, inner))
        if not inner:
            return items
        if total > limits.VALUE_ITEMS:
            break
        level = [item for each in inner for item in each]
    raise ValueError(f"a list has over {limits.VALUE_ITEMS:,} items or is nested too deep")


ARITHMETIC: dict[str, Binary] = {
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(_divide),
    "//": _arithmetic(_floor_divide),
    "%": _arithmetic(_remainder),
    "**": _arithmetic(_power),
}
COMPARISONS: dict[str, Binary] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": equal,
    "!=": lambda a, b: not equal(a, b),
    "in": _contains,
    "not in": lambda a, b: not _contains(a, b),
}
