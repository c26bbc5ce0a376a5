"""All the blackboards of an archetype, as a column for each key."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

import numpy as np

from bt_ai.crowd.values import in_one_form, packed, spread, written
from bt_ai.errors import UsageError
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects


def _fresh(value: Any, count: int) -> ValueBatch:
    if isinstance(value, list | dict):
        return objects([copy.deepcopy(value) for _ in range(count)])
    return spread(ValueBatch("same", value), count)


class Blackboards:
    def __init__(self, entity: Callable[[int], Any]) -> None:
        self.ids: Array = np.empty(0, np.int64)
        self.columns: dict[str, ValueBatch] = {}
        self.entity = entity

    def declare(self, starting: Mapping[str, Any]) -> None:
        for key, value in starting.items():
            if key not in self.columns:
                self.columns[key] = _fresh(value, len(self.ids))

    def add(self, ids: Array, starting: Mapping[str, Any]) -> None:
        for key, column in self.columns.items():
            added = _fresh(starting.get(key), len(ids))
            if len(self.ids):
                column, added = in_one_form(column, added, self.entity)
                added = ValueBatch(added.form, np.concatenate([column.data, added.data]))
            self.columns[key] = added
        self.ids = np.concatenate([self.ids, ids])

    def keep(self, members: Array) -> None:
        self.ids = self.ids[members]
        self.columns = {key: column.take(members) for key, column in self.columns.items()}

    def read(self, key: str, members: Array) -> ValueBatch:
        """A key that was never written is none."""
        if key not in self.columns:
            return ValueBatch("same", None)
        many = self.columns[key].take(members)
        return packed(many.data.tolist()) if many.form == "object" else many

    def write(self, key: str, members: Array, values: ValueBatch) -> None:
        if key not in self.columns:
            self.declare({key: None})
        self.columns[key] = written(self.columns[key], members, values, self.entity)

    def values(self, key: str) -> Any:
        form, data = column = self.columns[key]
        return data.copy() if form in ("number", "flag") else column.items(len(data), self.entity)


class Blackboard(MutableMapping[str, Any]):
    """One agent's view of them."""

    def __init__(self, boards: Callable[[], Blackboards], id: int) -> None:
        self._boards, self._id = boards, id

    def _member(self) -> int:
        ids = self._boards().ids
        member = int(ids.searchsorted(self._id))
        if member == len(ids) or ids[member] != self._id:
            raise UsageError(f"entity {self._id} has been removed")
        return member

    def __getitem__(self, key: str) -> Any:
        boards = self._boards()
        return boards.columns[key].item(self._member(), boards.entity)

    def __setitem__(self, key: str, value: Any) -> None:
        self._boards().write(key, np.array([self._member()]), ValueBatch("same", value))

    def __delitem__(self, key: str) -> None:
        raise UsageError(f"'{key}' cannot be deleted in a crowd. Set it to None instead.")

    def __iter__(self) -> Iterator[str]:
        return iter(self._boards().columns)

    def __len__(self) -> int:
        return len(self._boards().columns)

    def __repr__(self) -> str:
        return repr(dict(self))
