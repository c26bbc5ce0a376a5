"""A graph of places where a body of one radius can stand, joined where it can walk straight.

Its nodes are a lattice: a map's tile centres, or else an even grid. Where the lattice could miss a
way, further nodes follow the outline of each barrier at the body's radius.
"""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING

import numpy as np

from bt_ai.world.barriers import SLACK, Barriers
from bt_ai.world.geometry import Array, direction, heading_of, length, scaled, short_way, vectors
from bt_ai.world.segment_grid import runs
from bt_ai.world.tile_map import TileMap

if TYPE_CHECKING:
    from scipy.spatial import KDTree

Point = tuple[float, float]
_FEWEST_CELLS, _MOST_CELLS = 1024, 65_536
_MOST_SIDE_NODES = 60_000
_BULGE = 0.02
"""How much further than the radius an outline may stand off, as a share of it."""


class Roadmap:
    """A graph of the places where a body of one radius can stand, for path finding.

    The first `cells` nodes are the lattice, row by row. Doors play no part in it.
    """

    def __init__(
        self, barriers: Barriers, radius: float, size: Array, edges: str, level: TileMap | None
    ) -> None:
        self.barriers, self.radius, self.size, self.level = barriers, radius, size, level
        self.period = barriers.period
        self.is_bounded = edges == "bounce" or (level is not None and edges != "wrap")
        self._lay_lattice(edges)
        self.cells = int(self.shape.prod())
        self.spacing = float(self.cell.max())
        self.cell_reach = radius + float(length(self.cell)) / 2
        """A barrier further than this from a cell's centre is in nobody's way within the cell."""
        rows, columns = np.divmod(np.arange(self.cells), self.shape[0])
        lattice = self.corner + (vectors(columns, rows) + 0.5) * self.cell
        awkward = self._awkward_barriers()
        outline, chain = self._outlines(awkward)
        self.points: Array = self.wrapped(np.concatenate([lattice, outline]))
        room = barriers.clearance(self.points, self.cell_reach)
        self.is_free: Array = (room >= radius - SLACK) & self.is_floor(self.points)
        self.is_plain: Array = self.is_free[: self.cells].copy()
        """For each cell: a body anywhere in it can walk straight to its node."""
        if len(awkward):
            self.is_plain &= np.isinf(awkward.clearance(lattice, self.cell_reach))
        self._join(room, chain + self.cells)

    def offset(self, origins: Array, places: Array) -> Array:
        """From each origin to its place, the short way round."""
        offset: Array = places - origins
        if self.period is not None:
            offset -= self.period * np.rint(offset / self.period)
        return offset

    def offset_one(self, origin: Point, place: Point) -> Point:
        dx, dy = place[0] - origin[0], place[1] - origin[1]
        if self.period is None:
            return dx, dy
        width, height = self.period.tolist()
        return short_way(dx, width), short_way(dy, height)

    def point_of(self, node: int) -> Point:
        return self.points.item(node, 0), self.points.item(node, 1)

    def wrapped(self, points: Array) -> Array:
        return points if self.period is None else points % self.period % self.period

    def is_floor(self, points: Array) -> Array:
        """Whether each point is inside the world, and in no solid tile or shape."""
        if self.level is not None:
            return ~self.level.solid_at(points)
        return self.is_inside(points)

    def is_inside(self, points: Array) -> Array:
        if not self.is_bounded:
            return np.ones(len(points), bool)
        x, y = points.T
        inside: Array = (x >= 0) & (x <= self.size[0]) & (y >= 0) & (y <= self.size[1])
        return inside

    def cells_of(self, points: Array) -> Array:
        """The cell that holds each point, or the nearest."""
        column, row = (
            np.clip((points[:, n] - self.corner[n]) / self.cell[n], 0, self.shape[n] - 1)
            for n in (0, 1)
        )
        cells: Array = row.astype(np.int64) * self.shape[0] + column.astype(np.int64)
        return cells

    def cell_of(self, x: float, y: float) -> int:
        """As `cells_of` for one point, but -1 outside the lattice."""
        (left, top), (width, height), (columns, rows) = self._frame
        column, row = (x - left) / width, (y - top) / height
        return int(row) * columns + int(column) if 0 <= column < columns and 0 <= row < rows else -1

    def nearest_nodes(self, points: Array, count: int) -> Array:
        """For each point, a row of the free nodes nearest to it, the nearest first."""
        tree, free = self._tree
        if not len(free):
            return np.empty((len(points), 0), np.int64)
        found: Array = free[tree.query(points, k=range(1, min(count, len(free)) + 1))[1]]
        return found

    @functools.cached_property
    def _tree(self) -> tuple[KDTree, Array]:
        from scipy.spatial import KDTree

        free = np.flatnonzero(self.is_free)
        return KDTree(self.points[free], boxsize=self.period, balanced_tree=False), free

    def _lay_lattice(self, edges: str) -> None:
        barriers, self.corner, span = self.barriers, np.zeros(2), self.size
        if self.level is not None:
            self.cell, self.shape = (
                np.array(self.level.tile),
                np.array(self.level.solid.shape[::-1]),
            )
        else:
            if edges == "open":  # all that is in the way, with room to walk round it
                ends = np.array(
                    [[barriers.x, barriers.x + barriers.dx], [barriers.y, barriers.y + barriers.dy]]
                )
                low = (ends - barriers.radius).min(axis=(1, 2), initial=0)
                high = np.maximum((ends + barriers.radius).max(axis=(1, 2), initial=0), self.size)
                margin = 2 * self.radius + (high - low).max() / 12
                self.corner, span = low - margin, high - low + 2 * margin
            count = min(max(8 * barriers.originals, _FEWEST_CELLS), _MOST_CELLS)
            side = max(math.sqrt(span[0]) * math.sqrt(span[1] / count), span.max() / count)
            self.shape = np.maximum(np.ceil(span / side), 3).astype(np.int64)
            self.cell = span / self.shape
        self._frame = (self.corner.tolist(), self.cell.tolist(), self.shape.tolist())

    def _awkward_barriers(self) -> Barriers:
        """All but the walls on the edges of tiles, past which a body that fits a tile can walk."""
        walls = self.barriers.walls
        if self.level is not None and 2 * self.radius <= self.cell.min():
            in_tiles = walls / np.tile(self.cell, 2)
            is_square = (walls[:, :2] == walls[:, 2:]).any(axis=1)
            walls = walls[~(is_square & (np.abs(in_tiles - np.rint(in_tiles)) < 1e-9).all(axis=1))]
        return Barriers(walls, None, self.barriers.obstacles, self.period)

    def _outlines(self, awkward: Barriers) -> tuple[Array, Array]:
        """A closed ring of points round each barrier, and for each point the next on its ring."""
        own = slice(awkward.originals)
        start, along = vectors(awkward.x, awkward.y)[own], vectors(awkward.dx, awkward.dy)[own]
        reach, span = awkward.radius[own] + self.radius, length(along)
        apart = max(min(self.spacing, 4 * self.radius), 2 * span.sum() / _MOST_SIDE_NODES)
        bulge = np.maximum(_BULGE * self.radius, reach / 2000)
        turns = np.maximum(np.pi / 2 / np.arccos(reach / (reach + bulge)), np.pi * reach / apart)
        turns = np.ceil(np.minimum(turns, 200)).astype(np.int64)
        sides = np.where(span > 0, np.ceil(span / apart) + 1, 0).astype(np.int64)
        # Each half of a ring is one side, and then the corners of a polygon round one end.
        halves = sides + turns
        ring, place = runs(np.zeros_like(halves), 2 * halves)
        is_back, place = np.divmod(place, halves[ring])
        turn = np.maximum(place - sides[ring] + 0.5, 0) / turns[ring]
        share = np.minimum(place / np.maximum(sides[ring] - 1, 1), 1)
        away = direction(heading_of(along)[ring] - 90 + 180 * (is_back + turn))
        stand_off = reach[ring] / np.where(turn > 0, np.cos(np.pi / 2 / turns[ring]), 1)
        points = start[ring] + scaled(along[ring], np.where(is_back, 1 - share, share))
        following = np.arange(len(ring)) + 1
        following[2 * halves.cumsum() - 1] -= 2 * halves
        return points + scaled(away, stand_off), following

    def _lattice_pairs(self) -> list[Array]:
        grid, pairs = np.arange(self.cells).reshape(self.shape[1], self.shape[0]), []
        padded = (
            np.pad(grid, 1, "wrap")
            if self.period is not None
            else np.pad(grid, 1, constant_values=-1)
        )
        for down, across in ((0, 1), (1, -1), (1, 0), (1, 1)):
            other = padded[1 + down :, 1 + across :][: grid.shape[0], : grid.shape[1]]
            pairs.append(np.array([grid.ravel(), other.ravel()])[:, other.ravel() >= 0])
        return pairs

    def _outline_pairs(self, chain: Array) -> list[Array]:
        """Each outline node with the next, with its cell, and with others near it."""
        nodes = np.arange(self.cells, len(self.points))
        is_free = self.is_free[nodes]
        pairs = [np.array([nodes, chain]), np.array([nodes, self.cells_of(self.points[nodes])])]
        is_cut = is_free & self.is_free[chain]
        is_cut[is_cut] = self._is_walkable(nodes[is_cut], chain[is_cut])
        is_cut = ~is_cut
        is_cut[chain[is_cut] - self.cells] = True
        # Where another barrier cuts a ring, the way goes on along that one's, so look further.
        for some, count in ((nodes[is_free & ~is_cut], 4), (nodes[is_free & is_cut], 28)):
            if len(some):
                near = self.nearest_nodes(self.points[some], count)
                pairs.append(np.array([some.repeat(near.shape[1]), near.ravel()]))
        for across, down in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            beside = self.wrapped(self.points[nodes] + self.cell / 2 * (across, down))
            pairs.append(np.array([nodes, self.cells_of(beside)]))
        both = np.sort(np.concatenate(pairs, axis=1), axis=0)
        return [
            np.array(np.divmod(np.unique(both[0] * len(self.points) + both[1]), len(self.points)))
        ]

    def _is_walkable(self, first: Array, second: Array) -> Array:
        rays = self.offset(self.points[first], self.points[second])
        return self.barriers.cast(self.points[first], rays, self.radius - SLACK)[1] < 0

    def _join(self, room: Array, chain: Array) -> None:
        """Sets the edges, both ways, in the three arrays of a compressed sparse matrix."""
        pairs = self._lattice_pairs() + (self._outline_pairs(chain) if len(chain) else [])
        first, second = np.concatenate(pairs, axis=1)
        is_kept = self.is_free[first] & self.is_free[second] & (first != second)
        first, second = first[is_kept], second[is_kept]
        lengths = length(self.offset(self.points[first], self.points[second]))
        # What comes within the radius of an edge is this near to one of its ends.
        least = np.minimum(np.minimum(room[first], room[second]), self.cell_reach)
        unsure = np.flatnonzero(least < np.hypot(self.radius, lengths / 2))
        is_kept = np.ones(len(first), bool)
        is_kept[unsure] = self._is_walkable(first[unsure], second[unsure])
        first, second, lengths = first[is_kept], second[is_kept], lengths[is_kept]
        sources = np.concatenate([first, second])
        order = sources.argsort(kind="stable")
        self.starts = np.bincount(sources + 1, minlength=len(self.points) + 1).cumsum()
        self.ends = np.concatenate([second, first])[order].astype(np.int32)
        self.lengths = np.maximum(np.tile(lengths, 2)[order], 1e-4 * self.spacing)
