"""What a pack can ask of the simulation at the end of a step, beyond plain spawns and removals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bt_ai.world.geometry import Array


@dataclass(frozen=True)
class SpawnRequest:
    """One agent's spawn item with its expressions worked out. The fields are a spawn item's."""

    spawner: int
    item: str
    """The `agent` or `kind` that an order declared with `takes_item` was given."""
    count: int
    at: tuple[float, float]
    area: Sequence[float] | None
    spread: float
    ring: float
    heading: float | None
    speed: float | None
    blackboard: Mapping[str, Any]
    body: Mapping[str, Any]
    inherited: Mapping[str, Any]
    """Body values that it gets unless `body`, or its agent file, gives others."""


class Withdrawal(NamedTuple):
    """A request to take entities out of play and reset them, with their columns' new values."""

    ids: Array
    columns: Mapping[str, float]
