"""Storage: a numpy array for each column, with rows in order of id."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from bt_ai.declarations.columns import ADDED_COLUMNS, Column
from bt_ai.errors import UsageError
from bt_ai.world.geometry import Array


def filled(column: Column, count: int) -> Array:
    default = np.asarray(column.default)
    dtype = {"b": np.bool_, "i": np.int64}.get(default.dtype.kind, np.float64)
    if default.ndim:
        return np.full((count, *default.shape), default, np.float64)
    return np.full(count, default, dtype)


def _filler(column: Column) -> Any:
    """The one number that fills it with its default, or None for a point whose parts differ."""
    default = column.default
    if not np.ndim(default):
        return default
    return default[0] if default[0] is default[1] else None


class Table:
    """The entities' columns, in buffers that have room to grow."""

    def __init__(self) -> None:
        self.columns: dict[str, Column] = {}
        self.arrays: dict[str, Array] = {}
        self.count = 0
        self._buffers: dict[str, Array] = {}
        self._lookup: Array | None = None
        self._ids: Array | None = None
        self._fills: list[tuple[Column, Callable[[Any], None], Any]] | None = None

    def declare(self, columns: Iterable[Column]) -> None:
        for column in columns:
            known = self.columns.setdefault(column.name, column)
            if known is not column and known in ADDED_COLUMNS:
                self.columns[column.name] = column
                del self._buffers[column.name]
            elif known is not column and repr(known) != repr(column):
                raise UsageError(f"two packs declare the column '{column.name}'. Rename one.")
            if column.name not in self._buffers:
                self._buffers[column.name] = filled(column, self.count)
        self._resize(self.count)

    def append(self, count: int, values: Mapping[str, Any]) -> None:
        start, end = self.count, self.count + count
        for name, buffer in self._buffers.items():
            if len(buffer) < end:
                self._buffers[name] = np.empty((end + start // 2, *buffer.shape[1:]), buffer.dtype)
                self._buffers[name][:start] = buffer[:start]
            column = self.columns[name]
            usual = values.get(column.starts_as, column.default)
            self._buffers[name][start:end] = values.get(name, usual)
        self._resize(end)

    def reset_passing(self, thinkers: Array | None) -> None:
        """Resets columns that last a tick, and those that last a thought in some rows or all."""
        if self._fills is None:
            passing = [c for c in self.columns.values() if c.lasts != "always"]
            self._fills = [(c, self.arrays[c.name].fill, _filler(c)) for c in passing]
        for column, fill, value in self._fills:
            if thinkers is not None and column.lasts == "thought":
                self.reset(column.name, thinkers)
            elif value is None:
                self.reset(column.name, slice(None))
            else:
                fill(value)

    def reset(self, name: str, rows: Array | slice) -> None:
        """Back to its default."""
        array, default = self.arrays[name], self.columns[name].default
        if array.ndim == 2:  # as one number, since numpy is slow to broadcast over an axis of two
            array, default = array.view(np.complex128)[:, 0], complex(*default)
        array[rows] = default

    def keep(self, mask: Array) -> None:
        rows = np.flatnonzero(mask)
        for buffer in self._buffers.values():
            buffer[: len(rows)] = buffer.take(rows, axis=0)
        self._resize(len(rows))

    def replace(self, arrays: Mapping[str, Array]) -> None:
        count = len(arrays["id"])
        for name, column in self.columns.items():
            self._buffers[name] = arrays[name].copy() if name in arrays else filled(column, count)
        self._resize(count)

    def rows_of(self, ids: int | Sequence[int] | Array) -> Array:
        """The row of each id, or -1 for nobody and for those who have been removed."""
        if self._lookup is not None:
            rows: Array = self._lookup.take(ids, mode="clip")
            return rows
        known = self.arrays["id"]
        if not self.count:
            return np.full(np.shape(ids), -1)
        if known[-1] > 8 * self.count + 4096:  # a table by id would grow for ever
            rows = np.minimum(known.searchsorted(ids), self.count - 1)
            return np.where(known[rows] == ids, rows, -1)
        self._lookup = np.full(known[-1] + 2, -1)
        self._lookup[known] = np.arange(self.count)
        return self.rows_of(ids)

    def ids_of(self, rows: Array) -> Array:
        """The id in each row, or 0 for -1."""
        if self._ids is None:
            self._ids = np.append(self.arrays["id"], 0)
        ids: Array = self._ids.take(rows)
        return ids

    def _resize(self, count: int) -> None:
        self.count, self._lookup, self._ids, self._fills = count, None, None, None
        self.arrays = {name: buffer[:count] for name, buffer in self._buffers.items()}
