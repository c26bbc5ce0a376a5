"""Blackboard values as plain data that survives JSON, and as short text."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bt_ai import limits
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import SnapshotError

Convert = Callable[[Any], Any]


@dataclass(frozen=True)
class Shown:
    """Stands for a value of which only the text was kept."""

    text: str


def to_plain(value: Any, encode: Convert | None = None, depth: int = 0) -> Any:
    """`encode` turns an object of the user's into something that this function knows."""
    kind = type(value)
    if value is None or kind is bool or kind is int or kind is str:
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {"$float": repr(float(value))}
    if isinstance(value, EntityRef):
        return {"$entity": value.id, "kind": value.kind}
    if isinstance(value, Shown):
        return {"$shown": value.text}
    if depth > limits.VALUE_DEPTH:
        raise SnapshotError(f"a value is nested more than {limits.VALUE_DEPTH} deep")
    if isinstance(value, list | tuple | set):
        ordered = sorted(value, key=repr) if isinstance(value, set) else value
        items = [to_plain(item, encode, depth + 1) for item in ordered]
        if isinstance(value, list):
            return items
        return {"$set" if isinstance(value, set) else "$tuple": items}
    if isinstance(value, dict):
        return {"$dict": [to_plain(list(pair), encode, depth + 1) for pair in value.items()]}
    if kind.__module__ == "numpy":
        if value.ndim == 0:
            return to_plain(value.item(), encode, depth + 1)
        return {"$array": to_plain(value.tolist(), encode, depth + 1)}
    if encode is None:
        raise SnapshotError(f"a {kind.__name__} is not plain data")
    encoded = encode(value)
    if isinstance(encoded, Shown):
        return to_plain(encoded)
    return {"$object": to_plain(encoded, None, depth + 1)}


def plain_values(
    values: Mapping[str, Any], encode: Convert | None = None, advice: str = ""
) -> dict[str, Any]:
    saved = {}
    for key, value in values.items():
        try:
            saved[key] = to_plain(value, encode)
        except SnapshotError as error:
            raise SnapshotError(f"cannot save '{key}': {error}.{advice}") from None
    return saved


def for_display(value: Any, most_items: int = 2_000) -> Any:
    """As `to_plain`, but never fails or takes long: of what it cannot hold, it keeps the text."""
    if not _is_within(value, most_items):
        return {"$shown": f"<{type(value).__name__}, too large to show>"}
    try:
        return to_plain(value, lambda item: Shown(show(item)))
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
        elif type(item).__module__ == "numpy":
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
    builders: dict[str, Convert] = {
        "$float": float,
        "$tuple": tuple,
        "$set": set,
        "$dict": dict,
        "$shown": lambda text: Shown(str(text)),
    }
    return builders[tag](inner)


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


def printable(text: str) -> str:
    """Users' text with control characters defused, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)
