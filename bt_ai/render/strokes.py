"""A frame as coloured line segments in world units, for pictures and the debugger alike."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

import numpy as np

from bt_ai.declarations.looks import Overlay, Shape
from bt_ai.frames.frame import ArchetypeInfo, Frame, SceneInfo
from bt_ai.world.geometry import Array, direction

BRANCH_COLOURS = (
    "#ff6b81", "#ff7ae0", "#ffa94d", "#5cd0ff", "#a08cff",
    "#5df2c6", "#e4f06a", "#f0f3ff", "#4d8dff", "#d9a38a",
)  # fmt: skip
BACKGROUND, WALL, PLAIN, ASLEEP_COLOUR = "#05070d", "#4f7dff", "#8a93a8", "#454c60"


class Strokes(NamedTuple):
    """Line segments of one colour, with the label that a legend gives them."""

    colour: str
    segments: Array
    """Shape (n, 2, 2): each segment's two ends."""
    label: str


def branch_colours(scene: SceneInfo) -> dict[str, str]:
    """A colour for each branch's name, in one order for the whole scenario."""
    return dict(zip(scene.coloured_branches, itertools.cycle(BRANCH_COLOURS)))


def coloured_rows(
    scene: SceneInfo, frame: Frame
) -> Iterator[tuple[ArchetypeInfo, str, str, Array]]:
    """The entities in play, grouped as (archetype, colour, label, rows).

    An archetype with no colour of its own is split by branch.
    """
    columns, colours = frame.columns, branch_colours(scene)
    for number in np.unique(columns["breed"]).tolist():
        archetype = scene.archetypes[number]
        rows = np.flatnonzero((columns["breed"] == number) & columns["present"])
        state = np.where(
            columns["asleep"][rows], -2, -1 if archetype.look.colour else columns["branch"][rows]
        )
        for place in np.unique(state).tolist():
            if place == -2:
                colour, label = ASLEEP_COLOUR, "asleep"
            elif 0 <= place < len(archetype.branches):
                colour, label = colours[archetype.branches[place]], archetype.branches[place]
            else:
                colour, label = archetype.look.colour or PLAIN, archetype.kind
            yield archetype, colour, label, rows[state == place]


def outlines(shape: Shape, frame: Frame, rows: Array) -> Array:
    ends = np.array([pair for line in shape for pair in itertools.pairwise(line)], float)
    nose = direction(frame.columns["heading"][rows]) * frame.columns["radius"][rows, None]
    nose, side = nose[:, None, None], (nose[:, ::-1] * (-1, 1))[:, None, None]
    placed = (
        ends[..., :1] * nose + ends[..., 1:] * side + frame.columns["position"][rows, None, None]
    )
    segments: Array = placed.reshape(-1, 2, 2)
    return segments


def body_strokes(scene: SceneInfo, frame: Frame) -> Iterator[Strokes]:
    if len(frame.walls):
        yield Strokes(WALL, frame.walls.reshape(-1, 2, 2), "")
    for archetype, colour, label, rows in coloured_rows(scene, frame):
        yield Strokes(colour, outlines(archetype.look.shape, frame, rows), label)


def overlay_strokes(scene: SceneInfo, frame: Frame, selected: int = 0) -> Iterator[Strokes]:
    """All overlays but fields: those of the scene, and those of the entity with the id given."""
    columns = frame.columns
    for overlay in scene.overlays:
        if overlay.type == "segments":
            segments = _stated_segments(overlay, frame, selected)
        elif overlay.type != "field":
            kinds = np.array(
                [overlay.kind in ("", *archetype.names) for archetype in scene.archetypes]
            )
            shown = columns["present"] & kinds[columns["breed"]]
            rows = np.flatnonzero(shown if overlay.always else shown & (columns["id"] == selected))
            if overlay.type in ("bar", "halo"):
                yield from _gauges(
                    overlay, frame, rows, _values(overlay.source, scene, frame, rows)
                )
                continue
            segments = _overlay_segments(overlay, scene, frame, rows) if len(rows) else ()
        else:
            continue
        ends = np.asarray(segments, float).reshape(-1, 2, 2)
        if len(ends := ends[np.isfinite(ends).all(axis=(1, 2))]):
            yield Strokes(overlay.colour, ends, overlay.label)


