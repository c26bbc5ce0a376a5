"""What a level holds, whichever kind of file it was read from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.level import outlines
from bt_ai.world.geometry import Array

XY: TypeAlias = tuple[float, float]
Property: TypeAlias = "bool | float | str | XY | list[Property] | dict[str, Property] | None"
DEFAULT_TILE = 32.0


@dataclass(frozen=True)
class Marker:
    """A mark of a plan, or a Tiled object, for which a scenario's legend says what appears."""

    label: str
    """Its key in the legend."""
    at: Position
    point: XY
    heading: float | None = None
    properties: Mapping[str, Property] = field(default_factory=dict)
    span: float = 0
    """The longer side of an object that has a size."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A level's solid tiles and shapes, and what is marked on its floor. All in world units."""

    tile: XY
    solid: Array
    """A flag for each tile, by row and column."""
    shapes: tuple[Array, ...] = ()
    """The corners of each solid polygon that is not on the grid."""
    fences: tuple[Array, ...] = ()
    """The points of each wall that is a line, with no inside."""
    markers: tuple[Marker, ...] = ()
    places: Mapping[str, XY] = field(default_factory=dict)
    paths: Mapping[str, tuple[XY, ...]] = field(default_factory=dict)
    ignored: tuple[tuple[Position, str, str], ...] = ()
    """What the file holds that has no effect: where, what, and how to give it one."""

    @property
    def size(self) -> XY:
        rows, columns = self.solid.shape
        return columns * self.tile[0], rows * self.tile[1]

    @cached_property
    def walls(self) -> Array:
        """Every edge between floor and what is solid or outside, in rows of x1, y1, x2, y2."""
        lines = [*self.fences, *(np.vstack([shape, shape[:1]]) for shape in self.shapes)]
        segments = [np.hstack([line[:-1], line[1:]]) for line in lines]
        walls = np.vstack([outlines.edges(self.solid) * np.tile(self.tile, 2), *segments])
        kept: Array = walls[(walls[:, :2] != walls[:, 2:]).any(axis=1)]
        return kept

    def solid_at(self, points: Array) -> Array:
        """Whether each point is in a solid tile or shape, or outside the level."""
        is_within = ((points >= 0) & (points < self.size)).all(axis=1)
        last = np.array(self.solid.shape[::-1]) - 1
        tiles = np.minimum((points[is_within] // self.tile).astype(int), last)
        solid: Array = np.ones(len(points), bool)
        solid[is_within] = self.solid[tiles[:, 1], tiles[:, 0]]
        if self.shapes:
            solid |= outlines.inside_any(self.shapes, self._bounds, points)
        return solid

    @cached_property
    def _bounds(self) -> Array:
        return np.array([[*shape.min(axis=0), *shape.max(axis=0)] for shape in self.shapes])

    def floor_in(self, area: Array) -> Array:
        """One point of floor in each tile that overlaps x1, y1, x2, y2, near its centre."""
        low, high = np.minimum(area[:2], area[2:]), np.maximum(area[:2], area[2:])
        centres = (np.argwhere(~self.solid)[:, ::-1] + 0.5) * self.tile
        points = np.clip(centres, low, high)
        points = points[(np.abs(points - centres) <= np.divide(self.tile, 2)).all(axis=1)]
        floor: Array = points[~self.solid_at(points)]
        return floor


def check_extent(columns: int, rows: int, at: Position) -> None:
    """Refuses a grid that is empty or too large, before any memory is taken for it."""
    if columns < 1 or rows < 1:
        raise Fault(at, "the level is empty", "Give it at least one tile.")
    if columns * rows > limits.LEVEL_TILES:
        message = f"the level has {columns:,} x {rows:,} tiles, more than {limits.LEVEL_TILES:,}"
        raise Fault(at, message, "Make it smaller.")
