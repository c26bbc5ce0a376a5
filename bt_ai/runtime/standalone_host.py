"""The Host of a Brain that is in no simulation: its clock, events, writes and messages."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from typing import Any, NamedTuple

from bt_ai import limits
from bt_ai.errors import TickError
from bt_ai.events import Event
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.runtime.additions import Additions, Store
from bt_ai.runtime.context import Context
from bt_ai.runtime.environment import Clock
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.messages import DROPPED, Message, warn_of_storm
from bt_ai.runtime.operations import number
from bt_ai.runtime.scalar import no_world
from bt_ai.runtime.values import owned


def rounded(seconds: float) -> float:
    """To the nanosecond, several times quicker than `round`."""
    return (seconds * 1e9 + 0.5) // 1 / 1e9


class Posted(NamedTuple):
    """A message on its way to a lone Brain."""

    sent: int
    node: int
    """-1 for one from outside its own tree."""
    due: float
    in_ticks: bool
    message: Message


class StandaloneHost:
    """The Host of a lone Brain. It reaches other brains only through a `to` that gives one."""

    instance: TreeInstance

    def __init__(self, seed: int, params: dict[str, Any], shared: MutableMapping[str, Any]) -> None:
        self.clock, self.params, self.shared = Clock(seed), params, shared
        self.events: list[Event] = []
        self.writes: dict[str, Any] = {}
        self.additions: Additions | None = None
        self.posted: list[Posted] = []
        self._dropped = 0
        self.elapsed, self.lost = 0.0, 0.0

    def advance(self, dt: float) -> None:
        # A compensated sum, so that ten steps of 0.1 s make exactly one second.
        before, step, clock = self.elapsed, float(dt) + self.lost, self.clock
        self.elapsed = elapsed = before + step
        self.lost = step - (elapsed - before)
        clock.tick, clock.time, clock.dt = clock.tick + 1, rounded(elapsed), dt
        if self.posted:
            self._deliver()

    def _deliver(self) -> None:
        clock, posted, self.posted = self.clock, self.posted, []
        for each in sorted(posted, key=lambda each: each[:2]):
            if clock.left(each.due, each.in_ticks):
                self.posted.append(each)
            else:
                self.instance.inbox.unread.append(each.message)
        if self._dropped:
            warn_of_storm(clock.tick, self._dropped)
            self.emit(self.instance, 0, DROPPED, {"count": self._dropped})
            self._dropped = 0

    def post(
        self, message: Message, node: int = -1, after: float = 0, in_ticks: bool = True
    ) -> None:
        """Puts a message on its way to this brain, if its tree listens for it."""
        if message.name not in self.instance.program.spec.heard:
            return
        if len(self.posted) >= limits.UNREAD_MESSAGES:
            self._dropped += 1
            return
        due, own = self.clock.now(in_ticks) + after, message._replace(value=owned(message.value))
        self.posted.append(Posted(self.clock.tick, node, due, in_ticks, own))

    def settle(self) -> list[TickError]:
        """Makes the writes and the additions that have waited for the tick to end."""
        self.shared.update(self.writes)
        self.writes.clear()
        additions, self.additions = self.additions, None
        return additions.apply(self._store_of, self.clock.tick) if additions else []

    def _store_of(self, owner: StandaloneHost | None) -> tuple[str, Store]:
        if owner is None:
            return "the shared blackboard", self.shared
        return owner.instance.program.spec.name, owner.instance.blackboard

    def _host_of(self, agent: Any) -> StandaloneHost:
        if agent is self.instance.agent:
            return self
        host = getattr(getattr(agent, "brain", agent), "_host", None)
        if not isinstance(host, StandaloneHost):
            raise TypeError(f"{show(agent)} is no Brain, and has none as its attribute 'brain'")
        return host

    def kind_named(self, to: Expr) -> str | None:
        return str(to.value) if to.op == "word" else None

    def send(self, sender: int, node: NodeSpec, to: Any, given: dict[str, Any]) -> None:
        agent, after = self.instance.agent, number(given.get("after", 0))
        message = Message(node.word, given.get("value"), agent, position_of(agent))
        for each in () if isinstance(to, str) else to if isinstance(to, list) else (to,):
            host = self._host_of(each)
            host.post(message, node.index if host is self else -1, after, node.in_ticks)

    def add(self, giver: int, node: NodeSpec, to: Any, amounts: dict[str, Any]) -> None:
        self.additions = self.additions or Additions()
        self.additions.note(giver, node, self if to is None else self._host_of(to), amounts)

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

    def holders(self, context: Context, slot: str, value: Any) -> int:
        return 0

    def holds_slot(self, context: Context, node: NodeSpec) -> bool:
        return True

    def want_slot(
        self, context: Context, node: NodeSpec, limit: float, in_use: bool, per: Any
    ) -> None:
        """There is nobody to share a slot with."""


def position_of(agent: Any) -> tuple[float, float] | None:
    """Its `position`, if that is a pair of numbers."""
    found = (
        agent.get("position") if isinstance(agent, Mapping) else getattr(agent, "position", None)
    )
    try:
        x, y = found  # type: ignore[misc]
        return float(x), float(y)
    except (TypeError, ValueError):
        return None
