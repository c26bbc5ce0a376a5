"""The Host of a Brain that is in no simulation: its clock, events, writes and messages."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping
from typing import Any, NamedTuple

from bt_ai import limits
from bt_ai.errors import TickError, UsageError
from bt_ai.events import Event
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.runtime.additions import Additions, Store
from bt_ai.runtime.context import Context
from bt_ai.runtime.environment import Clock
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.messages import DROPPED, Message, warn_of_storm
from bt_ai.runtime.operations import number
from bt_ai.runtime.positions import position_of
from bt_ai.runtime.scalar import no_world
from bt_ai.runtime.values import owned

SELF = "<self>"
"""For `to: self`, since the agent may be None, which is nobody, or a dict, which is copied."""


def check_dt(dt: float) -> None:
    if not 0 <= dt <= limits.TICK_SECONDS:
        raise UsageError(f"dt is the seconds since the previous tick, and cannot be {dt}")


def log_event(events: list[Event], event: Event) -> None:
    events.append(event)
    if len(events) > limits.KEPT_EVENTS:
        del events[: limits.KEPT_EVENTS // 10]


class SummedClock(Clock):
    """A Clock whose time is the sum of the steps that a game gives it."""

    __slots__ = ("_elapsed", "_lost")

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._elapsed, self._lost = 0.0, 0.0

    def advance(self, dt: float) -> None:
        # A compensated sum, so that ten steps of 0.1 s make exactly one second.
        before, step = self._elapsed, float(dt) + self._lost
        self._elapsed = elapsed = before + step
        self._lost = step - (elapsed - before)
        self.tick += 1
        self.time, self.dt = (elapsed * 1e9 + 0.5) // 1 / 1e9, dt

    def to_plain(self) -> list[float]:
        return [self.seed, self.tick, float(self.dt), self._elapsed, self._lost]

    @staticmethod
    def read(data: Any) -> SummedClock:
        clock = SummedClock(int(data[0]))
        clock.tick, (dt, clock._elapsed, clock._lost) = int(data[1]), map(float, data[2:])
        clock.time, clock.dt = (clock._elapsed * 1e9 + 0.5) // 1 / 1e9, dt
        return clock

    def set(self, other: SummedClock) -> None:
        for name in (*Clock.__slots__, *SummedClock.__slots__):
            setattr(self, name, getattr(other, name))


class Posted(NamedTuple):
    """A message on its way to a Brain. Those that arrive together go by the first three fields."""

    sent: int
    sender: int
    """The id of a brain in a Group, or else 0."""
    node: int
    """-1 for one that no tree on the same clock has sent."""
    due: float
    in_ticks: bool
    message: Message


class StandaloneHost:
    """The Host of a lone Brain. It reaches other brains only through a `to` that gives one."""

    __slots__ = ("__dict__", "additions", "clock", "instance", "posted", "watchers", "writes")
    instance: TreeInstance
    clock: SummedClock
    id = 0

    def __init__(self, clock: SummedClock, shared: MutableMapping[str, Any]) -> None:
        self.clock, self.shared = clock, shared
        self.params: dict[str, Any] = {}
        self.overridden: set[str] = set()
        """The params that the game has given, which may yet equal the file's."""
        self.events: list[Event] = []
        self.watchers: list[Callable[[Any], None]] = []
        self.writes: dict[str, Any] = {}
        self.additions: Additions | None = None
        self.posted: list[Posted] = []
        self._dropped = 0

    def adopt(self, instance: TreeInstance) -> None:
        self.instance = instance

    def change_tree(self, old: AgentSpec, new: AgentSpec) -> None:
        """Called at a reload."""

    def stopped(self) -> None:
        """Called when the game has stopped the tree."""

    def deliver(self) -> None:
        """Moves the messages that are due into the inbox."""
        clock, posted, self.posted = self.clock, self.posted, []
        for each in sorted(posted, key=lambda each: each[:3]):
            if clock.left(each.due, each.in_ticks):
                self.posted.append(each)
            else:
                self.instance.inbox.unread.append(each.message)
        if self._dropped:
            warn_of_storm(clock.tick, self._dropped)
            self.emit(self.instance, 0, DROPPED, {"count": self._dropped})
            self._dropped = 0

    def post_from_outside(self, name: str, value: Any, sender: Any) -> None:
        self.post(Message(name, value, sender, position_of(sender)))

    def post(
        self,
        message: Message,
        sender: int = 0,
        node: int = -1,
        after: float = 0,
        in_ticks: bool = True,
    ) -> None:
        """Puts a message on its way to this brain, if its tree listens for it."""
        if message.name not in self.instance.program.spec.heard:
            return
        if len(self.posted) + len(self.instance.inbox.unread) >= limits.UNREAD_MESSAGES:
            self._dropped += 1
            return
        due, own = self.clock.now(in_ticks) + after, message._replace(value=owned(message.value))
        self.posted.append(Posted(self.clock.tick, sender, node, due, in_ticks, own))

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

    def host_of(self, agent: Any) -> StandaloneHost | None:
        """For a Brain, or an object that has one as its `brain`."""
        if agent is self.instance.agent:
            return self
        host = getattr(getattr(agent, "brain", agent), "_host", None)
        return host if isinstance(host, StandaloneHost) else None

    def required(self, agent: Any) -> StandaloneHost:
        if (host := self.host_of(agent)) is None:
            raise TypeError(f"{show(agent)} is no Brain, and has none as its attribute 'brain'")
        return host

    def kind_named(self, to: Expr) -> str | None:
        if to.op == "self" and not to.value:
            return SELF
        return str(to.value) if to.op == "word" else None

    def send(self, sender: int, node: NodeSpec, to: Any, given: dict[str, Any]) -> None:
        agent, after = self.instance.agent, number(given.get("after", 0))
        message = Message(node.word, given.get("value"), agent, position_of(agent))
        to = [agent] if to is SELF else to
        for each in () if isinstance(to, str) else to if isinstance(to, list) else (to,):
            host = self.required(each)
            host.post(message, 0, node.index if host is self else -1, after, node.in_ticks)

    def add(self, giver: int, node: NodeSpec, to: Any, amounts: dict[str, Any]) -> None:
        self.additions = self.additions or Additions()
        self.additions.note(giver, node, self if to is None else self.required(to), amounts)

    def give(self, context: Context, node: int, order: str, arguments: dict[str, Any]) -> None:
        raise no_world(order)

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        """There are no orders to drop."""

    def emit(self, context: Context, node: int, name: str, data: dict[str, Any]) -> None:
        log_event(self.events, Event(self.clock.tick, name, None, data))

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
