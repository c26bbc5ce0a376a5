"""All the blackboards of an archetype, as a column for each key."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping, Sequence
from typing import Any

import numpy as np

from bt_ai.crowd.values import in_one_form, is_point, packed, spread, written
from bt_ai.declarations.vector import Vector
from bt_ai.errors import UsageError
from bt_ai.plain import ABSENT
from bt_ai.runtime.values import CONTAINERS, owned
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects

# What an array of floats forgets about a Python value, as bits. With none, a point is a Vector.
_WHOLE, _WHOLE_Y, _TUPLE, _ABSENT = 1, 2, 4, 8


def _mark(value: Any) -> int:
    if type(value) is tuple and is_point(value):
        return _TUPLE + _WHOLE * (type(value[0]) is int) + _WHOLE_Y * (type(value[1]) is int)
    return _WHOLE if type(value) is int else _ABSENT if value is ABSENT else 0


def _unmarked(value: Any, mark: int) -> Any:
    """The value as it was written."""
    if type(value) is tuple and is_point(value):
        x, y = value
        pair = (int(x) if mark & _WHOLE else x, int(y) if mark & _WHOLE_Y else y)
        return pair if mark & _TUPLE else Vector(x, y)
    return int(value) if mark == _WHOLE else ABSENT if mark == _ABSENT else value


def _usual_mark(column: ValueBatch) -> int:
    return _WHOLE if column.form == "number" and column.data.dtype.kind == "i" else 0


def _for_storing(values: ValueBatch, count: int) -> tuple[ValueBatch, int | Array]:
    """In the tightest form, with their marks. One list for all becomes a copy for each."""
    if values.form == "same":
        value = None if values.data is ABSENT else values.data
        if type(value) in CONTAINERS and not is_point(value):
            return objects([owned(value) for _ in range(count)]), 0
        return spread(ValueBatch("same", value), count), _mark(values.data)
    if values.form != "object":
        return values, _usual_mark(values)
    items = values.data.tolist()
    marks = np.fromiter(map(_mark, items), np.uint8, count)
    return packed([None if item is ABSENT else item for item in items]), marks


class Blackboards:
    """The blackboards of all agents of one archetype, stored as a column for each key.

    Expressions read and write whole columns; Python code gets back the very types it wrote.
    """

    def __init__(self, entity: Callable[[int], Any]) -> None:
        self.ids: Array = np.empty(0, np.int64)
        self.columns: dict[str, ValueBatch] = {}
        self.entity = entity
        self._marks: dict[str, Array] = {}
        """Only for the keys in which some value does not have its column's usual mark."""

    def declare(self, starting: Mapping[str, Any]) -> None:
        """Gives each key's starting value to those who lack the key."""
        for key, value in starting.items():
            if key not in self.columns:
                self._replace(key, *_for_storing(ValueBatch("same", value), len(self.ids)))
            elif key in self._marks:
                self.write(
                    key, (self._marks[key] == _ABSENT).nonzero()[0], ValueBatch("same", value)
                )

    def add(self, ids: Array, starting: Mapping[str, Any]) -> None:
        for key, column in self.columns.items():
            added, marks = _for_storing(ValueBatch("same", starting.get(key, ABSENT)), len(ids))
            if len(self.ids):
                marks = np.concatenate([self._marks_of(key), np.full(len(ids), marks, np.uint8)])
                column, added = in_one_form(column, added, self.entity)
                added = ValueBatch(added.form, np.concatenate([column.data, added.data]))
            self._replace(key, added, marks)
        self.ids = np.concatenate([self.ids, ids])

    def keep(self, members: Array) -> None:
        self.ids = self.ids[members]
        self.columns = {key: column.take(members) for key, column in self.columns.items()}
        self._marks = {key: marks[members] for key, marks in self._marks.items()}

    def read(self, key: str, members: Array) -> ValueBatch:
        """A key that was never written is none."""
        if key not in self.columns:
            return ValueBatch("same", None)
        many = self.columns[key].take(members)
        if many.form == "object":
            many = packed(many.data.tolist())
        if key in self._marks and many.form == "number" and self._marks[key].take(members).all():
            return ValueBatch("number", many.data.astype(np.int64))
        return many

    def write(self, key: str, members: Array, values: ValueBatch) -> None:
        old = self.columns.get(key)
        is_alike = (
            old is not None and values.form == old.form != "object" and key not in self._marks
        )
        if old is not None and is_alike and values.data.dtype == old.data.dtype:
            old.data[members] = values.data
            return
        if not len(members):
            return
        if key not in self.columns:
            self.declare({key: ABSENT})
        values, marks = _for_storing(values, len(members))
        old = self.columns[key]
        is_usual = key not in self._marks and type(marks) is int and marks == _usual_mark(old)
        if len(members) < len(self.ids) and not is_usual:
            part, marks = marks, self._marks_of(key)
            marks[members] = part
        self._replace(key, written(old, members, values, self.entity), marks)

    def item(self, key: str, member: int) -> Any:
        """One agent's value, or ABSENT."""
        if key not in self.columns:
            return ABSENT
        mark = self._marks[key].item(member) if key in self._marks else 0
        return _unmarked(self.columns[key].item(member, self.entity), mark)

    def put(self, key: str, member: int, value: Any) -> None:
        """One agent's value. A list is not copied, as it would not be in a dict."""
        column = self.columns.get(key)
        is_alike = (
            column is not None and column.form in ("number", "flag") and key not in self._marks
        )
        if (
            column
            and is_alike
            and type(value) is type(column.data.item(member))
            and abs(value) < 2**53
        ):
            column.data[member] = value
        else:
            self.write(key, np.array([member]), objects([value]))

    def values(self, key: str) -> Any:
        form, data = column = self.columns[key]
        return data.copy() if form in ("number", "flag") else column.items(len(data), self.entity)

    def save(self) -> dict[str, Any]:
        """By key, an array or a list of all the agents' values, in which some may be ABSENT."""
        saved = {}
        for key, column in self.columns.items():
            if key not in self._marks and column.form in ("number", "flag"):
                saved[key] = column.data.copy()
            elif (marks := self._marks_of(key)).min(initial=_ABSENT) < _ABSENT or not len(marks):
                items = column.items(len(marks), self.entity)
                saved[key] = list(map(_unmarked, items, marks.tolist()))
        return saved

    def load(self, saved: Mapping[str, Sequence[Any]]) -> None:
        for key, values in saved.items():
            self._replace(key, *_for_storing(objects(list(values)), len(values)))

    def copy(self, keys: Collection[str] | None) -> Blackboards:
        """Of some keys, or of all, as they are now."""
        copy = Blackboards(self.entity)
        copy.ids = self.ids
        for key in self.columns.keys() if keys is None else self.columns.keys() & keys:
            form, data = self.columns[key]
            is_python = form == "object"
            copy.columns[key] = (
                objects(list(map(owned, data.tolist())))
                if is_python
                else ValueBatch(form, data.copy())
            )
            if key in self._marks:
                copy._marks[key] = self._marks[key].copy()
        return copy

    def get(self, id: int) -> Blackboard:
        return Blackboard(lambda: self, id)

    def _marks_of(self, key: str) -> Array:
        if key in self._marks:
            return self._marks[key]
        return np.full(len(self.ids), _usual_mark(self.columns[key]), np.uint8)

    def _replace(self, key: str, column: ValueBatch, marks: int | Array) -> None:
        self.columns[key], usual = column, _usual_mark(column)
        if isinstance(marks, int):
            marks = np.full(len(column.data) if marks != usual else 0, marks, np.uint8)
        if len(marks) and (marks != usual).any():
            self._marks[key] = marks
        else:
            self._marks.pop(key, None)


class Blackboard(MutableMapping[str, Any]):
    """One agent's keys in a Blackboards, as a mapping for Python code."""

    def __init__(self, boards: Callable[[], Blackboards], id: int) -> None:
        self._boards, self._id = boards, id

    def _member(self) -> int:
        ids = self._boards().ids
        member = int(ids.searchsorted(self._id))
        if member == len(ids) or ids[member] != self._id:
            raise UsageError(f"entity {self._id} has been removed")
        return member

    def __getitem__(self, key: str) -> Any:
        value = self._boards().item(key, self._member())
        if value is ABSENT:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self._boards().put(key, self._member(), value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self[key] = ABSENT

    def __iter__(self) -> Iterator[str]:
        return iter([key for key in self._boards().columns if key in self])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def copy(self) -> dict[str, Any]:
        return dict(self)
