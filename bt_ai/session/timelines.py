"""One agent's lanes, events and dithering, and every node's counts, read from the history."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from bt_ai.batches import Array
from bt_ai.errors import Error
from bt_ai.events import Event
from bt_ai.frames.codec import Frames
from bt_ai.frames.frame import ArchetypeInfo, Frame, SentMessage
from bt_ai.misbehaviour import signs
from bt_ai.recording.history import Chunk, History, decode_chunk
from bt_ai.session.protocol import ASLEEP, UNKNOWN, Dither, Timeline
from bt_ai.session.strips import Strip, chunk_counts, chunk_strip, frame_counts, frame_strip
from bt_ai.session.warning_marks import Track, WarningMarks

MOST_CELLS = 40_000_000
_READING_SECONDS, _FEWEST_READ = 0.004, 4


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
        """An agent's strips, newest first, each with its last valid tick.

        A strip that there was no time to read is None.
        """
        history, deadline = self._history, time.perf_counter() + seconds
        known = self._strips[agent] = self._strips.pop(agent, WeakKeyDictionary())
        if len(self._strips) > 3:
            del self._strips[next(iter(self._strips))]
        for frame in reversed(history.open):
            if first <= frame.tick <= last:
                if frame not in known:
                    known[frame] = frame_strip(frame, agent)
                yield known[frame], frame.tick
        read = 0
        for chunk in reversed(history.between(first, last)):
            strip = known.get(chunk)
            if strip is None and (read < _FEWEST_READ or time.perf_counter() < deadline):
                frames = self._decoded(chunk)
                strip = known[chunk] = chunk_strip(frames, agent) if frames else _NOTHING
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
                    self._counts[part] = frame_counts(part)
            elif part not in self._counts and time.perf_counter() < deadline:
                frames = self._decoded(part)
                self._counts[part] = chunk_counts(frames, part.last) if frames else {}
            for other, counts in self._counts.get(part, {}).items():
                if other is archetype:
                    total += counts
                elif other.name == archetype.name:
                    own, theirs = _matching(archetype, other)
                    total[own] += counts[theirs]
        return total

    def _decoded(self, chunk: Chunk) -> Frames | None:
        """A chunk's frames, or None if it is damaged. That is reported once."""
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


def dithering(branches: Array, first: int, names: Sequence[str], rate: float) -> list[Dither]:
    labels = dict(enumerate(names)) | {signs.ASLEEP: "sleep"}
    spells = signs.dithering(np.where(branches == ASLEEP, signs.ASLEEP, branches), rate)
    return [
        Dither(first + start, first + end, (labels[one], labels[other]), switches)
        for start, end, (one, other), switches in spells
    ]
