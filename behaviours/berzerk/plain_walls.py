"""A room's walls for one point or one ray in plain Python, equal to `closest` and `cast`."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from bt_ai.packs import World

_Wall = tuple[float, float, float, float]
"""Its start, and the offset to its end."""
_TILE = 8
_KEPT_TILES = 4096


class Walls:
    """The walls of one room, and for each small tile those that can be the nearest."""

    def __init__(self, segments: list[list[float]]) -> None:
        self._walls = [(x, y, end_x - x, end_y - y) for x, y, end_x, end_y, *_ in segments]
        self._tiles: dict[tuple[float, float], list[_Wall]] = {}

    def gap(self, x: float, y: float) -> float:
        """The length of the way to `closest`."""
        tile = x // _TILE, y // _TILE
        if (near := self._tiles.get(tile)) is None:
            near = self._near(tile) if len(self._tiles) < _KEPT_TILES else self._walls
        return _gap(near, x, y)

    def _near(self, tile: tuple[float, float]) -> list[_Wall]:
        x, y = (tile[0] + 0.5) * _TILE, (tile[1] + 0.5) * _TILE
        if not abs(x) + abs(y) < 1e9:
            return self._walls
        gaps = [_gap([wall], x, y) for wall in self._walls]
        limit = min(gaps, default=0) + 1.5 * _TILE  # a little over the tile's diagonal
        self._tiles[tile] = [
            wall for wall, gap in zip(self._walls, gaps, strict=True) if gap <= limit
        ]
        return self._tiles[tile]

    def cast(self, x: float, y: float, ray_x: float, ray_y: float) -> float:
        """How many ray lengths away the first wall is, or infinity."""
        least = math.inf
        for start_x, start_y, along_x, along_y in self._walls:
            if cross := ray_x * along_y - ray_y * along_x:
                to_x, to_y = start_x - x, start_y - y
                on_ray = (to_x * along_y - to_y * along_x) / cross
                if (
                    0 <= on_ray < least
                    and -1e-9 <= (to_x * ray_y - to_y * ray_x) / cross <= 1 + 1e-9
                ):
                    least = on_ray
        return least


def walls_of(world: World) -> Walls:
    walls = np.asarray(world.walls, float)
    return _walls(walls.tobytes(), walls.shape[-1])


@lru_cache(maxsize=8)
def _walls(numbers: bytes, width: int) -> Walls:
    return Walls(np.frombuffer(numbers).reshape(-1, width or 4).tolist())


def _gap(walls: list[_Wall], x: float, y: float) -> float:
    least, dx, dy = math.inf, math.inf, math.inf
    for start_x, start_y, along_x, along_y in walls:
        to_x, to_y = x - start_x, y - start_y
        size = along_x * along_x + along_y * along_y
        share = (to_x * along_x + to_y * along_y) / (size if size > 1e-12 else 1e-12)
        share = 0.0 if share < 0 else 1.0 if share > 1 else share
        to_x, to_y = to_x - share * along_x, to_y - share * along_y
        if (squared := to_x * to_x + to_y * to_y) < least:
            least, dx, dy = squared, start_x + share * along_x - x, start_y + share * along_y - y
    return math.sqrt(dx * dx + dy * dy)
