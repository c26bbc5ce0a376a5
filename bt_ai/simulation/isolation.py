"""Isolates agents during a tick, so that each sees the others as they were before any tree ran.

So no result depends on the order in which agents think, which differs between the engines.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from typing import Any, Protocol

from bt_ai.declarations.types import EntityRef
from bt_ai.errors import TickError, UsageError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.scenario.spec import Archetype
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.operations import equal
from bt_ai.runtime.values import CONTAINERS, owned
from bt_ai.simulation.drafts import Drafts, Source
from bt_ai.world.geometry import Array
from bt_ai.world.world import World

_CHANGED_BY_THINKING = ("branch", "thinks")


class BlackboardCopies(Protocol):
    """Copies of an archetype's blackboards, by id."""

    def get(self, id: int, /) -> Mapping[str, Any] | None: ...


class Thinkers(Protocol):
    """An archetype whose agents are about to think."""

    spec: AgentSpec
    archetype: Archetype

    @property
    def thinker(self) -> Environment: ...

    def copy_blackboards(self, keys: Collection[str] | None) -> BlackboardCopies: ...

    def copy_running(self) -> Callable[[int], list[int] | None]: ...


class TickIsolation:
    """Keeps copies of what trees change in a tick, and defers leaves' writes to other agents."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._keys: frozenset[str] | None = frozenset()
        """Those that anyone may read of another; None for all."""
        self.thinking: Thinkers | None = None
        self.copies: dict[str, BlackboardCopies] = {}
        """By archetype. One that has not yet thought in this tick needs none."""
        self.fields: dict[tuple[int, str], Any] = {}
        """By id and name, the fields that the archetype now thinking has read."""
        self._columns: dict[str, Array] = {}
        self.running: dict[str, Callable[[int], list[int] | None]] = {}
        """As `copies`, for the nodes that each agent had left running."""
        self._drafts = Drafts()
        self._turns: dict[tuple[int, int, str], int] = {}
        """By call site, owner and key: the first asker who read it there and then wrote it."""
        self._reads: set[tuple[int, int, str]] = set()
        self._writes: dict[tuple[int, str], tuple[OtherBlackboard, dict[int, Any]]] = {}

    def adopt(self, agents: Iterable[AgentSpec]) -> None:
        agents = list(agents)
        has_python = any(not leaf.kernel for agent in agents for leaf in agent.leaves.values())
        fields = (part.value for a in agents for part in a.expressions() if part.op == "field")
        self._keys = None if has_python else frozenset(fields)

    @property
    def asker(self) -> int:
        """The id of the agent whose leaf is running, or 0."""
        return self.thinking.thinker.id if self.thinking else 0

    @property
    def site(self) -> int:
        """The place in the tree of the leaf that is running. Its agents run it in order of id."""
        return self.thinking.thinker.site if self.thinking else 0

    def before_thinking(self, thinkers: Thinkers) -> None:
        if self._keys is None or self._keys:
            if self.thinking is None:
                self._columns = {name: self._world[name].copy() for name in _CHANGED_BY_THINKING}
            if self._keys is None or not self._keys.isdisjoint(thinkers.spec.blackboard):
                self.copies[thinkers.archetype.name] = thinkers.copy_blackboards(self._keys)
            if self._keys is None:
                self.running[thinkers.archetype.name] = thinkers.copy_running()
        self.thinking = thinkers
        self.fields.clear()

    def after_thinking(self) -> list[TickError]:
        """Makes the writes that were held back. Of several to one key, the lowest id's wins."""
        errors = self._drafts.settle(self._world.tick)
        for (_, key), write in sorted(self._writes.items()) if self._writes else ():
            errors += filter(None, [self._write(key, *write)])
        self.forget()
        return errors

    def forget(self) -> None:
        if self.thinking is None:
            return
        self.thinking = None
        self.fields.clear()
        for held in (self.copies, self._columns, self.running, self._reads, self._writes):
            held.clear()
        self._turns.clear()
        self._drafts.forget()

    def column(self, name: str) -> Array:
        return self._columns[name] if name in self._columns else self._world[name]

    def blackboard(self, archetype: str, id: int, live: Mapping[str, Any]) -> Mapping[str, Any]:
        copy = self.copies[archetype].get(id) if archetype in self.copies else None
        return live if copy is None else copy

    def lend_shared(self, key: str, value: Any) -> Any:
        """The asking leaf's own copy of a shared list, dict or set."""
        if not (asker := self.asker):
            return value
        return self._drafts.lend(
            0, key, asker, value, lambda: Source(0, key, "shared", lambda: self._world.shared)
        )

    def read(self, board: OtherBlackboard, key: str) -> Any:
        _, written = self._writes.get((board.owner.id, key), (board, {}))
        if board.asker in written:
            return written[board.asker]
        self._reads.add((board.asker, board.owner.id, key))
        if first := self._turns.get((self.site, board.owner.id, key)):
            return written[first]
        value = board.before()[key]
        if type(value) not in CONTAINERS:
            return value
        return self._drafts.lend(board.owner.id, key, board.asker, value, lambda: board.source(key))

    def hold(self, board: OtherBlackboard, key: str, value: Any) -> None:
        """Those who read and write a key at one call site take turns, so `hp -= 1` adds up."""
        owner, asker = board.owner.id, board.asker
        if (asker, owner, key) in self._reads:
            asker = self._turns.setdefault((self.site, owner, key), asker)
        self._writes.setdefault((owner, key), (board, {}))[1][asker] = owned(value)

    def _write(self, key: str, board: OtherBlackboard, values: dict[int, Any]) -> TickError | None:
        owner, first = board.owner, min(values)
        before, now = board.before().get(key), board.live.get(key)
        is_contested = len(values) > 1 or not (now is before or equal(now, before))
        builds_on_old = type(values[first]) in (int, float, *CONTAINERS) and any(
            (asker, owner.id, key) in self._reads for asker in values
        )
        board.live[key] = values[first]
        if not (is_contested and builds_on_old):
            return None
        tick = self._world.tick
        return TickError(
            f"on tick {tick} a leaf of entity {first} read and wrote '{key}' of {owner.kind} "
            f"{owner.id}, which another changed too, so one change is lost. Use 'add' or 'send'.",
            entity=first,
            tick=tick,
        )


class OtherBlackboard(MutableMapping[str, Any]):
    """Another entity's blackboard, as a leaf has it while trees tick."""

    def __init__(
        self,
        isolation: TickIsolation,
        owner: EntityRef,
        archetype: str,
        live: MutableMapping[str, Any],
    ) -> None:
        self._isolation, self._archetype = isolation, archetype
        self.owner, self.live, self.asker = owner, live, isolation.asker

    def source(self, key: str) -> Source:
        owner, live = self.owner, self.live
        return Source(owner.id, key, f"{owner.kind} {owner.id}", lambda: live if owner else {})

    def before(self) -> Mapping[str, Any]:
        return self._isolation.blackboard(self._archetype, self.owner.id, self.live)

    def __getitem__(self, key: str) -> Any:
        return self._isolation.read(self, key) if self._isolation.asker else self.live[key]

    def __setitem__(self, key: str, value: Any) -> None:
        if self._isolation.asker:
            self._isolation.hold(self, key, value)
        else:
            self.live[key] = value

    def __delitem__(self, key: str) -> None:
        raise UsageError("a leaf cannot delete another agent's key. Set it to None instead")

    def __iter__(self) -> Iterator[str]:
        return iter(self.before())

    def __len__(self) -> int:
        return len(self.before())

    def __repr__(self) -> str:
        return repr(dict(self))
