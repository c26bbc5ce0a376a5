"""The Host of a Brain in a Group, and the state that all of a Group's hosts share."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from bt_ai.errors import TickError
from bt_ai.events import Event
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.additions import Additions, Store
from bt_ai.runtime.context import Context
from bt_ai.runtime.group_members import Members
from bt_ai.runtime.group_slots import SlotRequest, Slots
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.messages import Message
from bt_ai.runtime.operations import number
from bt_ai.runtime.positions import Locate, Place
from bt_ai.runtime.standalone_host import SELF, StandaloneHost, SummedClock, log_event

_VALUE_TYPES = (type(None), dict, list, tuple, set, str, int, float)


class GroupState:
    """What the members of one Group have in common, and what waits for its tick to end."""

    def __init__(self, seed: int, shared: Store, locate: Locate | None) -> None:
        self.clock, self.shared = SummedClock(seed), shared
        self.members, self.slots, self.additions = Members(locate), Slots(), Additions()
        self.events: list[Event] = []
        self.thinker = 0
        """The id of the member that is thinking, or that last did."""
        self.writes: dict[str, tuple[int, Any]] = {}
        """By shared key, the writer's id and the value. The lowest id wins."""
        self.tick_watchers: list[Callable[[], None]] = []
        """Each is called at the end of every tick. The debugger and the recorder use it."""

    def settle(self) -> list[TickError]:
        """Makes the shared writes that have waited, and then the additions."""
        if self.writes:
            self.shared.update({key: value for key, (_, value) in self.writes.items()})
            self.writes.clear()
        return self.additions.apply(self._store_of, self.clock.tick)

    def _store_of(self, owner: StandaloneHost | None) -> tuple[str, Store]:
        if owner is None:
            return "the shared blackboard", self.shared
        instance = owner.instance
        return f"{instance.program.spec.name} {instance.id}", instance.blackboard


class GroupHost(StandaloneHost):
    """The Host of one Brain in a Group, which connects its tree to the other members."""

    subject: Any
    """What stands for it in queries and messages: its agent, or its brain if that is a mere value
    such as None or a dict, which a blackboard would copy."""

    def __init__(self, group: GroupState, id: int, name: str, think_every: int) -> None:
        super().__init__(group.clock, group.shared)
        self.group, self.id, self.name, self.think_every = group, id, name, think_every
        self.unspent = 0.0
        """The seconds that have passed since it last thought."""
        self.place: Place | None = None
        self.fields: dict[str, Any] = {}
        """Its position, and those of its keys that others read, as the tick began."""

    def adopt(self, instance: TreeInstance) -> None:
        super().adopt(instance)
        instance.peers = self.group.members
        self.subject = instance.owner if type(instance.agent) in _VALUE_TYPES else instance.agent

    def change_tree(self, old: AgentSpec, new: AgentSpec) -> None:
        self.group.members.change_tree(old, new)

    @property
    def is_ticking(self) -> bool:
        return self.group.members.is_ticking

    def settle(self) -> list[TickError]:
        return self.group.settle()

    def stopped(self) -> None:
        self.group.slots.release(self.id)

    def post_from_outside(self, name: str, value: Any, sender: Any) -> None:
        members = self.group.members
        rank = next((host.id for host in members.hosts_of(sender)), 0)
        self.post(Message(name, value, sender, members.place_of(sender)), rank)

    def kind_named(self, to: Expr) -> str | None:
        is_shadowed = to.op in ("key", "param") and self.group.members.is_kind(to.value)
        return str(to.value) if is_shadowed else super().kind_named(to)

    def _addressed(self, to: Any) -> list[Any]:
        """The hosts of the agents that a `to` gave. One with no brain hears nothing."""
        members, found = self.group.members, list[StandaloneHost]()
        if to is SELF:
            return [self]
        for each in to if isinstance(to, list) else (to,):
            if isinstance(each, str):
                found += (host for host in members.of_kind(each, self) if host is not self)
            elif hosts := members.hosts_of(each):
                found += hosts
            elif isinstance(each, int | float | tuple):
                raise TypeError(f"'to' must be a kind or an agent, not {each!r}")
            elif (host := self.host_of(each)) is not None:
                found.append(host)
        return found

    def send(self, sender: int, node: NodeSpec, to: Any, given: dict[str, Any]) -> None:
        members, after = self.group.members, number(given.get("after", 0))
        origin = members.place_of_member(self)
        message = Message(node.word, given.get("value"), self.subject, origin)
        hosts = [h for h in self._addressed(to) if node.word in h.instance.program.spec.heard]
        if (reach := number(given.get("within", math.inf))) != math.inf:
            own = [host for host in hosts if host.clock is self.clock]
            hosts = [host for host, _ in members.within(own, origin, reach)]
        for host in hosts:
            host.post(message, self.id, node.index, after, node.in_ticks)

    def add(self, giver: int, node: NodeSpec, to: Any, amounts: dict[str, Any]) -> None:
        members = self.group.members
        if to is not None and members.has_departed(to):
            return
        owners = [self] if to is None else self._addressed(to)
        self.group.additions.note(giver, node, owners[0] if owners else self.required(to), amounts)

    def emit(self, context: Context, node: int, name: str, data: dict[str, Any]) -> None:
        event = Event(self.clock.tick, name, self.id, data)
        log_event(self.events, event)
        log_event(self.group.events, event)

    def share(self, context: Context, key: str, value: Any) -> None:
        writes = self.group.writes
        if key not in writes or self.id <= writes[key][0]:
            writes[key] = (self.id, value)

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        if self.group.slots.wishes:
            self.group.slots.cut_off(self.id, node)

    def holders(self, context: Context, slot: str, value: Any) -> int:
        per = value if self.group.members.has_per(slot) else None
        return self.group.slots.holders(slot, self.id, per)

    def holds_slot(self, context: Context, node: NodeSpec) -> bool:
        return self.group.slots.is_held(node.word, self.id)

    def want_slot(
        self, context: Context, node: NodeSpec, limit: float, in_use: bool, per: Any
    ) -> None:
        if self.is_ticking:
            self.group.slots.wishes.append(SlotRequest(self.id, node, limit, in_use, per))
