"""The agents' records of one tick, kept in batches and unpacked only when asked for."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from bt_ai.batches import Array, FewOrders, Order, OrderBatch, ValueBatch, orders_of
from bt_ai.declarations.types import EntityRef
from bt_ai.frames.frame import AgentRecord, SceneInfo
from bt_ai.frames.record_values import record_from, values_of
from bt_ai.frames.stored_values import frozen
from bt_ai.runtime.trace import Trace, TraceTable, packed_steps, spread_out

_ALONE, _PARTS = "alone", "parts"


class AgentRecordBatch(NamedTuple):
    """The records of one tick for some agents that have the same blackboard keys."""

    ids: list[int]
    traces: TraceTable
    values: Mapping[str, list[Any]]
    orders: Sequence[OrderBatch | FewOrders]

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

    def _orders(self, id: int, batches: Sequence[OrderBatch | FewOrders]) -> list[Order]:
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
        self._starts: dict[int, list[list[int]]] = {}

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
        return sum([300 * len(b.ids) + 40 * len(b.traces.values) for b in self.batches])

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
            sizes = (table.lengths, table.counts, [width or 1 for width in table.widths])
            self._starts[key] = [[0, *accumulate(each)] for each in sizes]
        step_starts, slot_starts, value_starts = self._starts[key]
        steps, seen = slice(*step_starts[place : place + 2]), {}
        for n in range(*slot_starts[place : place + 2]):
            parts = table.values[value_starts[n] : value_starts[n + 1]]
            seen[table.slots[n]] = tuple(parts) if table.widths[n] else parts[0]
        if table.seen_by_many:
            seen = self._seen(batch.ids[place], batch.seen_batches()) | seen
        codes = memoryview(table.steps).cast("i")[steps]
        return Trace(table.ticks[place], [divmod(code, 4) for code in codes], seen)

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
    trace, seen = record.trace, record.trace.seen
    orders = [
        OrderBatch(node, name, np.array([id]), {k: ValueBatch("same", v) for k, v in given.items()})
        for node, name, given in record.orders
    ]
    steps = [len(trace.steps)], packed_steps(trace.steps)
    table = TraceTable([trace.tick], *steps, [len(seen)], list(seen), *spread_out(seen.values()))
    return AgentRecordBatch([id], table, {k: [v] for k, v in values_of(record).items()}, orders)
