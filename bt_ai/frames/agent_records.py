"""The agents' records of one tick, kept in batches and unpacked only when asked for."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bt_ai.batches import Array, Order, OrderBatch, ValueBatch, orders_of
from bt_ai.declarations.types import EntityRef
from bt_ai.frames.frame import AgentRecord, SceneInfo
from bt_ai.frames.packing import starts
from bt_ai.frames.record_values import record_from, values_of
from bt_ai.frames.stored_values import frozen
from bt_ai.runtime.trace import Trace, TraceTable

_ALONE, _PARTS = "alone", "parts"


class FlatSeen(Sequence[dict[int, Any]]):
    """The values that many agents' conditions saw in a tick, packed into flat arrays.

    It holds the `seen` of each Trace, one after another, with no dict for each.
    """

    def __init__(self, counts: Array, slots: Array, noted: list[Any]) -> None:
        self.counts, self.slots, self.noted = counts, slots, noted

    @classmethod
    def of(cls, parts: Sequence[Sequence[dict[int, Any]]]) -> FlatSeen:
        flat = itertools.chain.from_iterable
        if parts and len(ready := [p for p in parts if isinstance(p, FlatSeen)]) == len(parts):
            return cls(
                np.concatenate([part.counts for part in ready]),
                np.concatenate([part.slots for part in ready]),
                list(flat(part.noted for part in ready)),
            )
        seen = list(flat(parts))
        counts = np.fromiter(map(len, seen), np.int64, len(seen))
        seen = seen if counts.any() else []
        return cls(counts, np.fromiter(flat(seen), np.int64), list(flat(map(dict.values, seen))))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def _starts(self) -> list[int]:
        return listed(starts(self.counts))

    def __getitem__(self, place: int) -> dict[int, Any]:  # type: ignore[override]
        own = slice(self._starts[place], self._starts[place + 1])
        return dict(zip(self.slots[own].tolist(), self.noted[own], strict=True))


class AgentRecordBatch(NamedTuple):
    """The records of one tick for some agents that have the same blackboard keys."""

    ids: list[int]
    traces: TraceTable
    values: Mapping[str, list[Any]]
    orders: Sequence[OrderBatch]

    def seen_batches(self) -> list[OrderBatch]:
        """What many saw at once has the shape of orders, so it is stored and read as they are."""
        return [
            OrderBatch(slot, _ALONE, ids, {"0": seen})
            if isinstance(seen, ValueBatch)
            else OrderBatch(slot, _PARTS, ids, dict(zip("012", seen, strict=False)))
            for slot, ids, seen in self.traces.seen_by_many
        ]


class LazyRecords(Mapping[int, AgentRecord]):
    """A frame's AgentRecords by id, each made when it is first asked for."""

    def __init__(self, scene: SceneInfo, columns: Mapping[str, Array]) -> None:
        self._scene, self._columns = scene, columns
        self._made: dict[int, AgentRecord] = {}

    def __getitem__(self, id: int) -> AgentRecord:
        if id not in self._made:
            self._made[id] = self._make(id)
        return self._made[id]

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def trace(self, id: int) -> Trace | None:
        """Cheaper than a whole record. Good for steps and verdicts, but not for showing values."""
        return self[id].trace if id in self else None

    def _make(self, id: int) -> AgentRecord:
        raise NotImplementedError

    def _orders(self, id: int, batches: Sequence[OrderBatch]) -> list[Order]:
        return [
            order._replace(arguments={k: frozen(v) for k, v in order.arguments.items()})
            for order in orders_of(id, batches, self._entity)
        ]

    def _seen(self, id: int, batches: Sequence[OrderBatch]) -> dict[int, Any]:
        parts = (
            (slot, name, tuple(given.values())) for slot, name, given in self._orders(id, batches)
        )
        return {slot: own[0] if own and name == _ALONE else own for slot, name, own in parts}

    def _entity(self, id: int) -> EntityRef:
        ids = self._columns["id"]
        row = ids.searchsorted(id)
        is_there = row < len(ids) and ids[row] == id
        kind = self._scene.archetypes[self._columns["breed"][row]].kind if is_there else "entity"
        return EntityRef(id, kind)


