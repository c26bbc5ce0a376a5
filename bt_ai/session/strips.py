"""Reads one frame or one chunk of history: an agent's strip of timeline, and nodes' counts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bt_ai.batches import Array
from bt_ai.events import Event
from bt_ai.frames.agent_records import batches_of, trace_in
from bt_ai.frames.codec import Frames
from bt_ai.frames.frame import ArchetypeInfo, Frame, SentMessage
from bt_ai.language.agent.spec import branch_indices
from bt_ai.runtime.trace import INTERRUPTED, RUNNING, SUCCESS
from bt_ai.session.protocol import ASLEEP, NOT_TICKED, UNKNOWN
from bt_ai.session.warning_marks import MOTION_COLUMNS

_MOST_EVENTS = 200
"""How many events, or messages, one chunk gives to the timeline of all agents."""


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


def frame_strip(frame: Frame, agent: int) -> Strip:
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


def chunk_strip(frames: Frames, agent: int) -> Strip:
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


def frame_counts(frame: Frame) -> dict[ArchetypeInfo, Array]:
    counts: dict[ArchetypeInfo, Array] = {}
    for batch in batches_of(frame.records):
        if archetype := frame.archetype_of(batch.ids[0]):
            is_fresh = np.equal(batch.traces.ticks, frame.tick).repeat(batch.traces.lengths)
            tally = _tally(archetype, np.frombuffer(batch.traces.steps, np.intc)[is_fresh])
            counts[archetype] = counts.get(archetype, 0) + tally
    return counts


def chunk_counts(frames: Frames, last: int) -> dict[ArchetypeInfo, Array]:
    entries, archetypes = frames.entries, frames.scene.archetypes
    is_fresh = (entries.ticks == frames.ticks[entries.frames]) & (entries.ticks <= last)
    owners = np.where(is_fresh, frames.archetypes, -1).repeat(entries.lengths)
    present = np.unique(frames.archetypes).tolist()
    return {archetypes[n]: _tally(archetypes[n], entries.steps[owners == n]) for n in present}
