"""The trees that a game ticks for itself, as a Target: Brains, and hand-written py_trees trees."""

from __future__ import annotations

import itertools
import operator
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.trees import BehaviourTree

from bt_ai.capture.brain_adapter import BrainAdapter
from bt_ai.capture.frame_boundary import FrameBoundary
from bt_ai.capture.games import GameCapture
from bt_ai.capture.places import GameWorld
from bt_ai.capture.py_trees_adapter import PyTreesAdapter
from bt_ai.capture.target import EditableAgent, OnTick, Target, Values
from bt_ai.capture.tree_adapter import TickSamples, TreeAdapter
from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.runtime.brain import Brain, tree_of
from bt_ai.runtime.group import Group, state_of
from bt_ai.runtime.node import Node


def tickable(item: Any) -> Brain | BehaviourTree | Behaviour | None:
    """The item itself, or else what it has as its `brain`."""
    for candidate in (item, getattr(item, "brain", None)):
        if isinstance(candidate, Node) and candidate.parent is None:
            candidate = candidate.instance.owner  # a brain's root stands for the brain
        if isinstance(candidate, Brain | BehaviourTree | Behaviour):
            return candidate
    return None


def items_of(trees: Collection[Any]) -> list[Any]:
    return list(trees.values() if isinstance(trees, Mapping) else trees)