def _gauges(overlay: Overlay, frame: Frame, rows: Array, values: Array) -> Iterator[Strokes]:
    """Bars or halos, which stand just clear of each body."""
    if values.ndim != 1:
        return
    rows, values = rows[values >= 0], values[values >= 0]
    centres, radii = frame.columns["position"][rows], frame.columns["radius"][rows, None]
    if overlay.type == "halo":
        rims = direction(np.linspace(0, 360, 13 if len(rows) < 2_000 else 5))
        corners = centres[:, None] + 1.45 * radii[:, None] * rims
        rings = np.stack([corners[:, :-1], corners[:, 1:]], axis=2)
        for colour in np.unique(values.clip(0, 0xFFFFFF)).tolist():
            yield Strokes(
                f"#{int(colour):06x}", rings[values == colour].reshape(-1, 2, 2), overlay.label
            )
    elif len(rows):
        left, width = centres + radii * (-1.2, -1.9), radii * (2.4, 0)
        level = left + width * np.minimum(values, 1)[:, None]
        if (values < 1).any():
            yield Strokes(ASLEEP_COLOUR, np.stack([level, left + width], axis=1)[values < 1], "")
        yield Strokes(overlay.colour, np.stack([left, level], axis=1), overlay.label)


def fields(scene: SceneInfo, frame: Frame) -> Iterator[tuple[str, Array]]:
    """Each field overlay's colour, and its strength from 0 to 1 as a grid [y, x]."""
    for overlay in scene.overlays:
        grid = frame.state.get(overlay.source) if overlay.type == "field" else None
        if grid is not None and grid.ndim == 2 and grid.size:
            yield overlay.colour, np.clip(grid / overlay.scale, 0, 1)


def _stated_segments(overlay: Overlay, frame: Frame, selected: int) -> Array | tuple[()]:
    rows = frame.state.get(overlay.source)
    if rows is None or not (overlay.always or selected):
        return ()
    if rows.ndim == 2 and rows.shape[1] == 5:  # each row starts with the id of its owner
        return rows[:, 1:] if overlay.always else rows[rows[:, 0] == selected, 1:]
    return rows if rows.size % 4 == 0 else ()


def is_finite(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and abs(value) < 1e300


def _values(source: str | float, scene: SceneInfo, frame: Frame, rows: Array) -> Array:
    if not isinstance(source, str):
        return np.full(len(rows), source)
    if (values := frame.values(source, rows)) is not None:
        return values
    params = (
        frame.params.get(archetype.name, archetype.params).get(source)
        for archetype in scene.archetypes
    )
    by_archetype: Array = np.array(
        [value if is_finite(value) else np.nan for value in params], float
    )
    return by_archetype.take(frame.columns["breed"][rows])


def _overlay_segments(overlay: Overlay, scene: SceneInfo, frame: Frame, rows: Array) -> Array:
    columns, values = frame.columns, _values(overlay.source, scene, frame, rows)
    origin = columns["position"][rows]
    if (values.ndim == 2) != (overlay.type in ("mark", "vector")):  # the frame lacks its column
        return np.empty((0, 2, 2))
    if overlay.type == "ring":
        return arcs(
            origin, values, columns["heading"][rows], _values(overlay.arc, scene, frame, rows)
        )
    if overlay.type == "mark":
        arms = np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]]) * max(scene.size) / 160
        crosses: Array = values[:, None, None] + arms
        return crosses
    if overlay.type == "link":
        found = np.minimum(columns["id"].searchsorted(values), len(columns["id"]) - 1)
        offset = np.where(
            (columns["id"][found] == values)[:, None], columns["position"][found] - origin, 0
        )
        offset = shortest_offset(scene, offset)
    elif overlay.type == "ray":
        offset = direction(columns["heading"][rows]) * values[:, None]
    else:
        offset = values * overlay.scale
    segments: Array = np.stack([origin, origin + offset], axis=1)[offset.any(axis=1)]
    return segments


def shortest_offset(scene: SceneInfo, offset: Array) -> Array:
    """The offset itself, or in a world that wraps the shortest one to the same place."""
    if scene.edges != "wrap":
        return offset
    wrapped: Array = offset - np.rint(offset / scene.size) * scene.size
    return wrapped


def arcs(centres: Array, radii: Array, headings: Array, spans: Array) -> Array:
    """Circles, or sectors where the span is under 360 degrees."""
    spans = np.where(spans < 360, spans, 360)[:, None]
    rim = direction(headings[:, None] + spans * np.linspace(-0.5, 0.5, 49))
    rim = centres[:, None] + rim * np.where(np.isfinite(radii), radii, np.nan)[:, None, None]
    hub = np.where((spans < 360)[..., None], centres[:, None], np.nan)
    outline = np.concatenate([hub, rim, hub], axis=1)
    return np.stack([outline[:, :-1], outline[:, 1:]], axis=2).reshape(-1, 2, 2)
