"""Rays and distances against any short list of segments, given as rows of x1, y1, x2, y2.

Each is compared with each. `rays.raycast` asks the world's own index instead.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from bt_ai.world.geometry import TINY, Array

_BLOCK = 40_000


def _in_blocks(
    compare: Callable[..., tuple[Array, Array]], walls: Array, *columns: Array
) -> tuple[Array, Array]:
    """Bounds the memory that comparing each with each takes."""
    step = max(1, _BLOCK // len(walls))
    if len(columns[0]) <= step:
        return compare(walls, *columns)
    starts = range(0, len(columns[0]), step)
    parts = [compare(walls, *(each[n : n + step] for each in columns)) for n in starts]
    values, which = map(np.concatenate, zip(*parts, strict=True))
    return values, which


def cast(walls: Array, origins: Array, rays: Array) -> tuple[Array, Array]:
    """How many ray lengths away the first wall is (or inf), and which wall that is (or -1)."""
    if not len(walls) or not len(origins):
        return np.full(len(origins), np.inf), np.full(len(origins), -1)
    return _in_blocks(_cast, walls, origins, rays[: len(origins)])


@np.errstate(divide="ignore", invalid="ignore")
def _cast(walls: Array, origins: Array, rays: Array) -> tuple[Array, Array]:
    x, y, end_x, end_y = walls.T[:4]
    along_x, along_y, to_x, to_y = end_x - x, end_y - y, x - origins[:, :1], y - origins[:, 1:]
    ray_x, ray_y = rays[:, :1], rays[:, 1:]
    cross = ray_x * along_y - ray_y * along_x
    on_ray = (to_x * along_y - to_y * along_x) / cross
    on_wall = (to_x * ray_y - to_y * ray_x) / cross
    # A hair beyond each end, so that no ray slips through the joint of two walls.
    on_ray[~((on_ray >= 0) & (on_wall >= -1e-9) & (on_wall <= 1 + 1e-9))] = np.inf
    reach, which = (
        np.minimum.reduce(on_ray, axis=1).astype(float, copy=False),
        on_ray.argmin(axis=1),
    )
    which[reach == np.inf] = -1
    return reach, which


def closest(walls: Array, points: Array) -> tuple[Array, Array]:
    """The nearest place on any wall to each point (or NaN), and which wall it is on (or -1)."""
    if not len(walls) or not len(points):
        return np.full((len(points), 2), np.nan), np.full(len(points), -1)
    return _in_blocks(_closest, walls, points)


def _closest(walls: Array, points: Array) -> tuple[Array, Array]:
    along = walls[:, 2:4] - walls[:, :2]
    along_x, along_y = along[:, 0], along[:, 1]
    squared = np.maximum(along_x * along_x + along_y * along_y, TINY)
    to_x, to_y = points[:, :1] - walls[:, 0], points[:, 1:] - walls[:, 1]
    share = np.minimum(np.maximum((to_x * along_x + to_y * along_y) / squared, 0.0), 1.0)
    to_x, to_y = to_x - share * along_x, to_y - share * along_y
    best = (to_x * to_x + to_y * to_y).argmin(axis=1)
    share = share[np.arange(len(best)), best, None]
    return walls.take(best, axis=0)[:, :2] + share * along.take(best, axis=0), best
