"""What the world needs to know of a level made of tiles."""

from __future__ import annotations

from typing import Protocol

from bt_ai.world.geometry import Array


class TileMap(Protocol):
    """A grid of tiles whose first corner is at (0, 0). Its outlines are among the world's walls."""

    @property
    def tile(self) -> tuple[float, float]:
        """A tile's width and height."""

    @property
    def solid(self) -> Array:
        """A flag for each tile, as [row, column]."""

    def solid_at(self, points: Array) -> Array:
        """Whether each point is inside something solid, or off the map."""
