"""`bt_ai.Group`: brains on a game's own objects that think together, as a simulation's do."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

from py_trees.common import Status

from bt_ai.errors import TickError, UsageError, raise_first
from bt_ai.events import Event
from bt_ai.language.diagnostics import LoadError, suggest
from bt_ai.plain import Convert, show
from bt_ai.runtime import group_saving, hot_reload
from bt_ai.runtime.brain import Brain, Tree, checked_engine
from bt_ai.runtime.group_host import GroupHost, GroupState
from bt_ai.runtime.messages import checked_name
from bt_ai.runtime.positions import Locate
from bt_ai.runtime.standalone_host import check_dt

_LAST_ID = 2**52


class Member(Brain):
    """A Brain in a Group, which ticks and saves it. Made by `Group.add`."""

    _host: GroupHost
    _group: Group

    @property
    def id(self) -> int:
        return self._host.id

    @property
    def name(self) -> str:
        """What the debugger calls it, or "" for its tree's name and its id."""
        return self._host.name

    def tick(self, dt: float = 1 / 60) -> Status:
        raise UsageError("a Group ticks all its brains at once. Call group.tick(dt).")

    def snapshot(self, *, encode: Convert | None = None) -> dict[str, Any]:
        raise UsageError("a Group is saved as a whole. Call group.snapshot().")

    def restore(self, data: Any, *, decode: Convert | None = None, strict: bool = True) -> None:
        raise UsageError("a Group is restored as a whole. Call group.restore(data).")

    def close(self) -> None:
        """Take it out of its group."""
        if self in self._group:
            self._group.remove(self)

    def _between_ticks(self, method: str) -> None:
        self._group._between_ticks(method)
        super()._between_ticks(method)


