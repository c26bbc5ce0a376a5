"""Copies and packs the values of users' blackboards for frames.

They are kept safe from later changes, and stored by the thousand at little cost.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.errors import SnapshotError
from bt_ai.frames.packing import MALFORMED, whole
from bt_ai.plain import Shown, for_display, from_plain

_FLOAT, _INT, _BOOL, _NONE, _OTHER = range(5)
_TAGS = {float: _FLOAT, int: _INT, bool: _BOOL, type(None): _NONE}
_SCALARS = frozenset((*_TAGS, str))
_FLAT = frozenset((float, str))
_FEW_ITEMS, _MOST_FLAT_ITEMS = 64, 2_000
Types = frozenset[type]
UNCHANGING: Types = _SCALARS | {EntityRef, Shown, Vector}
"""The types whose values a frame can keep with no copy."""


def frozen(value: Any) -> Any:
    """A copy that is plain data, in which what is not keeps only its text."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    is_short = (kind is tuple or kind is list) and len(value) <= _FEW_ITEMS
    if is_short and _SCALARS.issuperset(map(type, value)):
        return kind(value)
    return thawed(for_display(value))


def frozen_values(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): frozen(value) for key, value in values.items()}


def thawed(plain: Any) -> Any:
    """The value that stored data stands for. One that is damaged shows as dots."""
    if type(plain) in _SCALARS:
        return plain
    try:
        return from_plain(plain)
    except (*MALFORMED, SnapshotError):
        return Shown("...")


def kept(values: list[Any], unchanging: Types = UNCHANGING) -> list[Any]:
    """As `frozen` for each, but leaves alone those that cannot change anyway."""
    if unchanging.issuperset(map(type, values)):
        return values
    return [value if _is_unchanging(value, unchanging) else frozen(value) for value in values]


def _is_unchanging(value: Any, unchanging: Types) -> bool:
    kind = type(value)
    return kind in unchanging or (kind is tuple and unchanging.issuperset(map(type, value)))


def pack_values(values: list[Any]) -> dict[str, Any]:
    """A tag for each, its number if it is one, and else its place among the distinct others."""
    found = map(_TAGS.get, map(type, values), itertools.repeat(_OTHER))
    tags = np.frombuffer(bytearray(found), np.uint8)
    items = np.fromiter(values, object, len(values))
    ints = (tags == _INT).nonzero()[0]
    if len(ints) and max(map(abs, set(items[ints].tolist()))) > 2**53:
        tags[ints[[abs(item) > 2**53 for item in items[ints]]]] = _OTHER
    others = items[tags == _OTHER].tolist()
    distinct = dict(zip(map(id, others), others, strict=True))
    place_of = dict(zip(distinct, itertools.count()))
    return {
        "tags": tags,
        "numbers": items[tags <= _INT].astype(float),
        "flags": items[tags == _BOOL].astype(bool),
        "places": np.fromiter(map(place_of.__getitem__, map(id, others)), np.int32, len(others)),
        "others": list(map(_plain, distinct.values())),
    }


def _plain(value: Any) -> Any:
    """As `for_display`, but quick for points, drawings and texts, of which a crowd has many."""
    kind = type(value)
    is_flat = (kind is tuple or kind is Vector) and _FLAT.issuperset(map(type, value))
    if is_flat and len(value) <= _MOST_FLAT_ITEMS:
        return {"$tuple": value}
    return {"$shown": value.text} if kind is Shown else for_display(value)


class StoredValues:
    """Blackboard values packed by `pack_values`, read back one at a time."""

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
