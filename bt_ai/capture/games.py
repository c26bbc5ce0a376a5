"""Frames of a game of the user's own, made of what each of its trees was last seen to do."""

from __future__ import annotations

import dataclasses
import itertools
import time
from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from bt_ai import __version__
from bt_ai.batches import Array
from bt_ai.capture.frame_capture import FrameCapture, TickState
from bt_ai.capture.places import GameWorld, Place
from bt_ai.capture.tree_adapter import TreeAdapter, TreeInfo
from bt_ai.declarations.looks import SHAPES, Look
from bt_ai.events import Event
from bt_ai.frames.agent_records import AgentRecordBatch
from bt_ai.frames.frame import ArchetypeInfo, Failure, Frame, SceneInfo, columns_for
from bt_ai.frames.stored_values import kept_seen
from bt_ai.runtime.trace import TraceTable

_FIRST_OTHER = 1_000_001
"""Things with no tree are numbered apart, so that agents count from 1."""
_NOWHERE = (0.0, 0.0, 0.0, 0.0)
_OTHER_LOOK = Look(SHAPES["circle"], "#5ee0a0")


class GameCapture(FrameCapture):
    """Gathers a sample of each tree as it is ticked, and makes a frame of them all."""

    def __init__(self, world: GameWorld) -> None:
        super().__init__()
        self._world = world
        self._adapters: list[TreeAdapter] = []
        """By rising id."""
        self._names: dict[int, str] = {}
        self._tick: int | None = None
        """It is our own count, since loading a saved game turns a brain's back."""
        self._is_open = False
        self._time, self._rate, self._started = 0.0, 60.0, time.monotonic()
        self._events: list[Event] = []
        self._failure: Failure | None = None
        self._error: Exception | None = None
        self._scene: SceneInfo | None = None
        self._numbers: dict[Hashable, int] = {}
        """Each archetype's place in the scene, by the key of its tree."""
        self._trees: list[TreeInfo] = []
        self._archetypes: list[int] = []
        """The tree and archetype of each row of the last frame."""
        self._others: dict[int, tuple[int, object, TreeInfo]] = {}
        self._next_other = _FIRST_OTHER

    def set_adapters(self, adapters: Sequence[TreeAdapter]) -> None:
        self._adapters = sorted(adapters, key=attrgetter("id"))
        self._names = {adapter.id: adapter.name for adapter in adapters if adapter.name}
        last = max((adapter.id for adapter in adapters), default=0)
        if last >= min((id for id, _, _ in self._others.values()), default=self._next_other):
            self._others, self._next_other = {}, max(self._next_other, last + _FIRST_OTHER)

    def begin(self, ticks: int) -> None:
        """Start on the next frame. `ticks` is the game's own count, from which ours starts."""
        self._tick = ticks if self._tick is None else self._tick + 1
        self._events, self._failure, self._error, self._is_open = [], None, None, True

    def sample(self, adapter: TreeAdapter) -> bool:
        """Take in the tick that a tree has just had. Returns whether that raised."""
        try:
            news = adapter.sample()
            adapter.sampled_at = tick = self._tick or 0
            adapter.place = self._world.place_of(adapter.subject)
        except (
            Exception
        ) as error:  # from the game's own code, such as `position`. `frame` raises it
            self._error = error
            return False
        if news is None:
            return False
        self._events += (Event(tick, e.name, adapter.id, e.data) for e in news.events)
        if news.failure is not None:
            self._failure = news.failure._replace(agent=adapter.id)
        return news.failure is not None

    def archetype_name(self, adapter: TreeAdapter) -> str:
        number = self._numbers.get((adapter.sampled_tree or adapter.tree()).key)
        return self._scene.archetypes[number].name if self._scene and number is not None else ""

    def other(self, id: int) -> object | None:
        """The thing with no tree that has this id."""
        return next((thing for own, thing, _ in self._others.values() if own == id), None)

    def outline(self) -> Frame:
        """Who is there, without reading any of the game's own objects."""
        adapters = self._adapters
        scene = self._scene_for([adapter.tree() for adapter in adapters], [])
        columns = columns_for([adapter.id for adapter in adapters], breed=self._archetypes)
        params = {archetype.name: archetype.params for archetype in scene.archetypes}
        tick = max((adapter.ticks for adapter in adapters), default=0)
        return Frame(scene, tick, 0.0, columns, params=params, names=self._names)

    def _state(self) -> TickState:
        if self._error is not None:
            raise self._error
        adapters, world, tick = self._adapters, self._world, self._tick or 0
        for adapter in adapters:
            if adapter.sampled_at < 0:
                adapter.place = world.place_of(adapter.subject)
        if self._is_open:
            self._advance_time(tick)
        ids, branches = [each.id for each in adapters], [each.branch for each in adapters]
        trees = [each.sampled_tree or each.tree() for each in adapters]
        places = [each.place for each in adapters]
        for id, tree, place in self._placed_others():
            ids.append(id)
            branches.append(-1)
            trees.append(tree)
            places.append(place)
        scene = self._scene_for(trees, places)
        columns = columns_for(ids, breed=self._archetypes, branch=branches)
        if scene.has_world:
            columns |= _place_columns(places, min(scene.size) / 60)
        # Brains of one archetype may differ in these, so the one being looked at speaks for it.
        pairs = list(zip(self._archetypes, adapters, strict=False))[::-1]
        pairs += [pair for pair in pairs if pair[1].id in self.watched] if self.watched else ()
        params = {scene.archetypes[n].name: each.params().live for n, each in dict(pairs).items()}
        return TickState(
            scene,
            tick,
            self._time,
            columns,
            len(adapters),
            params,
            pairs[-1][1].shared().live if pairs else {},
            self._events,
            world.segments(),
            self._failure,
            names=self._names,
        )

    def _advance_time(self, tick: int) -> None:
        ticked = (each.clock for each in self._adapters if each.sampled_at == tick)
        clock, self._is_open = next(filter(None, ticked), None), False
        if clock is None:
            self._time = time.monotonic() - self._started
        else:
            self._time = self._time + clock.dt if self._time else clock.time
            self._rate = 1 / clock.dt if clock.dt else 60

    def _batches(self, only: set[int] | None) -> list[AgentRecordBatch]:
        alike: dict[tuple[Any, ...], list[TreeAdapter]] = {}
        for number, adapter in zip(self._archetypes, self._adapters, strict=False):
            if adapter.sampled_at >= 0 and (only is None or adapter.id in only):
                alike.setdefault((number, *adapter.blackboard), []).append(adapter)
        return [_batch(adapters) for adapters in alike.values()]

    def _placed_others(self) -> list[tuple[int, TreeInfo, Place]]:
        known, self._others, placed = self._others, {}, {}
        for thing in list(self._world.others):
            if (place := self._world.place_of(thing)) is not None:
                if id(thing) not in known:
                    name = type(thing).__name__
                    tree = TreeInfo(name, ArchetypeInfo(name, name, _OTHER_LOOK), {})
                    # The thing is held as well, so that no other can come to have its id().
                    known[id(thing)] = (self._next_other, thing, tree)
                    self._next_other += 1
                number, _, tree = self._others[id(thing)] = known[id(thing)]
                placed[number] = (number, tree, place)
        return [placed[number] for number in sorted(placed)]

    def _scene_for(self, trees: list[TreeInfo], places: list[Place | None]) -> SceneInfo:
        """A new one only if there is a new tree, or the first position."""
        scene = self._scene
        has_world = bool(scene and scene.has_world) or any(places)
        if scene is None or has_world != scene.has_world or trees != self._trees:
            is_known = all(tree.key in self._numbers for tree in trees)
            if scene is None or has_world != scene.has_world or not is_known:
                scene = self._new_scene(trees, places if has_world else None)
            self._trees, self._archetypes = trees, [self._numbers[tree.key] for tree in trees]
        return scene

    def _new_scene(self, trees: list[TreeInfo], places: list[Place | None] | None) -> SceneInfo:
        distinct = {tree.key: tree for tree in trees}
        archetypes: dict[str, ArchetypeInfo] = {}
        for tree in distinct.values():
            name, count = tree.archetype.name, 1
            while name in archetypes:
                count += 1
                name = f"{tree.archetype.name} ({count})"
            archetypes[name] = dataclasses.replace(tree.archetype, name=name)
        about = {"bt-ai": __version__, "engine": "py_trees"}
        if len(self._adapters) == 1 and (clock := self._adapters[0].clock):
            about["seed"] = str(clock.seed)
        old, scene = (
            self._scene,
            SceneInfo(
                ", ".join(name for name, each in archetypes.items() if each.nodes)[:80] or "game",
                tuple(archetypes.values()),
                rate=float(min(max(round(self._rate), 1), 1000)),
                has_world=places is not None,
                sources={file: text for t in distinct.values() for file, text in t.sources.items()},
                about=about,
                earlier_branches=self._scene.coloured_branches if self._scene else (),
            ),
        )
        if old and old.has_world:
            scene = dataclasses.replace(scene, size=old.size)
        elif places is not None:
            scene = dataclasses.replace(scene, size=self._world.size_for(filter(None, places)))
        self._scene, self._numbers = scene, {key: number for number, key in enumerate(distinct)}
        return scene