class Group:
    """Brains that share a clock, a blackboard and slots, and can message and query each other.

    What they send, ask of slots and write to shared keys settles between ticks. `position` is a
    function from an agent to (x, y), for agents with no `position`, `pos`, `rect`, or `x` and `y`.
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        shared: MutableMapping[str, Any] | None = None,
        position: Locate | None = None,
        engine: str = "py_trees",
    ) -> None:
        if position is not None and not callable(position):
            raise UsageError(f"position= must be a function, not {position!r}")
        self._state = GroupState(int(seed), {} if shared is None else shared, position)
        self._engine = checked_engine(engine)
        self._brains: dict[Member, None] = {}
        """In order of `add`, with those who will join when this tick ends."""
        self._joining: list[Member] = []
        self._leaving: dict[Member, None] = {}
        self._last_id = 0
        self.error: LoadError | TickError | None = None
        """What went wrong when `refresh` last read the files, if anything."""

    def __repr__(self) -> str:
        return f"<Group of {len(self)} at tick {self.ticks}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Group cannot be pickled or copied. Use snapshot() and restore().")

    def __len__(self) -> int:
        return len(self._brains)

    def __iter__(self) -> Iterator[Member]:
        """Its brains, in order of `add`. They may be removed meanwhile."""
        return iter(list(self._brains))

    def __contains__(self, brain: object) -> bool:
        return isinstance(brain, Member) and brain in self._brains

    def add(
        self,
        tree: Tree,
        agent: Any = None,
        *,
        think_every: int = 1,
        params: Mapping[str, Any] | None = None,
        id: int | None = None,
        name: str | None = None,
    ) -> Member:
        """Give an agent a brain, which first thinks in the next tick that is its turn.

        Ids count from 1 unless given, and decide each brain's random numbers. `name` is for the
        debugger: by default the agent's `name`, or else one made of its own `id`.
        """
        if not isinstance(tree, Tree):
            raise UsageError(f"add() takes what bt_ai.load returns first, not {show(tree)}")
        return self._add(Member, tree, agent, think_every, params, id, name)

    def _add(
        self,
        make: Callable[..., Member],
        tree: Tree,
        agent: Any,
        think_every: int,
        params: Mapping[str, Any] | None,
        id: int | None,
        name: str | None,
    ) -> Member:
        state, id = self._state, self._last_id + 1 if id is None else id
        for option, value in (("think_every", think_every), ("id", id)):
            if type(value) is not int or not 1 <= value <= _LAST_ID:
                raise UsageError(f"{option}= must be a whole number from 1 up, not {value!r}")
        if id in state.members.hosts or any(brain.id == id for brain in self._joining):
            raise UsageError(f"the group already has a brain with id {id}")
        label = _name_of(agent, tree) if name is None else str(name)
        host = GroupHost(state, id, label, think_every)
        brain = make(tree, agent, 0, params or {}, state.shared, self._engine, host)
        brain._group = self
        self._brains[brain], self._last_id = None, max(self._last_id, id)
        if state.members.is_ticking:
            self._joining.append(brain)
        else:
            state.members.join(host)
        return brain

    def remove(self, brain: Brain) -> None:
        """Stop a brain, and take it out for good. From a leaf, that is done when the tick ends."""
        if not isinstance(brain, Member) or brain not in self._brains:
            raise UsageError(f"{show(brain)} is not in this group. Pass what add() returned.")
        self._leaving[brain] = None
        if not self._state.members.is_ticking:
            raise_first(self._change_members())

    def _change_members(self) -> list[TickError]:
        members, errors = self._state.members, []
        while self._joining:
            members.join(self._joining.pop(0)._host)
        while self._leaving:  # an `on_exit` may remove others
            brain = next(iter(self._leaving))
            del self._leaving[brain], self._brains[brain]
            try:
                Brain.close(brain)
            except TickError as error:
                errors.append(error)
            finally:
                members.leave(brain._host)
        return errors

    def tick(self, dt: float = 1 / 60) -> None:
        """Tick each brain whose turn it is. `dt` is the seconds since the previous tick.

        If a leaf raises, the others still think, and then the first TickError is raised.
        """
        check_dt(dt)
        self._between_ticks("tick")
        state, errors, resting = self._state, list[TickError](), set[int]()
        state.members.begin_tick()
        try:
            state.clock.advance(dt)
            for host in state.members.hosts.values():
                if host.posted:
                    host.deliver()
            self._think(dt, resting, errors)
        finally:
            state.clock.dt, state.members.is_ticking = dt, False
            if state.slots.wishes or state.slots.claims:
                state.slots.settle(state.clock.tick, resting)
            errors += state.settle() + self._change_members()
            for watcher in tuple(state.tick_watchers):
                watcher()
        raise_first(errors)

    def _think(self, dt: float, resting: set[int], errors: list[TickError]) -> None:
        state, clock = self._state, self._state.clock
        for id, host in self._state.members.hosts.items():
            if (id + clock.tick) % host.think_every:
                host.unspent += dt
                resting.add(id)
                continue
            instance, state.thinker = host.instance, id
            clock.dt, host.unspent = host.unspent + dt, 0.0
            try:
                try:
                    instance.tick()
                finally:  # watchers look at the exception as it passes
                    for watcher in host.watchers and tuple(host.watchers):
                        watcher(instance.owner)
            except TickError as error:
                errors.append(error)

    def send(
        self,
        name: str,
        value: Any = None,
        sender: Any = None,
        *,
        to: str = "",
        within: float = math.inf,
    ) -> None:
        """Send a message to all but the sender, or to a kind. `within` is from the sender."""
        members, name = self._state.members, checked_name(name)
        own, origin = members.hosts_of(sender), members.place_of(sender)
        if origin is None and within < math.inf:
            raise UsageError("within= is measured from the sender. Give one that has a position.")
        hosts = members.of_kind(to, own[0] if own else None)
        for host, _ in members.within(hosts, origin, within):
            if host not in own:
                host.post_from_outside(name, value, sender)

    @property
    def shared(self) -> MutableMapping[str, Any]:
        return self._state.shared

    @property
    def events(self) -> list[Event]:
        """The latest events of all its brains, oldest first. Clear it to see only new ones."""
        return self._state.events

    @property
    def ticks(self) -> int:
        return self._state.clock.tick

    @property
    def time(self) -> float:
        return self._state.clock.time

    def refresh(self) -> bool:
        """As `Tree.refresh`, for all its trees: if one of them is broken, none is reloaded."""
        self._between_ticks("refresh")
        trees = list({brain._tree: None for brain in self._brains})
        is_taken = hot_reload.refresh(trees)
        self.error = next((tree.error for tree in trees if tree.error is not None), None)
        return is_taken

    def reload(self, *trees: Tree) -> None:
        """Go on with edited trees, each in place of the one of its name: all of them, or none."""
        self._between_ticks("reload")
        edited, names = {tree.name: tree for tree in trees}, {brain._tree.name for brain in self}
        for name in sorted(edited.keys() - names):
            raise UsageError(f"no brain in the group runs '{name}'. {suggest(name, names)}".strip())
        hot_reload.move([(b, edited[b._tree.name]) for b in self if b._tree.name in edited])

    def snapshot(self, *, encode: Convert | None = None) -> dict[str, Any]:
        """Plain data that survives JSON. `encode` is for objects other than its own agents."""
        self._between_ticks("snapshot")
        return group_saving.snapshot(self._state, self._last_id, encode)

    def restore(self, data: Any, *, decode: Convert | None = None, strict: bool = True) -> None:
        """Go back to a snapshot. Add the same agents first: in the same order, or with their ids.

        With `strict=False`, trees may have been edited, and brains added or removed.
        """
        self._between_ticks("restore")
        apply, last_id = group_saving.read(self._state, data, decode, strict)
        errors = apply()
        self._last_id = max([last_id, *self._state.members.hosts])
        self._brains = {host.instance.owner: None for host in self._state.members.hosts.values()}
        raise_first(errors)

    def close(self) -> None:
        """Remove every brain."""
        self._between_ticks("close")
        self._leaving |= self._brains
        raise_first(self._change_members())

    def _between_ticks(self, method: str) -> None:
        if self._state.members.is_ticking:
            raise UsageError(f"{method}() cannot be called from a leaf. Call it between ticks.")


def state_of(group: Group) -> GroupState:
    """For bt-ai's own tools; not part of the public API."""
    return group._state


def _name_of(agent: Any, tree: Tree) -> str:
    read = dict.get if isinstance(agent, dict) else getattr
    name, id = read(agent, "name", None), read(agent, "id", None)
    if isinstance(name, str) and name:
        return name
    return f"{tree.name} {id}" if isinstance(id, int | str) else ""
