"""The latest events, kept in batches so that a crowd can emit cheaply."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from bt_ai import limits
from bt_ai.events import Event
from bt_ai.world.geometry import Array


class Batch(NamedTuple):
    """Events of one name in one tick, about any number of entities."""

    tick: int
    name: str
    ids: Array
    """0 stands for an event that is about no entity."""
    data: Mapping[str, Any]
    """An array among its values has an item for each id."""

    def events(self) -> Iterator[Event]:
        each = {k: v.tolist() for k, v in self.data.items() if isinstance(v, np.ndarray)}
        for place, id in enumerate(self.ids.tolist()):
            own = {key: values[place] for key, values in each.items()}
            yield Event(self.tick, self.name, id or None, {**self.data, **own})


class PackMessage(NamedTuple):
    """What `World.send` has been given: one message for each of `receivers`, which are ids."""

    name: str
    receivers: Array
    values: list[Any]
    senders: Array
    positions: Array
    at_once: bool


class EventLog:
    """A run's latest events. The oldest are dropped, but never those of the newest tick."""

    def __init__(self) -> None:
        self.batches: deque[Batch] = deque()
        self._count = 0
        self._listed: list[Event] | None = None

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        self._count += len(batch.ids)
        if self._listed is not None:
            self._listed += batch.events()
        while self.batches[0].tick < batch.tick:
            if self._count - len(self.batches[0].ids) < limits.KEPT_EVENTS:
                break
            self._count -= len(self.batches.popleft().ids)
            self._listed = None

    def at(self, tick: int) -> list[Batch]:
        """The batches of the latest tick, if that is `tick`."""
        found = []
        for batch in reversed(self.batches):
            if batch.tick != tick:
                break
            found.append(batch)
        return found[::-1]

    def events(self) -> list[Event]:
        if self._listed is None:
            self._listed = [event for batch in self.batches for event in batch.events()]
        return list(self._listed)
