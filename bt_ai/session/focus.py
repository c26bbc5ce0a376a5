"""The marks drawn round the selected agent, and the paths that agents took before a rewind."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bt_ai.batches import Array
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import Error
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame, SceneInfo, SentMessage
from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.plain import show
from bt_ai.recording.history import History
from bt_ai.render.candidates import candidate_strokes, candidates_of
from bt_ai.render.strokes import Strokes, arcs, is_finite, shortest_offset
from bt_ai.session import world_marks
from bt_ai.session.protocol import Aim, Focus, Ring
from bt_ai.session.timelines import Timelines

_TRAIL_SECONDS, _GHOST_SECONDS = 3, 10
_GHOST_POINTS, _GHOST_CHUNKS, _MOST_GHOSTS = 150, 40, 100
_VECTOR_SECONDS = 0.5
_COLOURS = {"trail": "#5a6480", "aim": "#f0f3ff", "velocity": "#5df2c6", "steering": "#ffa94d"}
_RING_COLOURS = ("#b8566a", "#4f93c4", "#b89a45", "#8a70c8", "#4aa583", "#b866a8")
_DIRECTION_WORDS = ("way", "direction", "velocity", "offset", "step")
_RANGE_WORDS = ("radius", "range", "within", "reach")


def focus_of(
    frame: Frame, id: int, record: AgentRecord | None, timelines: Timelines, history: History
) -> Focus | None:
    archetype, row, columns = frame.archetype_of(id), frame.row(id), frame.columns
    if archetype is None or not frame.scene.has_world:
        return None
    names = ("velocity", "steer", "steer_weight")
    velocity, steer, weight = (frame.values(name, np.array([row])) for name in names)
    vectors = {} if velocity is None else {"velocity": _pair(velocity[0])}
    if steer is not None and weight is not None and weight[0] > 0:
        vectors["steering"] = _pair(steer[0] / weight[0])
    first = frame.tick - math.ceil(_TRAIL_SECONDS * frame.scene.rate)
    trail = [columns["position"][row : row + 1]]
    for strip, end in timelines.strips(id, first, frame.tick, 0.002):
        if strip is None:
            break
        shown = strip.ticks.searchsorted([first, min(end, frame.tick - 1) + 1]).tolist()
        trail.append(strip.positions[shown[0] : shown[1]])
    return Focus(
        _pair(columns["position"][row]),
        list(_aims(frame, record)) if record else (),
        vectors,
        _rings(archetype, frame.params.get(archetype.name, archetype.params), record),
        path_segments(frame.scene, np.concatenate(trail[::-1])),
        candidates_of(frame, id),
        world_marks.arrows_of(frame, id, _recent_messages(frame, history)),
        record.drawings if record else (),
    )


def _recent_messages(frame: Frame, history: History) -> list[SentMessage]:
    if not frame.scene.has_listeners:
        return []
    first = frame.tick - math.ceil(world_marks.ARROW_SECONDS * frame.scene.rate)
    try:
        return [*history.messages(first, frame.tick - 1), *frame.messages]
    except Error:  # an earlier part of a recording is damaged, which the timeline tells
        return list(frame.messages)


def _pair(point: Array | tuple[float, ...]) -> tuple[float, float]:
    return float(point[0]), float(point[1])


def _aims(frame: Frame, record: AgentRecord) -> Iterator[Aim]:
    for order in record.orders:
        for name, value in order.arguments.items():
            if name.endswith(_DIRECTION_WORDS):
                continue
            if isinstance(value, EntityRef) and (row := frame.row(value.id)) >= 0:
                place = _pair(frame.columns["position"][row])
                yield Aim(f"{order.name} {show(value)}", place, value.id)
            elif isinstance(value, tuple) and len(value) == 2 and all(map(is_finite, value)):
                yield Aim(f"{order.name} {show(value)}", _pair(value))


def _rings(
    archetype: ArchetypeInfo, params: Mapping[str, Any], record: AgentRecord | None
) -> list[Ring]:
    seen = record.trace.seen if record else {}
    rings: dict[str, Ring] = {}
    for node in archetype.nodes:
        tests = (node.start_if, node.keep_while, node.test)
        for test in (part for root in tests if root for part in root.walk()):
            noted = seen.get(test.slot)
            noted = noted if isinstance(noted, tuple) and len(noted) > 1 else None
            for side, limit in _limits(test):
                radius = params.get(limit.value) if limit.op == "param" else limit.value
                radius = noted[side] if noted and 0 < side < len(noted) else radius
                if is_finite(radius) and radius > 0:
                    label = show(radius) if limit.literal else f"{limit.text} {show(radius)}"
                    ring = Ring(label, float(radius), node.index, bool(noted[0]) if noted else None)
                    if label not in rings or (noted and not rings[label].holds):
                        rings[label] = ring
    return list(rings.values())


def _limits(test: Expr) -> Iterator[tuple[int, Expr]]:
    """The limits with which a test compares a distance, each with its place in the seen values."""
    if test.op in COMPARISONS:
        for side, (one, other) in enumerate([test.args[::-1], test.args], 1):
            if one.op == "call" and str(one.value).endswith("distance"):
                yield side, other
    elif test.op in ("call", "query"):
        for name, argument in zip(test.names, test.args, strict=False):
            if name.endswith(_RANGE_WORDS):
                yield 0, argument


def path_segments(scene: SceneInfo, points: Array) -> Array:
    """The segments between points, leaving out those across a wrapped edge or a leap."""
    segments: Array = np.stack([points[:-1], points[1:]], axis=1)
    is_short = (np.abs(np.diff(points, axis=0)) < np.array(scene.size) / 4).all(axis=1)
    return segments.compress(is_short, axis=0)


def future_paths(history: History, frame: Frame, selected: int) -> dict[int, Array]:
    """Where the agents went after a frame; in a crowd, those nearest to the selected one."""
    ids, scene = frame.agents(), frame.scene
    if len(ids) > _MOST_GHOSTS:
        places = frame.columns["position"][frame.columns["id"].searchsorted(ids)]
        centre = frame.columns["position"][max(0, frame.row(selected))]
        ids = np.sort(ids[np.hypot(*(places - centre).T).argsort()[:_MOST_GHOSTS]])
    last = frame.tick + math.ceil(_GHOST_SECONDS * scene.rate)
    if len(chunks := history.between(frame.tick, last)) > _GHOST_CHUNKS:
        last = chunks[_GHOST_CHUNKS].last
    every = 1 + (min(last, history.last) - frame.tick) // _GHOST_POINTS
    points = []
    for each in itertools.chain([frame], history.frames(frame.tick + 1, last, every)):
        known = each.columns["id"]
        if len(known):
            rows = known.searchsorted(ids).clip(max=len(known) - 1)
            is_there = (known[rows] == ids) & each.columns["present"][rows]
            points.append(np.where(is_there[:, None], each.columns["position"][rows], np.nan))
    paths = np.stack(points, axis=1) if points else ()
    return {id: path_segments(scene, path) for id, path in zip(ids.tolist(), paths, strict=False)}


def strokes(scene: SceneInfo, focus: Focus) -> Iterator[Strokes]:
    here = np.array(focus.position)
    yield from world_marks.strokes(scene, focus)
    if len(focus.trail):
        yield Strokes(_COLOURS["trail"], focus.trail, "trail")
    for ring, colour in zip(focus.rings, itertools.cycle(_RING_COLOURS)):
        circle = arcs(here[None], np.array([ring.radius]), np.zeros(1), np.array([360.0]))
        yield Strokes(colour, circle[1:-1], ring.label)
    yield from candidate_strokes(focus.candidates)
    for aim in focus.aims:
        offset = shortest_offset(scene, np.array(aim.position) - here)
        yield Strokes(_COLOURS["aim"], np.array([[here, here + offset]]), aim.label)
    for label, (x, y) in focus.vectors.items():
        along, across = np.array([[x, y], [-y, x]]) * _VECTOR_SECONDS
        tip = here + along
        barbs = [[tip - 0.15 * along + side * 0.08 * across, tip] for side in (-1, 1)]
        if (x or y) and np.isfinite(tip).all():
            yield Strokes(_COLOURS[label], np.array([[here, tip], *barbs]), label)
