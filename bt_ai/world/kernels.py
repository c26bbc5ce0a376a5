"""Calling a pack's kernel with the values of many agents at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bt_ai.batches import Form as Form
from bt_ai.batches import ValueBatch as ValueBatch
from bt_ai.batches import objects as objects
from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.declarations.types import EntityRef, TargetArrays
from bt_ai.world.geometry import HUGE, Array, all_true
from bt_ai.world.groups import as_seen_by
from bt_ai.world.world import World

_NOWHERE = (np.nan, np.nan)
_READY_FORMS = {np.dtype(float): "number", np.dtype(np.int64): "number", np.dtype(bool): "flag"}


def returned(leaf: Leaf, result: Any, count: int) -> ValueBatch:
    if type(result) is np.ndarray and result.shape == (count,):
        form = "entity" if leaf.returns == "entity" else _READY_FORMS.get(result.dtype)
        if form:
            return tuple.__new__(ValueBatch, (form, result))
    data = np.asarray(result.value if type(result) is Explained else result)
    if data.ndim == 0 and leaf.returns == "entity":
        data = np.full(count, data)
    if data.ndim == 0:
        return ValueBatch("same", data.item())
    if len(data) != count:
        raise ValueError(f"'{leaf.name}' returned {len(data)} values for {count} rows")
    if leaf.returns == "entity":
        return ValueBatch("entity", data)
    if data.ndim == 2:
        return ValueBatch("point", data.astype(np.float64, copy=False))
    if data.dtype.kind in "iuf":
        return ValueBatch(
            "number", data.astype(np.float64 if data.dtype.kind == "f" else np.int64, copy=False)
        )
    return ValueBatch("flag", data) if data.dtype == bool else objects(data.tolist())


def reasons_of(result: Explained) -> Callable[[int], str]:
    """By place among the rows that were asked about."""
    reason = result.reason
    return (lambda place: reason) if isinstance(reason, str) else reason


def as_array(world: World, kind: str, many: ValueBatch, count: int) -> Array:
    """In the form that a kernel's annotation promises. Python values must already fit it."""
    form, data = many
    if form == "same":
        if kind in ("number", "flag"):
            filled = np.empty(count, float if kind == "number" else bool)
            filled.fill(data)
            return filled
        if kind == "point" and isinstance(data, EntityRef):
            return world.positions_of([data.id] * count)
        if kind == "entity":
            is_there = data is not None and world.rows_of(data.id) >= 0
            return np.array((data.id if is_there else 0,), np.int64).repeat(count)
        if kind == "point" and isinstance(data, tuple) and len(data) == 2:
            return np.array([data], float).repeat(count, axis=0)
        return as_array(world, kind, objects([data]), 1).repeat(count, axis=0)
    if kind == "entity":
        if form == "object":
            data = np.array([0 if each is None else each.id for each in data], np.int64)
        alive: Array = data * (world.rows_of(data) >= 0)
        return alive
    if kind != "point":
        converted: Array = data.astype(float if kind == "number" else bool, copy=False)
        return converted
    if form != "object":
        return world.positions_of(data) if form == "entity" else np.asarray(data)
    ids = [each.id if isinstance(each, EntityRef) else 0 for each in data]
    if all(ids):
        return world.positions_of(ids)
    places = [_NOWHERE if id or each is None else each for id, each in zip(ids, data, strict=True)]
    points = np.array(places, float).reshape(-1, 2)
    return (
        np.where(np.array(ids)[:, None] > 0, world.positions_of(ids), points)
        if any(ids)
        else points
    )


def _targets(world: World, many: ValueBatch, count: int) -> TargetArrays:
    points, ids = as_array(world, "point", many, count), np.zeros(count, np.int64)
    if many.form == "entity":
        ids[:] = many.data
    elif many.form != "point":
        given = [many.data] if many.form == "same" else many.data
        ids[:] = [each.id if isinstance(each, EntityRef) else 0 for each in given]
    return TargetArrays(points, ids * ~np.isnan(points[:, 0]))


