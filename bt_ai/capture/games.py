"""Frames of a game of the user's own, made of what each of its trees was last seen to do."""

from __future__ import annotations

import bisect
import dataclasses
import itertools
import time
from collections.abc import Hashable, Sequence
from operator import attrgetter

import numpy as np

from bt_ai import __version__
from bt_ai.batches import Array
from bt_ai.capture.frame_capture import MOST_MESSAGES, FrameCapture, TickState
from bt_ai.capture.places import GameWorld, Place
from bt_ai.capture.sampled_records import SampledRecords, ValueCopier
from bt_ai.capture.tree_adapter import TickNews, TickSamples, TreeAdapter, TreeInfo
from bt_ai.declarations.looks import SHAPES, Look
from bt_ai.events import Event
from bt_ai.frames.frame import ArchetypeInfo, Failure, Frame, SceneInfo, SentMessage, columns_for
from bt_ai.runtime.messages import Message

_FIRST_OTHER = 1_000_001
"""Things with no tree are numbered apart, so that agents count from 1."""
_USUAL_RATE = 60.0
_OTHER_LOOK = Look(SHAPES["circle"], "#5ee0a0")


class GameCapture(FrameCapture):
    """Gathers a sample of each tree as it is ticked, and makes a frame of them all."""

    def __init__(self, world: GameWorld) -> None:
        super().__init__()
        self._world = world
        self._adapters: list[TreeAdapter] = []
        """By rising id."""
        self._ids: list[int] = []
        self._subjects: list[object] = []
        self._copier = ValueCopier()
        self._columns: dict[str, Array] | None = None
        self._columns_ids: list[int] = []
        """The columns that seldom change, which frames share, and the ids that they are for."""
        self._firsts: dict[int, TreeAdapter] = {}
        """The first agent of each archetype."""
        self._names: dict[int, str] = {}
        self.tick = -1
        """It is our own count, since loading a saved game turns a brain's back."""
        self.samples, self._is_open = TickSamples(), False
        self._time, self._rate, self._started = 0.0, 0.0, time.monotonic()
        self._events: list[Event] = []
        self._arrivals: list[tuple[int, Message]] = []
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
        self._ids = [adapter.id for adapter in self._adapters]
        self._columns = None
        self._subjects = [adapter.subject for adapter in self._adapters]
        self._names = {adapter.id: adapter.name for adapter in adapters if adapter.name}
        last = max((adapter.id for adapter in adapters), default=0)
        if last >= min((id for id, _, _ in self._others.values()), default=self._next_other):
            self._others, self._next_other = {}, max(self._next_other, last + _FIRST_OTHER)

    def begin(self, ticks: int) -> None:
        """Start on the next frame. `ticks` is the game's own count, from which ours starts."""
        self.tick = ticks if self.tick < 0 else self.tick + 1
        self._events, self._arrivals, self._failure, self._error = [], [], None, None
        self.samples, self._is_open = TickSamples(), True

    def sample(self, adapter: TreeAdapter) -> bool:
        """Take in the tick that a tree has just had. Returns whether that raised."""
        news = adapter.sample(self.tick, self.samples)
        return news is not None and self.note(adapter, news)

    def note(self, adapter: TreeAdapter, news: TickNews) -> bool:
        """Returns whether the tick raised."""
        self._error = news.error or self._error
        self._events += (Event(self.tick, e.name, adapter.id, e.data) for e in news.events)
        self._arrivals += ((adapter.id, message) for message in news.messages)
        if news.failure is not None:
            self._failure = news.failure._replace(agent=adapter.id)
        return news.failure is not None

    def archetype_name(self, adapter: TreeAdapter) -> str:
        number = self._numbers.get(adapter.tree().key)
        return self._scene.archetypes[number].name if self._scene and number is not None else ""

    def other(self, id: int) -> object | None:
        """The thing with no tree that has this id."""
        return next((thing for own, thing, _ in self._others.values() if own == id), None)

    def outline(self) -> Frame:
        """Who is there, without reading any of the game's own objects."""
        adapters = self._adapters
        scene = self._scene_for([adapter.tree() for adapter in adapters], np.empty((0, 4)))
        columns = columns_for([adapter.id for adapter in adapters], breed=self._archetypes)
        params = {archetype.name: archetype.params for archetype in scene.archetypes}
        tick = max((adapter.ticks for adapter in adapters), default=0)
        return Frame(scene, tick, 0.0, columns, params=params, names=self._names)

    def _state(self) -> TickState:
        if self._error is not None:
            raise self._error
        adapters, others = self._adapters, self._placed_others()
        paths = self.samples.paths
        if self.samples.ids != self._ids:  # some were not ticked, or not in the order of their ids
            sampled = dict(zip(self.samples.ids, paths, strict=True))
            paths = [sampled.get(adapter.id) or adapter.last_path() for adapter in adapters]
        places = self._world.places_of(self._subjects)
        ids, branches = self._ids, [path.branch for path in paths]
        trees = [path.tree for path in paths]
        if others:
            ids, branches = [*ids, *(id for id, _, _ in others)], branches + [-1] * len(others)
            trees += [tree for _, tree, _ in others]
            places = np.concatenate([places, [place for _, _, place in others]])
        if self._is_open:
            self._advance_time()
        scene = self._scene_for(trees, places)
        if ids != self._columns_ids or self._columns is None:
            self._columns_ids, self._columns = ids, columns_for(ids, breed=self._archetypes)
            pairs = list(zip(self._archetypes, adapters, strict=False))
            self._firsts = dict(reversed(pairs))
        columns = self._columns | {"branch": np.array(branches, np.int64)}
        if scene.has_world:
            columns |= _place_columns(places, min(scene.size) / 60)
        speakers = self._speakers()
        return TickState(
            scene,
            self.tick,
            self._time,
            columns,
            len(adapters),
            {
                scene.archetypes[number].name: each.params().live
                for number, each in speakers.items()
            },
            [*speakers.values()][-1].shared().live if speakers else {},
            self._events,
            self._world.segments(),
            self._failure,
            names=self._names,
            messages=self._messages() if self._arrivals else (),
        )

    def _messages(self) -> list[SentMessage]:
        ids = {key: own for key, (own, _, _) in self._others.items()}
        ids |= zip(map(id, self._subjects), self._ids, strict=True)
        ids[id(None)] = 0
        messages = [
            SentMessage(self.tick, each.name, ids.get(id(each.sender), 0), receiver, each.value, 0)
            for receiver, each in self._arrivals
        ]
        later = (m for m in messages[MOST_MESSAGES:] if {m.sender, m.receiver} & self.watched)
        return [*messages[:MOST_MESSAGES], *itertools.islice(later, MOST_MESSAGES)]

    def _speakers(self) -> dict[int, TreeAdapter]:
        """Brains of one archetype may differ in params, so the first or the one watched stands."""
        speakers = dict(self._firsts)
        for id in (*self._ids[:1], *sorted(self.watched)):
            place = bisect.bisect_left(self._ids, id)
            if self._ids[place : place + 1] == [id]:
                speakers.pop(self._archetypes[place])  # so that it comes last, and gives `shared`
                speakers[self._archetypes[place]] = self._adapters[place]
        return speakers

    def _advance_time(self) -> None:
        ticked = (a.clock for a in self._adapters if a.sampled_at == self.tick)
        # In a Roster's tick nobody may have thought, but all of them share its clock.
        clocks = itertools.chain(ticked, (adapter.clock for adapter in self._adapters))
        clock, self._is_open = next(filter(None, clocks), None), False
        if clock is None and self._adapters:
            self._time = time.monotonic() - self._started
        elif clock is not None:
            self._time = self._time + clock.dt if self._time else clock.time
            if clock.dt and not self._rate:
                self._rate = float(max(round(min(1 / clock.dt, 1000)), 1))

    def _records(self, now: TickState, only: set[int] | None) -> SampledRecords:
        samples, wanted = self.samples, self._ids
        if only is not None or samples.ids != wanted:
            kept = [
                a for a in self._adapters if a.sampled_at >= 0 and (only is None or a.id in only)
            ]
            wanted, sampled = [adapter.id for adapter in kept], set(samples.ids)
            for adapter in kept:
                if adapter.id not in sampled:
                    adapter.add_again(samples)
            if len(samples.ids) > len(wanted):  # some have gone, are not wanted, or ticked twice
                places = dict(zip(samples.ids, itertools.count()))
                (samples,) = samples.parts([[places[id] for id in wanted]])
        return self._copier.records(now.scene, now.columns, samples)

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

    def _scene_for(self, trees: list[TreeInfo], places: Array) -> SceneInfo:
        """A new one only if there is a new tree, or the first position or `dt`."""
        scene = self._scene
        has_world = bool(scene and scene.has_world) or not np.isnan(places[:, 0]).all()
        fits = scene and (has_world, self._rate or _USUAL_RATE) == (scene.has_world, scene.rate)
        if scene is None or not fits or trees != self._trees:
            if scene is None or not fits or any(tree.key not in self._numbers for tree in trees):
                scene = self._new_scene(trees, places if has_world else None)
            self._trees, self._archetypes = trees, [self._numbers[tree.key] for tree in trees]
            self._columns = None
        return scene

    def _new_scene(self, trees: list[TreeInfo], places: Array | None) -> SceneInfo:
        distinct = {tree.key: tree for tree in trees}
        archetypes: dict[str, ArchetypeInfo] = {}
        for tree in distinct.values():
            name, count = tree.archetype.name, 1
            while name in archetypes:
                count += 1
                name = f"{tree.archetype.name} ({count})"
            archetypes[name] = dataclasses.replace(tree.archetype, name=name)
        engines = ", ".join(sorted({adapter.engine for adapter in self._adapters}))
        about = {"bt-ai": __version__, "engine": engines or "py_trees"}
        if len(self._adapters) == 1 and (clock := self._adapters[0].clock):
            about["seed"] = str(clock.seed)
        old, scene = (
            self._scene,
            SceneInfo(
                ", ".join(name for name, each in archetypes.items() if each.nodes)[:80] or "game",
                tuple(archetypes.values()),
                rate=self._rate or _USUAL_RATE,
                has_world=places is not None,
                sources={file: text for t in distinct.values() for file, text in t.sources.items()},
                about=about,
                earlier_branches=self._scene.coloured_branches if self._scene else (),
            ),
        )
        if old and old.has_world:
            scene = dataclasses.replace(scene, size=old.size)
        elif places is not None:
            scene = dataclasses.replace(scene, size=self._world.size_for(places))
        self._scene, self._numbers = scene, {key: number for number, key in enumerate(distinct)}
        return scene


def _place_columns(places: Array, usual_radius: float) -> dict[str, Array]:
    is_present = ~np.isnan(places[:, 0])
    places = np.where(is_present[:, None], places, 0)
    return {
        "position": places[:, :2],
        "heading": places[:, 2],
        "radius": np.where(places[:, 3] > 0, places[:, 3], usual_radius),
        "present": is_present,
    }
