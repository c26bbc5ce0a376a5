"""Users' values: kept safe from later changes, and stored by the thousand at little cost."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.frames.packing import FormatError, reading, whole
from bt_ai.plain import Shown, for_display, from_plain
from bt_ai.simulation.entity import Entity

_FLOAT, _INT, _BOOL, _NONE, _OTHER = range(5)
_TAGS = {float: _FLOAT, int: _INT, bool: _BOOL, type(None): _NONE}
_SCALARS = frozenset((*_TAGS, str))
_UNCHANGING = _SCALARS | {Entity, EntityRef, Vector, Shown}


def frozen(value: Any) -> Any:
    """A copy that is plain data, in which what is not keeps only its text."""
    return value if type(value) in _SCALARS else thawed(for_display(value))


def thawed(plain: Any) -> Any:
    try:
        with reading("a value"):
            return from_plain(plain)
    except (FormatError, ValueError):
        return Shown("...")


def kept(values: list[Any]) -> list[Any]:
    """As `frozen` for each, but leaves alone those that cannot change anyway."""
    if _UNCHANGING.issuperset(map(type, values)):
        return values
    return [value if _is_unchanging(value) else frozen(value) for value in values]


def kept_seen(seen: dict[int, Any]) -> dict[int, Any]:
    """A trace's `seen`, which may hold a list that a leaf goes on to change."""
    if all(map(_is_unchanging, seen.values())):
        return seen
    return {slot: frozen(value) for slot, value in seen.items()}


def _is_unchanging(value: Any) -> bool:
    kind = type(value)
    return kind in _UNCHANGING or (kind is tuple and _UNCHANGING.issuperset(map(type, value)))


def pack_values(values: list[Any]) -> dict[str, Any]:
    """A tag for each, its number if it is one, and else its place among the distinct others."""
    found = map(_TAGS.get, map(type, values), itertools.repeat(_OTHER))
    tags = np.frombuffer(bytearray(found), np.uint8)
    items = np.fromiter(values, object, len(values))
    ints = np.flatnonzero(tags == _INT)
    if len(ints) and max(map(abs, items[ints])) > 2**53:
        tags[ints[[abs(item) > 2**53 for item in items[ints]]]] = _OTHER
    others = items[tags == _OTHER].tolist()
    distinct = dict(zip(map(id, others), others, strict=True))
    place_of = dict(zip(distinct, itertools.count()))
    return {
        "tags": tags,
        "numbers": items[tags <= _INT].astype(float),
        "flags": items[tags == _BOOL].astype(bool),
        "places": np.fromiter(map(place_of.__getitem__, map(id, others)), np.int32, len(others)),
        "others": [for_display(value) for value in distinct.values()],
    }


class StoredValues:
    def __init__(self, data: dict[str, Any]) -> None:
        self._tags = tags = whole(data["tags"], high=_OTHER)
        self._others = list(data["others"])
        self._numbers = np.zeros(len(tags))
        self._numbers[tags <= _INT] = data["numbers"]
        self._numbers[tags == _BOOL] = data["flags"]
        self._numbers[tags == _OTHER] = whole(data["places"], high=len(self._others) - 1)

    def __len__(self) -> int:
        return len(self._tags)

    def plain(self, place: int) -> Any:
        """Only for comparing."""
        tag, number = self._tags.item(place), self._numbers.item(place)
        return tag, self._others[int(number)] if tag == _OTHER else number

    def __getitem__(self, place: int) -> Any:
        tag, number = self._tags.item(place), self._numbers.item(place)
        if tag == _OTHER:
            return thawed(self._others[int(number)])
        if tag == _INT and math.isfinite(number):
            return int(number)
        return None if tag == _NONE else bool(number) if tag == _BOOL else number
