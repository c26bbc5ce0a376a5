"""Keeping many agents' values in the tightest form that holds them all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.language.yaml.literals import EXACT_INTEGER
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects

_NONE = type(None)
_NOWHERE = (np.nan, np.nan)


def is_point(value: Any) -> bool:
    if type(value) not in (tuple, Vector) or len(value) != 2:
        return False
    return all(type(part) in (int, float) and abs(part) <= EXACT_INTEGER for part in value)


def packed(values: list[Any]) -> ValueBatch:
    types = set(map(type, values))
    if types == {bool}:
        return ValueBatch("flag", np.array(values, bool))
    if types <= {int, float}:
        if int in types and any(abs(v) > EXACT_INTEGER for v in values if type(v) is int):
            return objects(values)
        return ValueBatch("number", np.array(values, float if float in types else np.int64))
    if all(kind is _NONE or issubclass(kind, EntityRef) for kind in types):
        return ValueBatch("entity", np.array([0 if v is None else v.id for v in values], np.int64))
    if all(value is None or is_point(value) for value in values):
        return ValueBatch("point", np.array([value or _NOWHERE for value in values], float))
    return objects(values)


def spread(many: ValueBatch, count: int) -> ValueBatch:
    """With an item for each agent, even where all are the same."""
    if many.form != "same":
        return many
    form, data = packed([many.data])
    return ValueBatch(form, data.repeat(count, axis=0))


def in_one_form(
    a: ValueBatch, b: ValueBatch, entity: Callable[[int], Any]
) -> tuple[ValueBatch, ValueBatch]:
    """Two spread values in a form, and a dtype, that holds both."""
    if a.form == b.form:
        dtype = np.result_type(a.data, b.data)
        first, second = (ValueBatch(a.form, many.data.astype(dtype, copy=False)) for many in (a, b))
        return first, second
    if {a.form, b.form} == {"entity", "point"}:
        nobodies = a if a.form == "entity" else b
        if not nobodies.data.any():
            nowhere = ValueBatch("point", np.full((len(nobodies.data), 2), np.nan))
            return (nowhere, b) if nobodies is a else (a, nowhere)
    first, second = (
        many if many.form == "object" else objects(many.items(len(many.data), entity))
        for many in (a, b)
    )
    return first, second


def written(
    whole: ValueBatch, places: Array, part: ValueBatch, entity: Callable[[int], Any]
) -> ValueBatch:
    """`whole`, which may be changed in place, with `part` at some places."""
    part = spread(part, len(places))
    if len(places) == len(whole.data):
        return ValueBatch(part.form, part.data.copy())
    if len(places):
        whole, part = in_one_form(whole, part, entity)
        whole.data[places] = part.data
    return whole


def numbers(many: ValueBatch) -> Any:
    """An array or one number, or None if these are not all numbers."""
    if many.form == "same":
        is_number = type(many.data) in (int, float, bool)
        return many.data if is_number and not abs(many.data) > EXACT_INTEGER else None
    return many.data if many.form in ("number", "flag") else None


def points(many: ValueBatch) -> Any:
    """An array of pairs, or None if these are not all places."""
    if many.form == "same":
        pair = tuple(many.data) if type(many.data) is list else many.data
        return np.array(pair, float) if is_point(pair) else None
    return many.data if many.form == "point" and not np.isnan(many.data).any() else None


class LazyValues:
    """An array of Python values in a tick's record (a Walk), each made only if it is looked at."""

    def __init__(self, make: Callable[[int], Any], places: Array) -> None:
        self._make, self._places = make, places

    def take(self, places: Array, axis: int = 0) -> LazyValues:
        return LazyValues(self._make, self._places.take(places))

    def tolist(self) -> list[Any]:
        return list(self)

    def __iter__(self) -> Iterator[Any]:
        return map(self._make, self._places.tolist())


def column_values(world: EngineWorld, column: Array, name: str, rows: Array) -> ValueBatch:
    """Some rows of one of the world's columns."""
    data = column.take(rows, axis=0)
    if world.table.columns[name].word:
        return ValueBatch("object", np.array([None, *world.words], object).take(data, mode="clip"))
    if world.table.columns[name].entity or data.ndim == 2:
        return ValueBatch("point" if data.ndim == 2 else "entity", data)
    return ValueBatch("flag" if data.dtype == bool else "number", data)
