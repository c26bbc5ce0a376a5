"""Rays and distances against any short list of segments, given as rows of x1, y1, x2, y2.

Each is compared with each. `rays.raycast` asks the world's own index instead.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bt_ai.world.geometry import TINY, Array, vectors

_BLOCK = 40_000


def _blocks(count: int, walls: Array) -> Iterator[slice]:
    step = max(1, _BLOCK // max(len(walls), 1))
    return (slice(start, start + step) for start in range(0, count if len(walls) else 0, step))


def cast(walls: Array, origins: Array, rays: Array) -> tuple[Array, Array]:
    """How many ray lengths away the first wall is (or inf), and which wall that is (or -1)."""
    reach, which = np.full(len(origins), np.inf), np.full(len(origins), -1)
    along_x, along_y = walls[:, 2] - walls[:, 0], walls[:, 3] - walls[:, 1]
    for part in _blocks(len(origins), walls):
        to_x, to_y = walls[:, 0] - origins[part, :1], walls[:, 1] - origins[part, 1:]
        ray_x, ray_y = rays[part, :1], rays[part, 1:]
        with np.errstate(divide="ignore", invalid="ignore"):
            cross = ray_x * along_y - ray_y * along_x
            on_ray = (to_x * along_y - to_y * along_x) / cross
            on_wall = (to_x * ray_y - to_y * ray_x) / cross
        # A hair beyond each end, so that no ray slips through the joint of two walls.
        on_ray[~((on_ray >= 0) & (on_wall >= -1e-9) & (on_wall <= 1 + 1e-9))] = np.inf
        reach[part], which[part] = on_ray.min(axis=1), on_ray.argmin(axis=1)
    which[np.isinf(reach)] = -1
    return reach, which


def closest(walls: Array, points: Array) -> tuple[Array, Array]:
    """The nearest place on any wall to each point (or NaN), and which wall it is on (or -1)."""
    places, which = np.full((len(points), 2), np.nan), np.full(len(points), -1)
    along_x, along_y = walls[:, 2] - walls[:, 0], walls[:, 3] - walls[:, 1]
    squared = np.maximum(along_x * along_x + along_y * along_y, TINY)
    for part in _blocks(len(points), walls):
        to_x, to_y = points[part, :1] - walls[:, 0], points[part, 1:] - walls[:, 1]
        share = np.clip((to_x * along_x + to_y * along_y) / squared, 0, 1)
        best = ((to_x - share * along_x) ** 2 + (to_y - share * along_y) ** 2).argmin(axis=1)
        share = share[np.arange(len(best)), best]
        places[part] = walls[best, :2] + share[:, None] * vectors(along_x[best], along_y[best])
        which[part] = best
    return places, which
