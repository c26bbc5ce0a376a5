"""Breakpoints, tested once a tick against a frame, and against the run too where there is one."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.batches import Array
from bt_ai.errors import UsageError
from bt_ai.frames.agent_records import trace_in
from bt_ai.frames.frame import DETAILED_AGENTS, ArchetypeInfo, Frame
from bt_ai.language.agent.spec import NodeSpec, find_nodes
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.operations import truth
from bt_ai.runtime.trace import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Trace
from bt_ai.session.commands import Breakpoint
from bt_ai.session.expressions import AgentExpression, Unknown
from bt_ai.session.protocol import Stop

if TYPE_CHECKING:
    from bt_ai.simulation.engine import Engine
    from bt_ai.simulation.run import Run

_OUTCOMES = {"success": SUCCESS, "failure": FAILURE, "interruption": INTERRUPTED}
_VERBS = {
    "entry": "entered",
    "success": "succeeded at",
    "failure": "failed at",
    "interruption": "was interrupted in",
}
_NOBODY = np.empty(0, np.int64)


class Breakpoints:
    """The breakpoints that are set. Each stops on a change, so it remembers the last tick."""

    def __init__(self) -> None:
        self.tick: int | None = None
        """That of the last frame seen. Entries and expressions are changes since that frame."""
        self._expressions: dict[Breakpoint, AgentExpression] = {}
        self._holding: dict[Breakpoint, Array] = {}
        """For each, who was running its node, or had its expression true."""

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(self._holding)

    def __len__(self) -> int:
        return len(self._holding)

    def set(self, point: Breakpoint, enabled: bool, frame: Frame, run: Run | None = None) -> None:
        """Raises UsageError for one that could never stop. `run` is only used for its names."""
        if not enabled:
            self._holding.pop(point, None)
            self._expressions.pop(point, None)
            return
        archetypes = _archetypes(point, frame)
        if point.on == "expression":
            self._expressions[point] = AgentExpression(point.what)
            self._expressions[point].check(frame, run, archetypes)
        elif point.on not in (*_VERBS, "event"):
            raise UsageError(f"cannot break on '{point.on}'. {suggest(point.on, _VERBS)}")
        elif point.on != "event" and not any(_nodes(point, archetype) for archetype in archetypes):
            paths = (node.path for archetype in archetypes for node in archetype.nodes)
            raise UsageError(f"there is no node '{point.what}'. {suggest(point.what, paths)}")
        is_there = run is not None and run.world.tick == frame.tick
        self.tick = None
        self._prime(point, frame, run if is_there else None)

    def prime(self, frame: Frame, run: Run | None = None) -> None:
        """After a leap in time: take note of what holds already, which is no reason to stop."""
        self.tick = frame.tick
        for point in self._holding:
            self._prime(point, frame, run)

    def _prime(self, point: Breakpoint, frame: Frame, run: Run | None) -> None:
        self._holding[point] = _NOBODY
        if point.on == "expression":
            self._hit(point, frame, run)
        elif point.on == "entry":
            archetypes = _archetypes(point, frame)
            running = [
                _running(frame, run, c, node) for c in archetypes for node in _nodes(point, c)
            ]
            self._holding[point] = np.concatenate([_NOBODY, *running])

    def need_run(self, frame: Frame) -> bool:
        """Whether the frame alone is not enough to test them all."""
        is_crowd = len(frame.columns["id"]) > DETAILED_AGENTS > len(frame.records)
        return bool(self._expressions) or (is_crowd and len(frame.agents()) > len(frame.records))

    def check(self, frame: Frame, run: Run | None = None) -> Stop | None:
        """`run`, if given, has just made this frame's tick."""
        self.tick = frame.tick
        stops = [self._hit(point, frame, run) for point in self._holding]
        return next(filter(None, stops), None)

    def _hit(self, point: Breakpoint, frame: Frame, run: Run | None) -> Stop | None:
        if point.on == "event":
            return _event(point, frame, run)
        hits, holding, before = [], [_NOBODY], self._holding[point]
        for archetype in _archetypes(point, frame):
            ids = _members(point, frame, archetype)
            if len(ids) and point.on == "expression":
                values = self._expressions[point].ask(frame, run, archetype, ids)
                # Where it is not known this time, it is taken to be as it was.
                unknown = np.array([isinstance(value, Unknown) for value in values], bool)
                holds = np.array([_is_true(value) for value in values], bool)
                holding.append(ids[holds | (unknown & np.isin(ids, before))])
                hits += [(id, -1) for id in np.setdiff1d(ids[holds], before)[:1].tolist()]
            for node in _nodes(point, archetype) if len(ids) and point.on != "expression" else ():
                outcomes = _outcomes(frame, run, archetype, node, ids, point.on == "entry")
                if point.on == "entry":
                    ended = np.concatenate([outcomes[n] for n in (SUCCESS, FAILURE, INTERRUPTED)])
                    running = np.union1d(outcomes[RUNNING], np.intersect1d(before, ids))
                    holding.append(np.setdiff1d(running, ended))
                    ticked = np.concatenate([outcomes[n] for n in (RUNNING, SUCCESS, FAILURE)])
                    found = np.setdiff1d(ticked, before)
                else:
                    found = outcomes[_OUTCOMES[point.on]]
                hits += [(id, node.index) for id in found[:1].tolist()]
        self._holding[point] = np.concatenate(holding)
        if not hits:
            return None
        id, index = min(hits)
        archetype_hit = frame.archetype_of(id)
        if archetype_hit is None or index < 0:
            return Stop("breakpoint", f"{point.what} became true for {frame.label(id)}", id)
        words = f"{frame.label(id)} {_VERBS[point.on]} {archetype_hit.nodes[index].name}"
        return Stop("breakpoint", words, id, index)