class GameTarget(Target):
    """Follows a collection of trees that may change, and tells when each tick of the game ends."""

    capture: GameCapture

    def __init__(self, trees: Collection[Any] | Group, world: GameWorld) -> None:
        self.capture, self._trees = GameCapture(world), trees
        self._group = trees if isinstance(trees, Group) else None
        self._on_tick: OnTick = lambda: None
        self._adapters: dict[int, TreeAdapter] = {}
        """By the id() of the tree, in the game's own order."""
        self._listed: list[object] = []
        """What the collection held when last read, by which a change is noticed cheaply."""
        self._handwritten: list[TreeAdapter] = []
        self._last_id = 0
        self._is_released = False
        # A game may tick its trees in several threads. All of them wait here while it is paused.
        self._lock = threading.RLock()
        self._is_ending = False
        self._boundary = FrameBoundary()
        self._has_begun = False
        """Whether a tree of a Group has been ticked since its last tick ended."""

    @property
    def is_handwritten(self) -> bool:
        return 0 < len(self._handwritten) == len(self._adapters)

    def follow(self, on_tick: OnTick) -> None:
        self._on_tick = on_tick
        with self._unless_busy() as is_free:
            if is_free:
                self._update_adapters()

    def release(self) -> None:
        self._is_released = True
        self.follow(self._on_tick)

    @contextmanager
    def _unless_busy(self) -> Iterator[bool]:
        """The link's thread must not wait for a game that is itself waiting for a command."""
        is_free = self._lock.acquire(blocking=False)
        try:
            yield is_free
        finally:
            if is_free:
                self._lock.release()

    def _update_adapters(self) -> None:
        if self._group is not None:
            watchers = state_of(self._group).tick_watchers
            if self._is_released == (self._group_ticked in watchers):
                (watchers.remove if self._is_released else watchers.append)(self._group_ticked)
        with suppress(RuntimeError):  # another thread is changing the collection: next time will do
            if self._is_released:
                self._adopt([])
            elif not isinstance(self._trees, Group):
                items = items_of(self._trees)
                if self._has_changed(items):
                    self._adopt([(item, 0, "") for item in items])
            else:
                hosts = state_of(self._trees).members.hosts
                entries = [(host.instance.owner, id, host.name) for id, host in hosts.items()]
                if entries != self._listed:
                    self._listed = list(entries)
                    self._adopt(entries)
        for adapter in self._handwritten:
            adapter.hook()  # its root may have been replaced

    def _has_changed(self, items: list[object]) -> bool:
        listed = items
        if set(map(type, items)) != {Brain}:  # an item may have been given another brain
            listed = [
                *items,
                *map(getattr, items, itertools.repeat("brain"), itertools.repeat(None)),
            ]
        former, self._listed = self._listed, listed
        return len(listed) != len(former) or not all(map(operator.is_, listed, former))

    def _adopt(self, entries: Sequence[tuple[Any, int, str]]) -> None:
        adapters: dict[int, TreeAdapter] = {}
        for item, given_id, name in entries:
            if (tree := tickable(item)) is None:
                continue
            adapter = self._adapters.get(id(tree)) or adapters.get(id(tree))
            if adapter is None or given_id not in (0, adapter.id):
                self._last_id = given_id or self._last_id + 1
                if isinstance(tree, Brain):
                    adapter = BrainAdapter(self._last_id, tree, self._ticked)
                else:
                    adapter = PyTreesAdapter(self._last_id, tree, item, self._ticked)
                adapter.hook()
            adapters[id(tree)], adapter.name, adapter.is_alone = adapter, name, len(entries) == 1
        for adapter in {*self._adapters.values()} - {*adapters.values()}:
            adapter.unhook()
        self._adapters = adapters
        self._handwritten = [each for each in adapters.values() if isinstance(each, PyTreesAdapter)]
        self.capture.set_adapters(list(adapters.values()))

    def _ticked(self, adapter: TreeAdapter, _: object) -> None:
        with self._lock:
            awaited = self._boundary.awaited
            if adapter in awaited and len(awaited) > 1 and not self._is_released:
                awaited.remove(adapter)  # the usual case, kept short
                capture = self.capture
                news = adapter.sample(capture.tick, capture.samples)
                if news is not None and capture.note(adapter, news):
                    awaited.clear()
                    self._end_frame()
            elif not self._is_released and not self._is_ending:
                (self._count if self._group is None else self._count_in_group)(adapter)
            if self._is_released:  # the link's thread may have found us busy
                self._update_adapters()

    def _count(self, adapter: TreeAdapter) -> None:
        boundary = self._boundary
        if boundary.is_repeat(adapter):
            self._end_frame()
        if not boundary.awaited:
            self._update_adapters()
            adapters = list(self._adapters.values())
            if adapter not in adapters:
                return
            boundary.open(adapter, adapters)
            self.capture.begin(max(adapter.ticks, 1))
        if boundary.note(adapter, ends_it=self.capture.sample(adapter)):
            self._end_frame()

    def _count_in_group(self, adapter: TreeAdapter) -> None:
        if not self._has_begun:
            self._has_begun = True
            self.capture.begin(max(each.ticks for each in self._adapters.values()))
        self.capture.sample(adapter)

    def _group_ticked(self) -> None:
        with self._lock:
            known = {*self._adapters.values()}
            self._update_adapters()
            if self._is_released or self._is_ending:
                return
            for adapter in self._adapters.values():
                if adapter not in known and adapter.ticks:  # it was added and ticked unhooked
                    self._count_in_group(adapter)
            if not self._has_begun:
                self.capture.begin(1)
            self._has_begun = False
            self._end_frame()

    def _end_frame(self) -> None:
        self._update_adapters()
        self._is_ending = True
        try:
            self._on_tick()
        finally:
            self._is_ending = False

    def sample_now(self) -> None:
        with self._lock:
            adapters = self._adapters.values()
            self.capture.begin(max((adapter.ticks for adapter in adapters), default=0))
            for adapter in adapters:
                self.capture.sample(adapter)

    def frame(self, edits: Sequence[str] = ()) -> Frame:
        with self._lock:
            return super().frame(edits)

    def edited(self) -> None:
        self.capture.samples = TickSamples()

    def outline(self) -> Frame | None:
        with self._unless_busy() as is_free:
            return self.capture.outline() if is_free else None

    def reload(self) -> None:
        if self._group is not None:
            self._group.refresh()  # it reloads all of its trees, or none
            if self._group.error is not None:
                raise self._group.error
            return
        adapters = self._adapters.values()
        for tree in {tree_of(each.brain) for each in adapters if isinstance(each, BrainAdapter)}:
            tree.refresh()
            if tree.error is not None:
                raise tree.error

    def agent(self, id: int) -> EditableAgent:
        adapter = self._adapter(id)
        return EditableAgent(
            adapter.name or f"{self.capture.archetype_name(adapter)} {id}",
            adapter.live_blackboard(),
            adapter.tree().archetype.nodes,
            adapter.force,
        )

    def shared(self) -> list[Values]:
        return [adapter.shared() for adapter in self._adapters.values()]

    def params(self, archetype: str, name: str) -> list[Values]:
        adapters = self._adapters.values()
        return [
            each.params() for each in adapters if self.capture.archetype_name(each) == archetype
        ]

    def entity(self, id: int, kind: str) -> object:
        return self.capture.other(id) or self._adapter(id).subject

    def _adapter(self, id: int) -> TreeAdapter:
        for adapter in self._adapters.values():
            if adapter.id == id:
                return adapter
        raise UsageError(f"there is no agent {id} in the game now")
