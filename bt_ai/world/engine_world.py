"""The world as the simulation drives it, with the parts that are not for packs."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from bt_ai.world.event_log import Batch, EventLog
from bt_ai.world.geometry import Array
from bt_ai.world.table import Table
from bt_ai.world.world import World


class EngineWorld(World):
    """A World with its storage, its log and the end of its step laid open to the simulation."""

    def __init__(self, size: Iterable[float], edges: str, rate: float, seed: int) -> None:
        super().__init__(size, edges, rate, seed)
        self.table: Table = self._table
        self.outbox = self._outbox
        self.spawn_requests, self.withdrawals = self._spawn_requests, self._withdrawals

    @property
    def log(self) -> EventLog:
        return self._log

    @log.setter
    def log(self, log: EventLog) -> None:
        self._log = log

    @property
    def next_id(self) -> int:
        return self._next_id

    @next_id.setter
    def next_id(self, id: int) -> None:
        self._next_id = id

    @property
    def kernels(self) -> str:
        """Which kernels a world of this size uses: numpy's or numba's."""
        return "numba" if self._fast() else "numpy"

    @property
    def has_numba(self) -> bool:
        """Whether numba's kernels may be used, once there are enough entities."""
        return self._wants_numba

    @has_numba.setter
    def has_numba(self, is_wanted: bool) -> None:
        self._wants_numba = is_wanted

    fast, sizes = World._fast, World._sizes

    def record(self, batch: Batch) -> None:
        """Log a batch of events, and count them."""
        self._record(batch)

    def between(self, ids: Array, column: str, low: float, high: float) -> Array:
        """Each entity's draw for a body value that is written as a range."""
        return self._between(ids, column, low, high)

    def changed(self) -> None:
        """Forget what `cached` holds."""
        self._cache.clear()

    @property
    def is_settled(self) -> bool:
        """Whether no removal and no spawn waits."""
        return not self._leaving and not self._arriving

    def settle(self) -> bool:
        """Carry out removals and spawns. Tells whether there were any."""
        if self.is_settled:
            return False
        if self._leaving:
            staying = np.ones(len(self), bool)
            staying[self.leaving()] = False
            self.table.keep(staying)
        for count, values in self._arriving:
            self.table.append(count, values)
        self.reindex()
        return True

    def reindex(self) -> None:
        """Forget all that was worked out, or planned, for the former rows."""
        for pending in (self._leaving, self._arriving, self._members, self._cache):
            pending.clear()
        self._arriving_count = 0
