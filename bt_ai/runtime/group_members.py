"""The members of a Group, as each other's trees see them: by kind, by position and by field."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from bt_ai.language.agent.spec import AgentSpec
from bt_ai.plain import show
from bt_ai.runtime.functions import field
from bt_ai.runtime.operations import number
from bt_ai.runtime.positions import Locate, Place, located
from bt_ai.runtime.values import owned

if TYPE_CHECKING:
    from bt_ai.runtime.environment import Environment
    from bt_ai.runtime.group_host import GroupHost
    from bt_ai.runtime.queries import Candidates

_TEAMS = ("allies", "enemies")
_KEPT_DEPARTED = 256
_MISSING: Any = object()


class Members:
    """The members of a Group, as their trees' queries look them up.

    It is the `peers` of each member's Environment.
    """

    def __init__(self, locate: Locate | None) -> None:
        self.locate = locate
        self.hosts: dict[int, GroupHost] = {}
        """By id, in the order in which they were added."""
        self.is_ticking = False
        self._by_object: dict[int, list[GroupHost]] = {}
        """By the id() of a brain or of an agent, which may have several brains."""
        self._specs: Counter[AgentSpec] = Counter()
        self._kinds: dict[str, list[GroupHost]] = {}
        self._known_kinds: set[str] = set()
        self._needs_places = False
        self._fields: set[str] = set()
        """The names that any of their trees reads as a field."""
        self._slots_with_per: set[str] = set()
        self._departed: WeakValueDictionary[int, Any] = WeakValueDictionary()
        self._latest_departed: deque[Any] = deque(maxlen=_KEPT_DEPARTED)
        """Those to which there can be no weak reference."""

    def join(self, host: GroupHost) -> None:
        self.hosts[host.id] = host
        for key in {id(host.subject), id(host.instance.owner)}:
            self._by_object.setdefault(key, []).append(host)
        self._count(host.instance.program.spec, 1)

    def leave(self, host: GroupHost) -> None:
        del self.hosts[host.id]
        for key, thing in {id(each): each for each in (host.subject, host.instance.owner)}.items():
            self._by_object[key].remove(host)
            if not self._by_object[key]:
                del self._by_object[key]
            try:
                self._departed[key] = thing
            except TypeError:
                self._latest_departed.append(thing)
        self._count(host.instance.program.spec, -1)

    def change_tree(self, old: AgentSpec, new: AgentSpec) -> None:
        self._count(new, 1)
        self._count(old, -1)

    def _count(self, spec: AgentSpec, change: int) -> None:
        self._specs[spec] += change
        self._kinds = {}
        if self._specs[spec] == max(change, 0):  # its first member has come, or its last has gone
            self._specs = +self._specs
            nodes = [node for each in self._specs for node in each.live_nodes]
            parts = [part for each in self._specs for part in each.expressions()]
            self._known_kinds |= {spec.kind, spec.name}
            self._fields = {part.value for part in parts if part.op == "field"}
            self._slots_with_per = {node.word for node in nodes if node.per}
            self._needs_places = any(node.type == "send" for node in nodes) or any(
                part.op in ("query", "field") for part in parts
            )

    def put_in_order(self, hosts: list[GroupHost]) -> None:
        """After a restore, which may have changed their ids too."""
        self.hosts, self._kinds = {host.id: host for host in hosts}, {}

    def hosts_of(self, thing: object) -> list[GroupHost]:
        """For a member's agent or brain."""
        return self._by_object.get(id(thing), [])

    def has_departed(self, thing: object) -> bool:
        was_in = id(thing) in self._departed or any(x is thing for x in self._latest_departed)
        return was_in and not self.hosts_of(thing)

    def has_per(self, slot: str) -> bool:
        return slot in self._slots_with_per

    def begin_tick(self) -> None:
        """Reads what they see of each other in this tick, so that their order does not show."""
        hosts, locate = self.hosts.values(), self.locate
        for host in hosts if self._needs_places else ():
            host.place = located(host.instance.agent, locate)
        for host in hosts if self._fields else ():
            board = host.instance.blackboard
            host.fields = {name: owned(board[name]) for name in self._fields if name in board}
        self.is_ticking = True

    def place_of(self, thing: Any) -> Place | None:
        """Where a member, or anything else in the game, is."""
        hosts = self.hosts_of(thing)
        return self.place_of_member(hosts[0]) if hosts else located(thing, self.locate)

    def place_of_member(self, host: GroupHost) -> Place | None:
        is_read = self.is_ticking and self._needs_places
        return host.place if is_read else located(host.instance.agent, self.locate)

    def is_kind(self, word: str) -> bool:
        return word in self._known_kinds

    def of_kind(self, kind: str, asker: GroupHost | None) -> list[GroupHost]:
        """By id. A kind of "" is everyone. It may hold the asker."""
        if kind in _TEAMS and not self.is_kind(kind):
            own = asker and self._own_field(asker, "team", None)
            teams = ((each, self._own_field(each, "team", None)) for each in self.of_kind("", None))
            is_ally = kind == "allies"
            found = (each for each, team in teams if team is not None and (team == own) == is_ally)
            return [] if own is None else list(found)
        if kind not in self._kinds:
            specs = ((host, host.instance.program.spec) for _, host in sorted(self.hosts.items()))
            self._kinds[kind] = [host for host, spec in specs if kind in ("", spec.kind, spec.name)]
        return self._kinds[kind]

    def within(
        self, hosts: list[GroupHost], origin: Place | None, reach: float
    ) -> list[tuple[GroupHost, float]]:
        """Those in reach, with their distances. Without positions, a distance is infinite."""
        if origin is None and reach < math.inf:
            raise TypeError(
                "'within' needs positions, and the agent has none. "
                "Give it a 'position', or the Group a position= function"
            )
        found = []
        for host in hosts:
            distance = math.inf
            if origin is not None and (place := self.place_of_member(host)) is not None:
                dx, dy = place[0] - origin[0], place[1] - origin[1]
                distance = math.sqrt(dx * dx + dy * dy)
            if distance <= reach:
                found.append((host, distance))
        return found

    def members(
        self, env: Environment, kind: str, within: float, options: Mapping[str, Any]
    ) -> Candidates:
        asker = self.hosts.get(env.id)
        others = [host for host in self.of_kind(kind, asker) if host is not asker]
        near = self.within(others, self.place_of_member(asker) if asker else None, number(within))
        return [h.subject for h, _ in near], [h.id for h, _ in near], [far for _, far in near]

    def field(self, owner: Any, name: str) -> Any:
        """`owner.name`. A member also has its params, its keys, `position`, `id` and `kind`."""
        hosts = self._by_object.get(id(owner))
        if hosts is None:
            return self._field_of_other(owner, name)
        for host in hosts:
            if (value := self._own_field(host, name, _MISSING)) is not _MISSING:
                return value
        spec = hosts[0].instance.program.spec
        raise LookupError(
            f"{spec.name} {hosts[0].id} has no '{name}': neither {show(owner)} has that "
            "attribute, nor its tree that param or key"
        )

    def _field_of_other(self, owner: Any, name: str) -> Any:
        try:
            return field(owner, name)
        except LookupError:
            if self.has_departed(owner):
                return None
            raise

    def _own_field(self, host: GroupHost, name: str, default: Any) -> Any:
        agent = host.instance.agent
        if name in agent if isinstance(agent, Mapping) else hasattr(agent, name):
            return field(agent, name)
        if name in host.params:
            return host.params[name]
        is_read = self.is_ticking and name in self._fields
        board = host.fields if is_read else host.instance.blackboard
        if name in board:
            return board[name]
        if name == "position":
            return self.place_of_member(host)
        return {"id": host.id, "kind": host.instance.program.spec.kind}.get(name, default)
