"""The agents' records of several ticks, stored as a few flat arrays."""

from __future__ import annotations

import functools
import operator
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from bt_ai.batches import Array, FewOrders, OrderBatch, ValueBatch, objects
from bt_ai.frames.agent_records import LazyRecords, batches_of
from bt_ai.frames.frame import AgentRecord, Frame, SceneInfo
from bt_ai.frames.packing import narrowed, starts, whole
from bt_ai.frames.record_values import SPECIAL, record_from
from bt_ai.frames.stored_values import StoredValues, pack_values
from bt_ai.runtime.trace import Trace, TraceTable

_NUMBERS_EACH = {"number": 1, "flag": 1, "entity": 1, "point": 2, "same": 0, "object": 0}
_DTYPES = {"flag": bool, "entity": np.int64}


def pack_records(frames: Sequence[Frame], version: int) -> dict[str, Any]:
    by_frame = [batches_of(frame.records) for frame in frames]
    batches = list(chain.from_iterable(by_frame))
    if version == 1:
        batches = [
            batch._replace(values={k: v for k, v in batch.values.items() if k[:1] != SPECIAL})
            for batch in batches
        ]
    layouts: dict[tuple[str, ...], int] = {}
    values: list[Any] = []
    for batch in batches:
        values += chain.from_iterable(batch.values.values())
    return {
        "sheets": narrowed(list(map(len, by_frame))),
        "sizes": narrowed([len(batch.ids) for batch in batches]),
        "ids": _joined([batch.ids for batch in batches]),
        "layout": narrowed([layouts.setdefault(tuple(s.values), len(layouts)) for s in batches]),
        "keys": list(layouts),
        "values": pack_values(values),
        "traces": _pack_traces([batch.traces for batch in batches]),
        "orders": _pack_orders([batch.orders for batch in batches]),
        "seen_by_many": _pack_orders(
            [b.seen_batches() if b.traces.seen_by_many else () for b in batches]
        ),
    }


def _pack_traces(tables: list[TraceTable]) -> dict[str, Any]:
    fields = zip(*tables, strict=True) if tables else [()] * len(TraceTable._fields)
    ticks, lengths, steps, counts, slots, widths, values, _ = fields
    return {
        "ticks": _joined(ticks),
        "lengths": _joined(lengths),
        "steps": narrowed(np.frombuffer(b"".join(steps), np.intc)),
        "counts": _joined(counts),
        "slots": _joined(slots),
        "widths": _joined(widths),
        "values": pack_values(functools.reduce(operator.iadd, values, [])),
    }


def _joined(parts: Iterable[list[int]]) -> Array:
    return narrowed(functools.reduce(operator.iadd, parts, []))


def _pack_orders(by_batch: Iterable[Sequence[OrderBatch | FewOrders]]) -> dict[str, Any]:
    """Each of a FewOrders is stored as a batch of its own, which takes no arrays."""
    layouts: dict[tuple[Any, ...], int] = {}
    by_names: dict[tuple[Any, ...], int] = {}
    ends, chosen, sizes, ids, numbers = [0], [], [], array("q"), [np.empty(0)]
    values: list[Any] = []
    for batches in by_batch:
        for batch in batches:
            if isinstance(batch, FewOrders):
                for id, node, name, given, _ in batch.orders:
                    if (number := by_names.get(names := (node, name, *given))) is None:
                        layout = (node, name, *(part for key in given for part in (key, "same")))
                        number = by_names[names] = layouts.setdefault(layout, len(layouts))
                    chosen.append(number)
                    sizes.append(1)
                    ids.append(id)
                    values += given.values()
                continue
            layout = batch[:2]
            for key, (form, data) in batch.arguments.items():
                layout += (key, form)
                if form == "same":
                    values.append(data)
                elif form == "object":
                    values += data.tolist()
                else:
                    numbers.append(data)
            chosen.append(layouts.setdefault(layout, len(layouts)))
            sizes.append(len(batch.ids))
            ids.frombytes(batch.ids.astype(np.int64, copy=False).tobytes())
        ends.append(len(chosen))
    return {
        "counts": narrowed(list(map(operator.sub, ends[1:], ends))),
        "layout": narrowed(chosen),
        "layouts": list(layouts),
        "sizes": narrowed(sizes),
        "ids": narrowed(np.frombuffer(ids, np.int64)),
        "values": pack_values(values),
        "numbers": np.concatenate(numbers, axis=None),
    }


