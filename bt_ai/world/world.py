"""The world that senses read and systems change."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bt_ai import limits
from bt_ai.chance import draw, site_key
from bt_ai.errors import UsageError
from bt_ai.world.event_log import Batch, EventLog, PackMessage
from bt_ai.world.geometry import Array
from bt_ai.world.requests import SpawnRequest, Withdrawal
from bt_ai.world.space import Space

_FEW_DRAWS = 12
_purpose_key = lru_cache(maxsize=256)(site_key)


class World(Space):
    """What a pack sees of a simulation: its entities, walls, time, rules and state.

    Entities are rows, and `world["name"]` is a column. Rows hold only until the end of the step.
    To the questions of `Rows` and `Space` it adds time, chance, events, spawns and removals.
    """

    def __init__(self, size: Iterable[float], edges: str, rate: float, seed: int) -> None:
        super().__init__(size, edges, rate)
        self.seed, self.tick = seed, 0
        self.over = False
        """Set it to end the game."""
        self.rules: dict[str, Any] = {}
        self.shared: dict[str, Any] = {}
        self.metrics: dict[str, Any] = {}
        """Numbers for `sim.metrics`. Each event's name counts its events here."""
        self._outbox: list[PackMessage] = []
        self._spawn_requests: list[SpawnRequest] = []
        self._withdrawals: list[Withdrawal] = []
        self._log = EventLog()
        self._next_id = 1
        self._arriving_count = 0
        self._arriving: list[tuple[int, dict[str, Any]]] = []
        self._leaving: list[Array] = []

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self.tick / self.rate

    def random(self, rows: Array, purpose: str) -> Array:
        """A number in [0, 1) for each row, the same for one entity, purpose and tick."""
        return self._draw(self.id[rows], purpose)

    def chance(self, purpose: str, count: int = 1) -> Array:
        """Numbers in [0, 1) that belong to no entity, the same for one purpose and tick."""
        return self._draw(np.arange(count), f"world {purpose}")

    def _draw(self, ids: Array, purpose: str) -> Array:
        seed, site, tick = self.seed, _purpose_key(purpose), self.tick
        if ids.ndim == 1 and len(ids) <= _FEW_DRAWS:
            return np.array([draw(seed, id, site, tick) for id in ids.tolist()])
        drawn: Array = draw(seed, ids.astype(np.uint64), site, tick)
        return drawn

    def emit(self, name: str, rows: Array | None = None, **data: Any) -> None:
        """An event about each row, or one about nobody. An array in `data` has an item for each."""
        self._record(
            Batch(self.tick, name, np.zeros(1, int) if rows is None else self.id[rows], data)
        )

    def send(
        self,
        name: str,
        rows: Array,
        value: Any = None,
        senders: ArrayLike = 0,
        positions: ArrayLike | None = None,
        *,
        at_once: bool = False,
    ) -> None:
        """A message to each row, for its next think. An array as `value` has an item for each.

        `senders` are ids, and `positions` by default theirs. With `at_once`, only handlers hear it,
        at the end of this step and before anyone is removed.
        """
        ids = np.full(len(rows), senders, np.int64)
        places = (
            self.positions_of(ids)
            if positions is None
            else np.full((len(rows), 2), positions, float)
        )
        values = value.tolist() if isinstance(value, np.ndarray) else [value] * len(rows)
        if isinstance(value, np.ndarray) and value.ndim == 2:
            values = list(map(tuple, values))
        if len(rows):
            self._outbox.append(PackMessage(name, self.id[rows], values, ids, places, at_once))

    def _record(self, batch: Batch) -> None:
        if len(batch.ids):
            self.metrics[batch.name] = self.metrics.get(batch.name, 0) + len(batch.ids)
            self._log.add(batch)

    def spawn(self, name: str, at: ArrayLike, **columns: ArrayLike) -> Array:
        """Add an entity at each point, at the end of the step. Returns their ids."""
        archetype = self._archetype_of(name)
        for unknown in columns.keys() - self._table.columns.keys():
            raise UsageError(f"entities have no column '{unknown}'")
        template, places = self.templates[archetype], np.array(at, float).reshape(-1, 2)
        if len(self) + self._arriving_count + len(places) > limits.ENTITIES:
            raise UsageError(f"a world holds at most {limits.ENTITIES:,} entities")
        ids = np.arange(self._next_id, self._next_id + len(places))
        self._next_id += len(places)
        drawn = {key: self._between(ids, key, *ends) for key, ends in template.ranges.items()}
        given = {**template.body, **drawn, **columns}
        values: dict[str, Any] = {k: np.array(self.stored(k, v)) for k, v in given.items()}
        values |= {"id": ids, "breed": archetype, "position": places}
        self._arriving.append((len(ids), values))
        self._arriving_count += len(ids)
        return ids

    def body_of(self, name: str) -> dict[str, Any]:
        """The body that `spawn` gives, but for values that are drawn for each entity."""
        defaults = {
            key: column.default for key, column in self._table.columns.items() if column.body
        }
        return defaults | dict(self.templates[self._archetype_of(name)].body)

    def _archetype_of(self, name: str) -> int:
        exact = [n for n, each in enumerate(self.templates) if each.name == name]
        archetypes = exact or [n for n, each in enumerate(self.templates) if each.kind == name]
        if not archetypes:
            known = ", ".join(each.name for each in self.templates)
            raise UsageError(f"this scenario has no '{name}' to spawn. It has: {known}.")
        return archetypes[0]

    def _between(self, ids: Array, column: str, low: float, high: float) -> Array:
        return low + (high - low) * self._draw(ids, f"body {column}")

    def remove(self, rows: Array) -> None:
        """Take entities out at the end of the step."""
        if len(rows):
            self._leaving.append(self.id[rows])

    def request_spawn(self, request: SpawnRequest) -> None:
        """Place a spawn item at the end of the step. Ids go by the spawners' ids."""
        self._spawn_requests.append(request)

    def withdraw(self, rows: Array, **columns: float) -> None:
        """Take entities offstage at the end of the step, to start afresh once `present` again.

        Their trees, inboxes, blackboards and columns are reset, but for their bodies and places.
        """
        if len(rows):
            self._withdrawals.append(Withdrawal(self.id[rows], columns))

    def leaving(self) -> Array:
        """The rows that will be removed at the end of this step."""
        return (
            self.rows_of(np.unique(np.concatenate(self._leaving))) if self._leaving else self.id[:0]
        )
