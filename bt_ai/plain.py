"""Blackboard values as plain data that survives JSON, and as short text."""

from __future__ import annotations

import enum
import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bt_ai import limits
from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.errors import SnapshotError

Convert = Callable[[Any], Any]


@dataclass(frozen=True)
class Shown:
    """Stands for a value of which only the text was kept."""

    text: str


class Lent:
    """The base of the copies of lists, dicts and sets that are lent to another agent's leaf.

    It is saved and copied as a plain one.
    """

    __slots__ = ()

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        plain = type(self).__mro__[2]
        return plain, (plain(self),)


class _Absent(enum.Enum):
    """The type of ABSENT, which marks a key that an agent lacks."""

    ABSENT = "absent"


ABSENT = _Absent.ABSENT
"""In a list of many agents' values of one key: this agent does not have the key."""
_SEQUENCES: dict[type, str] = {tuple: "$tuple", Vector: "$point", set: "$set", frozenset: "$frozen"}
_MAPPINGS: dict[type, str] = {dict: "$dict", Counter: "$counter", OrderedDict: "$ordered"}
_FACTORIES = {factory.__name__: factory for factory in (list, dict, set, int, float, str, bool)}


def to_plain(value: Any, encode: Convert | None = None, depth: int = 0, exact: bool = True) -> Any:
    """`encode` turns an object of the user's into something that this function knows.

    Unless `exact`, a value may come back as a simpler type: a named tuple as a tuple.
    """
    kind = type(value)
    if value is None or kind is bool or kind is int or kind is str:
        return value
    if kind is float or (not exact and isinstance(value, float)):
        return float(value) if math.isfinite(value) else {"$float": repr(float(value))}
    if isinstance(value, EntityRef):
        return {"$entity": value.id, "kind": value.kind}
    if isinstance(value, Shown):
        return {"$shown": value.text}
    if value is ABSENT:
        return {"$absent": True} if exact else None
    if depth > limits.VALUE_DEPTH:
        raise SnapshotError(f"a value is nested more than {limits.VALUE_DEPTH} deep")

    def inner(item: Any) -> Any:
        return to_plain(item, encode, depth + 1, exact)

    if not exact or isinstance(value, Lent):
        kind = next((base for base in (list, tuple, set, dict) if isinstance(value, base)), kind)
    if kind is list:
        return list(map(inner, value))
    if kind in _SEQUENCES:
        ordered = value if isinstance(value, tuple) else sorted(value, key=repr)
        return {_SEQUENCES[kind]: list(map(inner, ordered))}
    if kind in _MAPPINGS:
        return {_MAPPINGS[kind]: [inner(list(pair)) for pair in value.items()]}
    if kind is defaultdict and value.default_factory in _FACTORIES.values():
        return {"$default": [value.default_factory.__name__, inner(dict(value))]}
    if _is_numpy(value) and not exact:
        return {"$array": inner(value.tolist())} if value.ndim else inner(value.item())
    if _is_numpy(value) and _is_plain_numpy(value):
        shape = list(value.shape) if kind.__name__ == "ndarray" else None
        return {"$numpy": [value.dtype.str, shape, inner(value.ravel().tolist())]}
    if encode is None:
        raise SnapshotError(f"a {kind.__name__} is not plain data")
    try:
        encoded = encode(value)
    except SnapshotError:
        raise
    except Exception as error:
        raise SnapshotError(f"encode failed on a {kind.__name__}: {error!r}") from error
    if isinstance(encoded, Shown):
        return to_plain(encoded)
    return {"$object": to_plain(encoded, None, depth + 1, exact=False)}


def _is_numpy(value: Any) -> bool:
    """Whether it is an array or one of numpy's scalars, found without importing numpy."""
    return type(value).__module__ == "numpy" and hasattr(value, "dtype") and hasattr(value, "ndim")


def _is_plain_numpy(value: Any) -> bool:
    is_base = type(value).__name__ == "ndarray" or not value.ndim
    return is_base and (
        value.dtype.kind == "U" or (value.dtype.kind in "biuf" and value.itemsize <= 8)
    )


