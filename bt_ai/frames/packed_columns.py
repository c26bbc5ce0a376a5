"""A small world's columns as one block of bytes, which is quick to copy and to encode."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bt_ai.batches import Array

_MOST_ROWS = 1_000
"""With more, the cost of a call is nothing beside that of copying twice."""


class PackedColumns(Mapping[str, Array]):
    """Columns that are made into arrays only when they are read."""

    __slots__ = ("_read", "data", "layout", "rows")

    def __init__(self, data: bytes, layout: np.dtype[Any], rows: int) -> None:
        self.data, self.layout, self.rows = data, layout, rows
        self._read: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._read:
            self._read[name] = np.frombuffer(self.data, self.layout)[name][0].copy()
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in (self.layout.fields or ())

    def __iter__(self) -> Iterator[str]:
        return iter(self.layout.names or ())

    def __len__(self) -> int:
        return len(self.layout.names or ())


class ColumnCopier:
    """Copies some of a table's columns, tick after tick."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._table: Mapping[str, Array] | None = None

    def copy(self, table: Mapping[str, Array]) -> Mapping[str, Array]:
        """`table` must be another object whenever it has other arrays."""
        if table is not self._table:
            self._table, self._arrays = table, [table[name] for name in self.names]
            self._rows = len(self._arrays[0])
            self._layout = _layout(*[(n, table[n].dtype, table[n].shape) for n in self.names])
        if 0 < self._rows <= _MOST_ROWS:
            return PackedColumns(b"".join(self._arrays), self._layout, self._rows)  # type: ignore[arg-type]
        return {name: table[name].copy() for name in self.names}


@functools.lru_cache(64)
def _layout(*fields: tuple[str, np.dtype[Any], tuple[int, ...]]) -> np.dtype[Any]:
    return np.dtype(list(fields))


def rows_in(columns: Mapping[str, Array]) -> int:
    return columns.rows if type(columns) is PackedColumns else len(columns["id"])


def joined_columns(ticks: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """By name in order, each column that all of them have, with one tick's rows after another's."""
    runs: list[Mapping[str, Array]] = []
    for _, alike in itertools.groupby(ticks, lambda each: id(getattr(each, "layout", each))):
        run: list[Any] = list(alike)
        if type(run[0]) is PackedColumns:
            block = np.frombuffer(b"".join([each.data for each in run]), run[0].layout)
            run = [{name: block[name].reshape(-1, *block[name].shape[2:]) for name in run[0]}]
        runs += run
    names = sorted(set(runs[0]).intersection(*runs))
    if len(runs) == 1:
        return {name: runs[0][name] for name in names}
    return {name: np.concatenate([run[name] for run in runs]) for name in names}