class Entries:
    """The records of a chunk of frames, as read back. An entry is one agent at one tick.

    It checks that all the counts agree, so that nothing read later can be out of range.
    """

    def __init__(self, data: dict[str, Any], frames: int) -> None:
        self._batch_starts = starts(whole(data["sheets"], frames, high=2**31))
        self._sizes = whole(data["sizes"], self._batch_starts[-1], high=2**31)
        self._entry_starts = starts(self._sizes)
        self.ids = whole(data["ids"], self._entry_starts[-1])
        self.frame_starts = self._entry_starts[self._batch_starts]
        self._keys = [list(map(str, keys)) for keys in data["keys"]]
        self._layout = whole(data["layout"], len(self._sizes), high=len(self._keys) - 1)
        widths = np.array(list(map(len, self._keys)), np.int64)
        self._value_starts = starts(widths[self._layout] * self._sizes)
        self._values = _values(data["values"], self._value_starts[-1])
        traces = data["traces"]
        self.ticks = whole(traces["ticks"], len(self.ids))
        self.lengths = whole(traces["lengths"], len(self.ids), high=2**31)
        self._step_starts = starts(self.lengths)
        self.steps = whole(traces["steps"], self._step_starts[-1])
        """Each is node * 4 + outcome."""
        self._slot_starts = starts(whole(traces["counts"], len(self.ids), high=2**31))
        self._slots = whole(traces["slots"], self._slot_starts[-1], low=-(2**53))
        self._widths = whole(traces["widths"], len(self._slots), high=2**31)
        self._seen_starts = starts(np.maximum(self._widths, 1))
        self._seen = _values(traces["values"], self._seen_starts[-1])
        self._orders = _StoredOrders(data["orders"], len(self._sizes))
        self._seen_by_many = _StoredOrders(data["seen_by_many"], len(self._sizes))

    @functools.cached_property
    def frames(self) -> Array:
        """For each entry, the place of its frame."""
        return np.repeat(np.arange(len(self.frame_starts) - 1), np.diff(self.frame_starts))

    def trace(self, entry: int) -> Trace:
        steps = self.steps[self._step_starts[entry] : self._step_starts[entry + 1]].tolist()
        seen = {}
        for place in range(self._slot_starts[entry], self._slot_starts[entry + 1]):
            first, width = self._seen_starts.item(place), self._widths.item(place)
            parts = tuple(self._seen[first + part] for part in range(width))
            seen[self._slots.item(place)] = parts or self._seen[first]
        return Trace(self.ticks.item(entry), [divmod(step, 4) for step in steps], seen)

    def summary(self, frame: int) -> list[Any]:
        """Equal for two frames only if their agents, steps and blackboards are."""
        first, end = self.frame_starts[frame : frame + 2]
        batches = slice(*self._batch_starts[frame : frame + 2])
        values = range(self._value_starts[batches.start], self._value_starts[batches.stop])
        steps = self.steps[self._step_starts[first] : self._step_starts[end]]
        arrays = (self.ids[first:end], self.lengths[first:end], self._sizes[batches], steps)
        return [
            [each.tobytes() for each in arrays],
            [self._keys[layout] for layout in self._layout[batches]],
            [self._values.plain(place) for place in values],
        ]

    def rest(self, entry: int) -> tuple[dict[str, Any], list[OrderBatch], list[OrderBatch]]:
        """Its blackboard, its orders, and what it saw along with others."""
        batch = int(self._entry_starts.searchsorted(entry, "right")) - 1
        first = self._value_starts[batch] + entry - self._entry_starts[batch]
        keys, size = self._keys[self._layout[batch]], self._sizes[batch]
        blackboard = {key: self._values[first + n * size] for n, key in enumerate(keys)}
        id = self.ids[entry]
        return blackboard, self._orders.of(batch, id), self._seen_by_many.of(batch, id)


