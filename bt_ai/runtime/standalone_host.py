"""The surroundings of a Brain that is in no simulation."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import Any

from bt_ai import limits
from bt_ai.events import Event
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.runtime.context import Context
from bt_ai.runtime.environment import Clock
from bt_ai.runtime.scalar import no_world


def rounded(seconds: float) -> float:
    """To the nanosecond, several times quicker than `round`."""
    return (seconds * 1e9 + 0.5) // 1 / 1e9


class StandaloneHost:
    """The Host of a lone Brain."""

    __slots__ = ("clock", "elapsed", "events", "lost", "params", "shared", "writes")

    def __init__(self, seed: int, params: dict[str, Any], shared: MutableMapping[str, Any]) -> None:
        self.clock, self.params, self.shared = Clock(seed), params, shared
        self.events: list[Event] = []
        self.writes: dict[str, Any] = {}
        self.elapsed, self.lost = 0.0, 0.0

    def advance(self, dt: float) -> None:
        # A compensated sum, so that ten steps of 0.1 s make exactly one second.
        before, step, clock = self.elapsed, float(dt) + self.lost, self.clock
        self.elapsed = elapsed = before + step
        self.lost = step - (elapsed - before)
        clock.tick, clock.time, clock.dt = clock.tick + 1, rounded(elapsed), dt

    def give(self, context: Context, node: int, order: str, arguments: dict[str, Any]) -> None:
        raise no_world(order)

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        """There are no orders to drop."""

    def emit(self, context: Context, node: int, name: str, data: dict[str, Any]) -> None:
        self.events.append(Event(self.clock.tick, name, None, data))
        if len(self.events) > limits.KEPT_EVENTS:
            del self.events[: limits.KEPT_EVENTS // 10]

    def share(self, context: Context, key: str, value: Any) -> None:
        self.writes[key] = value

    def holds_slot(self, context: Context, node: NodeSpec) -> bool:
        return True

    def want_slot(self, context: Context, node: NodeSpec, limit: float, in_use: bool) -> None:
        """There is nobody to share a slot with."""
