"""One agent's lanes, events and dithering, and every node's counts, read from the history."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bt_ai.batches import Array
from bt_ai.errors import Error
from bt_ai.events import Event
from bt_ai.frames.agent_records import batches_of, steps_of, trace_in
from bt_ai.frames.codec import Frames
from bt_ai.frames.frame import ArchetypeInfo, Frame, SentMessage
from bt_ai.language.agent.spec import branch_indices
from bt_ai.misbehaviour import signs
from bt_ai.recording.history import Chunk, History, decode_chunk
from bt_ai.runtime.trace import INTERRUPTED, RUNNING, SUCCESS
from bt_ai.session.protocol import ASLEEP, NOT_TICKED, UNKNOWN, Dither, Timeline
from bt_ai.session.warning_marks import MOTION_COLUMNS, Track, WarningMarks

MOST_CELLS = 40_000_000
_READING_SECONDS, _FEWEST_READ = 0.004, 4
_MOST_EVENTS = 200
"""Of everybody's, in one chunk."""


class Strip(NamedTuple):
    """One agent's part of a timeline, from one chunk or frame."""

    ticks: Array
    archetype: ArchetypeInfo | None
    lanes: Array
    branches: Array
    positions: Array
    events: Sequence[Event]
    marks: Sequence[tuple[int, str]]
    motion: dict[str, Array]
    messages: Sequence[SentMessage] = ()


_NOTHING = Strip(np.empty(0, int), None, np.empty(0), np.empty(0), np.empty((0, 2)), (), (), {})