class _StoredOrders:
    """The order batches of a chunk of frames, as read back."""

    def __init__(self, data: dict[str, Any], batches: int) -> None:
        self._batch_starts = starts(whole(data["counts"], batches, high=2**31))
        self._layouts = [
            (int(node), str(name), dict(zip(map(str, rest[::2]), rest[1::2], strict=True)))
            for node, name, *rest in data["layouts"]
        ]
        self._layout = whole(data["layout"], self._batch_starts[-1], high=len(self._layouts) - 1)
        sizes = whole(data["sizes"], len(self._layout), high=2**31)
        self._id_starts = starts(sizes)
        self._ids = whole(data["ids"], self._id_starts[-1])
        forms = [list(arguments.values()) for _, _, arguments in self._layouts]
        needs = [
            (each.count("same"), each.count("object"), sum(_NUMBERS_EACH[form] for form in each))
            for each in forms
        ]
        same, own, numbers = np.array(needs, np.int64).reshape(-1, 3)[self._layout].T
        self._value_starts, self._number_starts = (
            starts(same + own * sizes),
            starts(numbers * sizes),
        )
        self._values = _values(data["values"], self._value_starts[-1])
        self._numbers = data["numbers"].astype(float).reshape(self._number_starts[-1])

    def of(self, owner: int, id: int) -> list[OrderBatch]:
        """Batches that hold only this agent."""
        found = []
        for batch in range(self._batch_starts[owner], self._batch_starts[owner + 1]):
            ids = self._ids[self._id_starts[batch] : self._id_starts[batch + 1]]
            place = int(ids.searchsorted(id))
            if place < len(ids) and ids[place] == id:
                node, name, _ = self._layouts[self._layout[batch]]
                arguments = self._arguments(batch, place, len(ids))
                found.append(OrderBatch(node, name, ids[place : place + 1], arguments))
        return found

    def _arguments(self, batch: int, place: int, size: int) -> dict[str, ValueBatch]:
        value, number, arguments = self._value_starts[batch], self._number_starts[batch], {}
        for key, form in self._layouts[self._layout[batch]][2].items():
            if width := _NUMBERS_EACH[form]:
                own = self._numbers[number + place * width :][:width]
                own = (
                    np.nan_to_num(own).clip(0, 2**53).astype(_DTYPES[form])
                    if form in _DTYPES
                    else own
                )
                arguments[key] = ValueBatch(form, own[None] if form == "point" else own)
                number += size * width
            else:
                arguments[key] = objects([self._values[value + place * (form == "object")]])
                value += size if form == "object" else 1
        return arguments


def _values(data: dict[str, Any], count: int) -> StoredValues:
    values = StoredValues(data)
    if len(values) != count:
        raise ValueError("it has the wrong number of values")
    return values


class StoredRecords(LazyRecords):
    """The records of one frame that was decoded from bytes."""

    def __init__(
        self, scene: SceneInfo, columns: Mapping[str, Array], entries: Entries, frame: int
    ) -> None:
        super().__init__(scene, columns)
        self._entries, self._frame = entries, frame
        self._first, end = entries.frame_starts[frame : frame + 2].tolist()
        self._ids = entries.ids[self._first : end]

    def __iter__(self) -> Iterator[int]:
        return map(int, self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def summary(self) -> list[Any]:
        return self._entries.summary(self._frame)

    def _make(self, id: int) -> AgentRecord:
        places = np.flatnonzero(self._ids == id)
        if not len(places):
            raise KeyError(id)
        entry = self._first + int(places[0])
        blackboard, batches, seen = self._entries.rest(entry)
        size = len(
            self._scene.archetypes[self._columns["breed"][self._columns["id"] == id][0]].nodes
        )
        orders = self._orders(id, [batch for batch in batches if 0 <= batch.node < size])
        own = self._entries.trace(entry)
        return record_from(
            Trace(own.tick, own.steps, self._seen(id, seen) | own.seen), blackboard, orders
        )
