"""Geometry of a grid of solid tiles, and of polygons. Grid results are in tiles."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bt_ai.world.geometry import Array

_QUICK_PAIRS = 2_000_000
"""Up to this many, every point is compared with every polygon's bounds at once."""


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


def inside_any(polygons: Sequence[Array], bounds: Array, points: Array) -> Array:
    """Whether each point is in any polygon. `bounds` has the x1, y1, x2, y2 round each polygon."""
    found, order = np.zeros(len(points), bool), points[:, 0].argsort()
    x, y = points[order].T
    starts, ends = x.searchsorted(bounds[:, 0]), x.searchsorted(bounds[:, 2], "right")
    is_near = ends > starts
    if len(points) * len(bounds) < _QUICK_PAIRS:
        across = (bounds[:, :1] <= x) & (x <= bounds[:, 2:3])
        is_near = (across & (bounds[:, 1:2] <= y) & (y <= bounds[:, 3:])).any(axis=1)
    for number in np.flatnonzero(is_near).tolist():
        strip = y[starts[number] : ends[number]]
        near = starts[number] + np.flatnonzero(
            (strip >= bounds[number, 1]) & (strip <= bounds[number, 3])
        )
        found[order[near]] |= _inside(polygons[number], x[near], y[near])
    return found


def _inside(polygon: Array, x: Array, y: Array) -> Array:
    """A point is inside if a ray to its left crosses an odd number of sides."""
    is_odd, corners = np.zeros(len(x), bool), polygon.tolist()
    for (x1, y1), (x2, y2) in zip(corners, [corners[-1], *corners], strict=False):
        if y1 != y2 and len(x):
            share = (np.clip(y, min(y1, y2), max(y1, y2)) - y1) / (y2 - y1)
            is_odd ^= ((y1 <= y) != (y2 <= y)) & (x1 + share * (x2 - x1) <= x)
    return is_odd