class Timelines:
    """Reads timelines and profiles from a history, and keeps what it has read of each chunk."""

    def __init__(self, history: History, complain: Callable[[str], None]) -> None:
        self._history, self._complain = history, complain
        self._warnings = WarningMarks()
        self._damaged: set[Chunk] = set()
        self._strips: dict[int, WeakKeyDictionary[Chunk | Frame, Strip]] = {}
        self._counts: WeakKeyDictionary[Chunk | Frame, dict[ArchetypeInfo, Array]] = (
            WeakKeyDictionary()
        )

    def strips(
        self, agent: int, first: int, last: int, seconds: float = np.inf
    ) -> Iterator[tuple[Strip | None, int]]:
        """Newest first, each with its last valid tick. None for those there was no time to read."""
        history, deadline = self._history, time.perf_counter() + seconds
        known = self._strips[agent] = self._strips.pop(agent, WeakKeyDictionary())
        if len(self._strips) > 3:
            del self._strips[next(iter(self._strips))]
        for frame in reversed(history.open):
            if first <= frame.tick <= last:
                if frame not in known:
                    known[frame] = _frame_strip(frame, agent)
                yield known[frame], frame.tick
        read = 0
        for chunk in reversed(history.between(first, last)):
            strip = known.get(chunk)
            if strip is None and (read < _FEWEST_READ or time.perf_counter() < deadline):
                frames = self._decoded(chunk)
                strip = known[chunk] = _chunk_strip(frames, agent) if frames else _NOTHING
                read += 1
            yield strip, chunk.last

    def timeline(
        self, agent: int, archetype: ArchetypeInfo | None, first: int, last: int, rate: float
    ) -> Timeline:
        size = len(archetype.nodes) if archetype else 0
        first = max(first, last + 1 - MOST_CELLS // max(size, 8))
        lanes = np.full((size, max(0, last + 1 - first)), UNKNOWN, np.uint8)
        branches = np.full(lanes.shape[1], -1, np.int64)
        events: list[Event] = []
        marks: list[tuple[int, str]] = []
        tracks: list[Track] = []
        messages: list[SentMessage] = []
        is_complete = True
        for strip, end in self.strips(agent, first, last, _READING_SECONDS):
            if strip is None:
                is_complete = False
                continue
            end = min(end, last)
            if strip.events:
                events += (e for e in reversed(strip.events) if first <= e.tick <= end)
            messages += (m for m in reversed(strip.messages) if first <= m.tick <= end)
            if strip.marks:
                marks += (mark for mark in reversed(strip.marks) if first <= mark[0] <= end)
            if archetype and strip.archetype:
                _paint(strip, archetype, first, end, lanes, branches)
                tracks.append(
                    Track(strip.ticks, strip.branches, strip.motion, min(end, strip.ticks.item(-1)))
                )
        if is_complete:
            warnings, is_complete = self._warnings.between(tracks, first, last, rate)
            marks = sorted(marks + warnings, key=lambda mark: -mark[0]) if warnings else marks
        dithers = dithering(branches, first, archetype.branches, rate) if archetype else []
        return Timeline(
            first, lanes, branches, events[::-1], marks[::-1], dithers, is_complete, messages[::-1]
        )

    def counts(self, archetype: ArchetypeInfo) -> Array:
        """[node, outcome], over as much of the history as there has been time to read."""
        history, total = self._history, np.zeros((len(archetype.nodes), 4), np.int64)
        deadline = time.perf_counter() + 5 * _READING_SECONDS
        parts: list[Frame | Chunk] = [*history.open, *reversed(history.chunks)]
        for part in parts:
            if isinstance(part, Frame):
                if part not in self._counts:
                    self._counts[part] = _frame_counts(part)
            elif part not in self._counts and time.perf_counter() < deadline:
                frames = self._decoded(part)
                self._counts[part] = _chunk_counts(frames, part.last) if frames else {}
            for other, counts in self._counts.get(part, {}).items():
                if other is archetype:
                    total += counts
                elif other.name == archetype.name:
                    own, theirs = _matching(archetype, other)
                    total[own] += counts[theirs]
        return total

    def _decoded(self, chunk: Chunk) -> Frames | None:
        """Damage in one chunk of a file is told once, and does not hide the others."""
        try:
            return None if chunk in self._damaged else decode_chunk(chunk)
        except Error as error:
            if not self._damaged:
                self._complain(str(error))
            self._damaged.add(chunk)
            return None


def _matching(archetype: ArchetypeInfo, other: ArchetypeInfo) -> tuple[list[int], list[int]]:
    """The indices, in each of two versions of a tree, of the nodes that both have."""
    own = [node.index for node in archetype.nodes if node.path in other.indices]
    return own, [other.indices[archetype.nodes[index].path] for index in own]


def _paint(
    strip: Strip, archetype: ArchetypeInfo, first: int, end: int, lanes: Array, branches: Array
) -> None:
    ticks = strip.ticks
    start, stop = ticks.item(0), ticks.item(-1)
    if (
        strip.archetype is archetype
        and first <= start
        and stop <= end
        and stop - start < len(ticks)
    ):
        lanes[:, start - first : stop + 1 - first] = strip.lanes
        branches[start - first : stop + 1 - first] = strip.branches
    elif strip.archetype is not None:
        shown = np.flatnonzero((first <= ticks) & (ticks <= end))
        own, theirs = (np.array(each, int) for each in _matching(archetype, strip.archetype))
        lanes[np.ix_(own, ticks[shown] - first)] = strip.lanes[np.ix_(theirs, shown)]
        places = {name: place for place, name in enumerate(archetype.branches)}
        moved = np.array([*(places.get(name, -1) for name in strip.archetype.branches), ASLEEP, -1])
        branches[ticks[shown] - first] = moved[strip.branches[shown]]


def _outline(archetype: ArchetypeInfo, branches: Array, asleep: Array) -> tuple[Array, Array]:
    """Lanes for ticks with no record, where only the branch is known; and the branches, checked."""
    lanes = np.full((len(archetype.nodes), len(branches)), UNKNOWN, np.uint8)
    branches = np.where((branches >= 0) & (branches < len(archetype.branches)), branches, -1)
    if archetype.branches:
        chosen = np.flatnonzero(branches >= 0)
        lanes[np.array(branch_indices(archetype.nodes))[branches[chosen]], chosen] = RUNNING
    return lanes, np.where(asleep, ASLEEP, branches)


def _marks(
    tick: int, edits: Sequence[str], failure: Sequence[object] | None
) -> list[tuple[int, str]]:
    return [(tick, words) for words in (*edits, *([str(failure[0])] if failure else ()))]


def _events(events: Sequence[Event], agent: int) -> list[Event]:
    if agent:
        return [event for event in events if event.entity in (agent, None)]
    return list(events[:: 1 + len(events) // _MOST_EVENTS])


def _messages(messages: Sequence[SentMessage], agent: int) -> list[SentMessage]:
    if agent:
        return [each for each in messages if agent in (each.sender, each.receiver)]
    return list(messages[:: 1 + len(messages) // _MOST_EVENTS])


def _frame_strip(frame: Frame, agent: int) -> Strip:
    archetype, row = frame.archetype_of(agent), frame.row(agent)
    lanes = branches = np.empty(0)
    trace = trace_in(frame.records, agent) if archetype else None
    if archetype is not None:
        lanes, branches = _outline(
            archetype, *(frame.columns[name][row : row + 1] for name in ("branch", "asleep"))
        )
    if trace is not None:
        lanes[:] = NOT_TICKED
        steps = trace.steps if trace.tick == frame.tick or branches[0] >= 0 else ()
        for node, outcome in sorted(steps, key=lambda step: step[1] == INTERRUPTED):
            if outcome != INTERRUPTED or lanes[node, 0] != SUCCESS:
                lanes[node, 0] = outcome
    return Strip(
        np.array([frame.tick] if archetype else [], np.int64),
        archetype,
        lanes,
        branches,
        frame.columns["position"][row : row + 1].copy() if archetype else np.empty((0, 2)),
        _events(frame.events, agent),
        _marks(frame.tick, frame.edits, frame.failure),
        {n: frame.columns[n][row : row + 1].copy() for n in MOTION_COLUMNS if n in frame.columns},
        _messages(frame.messages, agent),
    )


def _chunk_strip(frames: Frames, agent: int) -> Strip:
    places, archetypes = frames.track(agent, "breed")
    archetype = (
        frames.scene.archetypes[archetypes[0]]
        if len(places) and (archetypes == archetypes[0]).all()
        else None
    )
    lanes = branches = np.empty(0)
    if archetype is not None:
        lanes, branches = _outline(
            archetype,
            frames.track(agent, "branch")[1].astype(np.int64),
            frames.track(agent, "asleep")[1],
        )
        entries = frames.entries
        is_own = entries.ids == agent
        columns = places.searchsorted(entries.frames[is_own])
        lanes[:, columns] = NOT_TICKED
        # Between the thoughts of one who thinks only now and then, its last one stands.
        stands = (entries.ticks[is_own] == frames.ticks[places[columns]]) | (branches[columns] >= 0)
        nodes, outcomes = np.divmod(entries.steps[is_own.repeat(entries.lengths)], 4)
        columns, stands = (each.repeat(entries.lengths[is_own]) for each in (columns, stands))
        for chosen in (outcomes != INTERRUPTED, outcomes == INTERRUPTED, outcomes == SUCCESS):
            lanes[nodes[chosen & stands], columns[chosen & stands]] = outcomes[chosen & stands]
    return Strip(
        frames.ticks[places if archetype else places[:0]],
        archetype,
        lanes,
        branches,
        frames.track(agent, "position")[1] if archetype else np.empty((0, 2)),
        _events([event for events in frames.events.values() for event in events], agent),
        [
            mark
            for t, (edits, failure, _) in frames.notes.items()
            for mark in _marks(t, edits, failure)
        ],
        {name: frames.track(agent, name)[1] for name in MOTION_COLUMNS if frames.has(name)},
        _messages([each for sent in frames.messages.values() for each in sent], agent),
    )


def _tally(archetype: ArchetypeInfo, steps: Array) -> Array:
    return np.bincount(steps, minlength=4 * len(archetype.nodes)).reshape(-1, 4)


def _frame_counts(frame: Frame) -> dict[ArchetypeInfo, Array]:
    counts: dict[ArchetypeInfo, Array] = {}
    for batch in batches_of(frame.records):
        if archetype := frame.archetype_of(batch.ids[0]):
            ticks, lengths, steps = steps_of([batch.traces])
            tally = _tally(archetype, steps[(ticks == frame.tick).repeat(lengths)])
            counts[archetype] = counts.get(archetype, 0) + tally
    return counts


def _chunk_counts(frames: Frames, last: int) -> dict[ArchetypeInfo, Array]:
    entries, archetype = frames.entries, frames.scene.archetypes
    is_fresh = (entries.ticks == frames.ticks[entries.frames]) & (entries.ticks <= last)
    archetypes = np.where(is_fresh, frames.archetypes, -1).repeat(entries.lengths)
    present = np.unique(frames.archetypes).tolist()
    return {archetype[n]: _tally(archetype[n], entries.steps[archetypes == n]) for n in present}


def dithering(branches: Array, first: int, names: Sequence[str], rate: float) -> list[Dither]:
    labels = dict(enumerate(names)) | {signs.ASLEEP: "sleep"}
    spells = signs.dithering(np.where(branches == ASLEEP, signs.ASLEEP, branches), rate)
    return [
        Dither(first + start, first + end, (labels[one], labels[other]), switches)
        for start, end, (one, other), switches in spells
    ]
