"""Frames made of what each of a game's trees was last seen to do."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bt_ai.declarations.looks import SHAPES, Look
from bt_ai.events import Event
from bt_ai.frames.frame import (
    DETAILED_AGENTS,
    AgentRecord,
    ArchetypeInfo,
    Failure,
    Frame,
    SceneInfo,
    columns_for,
)
from bt_ai.frames.stored_values import frozen
from bt_ai.link.places import Place, Scenery
from bt_ai.link.tree_adapter import Role, TreeAdapter

_FIRST_OTHER = 1_000_001
"""Things with no tree are numbered apart, so that agents count from 1."""
_NOWHERE = Place(0.0, 0.0)


class _Seen(NamedTuple):
    role: Role
    record: AgentRecord | None = None
    place: Place | None = None


class Framer:
    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._seen: dict[TreeAdapter, _Seen] = {}
        self._events: list[Event] = []
        self._failure: Failure | None = None
        self._trouble: Exception | None = None
        self._tick: int | None = None
        """Of the frame being gathered. It is our own count: loading a game turns a brain's back."""
        self._time, self._started = 0.0, time.monotonic()
        self._scene: SceneInfo | None = None
        self._walls = np.empty((0, 4))
        self._archetypes: dict[Hashable, int] = {}
        self._other_ids: dict[int, tuple[int, object]] = {}
        self._next_other = _FIRST_OTHER

    def sight(self, member: TreeAdapter) -> bool:
        """Take in the tick that it has just had. Returns whether that raised."""
        if self._tick is None:
            self._tick = max(member.ticks, 1)
        try:
            record, events, failure = member.sighting()
            record = record._replace(trace=dataclasses.replace(record.trace, tick=self._tick))
            place = self._scenery.place_of(member.subject)
            self._seen[member] = _Seen(member.role(), record, place)
        except Exception as error:  # from the game's own code, such as a `position` function
            self._trouble = error
            return False
        self._events += (Event(self._tick, e.name, member.id, _copied(e.data)) for e in events)
        if failure is not None:
            self._failure = failure._replace(agent=member.id)
        return failure is not None

    def archetype_name(self, member: TreeAdapter) -> str:
        archetype = (
            self._archetypes.get(self._seen[member].role.key) if member in self._seen else None
        )
        return (
            self._scene.archetypes[archetype].name if self._scene and archetype is not None else ""
        )

    def outline(self, members: Sequence[TreeAdapter]) -> Frame:
        members = sorted(members, key=lambda member: member.id)
        roles = [member.role() for member in members]
        scene = self._scene_for(roles, None, 60.0)
        columns = columns_for(
            [m.id for m in members], breed=[self._archetypes[r.key] for r in roles]
        )
        params = {archetype.name: archetype.params for archetype in scene.archetypes}
        return Frame(scene, max((m.ticks for m in members), default=0), 0.0, columns, params=params)

    def frame(self, members: Sequence[TreeAdapter], watched: Collection[int]) -> Frame:
        tick, events, failure, trouble = self._tick or 1, self._events, self._failure, self._trouble
        self._tick, self._events, self._failure, self._trouble = tick + 1, [], None, None
        if trouble is not None:
            raise trouble
        scenery, members = self._scenery, sorted(members, key=lambda member: member.id)
        self._seen = {
            m: self._seen.get(m) or _Seen(m.role(), None, scenery.place_of(m.subject))
            for m in members
        }
        rows = {member.id: seen for member, seen in self._seen.items()} | self._others()
        clock = next((m.clock for m in members if m.clock and self._has_ticked(m, tick)), None)
        if clock is None:
            self._time = time.monotonic() - self._started
        else:
            self._time = self._time + clock.dt if self._time else clock.time
        rate = 1 / clock.dt if clock and clock.dt else 60
        placed = [seen.place for seen in rows.values() if seen.place]
        scene = self._scene_for([seen.role for seen in rows.values()], placed, rate)
        places = [seen.place or _NOWHERE for seen in rows.values()]
        records = {id: seen.record for id, seen in rows.items() if seen.record}
        columns = columns_for(
            list(rows),
            breed=[self._archetypes[seen.role.key] for seen in rows.values()],
            branch=[
                s.record.trace.branch(s.role.archetype.nodes) if s.record else -1
                for s in rows.values()
            ],
            position=[place[:2] for place in places],
            heading=[place.heading for place in places],
            radius=[place.radius or min(scene.size) / 60 for place in places],
            present=[seen.place is not None or not scene.has_world for seen in rows.values()],
        )
        if len(records) > DETAILED_AGENTS:
            records = {id: records[id] for id in watched if id in records}
        walls = scenery.segments()
        self._walls = self._walls if np.array_equal(walls, self._walls) else walls
        frame = Frame(
            scene, tick, self._time, columns, records, {}, {}, events, self._walls, failure=failure
        )
        return self._with_settings(frame, watched)

    def _has_ticked(self, member: TreeAdapter, tick: int) -> bool:
        record = self._seen[member].record
        return record is not None and record.trace.tick == tick

    def retake(self, frame: Frame, watched: Collection[int]) -> Frame:
        records = {
            member.id: frame.records[member.id]._replace(blackboard=member.blackboard())
            for member in self._seen
            if member.id in frame.records
        }
        return self._with_settings(dataclasses.replace(frame, records=records), watched)

    def _with_settings(self, frame: Frame, watched: Collection[int]) -> Frame:
        # Brains of one archetype may differ in these, so the one being looked at speaks for it.
        speakers = [*reversed(self._seen), *(m for m in self._seen if m.id in watched)]
        params = {self.archetype_name(member): member.params for member in speakers}
        return dataclasses.replace(
            frame,
            params={name: _copied(values) for name, values in params.items()},
            shared=_copied(speakers[-1].shared) if speakers else {},
        )

    def _others(self) -> dict[int, _Seen]:
        known, self._other_ids, rows = self._other_ids, {}, {}
        for thing in list(self._scenery.others):
            if (place := self._scenery.place_of(thing)) is not None:
                if id(thing) not in known:
                    # The thing is held as well, so that no other can come to have its id().
                    known[id(thing)] = (self._next_other, thing)
                    self._next_other += 1
                self._other_ids[id(thing)] = known[id(thing)]
                name = type(thing).__name__
                archetype = ArchetypeInfo(name, name, Look(SHAPES["circle"], "#5ee0a0"))
                rows[known[id(thing)][0]] = _Seen(Role(name, archetype, {}), None, place)
        return dict(sorted(rows.items()))

    def _scene_for(self, roles: list[Role], places: list[Place] | None, rate: float) -> SceneInfo:
        old = self._scene
        is_placed = bool(old and old.has_world)
        if (
            old
            and (is_placed or not places)
            and all(role.key in self._archetypes for role in roles)
        ):
            return old
        distinct = {role.key: role for role in roles}
        archetypes: dict[str, ArchetypeInfo] = {}
        for role in distinct.values():
            name, count = role.archetype.name, 1
            while name in archetypes:
                count += 1
                name = f"{role.archetype.name} ({count})"
            archetypes[name] = dataclasses.replace(role.archetype, name=name)
        scene = SceneInfo(
            ", ".join(name for name, archetype in archetypes.items() if archetype.nodes)[:80]
            or "game",
            tuple(archetypes.values()),
            rate=float(min(max(round(rate), 1), 1000)),
            has_world=is_placed or bool(places),
            sources={file: text for r in distinct.values() for file, text in r.sources.items()},
            about={"engine": "py_trees"},
        )
        if scene.has_world:
            size = old.size if old and is_placed else self._scenery.size_for(places or ())
            scene = dataclasses.replace(scene, size=size)
        self._scene, self._archetypes = scene, {key: number for number, key in enumerate(distinct)}
        return scene


def _copied(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: frozen(value) for key, value in values.items()}