def _from_numpy(saved: list[Any]) -> Any:
    import numpy as np

    dtype, shape, items = np.dtype(saved[0]), saved[1], saved[2]
    if dtype.kind not in "biufU" or dtype.itemsize > limits.FILE_BYTES:
        raise ValueError("an array holds neither numbers nor text")
    array = np.array(items, dtype)
    return array[0] if shape is None else array.reshape(shape)


def plain_values(
    values: Mapping[str, Any], encode: Convert | None = None, advice: str = "", exact: bool = True
) -> dict[str, Any]:
    saved = {}
    for key, value in values.items():
        try:
            saved[key] = to_plain(value, encode, exact=exact)
        except SnapshotError as error:
            raise SnapshotError(f"cannot save '{key}': {error}.{advice}") from error.__cause__
    return saved


def for_display(value: Any, most_items: int = 2_000) -> Any:
    """As `to_plain`, but never fails or takes long: of what it cannot hold, it keeps the text."""
    if not _is_within(value, most_items):
        return {"$shown": f"<{type(value).__name__}, too large to show>"}
    try:
        return to_plain(value, lambda item: Shown(show(item)), exact=False)
    except Exception:  # nested too deep, or a user's own __repr__ raised
        return {"$shown": "..."}


def _is_within(value: Any, left: int) -> bool:
    waiting = [value]
    while waiting and left >= 0:
        item = waiting.pop()
        if isinstance(item, list | tuple | set | dict):
            left -= len(item)
            if left >= 0:
                waiting.extend(item.values() if isinstance(item, dict) else item)
        elif isinstance(item, str | bytes):
            left -= len(item) // 10
        elif type(item) is int and item.bit_length() > 8_000:  # JSON refuses so many digits
            return False
        elif _is_numpy(item):
            left -= getattr(item, "size", 1)
    return left >= 0


def from_plain(
    data: Any, entity: Callable[[int, str], Any] = EntityRef, decode: Convert | None = None
) -> Any:
    if isinstance(data, list):
        return [from_plain(item, entity, decode) for item in data]
    if not isinstance(data, dict):
        return data
    if "$entity" in data:
        return entity(int(data["$entity"]), str(data["kind"]))
    ((tag, content),) = data.items()
    inner = from_plain(content, entity, decode)
    if tag == "$object":
        if decode is None:
            raise SnapshotError("the snapshot holds objects of your own: pass decode= to restore")
        return decode(inner)
    if tag == "$array":
        import numpy as np

        return np.array(inner)
    return _BUILDERS[tag](inner)


_BUILDERS: dict[str, Convert] = {
    "$float": float,
    "$tuple": tuple,
    "$point": lambda pair: Vector(*pair),
    "$set": set,
    "$frozen": frozenset,
    "$dict": dict,
    "$counter": lambda pairs: Counter(dict(pairs)),
    "$ordered": OrderedDict,
    "$default": lambda saved: defaultdict(_FACTORIES[saved[0]], saved[1]),
    "$numpy": _from_numpy,
    "$absent": lambda _: ABSENT,
    "$shown": lambda text: Shown(str(text)),
}


def show(value: Any, depth: int = 0) -> str:
    """A value as it would be written in YAML, kept short."""
    if not depth and not _is_within(value, limits.VALUE_ITEMS):
        return f"<{type(value).__name__}, too large to show>"
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        value = value.tolist()
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        if abs(value) >= 1e9 or 0 < abs(value) < 1:
            return f"{value:.3g}"
        return f"{value + 0.0:.{1 if abs(value) >= 100 else 2}f}".rstrip("0").rstrip(".")
    if isinstance(value, EntityRef):
        return f"{value.kind} {value.id}"
    if isinstance(value, Shown):
        return value.text
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, list | tuple):
        items = ["..."] if depth > 2 else [show(item, depth + 1) for item in value[:8]]
        text = ", ".join(items) + (", ..." if len(value) > 8 else "")
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    has_own_text = any("__repr__" in vars(base) for base in type(value).__mro__[:-1])
    text = repr(value) if has_own_text else f"<{type(value).__name__}>"
    return text if len(text) <= 80 else text[:77] + "..."


def counted(count: int, noun: str) -> str:
    """Such as `1 file` or `2,000 files`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """Users' text with control characters defused, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)
