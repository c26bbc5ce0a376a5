"""Geometry of a grid of solid tiles, and of polygons. Grid results are in tiles."""

from __future__ import annotations

import numpy as np

from bt_ai.world.geometry import Array


def _runs(flags: Array) -> tuple[Array, Array, Array]:
    """The row, first column and end column of each unbroken run of true flags."""
    steps = np.diff(flags.astype(np.int8), axis=1, prepend=np.int8(0), append=np.int8(0))
    rows, starts = np.nonzero(steps > 0)
    return rows, starts, np.nonzero(steps < 0)[1]


def edges(solid: Array) -> Array:
    """The longest segments that part floor from solid tiles and from the outside."""
    framed = np.pad(solid, 1, constant_values=True)
    y, x1, x2 = _runs((framed[1:] != framed[:-1])[:, 1:-1])
    x, y1, y2 = _runs((framed[:, 1:] != framed[:, :-1])[1:-1].T)
    return np.vstack([np.stack([x1, y, x2, y], 1), np.stack([x, y1, x, y2], 1)]).astype(float)


def rectangles(solid: Array) -> Array:
    """Rows of x1, y1, x2, y2 that cover the solid tiles, with equal runs stacked into one."""
    rows, starts, ends = _runs(solid)
    order = np.lexsort((rows, ends, starts))
    rows, starts, ends = rows[order], starts[order], ends[order]
    is_top = np.ones(len(rows), bool)
    is_top[1:] = (np.diff(rows) != 1) | (np.diff(starts) != 0) | (np.diff(ends) != 0)
    bottoms = rows[np.roll(is_top, -1)] + 1
    return np.stack([starts[is_top], rows[is_top], ends[is_top], bottoms], 1).astype(float)


def corners(boxes: Array) -> Array:
    """The four corners of each of some rows of x1, y1, x2, y2."""
    return boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


def inside(polygon: Array, points: Array) -> Array:
    """Whether each point is inside, by counting the sides that a ray to its left crosses."""
    found: Array = ((points >= polygon.min(axis=0)) & (points <= polygon.max(axis=0))).all(axis=1)
    if found.any():
        x, y = points[found].T
        is_odd = np.zeros(len(x), bool)
        for (x1, y1), (x2, y2) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
            if y1 != y2:
                is_odd ^= ((y1 <= y) != (y2 <= y)) & (x1 + (y - y1) / (y2 - y1) * (x2 - x1) <= x)
        found[found.nonzero()[0]] = is_odd
    return found
