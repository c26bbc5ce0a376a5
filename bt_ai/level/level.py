"""`bt_ai.Level`: a level's walls and floor, for a game that has a world of its own."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import numpy as np

from bt_ai.errors import UsageError
from bt_ai.language import catalogue
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.level.layout import DEFAULT_TILE, XY, Layout
from bt_ai.level.plans import rows_of
from bt_ai.level.reader import LevelOptions, read_level_file, read_level_rows
from bt_ai.world.barriers import Barriers
from bt_ai.world.geometry import Array
from bt_ai.world.routes.cache import PathFinders


class Level:
    """A level's walls, floor, places and paths, for a game that has a world of its own.

    Made by `Level.load` or `Level.from_rows`. (0, 0) is its top left, and y points down.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    @functools.cached_property
    def _barriers(self) -> Barriers:
        return Barriers(self._layout.walls)

    @functools.cached_property
    def _finders(self) -> PathFinders:
        return PathFinders(self._barriers, np.array(self.size, float), "bounce", self._layout)

    @classmethod
    def load(
        cls, file: str | Path, solid: str | Iterable[str] | None = None, tile: float | None = None
    ) -> Level:
        """Read a plan, a Tiled map or a Moving AI map. Raises LoadError.

        `solid` and `tile` are as in a scenario's `map`. Any other mark of a plan is floor.
        """
        path = catalogue.locate(file)
        at = Position(str(path), line=0, column=0)
        options = _options(solid, tile, at)
        return cls(_read(lambda report: read_level_file(path, at, options, report)))

    @classmethod
    def from_rows(
        cls,
        rows: str | Iterable[str],
        tile: float = DEFAULT_TILE,
        solid: str | Iterable[str] | None = None,
    ) -> Level:
        """From the lines of a plan, in which `#` and the marks in `solid` block."""
        lines = rows.splitlines() if isinstance(rows, str) else list(rows)
        if not all(isinstance(line, str) for line in lines):
            raise UsageError("each of a level's rows must be text, such as '#..#'")
        text, at = "\n".join(line.strip("\ufeff\r\n") for line in lines), Position("<rows>")
        options = _options(solid, tile, at)
        return cls(_read(lambda report: read_level_rows(rows_of(text, at), at, options, report)))

    @property
    def size(self) -> XY:
        """Its width and height."""
        return self._layout.size

    @property
    def walls(self) -> list[tuple[XY, XY]]:
        """Each edge of the floor as its two ends, as `serve` and `record` take them."""
        return [((x1, y1), (x2, y2)) for x1, y1, x2, y2 in self._layout.walls.tolist()]

    @property
    def places(self) -> Mapping[str, XY]:
        """A Tiled map's named points."""
        return MappingProxyType(self._layout.places)

    @property
    def paths(self) -> Mapping[str, tuple[XY, ...]]:
        """A Tiled map's named polylines."""
        return MappingProxyType(self._layout.paths)

    def is_solid(self, point: Sequence[float]) -> bool:
        """Whether a point is in a solid tile or shape, or outside the level."""
        return bool(self._layout.solid_at(_as_points(point))[0])

    def clear_line(self, a: Sequence[float], b: Sequence[float]) -> bool:
        """Whether both points are on the floor, with no wall between them."""
        ends = _as_points(a, b)
        if self._layout.solid_at(ends).any():
            return False
        return bool(self._barriers.cast(ends[:1], ends[1:] - ends[:1])[1][0] < 0)

    def path(
        self, start: Sequence[float], goal: Sequence[float], radius: float = 0
    ) -> list[XY] | None:
        """The corners of a short way from `start` to `goal`, both included; or None.

        A body of `radius` that walks it touches no wall. If the goal is nearer to a wall than that,
        the way ends as near to it as the body can stand.
        """
        ends = _as_points(start, goal)
        if not (isinstance(radius, int | float | np.number) and 0 <= radius < 1e15):
            raise UsageError(f"'radius' must be a number from 0, not {radius!r}")
        if self._layout.solid_at(ends).any():
            return None
        way = self._finders.get(float(radius)).path(*ends)
        return None if way is None else [(x, y) for x, y in way.tolist()]


def _as_points(*points: Sequence[float]) -> Array:
    try:
        array = np.array([[float(x), float(y)] for x, y in points])
    except (TypeError, ValueError):
        array = np.array([math.nan])
    if np.isnan(array).any():
        raise UsageError(
            f"a point must be two numbers, (x, y), not {' or '.join(map(repr, points))}"
        )
    return array


def _options(solid: str | Iterable[str] | None, tile: float | None, at: Position) -> LevelOptions:
    if tile is not None and not (isinstance(tile, int | float | np.number) and 0 < tile < 1e15):
        raise UsageError(f"'tile' must be a number above 0, not {tile!r}")
    names = [solid] if isinstance(solid, str) else solid
    marks = None if names is None else dict.fromkeys(map(str, names), at)
    return LevelOptions(None if tile is None else float(tile), marks)


def _read(read: Callable[[Report], Layout]) -> Layout:
    report = Report()
    try:
        layout = read(report)
    except Fault as fault:
        raise report.abort(fault.at, fault.message, fault.fix) from None
    report.raise_errors()
    return layout
