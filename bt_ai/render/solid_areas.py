"""A level's solid tiles and shapes as a mask, which pictures and the debugger fill with colour."""

from __future__ import annotations

import functools

import numpy as np
from PIL import Image, ImageDraw

from bt_ai.frames.frame import SolidAreas
from bt_ai.world.geometry import Array

SOLID, GRID = "#1b2648", "#101522"
_SIDE = 1024
"""Pixels on the mask's longer side, unless the level has more tiles than that."""
_MOST_LINES = 80
"""With more tiles than this on a side, the lines between them would only clutter."""


@functools.lru_cache(maxsize=2)
def solid_mask(solid: SolidAreas, size: tuple[float, float]) -> Image.Image:
    """A mask that is white where the level is solid, to be stretched over the whole world."""
    step = max(1, _SIDE // max(solid.tiles.shape))
    mask = Image.fromarray(solid.tiles.repeat(step, 0).repeat(step, 1).astype(np.uint8) * 255)
    pen, scale = ImageDraw.Draw(mask), np.divide(mask.size, size)
    for shape in (shape for shape in solid.shapes if len(shape) > 2):
        pen.polygon(np.clip(shape * scale, -1e5, 1e5).ravel().tolist(), 255)
    return mask


def grid_lines(solid: SolidAreas, size: tuple[float, float]) -> Array:
    """The lines between tiles, as segments of the shape (n, 2, 2)."""
    (rows, columns), (width, height) = solid.tiles.shape, size
    if max(rows, columns) > _MOST_LINES:
        return np.empty((0, 2, 2))
    lines = [[x, 0, x, height] for x in np.arange(1, columns) * width / columns]
    lines += [[0, y, width, y] for y in np.arange(1, rows) * height / rows]
    return np.array(lines, float).reshape(-1, 2, 2)
