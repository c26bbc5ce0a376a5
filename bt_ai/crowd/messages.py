"""Many agents' messages as columns, and all the inboxes of one archetype."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bt_ai import limits
from bt_ai.crowd.values import packed
from bt_ai.declarations.vector import Vector
from bt_ai.runtime.environment import TIME_TOLERANCE, Clock
from bt_ai.runtime.messages import Message, Waiting
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects


@dataclass
class Messages:
    """A table with a row for each message and receiver. `sender` is an id, or 0 for none."""

    receiver: Array
    name: Array
    value: Array
    sender: Array
    position: Array
    """NaN where there is none."""
    times: Array
    """Four numbers for each, whose meaning the table's owner gives."""

    @classmethod
    def empty(cls) -> Self:
        ids, things = np.empty(0, np.int64), np.empty(0, object)
        return cls(ids, things, things, ids, np.empty((0, 2)), np.empty((0, 4)))

    @classmethod
    def of(cls, rows: Sequence[tuple[int, Message, Sequence[float]]]) -> Self:
        """From (receiver, message, times)."""
        messages = [message for _, message, _ in rows]
        return cls(
            np.array([row[0] for row in rows], np.int64),
            objects([str(each.name) for each in messages]).data,
            objects([each.value for each in messages]).data,
            np.array([0 if each.sender is None else each.sender.id for each in messages], np.int64),
            np.array([each.position or (np.nan, np.nan) for each in messages], float).reshape(
                -1, 2
            ),
            np.array([row[2] for row in rows], float).reshape(-1, 4),
        )

    def __len__(self) -> int:
        return len(self.receiver)

    def take(self, rows: Array) -> Self:
        """`rows` are indices or a mask."""
        return type(self)(*(column[rows] for column in vars(self).values()))

    def joined(self, *others: Self) -> Self:
        columns = zip(*(vars(each).values() for each in (self, *others)), strict=True)
        return type(self)(*map(np.concatenate, columns))

    def fields(self, rows: Array) -> tuple[ValueBatch, ...]:
        """What `message.value`, `.sender` and `.position` are for some rows."""
        values = self.value[rows]
        types = set(map(type, listed := values.tolist()))
        # Values of one plain type lose nothing in an array, which is far quicker to store.
        is_plain = len(types) == 1 and types <= {float, int, bool, type(None)}
        return (
            packed(listed) if is_plain else ValueBatch("object", values),
            ValueBatch("entity", self.sender[rows]),
            ValueBatch("point", self.position[rows]),
        )

    def rows(self, entity: Callable[[int], Any]) -> Iterator[tuple[int, Message, list[float]]]:
        """As `of` takes them."""
        columns = (column.tolist() for column in vars(self).values())
        for receiver, name, value, sender, (x, y), times in zip(*columns, strict=True):
            position = Vector(x, y) if x == x else None
            yield (
                receiver,
                Message(name, value, entity(sender) if sender else None, position),
                times,
            )

    def named(self, names: Collection[str]) -> Array:
        found = np.zeros(len(self), bool)
        for name in names:
            found |= self.name == name
        return found

    def in_turns(self, rows: Array) -> list[Array]:
        """Some rows split so that the n-th part has each receiver's n-th, in order of receiver."""
        rows = rows[self.receiver[rows].argsort(kind="stable")]
        receivers = self.receiver[rows]
        turns = np.arange(len(rows)) - receivers.searchsorted(receivers)
        ends = np.bincount(turns).cumsum()
        return np.split(rows[turns.argsort(kind="stable")], ends)[:-1]

    def surplus(self, rows: Array, most: int) -> Array:
        """Those of some rows that are not among their receiver's last `most`."""
        if len(rows) <= most:
            return rows[:0]
        rows = rows[self.receiver[rows].argsort(kind="stable")]
        receivers = self.receiver[rows]
        older: Array = rows[
            receivers.searchsorted(receivers, "right") - np.arange(len(rows)) > most
        ]
        return older

    def without(self, rows: Array) -> Self:
        kept = np.ones(len(self), bool)
        kept[rows] = False
        return self.take(kept) if len(rows) else self


class Inboxes:
    """The waiting messages of all agents of one archetype: the array form of Inbox.

    A row's `times` are the four numbers of a Waiting.
    """

    def __init__(self) -> None:
        self.table = Messages.empty()

    def file(self, arrived: Messages, names: Collection[str], clock: Clock) -> None:
        new = arrived.take(arrived.named(names))
        new.times = np.tile([0, 0, clock.tick, clock.time], (len(new), 1))
        self.table = self.table.joined(new)
        for name in names:
            rows = (self.table.name == name).nonzero()[0]
            self.table = self.table.without(self.table.surplus(rows, limits.INBOX_MESSAGES))

    def age(self, rows: Array, is_protected: Array, clock: Clock) -> None:
        times, now = self.table.times, (clock.tick, clock.time)
        growing = rows[~is_protected]
        times[growing, :2] += now - times[growing, 2:]
        times[rows, 2:] = now

    def within(self, name: str, keep: float, in_ticks: bool) -> Array:
        """A mask of the rows that a listener may take."""
        ages = self.table.times[:, 0 if in_ticks else 1]
        fresh: Array = (self.table.name == name) & (ages <= keep + TIME_TOLERANCE)
        return fresh

    def save(self, entity: Callable[[int], Any]) -> dict[int, list[Waiting]]:
        saved: dict[int, list[Waiting]] = {}
        for receiver, message, times in self.table.rows(entity):
            saved.setdefault(receiver, []).append(Waiting(message, *times))
        return saved

    def load(self, saved: dict[int, list[Waiting]], names: Collection[str]) -> None:
        waiting = ((id, each) for id, inbox in saved.items() for each in inbox)
        table = Messages.of([(id, each.message, each.times) for id, each in waiting])
        self.table = table.take(table.named(names))
