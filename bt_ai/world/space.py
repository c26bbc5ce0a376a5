"""Where things are in a world: offsets across its edges, neighbours, walls and paths."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from bt_ai.world import neighbours
from bt_ai.world.acceleration import FAST_FROM, is_numba_wanted, numba_kernels
from bt_ai.world.barriers import Barriers
from bt_ai.world.geometry import Array, direction
from bt_ai.world.neighbours import Pairs
from bt_ai.world.routes.cache import PathFinders
from bt_ai.world.rows import Rows
from bt_ai.world.sums import NeighbourSums, neighbour_sums
from bt_ai.world.tile_map import TileMap

CLOSED_DOORS = "navigation.closed_doors"
"""The key in `state` of the segments of closed doors, as rows of id, x1, y1, x2, y2."""


class Space(Rows):
    """The part of a World that answers questions about places."""

    def __init__(self, size: Iterable[float], edges: str, rate: float) -> None:
        super().__init__(rate)
        self.size: Array = np.array(list(size), float)
        self.edges = edges
        self.walls: Array = np.empty((0, 4))
        """Rows of x1, y1, x2, y2."""
        self.level: TileMap | None = None
        """The scenario's map, if it has one."""
        self._wants_numba = is_numba_wanted()
        self._tiled, self._tiled_from = np.empty((0, 2)), self.size
        self._barriers: tuple[list[bytes], Barriers] | None = None
        self._path_finders: tuple[list[object], PathFinders] | None = None

    def _fast(self) -> ModuleType | None:
        """The module of numba kernels, if a world of this size uses them."""
        return numba_kernels() if self._wants_numba and self._table.count >= FAST_FROM else None

    @property
    def period(self) -> Array | None:
        """The size, if the edges wrap."""
        return self.size if self.edges == "wrap" else None

    @property
    def barriers(self) -> Barriers:
        """The index of walls, obstacles and closed doors as they now are. Ask it by `raycast`."""
        rows, doors = self.rows("obstacle"), self.state.get(CLOSED_DOORS)
        parts = [np.asarray(self.walls), self.size[: 2 * (self.edges == "wrap")]]
        parts += [self.id[rows], self.position[rows], self.radius[rows]] if len(rows) else []
        key = [part.tobytes() for part in parts] + ([] if doors is None else [doors.tobytes()])
        if self._barriers is None or self._barriers[0] != key:
            obstacles = np.column_stack(parts[2:]) if len(rows) else None
            self._barriers = key, Barriers(self.walls, doors, obstacles, self.period)
        return self._barriers[1]

    @property
    def path_finders(self) -> PathFinders:
        """Ways round the walls, and round the obstacles that are at rest."""
        rows = self.rows("obstacle")
        rows = rows[~self.velocity[rows].any(axis=1)] if len(rows) else rows
        parts = [np.asarray(self.walls), self.size]
        parts += [self.id[rows], self.position[rows], self.radius[rows]] if len(rows) else []
        key = [*[part.tobytes() for part in parts], self.edges, id(self.level)]
        if self._path_finders is None or self._path_finders[0] != key:
            obstacles = np.column_stack(parts[2:]) if len(rows) else None
            barriers = Barriers(self.walls, None, obstacles, self.period)
            self._path_finders = key, PathFinders(barriers, self.size, self.edges, self.level)
        return self._path_finders[1]

    def offset(self, rows: Array, places: ArrayLike) -> Array:
        """From each row to its place, the short way round."""
        offset: Array = places - self.position.take(rows, axis=0)
        if self.edges == "wrap":
            size = self._sizes(len(offset)) if offset.ndim == 2 else self.size
            offset -= size * np.rint(offset / size)
        return offset

    def _sizes(self, count: int) -> Array:
        """The size, once for each of some rows: numpy is slow to broadcast over an axis of two."""
        if len(self._tiled) < count or self._tiled_from is not self.size:
            self._tiled, self._tiled_from = np.tile(self.size, (count + count // 4, 1)), self.size
        return self._tiled[:count]

    def facing(self, rows: Array) -> Array:
        """Each row's heading as a vector of length 1."""
        if 4 * len(rows) < self._table.count:
            return direction(self.heading[rows])
        return self.cached("facing", lambda: direction(self.heading)).take(rows, axis=0)

    def neighbours(
        self, rows: Array, among: str | Array, radius: float, most: int | None = None
    ) -> Pairs:
        """All of a kind, or of some rows, within `radius` of each row, but for itself.

        To bound the work in a crush, only the `most` oldest in each cell of the grid are seen.
        """
        return neighbours.within(self, rows, self.rows(among), radius, most)

    def count_near(
        self, rows: Array, among: str | Array, radius: float, up_to: float = np.inf
    ) -> Array:
        """How many `neighbours` each has. Counting only `up_to` some number is quick in a crush."""
        return neighbours.count(self, rows, self.rows(among), radius, up_to)

    def neighbour_sums(
        self,
        rows: Array,
        among: str | Array,
        radius: float,
        view: float = 360,
        close: float = 0,
        most: int | None = None,
    ) -> NeighbourSums:
        """Sums over the `neighbours` inside a field of view `view` degrees wide."""
        sizes = float(radius), float(view), float(close)
        return neighbour_sums(self, rows, self.rows(among), *sizes, most)

    def nearest(self, rows: Array, among: str | Array) -> Array:
        """The nearest other row of a kind, or of some sorted rows, to each row; or -1."""
        return neighbours.nearest(self.position, rows, self.rows(among), self.period)

    def nearest_to(self, row: int, among: list[int]) -> int:
        """As `nearest` for one row and a sorted list of rows, but it gives an id, or 0."""
        arrays, period = self._table.arrays, self.size if self.edges == "wrap" else None
        if len(among) <= neighbours.FEW_TARGETS:
            found = neighbours.nearest_of_few(arrays["position"], row, among, period)
        else:
            found = self.nearest(np.array([row]), np.array(among)).item()
        return 0 if found < 0 else arrays["id"].item(found)
