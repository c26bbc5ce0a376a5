"""Keeping roadmaps and path finders, which take time to make, for as long as they hold."""

from __future__ import annotations

import math
from collections.abc import Hashable

import numpy as np

from bt_ai.world.barriers import Barriers
from bt_ai.world.geometry import Array
from bt_ai.world.routes.finder import PathFinder
from bt_ai.world.routes.network import recall
from bt_ai.world.routes.roadmap import Roadmap
from bt_ai.world.tile_map import TileMap

_NO_DOORS = np.empty((0, 5))


def planning_radius(radius: float, level: TileMap | None) -> float:
    """A radius of two decimals or fewer as it is; any other rounded up, by at most 9%.

    So bodies whose radii are drawn from a range share a few roadmaps.
    """
    if radius >= 0.01 and round(radius, 2) == radius:
        return radius
    rounded = 2 ** (math.ceil(8 * math.log2(max(radius, 1e-3))) / 8)
    fits = math.inf if level is None else min(level.tile) / 2
    return min(rounded, fits) if radius <= fits else rounded


class PathFinders:
    """The path finders for one arrangement of walls and obstacles."""

    def __init__(self, barriers: Barriers, size: Array, edges: str, level: TileMap | None) -> None:
        self._ground = (barriers, size, edges, level)
        self._roadmaps: dict[Hashable, Roadmap] = {}
        self._finders: dict[Hashable, PathFinder] = {}

    def get(self, radius: float, doors: Array = _NO_DOORS) -> PathFinder:
        """For a body of some radius, with these rows of id, x1, y1, x2, y2 shut."""
        barriers, size, edges, level = self._ground
        radius = planning_radius(radius, level)

        def roadmap() -> Roadmap:
            return Roadmap(barriers, radius, size, edges, level)

        def finder() -> PathFinder:
            return PathFinder(recall(self._roadmaps, radius, roadmap, 32), doors)

        return recall(self._finders, (radius, doors.tobytes()), finder, 8 + 3 * len(self._roadmaps))