def call_kernel(
    leaf: Leaf, world: World, rows: Array, given: Mapping[str, ValueBatch], starting: Any = False
) -> Any:
    """A plain annotation such as `float` promises one value, so rows that differ in it go apart."""
    arguments: dict[str, Any] = {}
    if not leaf.params and not leaf.injected:
        return leaf.function(world, rows)
    for param in leaf.params:
        many = given.get(param.name) or tuple.__new__(ValueBatch, ("same", param.default))
        if param.with_ids:
            arguments[param.name] = _targets(world, many, len(rows))
        elif param.per_row:
            arguments[param.name] = as_array(world, param.type, many, len(rows))
        elif many.form != "same":
            return _call_apart(leaf, world, rows, given, starting, param, _alike(many, len(rows)))
        elif param.type == "kind" and world.is_group(many.data) and len(rows):
            parts = as_seen_by(world, rows, many.data)
            return _call_apart(leaf, world, rows, given, starting, param, parts)
        else:
            arguments[param.name] = many.data
    if leaf.role == "order" and (lacking := _screen_numbers(leaf, given, arguments)) is not None:
        kept = np.flatnonzero(~np.broadcast_to(lacking, len(rows)))
        part = {name: many.take(kept) for name, many in given.items()}
        is_starting = np.broadcast_to(starting, len(rows))[kept]
        return call_kernel(leaf, world, rows[kept], part, is_starting) if len(kept) else None
    if leaf.injected:
        arguments["starting"] = np.broadcast_to(starting, len(rows))
    return leaf.function(world, rows, **arguments)


def _screen_numbers(
    leaf: Leaf, given: Mapping[str, ValueBatch], arguments: dict[str, Any]
) -> Array | None:
    """Makes an order's infinite numbers merely huge, so that no sum of them is NaN.

    Returns which rows were given NaN, and so give no order; or None if none were. An argument whose
    own default is not finite is left alone.
    """
    lacking = None
    for param in leaf.params:
        if param.type != "number" or (many := given.get(param.name)) is None:
            continue
        values = many.data if many.form == "same" else arguments[param.name]
        if values is None or (
            abs(values) < np.inf if many.form == "same" else all_true(np.isfinite(values))
        ):
            continue
        if isinstance(param.default, float) and not np.isfinite(param.default):
            continue
        if param.per_row:
            arguments[param.name] = np.nan_to_num(arguments[param.name], True, np.nan, HUGE, -HUGE)
        if (is_nan := np.isnan(values)).any():
            lacking = is_nan if lacking is None else lacking | is_nan
    return lacking


def _alike(many: ValueBatch, count: int) -> list[tuple[Array, Any]]:
    """The places that hold each value."""
    found: dict[Any, tuple[list[int], Any]] = {}
    for place, value in enumerate(many.items(count, lambda id: id)):
        key = repr(value) if isinstance(value, list) else value
        found.setdefault(key, ([], value))[0].append(place)
    return [(np.array(places), value) for places, value in found.values()]


def _call_apart(
    leaf: Leaf,
    world: World,
    rows: Array,
    given: Mapping[str, ValueBatch],
    starting: Any,
    param: Param,
    parts: list[tuple[Array, Any]],
) -> Any:
    results = []
    for places, value in parts:
        part = {name: many.take(places) for name, many in given.items()}
        part[param.name] = ValueBatch("same", value)
        is_starting = np.broadcast_to(starting, len(rows))[places]
        results.append(call_kernel(leaf, world, rows[places], part, is_starting))
    return None if leaf.role == "order" else _joined([places for places, _ in parts], results)


def _joined(parts: list[Array], results: list[Any]) -> Any:
    """The results of several calls as that of one. Each may be one value for all of its rows."""
    order = np.concatenate(parts).argsort()
    values = [np.asarray(each.value if type(each) is Explained else each) for each in results]
    values = [v if v.ndim else np.full(len(p), v) for p, v in zip(parts, values, strict=True)]
    joined = np.concatenate(values)[order]
    if not any(type(each) is Explained for each in results):
        return joined
    starts = np.cumsum([0, *map(len, parts)])

    def reason(place: int) -> str:
        part = int(starts.searchsorted(order[place], "right")) - 1
        if type(results[part]) is not Explained:
            return ""
        return reasons_of(results[part])(int(order[place] - starts[part]))

    return Explained(joined, reason)