def _place_columns(places: list[Place | None], usual_radius: float) -> dict[str, Array]:
    numbers = itertools.chain.from_iterable([place or _NOWHERE for place in places])
    table = np.fromiter(numbers, float, 4 * len(places)).reshape(-1, 4)
    return {
        "position": table[:, :2].copy(),
        "heading": table[:, 2].copy(),
        "radius": np.where(table[:, 3] > 0, table[:, 3], usual_radius),
        "present": np.fromiter(map(bool, places), bool, len(places)),
    }


def _batch(adapters: list[TreeAdapter]) -> AgentRecordBatch:
    """Of agents with one tree and the same keys."""
    steps = [adapter.steps for adapter in adapters]
    joined = np.frombuffer(b"".join(steps), np.intc)
    traces = TraceTable(
        [adapter.sampled_at for adapter in adapters],
        np.fromiter(map(len, steps), np.int64, len(steps)) // joined.itemsize,
        joined >> 2,
        joined & 3,
        kept_seen([adapter.seen for adapter in adapters]),
    )
    columns = zip(*[adapter.blackboard.values() for adapter in adapters], strict=True)
    values = dict(zip(map(str, adapters[0].blackboard), map(list, columns), strict=True))
    return AgentRecordBatch([adapter.id for adapter in adapters], traces, values, ())