class BatchedRecords(LazyRecords):
    """The records of a frame that has just been captured, still in the batches of its engines."""

    def __init__(
        self, scene: SceneInfo, columns: Mapping[str, Array], batches: list[AgentRecordBatch] | None
    ) -> None:
        super().__init__(scene, columns)
        self._batches = batches
        self._starts: dict[int, list[int]] = {}

    @property
    def batches(self) -> list[AgentRecordBatch]:
        if self._batches is None:
            self._batches = self.make_batches()
        return self._batches

    def make_batches(self) -> list[AgentRecordBatch]:
        """For one reading, with nothing kept. A subclass may have put off making them."""
        return self._batches or []

    @property
    def weight(self) -> int:
        """Roughly the bytes that they take."""
        return sum((300 if b.traces.seen_by_many else 1000) * len(b.ids) for b in self.batches)

    def __iter__(self) -> Iterator[int]:
        return (id for batch in self.batches for id in batch.ids)

    def __len__(self) -> int:
        return sum(len(batch.ids) for batch in self.batches)

    def trace(self, id: int) -> Trace | None:
        found = self._find(id)
        return self._trace(*found) if found else None

    def _trace(self, batch: AgentRecordBatch, place: int) -> Trace:
        table, key = batch.traces, batch.ids[0]
        if key not in self._starts:
            self._starts[key] = [0, *itertools.accumulate(listed(table.lengths))]
        own = slice(*self._starts[key][place : place + 2])
        pairs = zip(listed(table.nodes[own]), listed(table.outcomes[own]), strict=True)
        seen = table.seen[place]
        if table.seen_by_many:
            seen = self._seen(batch.ids[place], batch.seen_batches()) | seen
        return Trace(int(table.ticks[place]), [pair for pair in pairs if pair[0] >= 0], seen)

    def _find(self, id: int) -> tuple[AgentRecordBatch, int] | None:
        for batch in self.batches:
            place = bisect.bisect_left(batch.ids, id)
            if place < len(batch.ids) and batch.ids[place] == id:
                return batch, place
        return None

    def _make(self, id: int) -> AgentRecord:
        if (found := self._find(id)) is None:
            raise KeyError(id)
        batch, place = found
        values = {key: column[place] for key, column in batch.values.items()}
        return record_from(
            frozen_trace(self._trace(batch, place)), values, self._orders(id, batch.orders)
        )


def listed(numbers: Any) -> list[int]:
    found: list[int] = numbers.tolist() if isinstance(numbers, np.ndarray) else numbers
    return found


def steps_of(tables: Sequence[TraceTable]) -> tuple[Array, Array, Array]:
    """Each agent's tick and number of steps, and all their steps as node * 4 + outcome."""
    ticks, lengths, nodes, outcomes = (_joined([table[n] for table in tables]) for n in range(4))
    is_step = nodes >= 0
    return ticks, np.diff(starts(is_step)[starts(lengths)]), (nodes * 4 + outcomes)[is_step]


def _joined(parts: list[Any]) -> Array:
    if any(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts).astype(np.int64)
    return np.fromiter(itertools.chain.from_iterable(parts), np.int64)


def frozen_trace(trace: Trace) -> Trace:
    seen = {slot: frozen(value) for slot, value in trace.seen.items()}
    return Trace(trace.tick, list(trace.steps), seen)


def trace_in(records: Mapping[int, AgentRecord], id: int) -> Trace | None:
    if isinstance(records, LazyRecords):
        return records.trace(id)
    return records[id].trace if id in records else None


def batches_of(records: Mapping[int, AgentRecord]) -> list[AgentRecordBatch]:
    if isinstance(records, BatchedRecords):
        return records.make_batches()
    return [_batch_of_one(id, record) for id, record in records.items()]


def _batch_of_one(id: int, record: AgentRecord) -> AgentRecordBatch:
    trace, steps = record.trace, record.trace.steps
    nodes, outcomes = [step[0] for step in steps], [step[1] for step in steps]
    orders = [
        OrderBatch(node, name, np.array([id]), {k: ValueBatch("same", v) for k, v in given.items()})
        for node, name, given in record.orders
    ]
    table = TraceTable([trace.tick], [len(steps)], nodes, outcomes, [trace.seen])
    return AgentRecordBatch([id], table, {k: [v] for k, v in values_of(record).items()}, orders)