def misspelling_warning(point: Breakpoint, frame: Frame, run: Run | None) -> str:
    """A warning for a breakpoint on an event that seems misspelt, or ""."""
    if point.on != "event":
        return ""
    if run is None:  # the code is elsewhere, and may emit anything
        nodes = (node for archetype in frame.scene.archetypes for node in archetype.nodes)
        known = [node.word for node in nodes if node.type == "emit"]
        close = [] if point.what in known else difflib.get_close_matches(point.what, known, 1)
        return f"No tree emits '{point.what}'. Did you mean '{close[0]}'?" if close else ""
    from bt_ai.authoring.mentions import Mentions  # a game that is served has no use for it

    try:
        Mentions(run.spec).require_event(point.what)
    except UsageError as error:
        return f"This breakpoint may never stop: {error}"
    return ""


def _is_true(value: Any) -> bool:
    try:
        return not isinstance(value, Unknown) and truth(value)
    except (TypeError, ValueError):
        return False


def _archetypes(point: Breakpoint, frame: Frame) -> list[ArchetypeInfo]:
    if own := frame.archetype_of(point.agent) if point.agent else None:
        return [own]
    return [c for c in frame.scene.archetypes if c.nodes and point.kind in ("", *c.names)]


def _members(point: Breakpoint, frame: Frame, archetype: ArchetypeInfo) -> Array:
    if point.agent:
        return np.array([point.agent]) if frame.archetype_of(point.agent) is archetype else _NOBODY
    ids: Array = frame.columns["id"][
        frame.columns["breed"] == frame.scene.archetypes.index(archetype)
    ]
    return ids


def _nodes(point: Breakpoint, archetype: ArchetypeInfo) -> list[NodeSpec]:
    """The node with that path, or else the first with that name."""
    if point.what in archetype.indices:
        return [archetype.nodes[archetype.indices[point.what]]]
    if any(node.name == point.what for node in archetype.nodes):
        return find_nodes(archetype.nodes, point.what)[:1]
    return []


def _running(frame: Frame, run: Run | None, archetype: ArchetypeInfo, node: NodeSpec) -> Array:
    if run is not None and archetype.name in run.groups:
        state = run.groups[archetype.name].engine.save().nodes.get(node.path)
        return np.array(state.running if state else (), np.int64)
    traces = (
        (id, trace_in(frame.records, id))
        for id in frame.records
        if frame.archetype_of(id) is archetype
    )
    return np.array([id for id, t in traces if t and node.index in t.running], np.int64)


def _outcomes(
    frame: Frame,
    run: Run | None,
    archetype: ArchetypeInfo,
    node: NodeSpec,
    ids: Array,
    let_in: bool,
) -> dict[int, Array]:
    """The agents that had each outcome. With `let_in`, being refused by a guard is no failure."""
    is_guarded = let_in and bool(_guards(node))
    if run is not None and len(frame.records) < len(ids) > 1:
        return _bulk_outcomes(run.groups[archetype.name].engine, node, is_guarded)
    lists: dict[int, list[int]] = {outcome: [] for outcome in range(4)}
    for id in (ids if run else np.intersect1d(ids, list(frame.records))).tolist():
        trace = trace_in(frame.records, id)
        if trace is None and run is not None:
            trace = run.groups[archetype.name].engine.trace(id)
        if trace is not None and trace.tick == frame.tick:
            for outcome in (outcome for index, outcome in trace.steps if index == node.index):
                if not (outcome == FAILURE and is_guarded and _refused(node, trace)):
                    lists[outcome].append(id)
    return {outcome: np.array(found, np.int64) for outcome, found in lists.items()}


def _bulk_outcomes(engine: Engine, node: NodeSpec, is_guarded: bool) -> dict[int, Array]:
    found = dict.fromkeys(range(4), _NOBODY) | engine.outcomes(node.index)
    if is_guarded and node.children:  # a child's result shows that the guards held
        below = [ids for child in node.children for ids in engine.outcomes(child).values()]
        found[FAILURE] = np.intersect1d(found[FAILURE], np.concatenate([_NOBODY, *below]))
    elif is_guarded:
        failed = found[FAILURE][:DETAILED_AGENTS]  # a trace for each of a crowd would take seconds
        let_in = [not _refused(node, trace) for trace in engine.traces(failed)]
        found[FAILURE] = failed[np.array(let_in, bool)]
    return found


def _guards(node: NodeSpec) -> list[Expr]:
    tests = (node.on.name if node.on else None, node.start_if, node.keep_while)
    return [test for test in tests if test is not None]


def _refused(node: NodeSpec, trace: Trace) -> bool:
    return any(trace.verdict(guard) is False for guard in _guards(node))


def _event(point: Breakpoint, frame: Frame, run: Run | None) -> Stop | None:
    if run is None:
        ids = [event.entity or 0 for event in frame.events if event.name == point.what]
    else:
        batches = run.world.log.at(frame.tick)
        ids = [id for batch in batches if batch.name == point.what for id in batch.ids.tolist()]
    for id in ids:
        archetype = frame.archetype_of(id)
        # One that has just been removed is no longer in the frame, so its kind cannot be told.
        is_of_kind = not point.kind or (point.kind in archetype.names if archetype else id > 0)
        if id == point.agent if point.agent else is_of_kind:
            about = f" of {frame.label(id)}" if id else ""
            return Stop("breakpoint", f"event {point.what}{about}", id if archetype else 0)
    return None
