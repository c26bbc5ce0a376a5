"""When a moving point or disc first touches a segment, for pairs of a ray and a segment.

Each segment starts at (x, y) from its ray's origin, and runs along (dx, dy). Times are in lengths
of the ray, and infinite where the two never touch.
"""

from __future__ import annotations

import numpy as np

from bt_ai.world.geometry import TINY, Array


def may_meet(
    reach: Array, x: Array, y: Array, dx: Array, dy: Array, ray_x: Array, ray_y: Array
) -> Array:
    """False where a barrier lies wholly to one side of the ray's line."""
    first = x * ray_y - y * ray_x
    second = first + (dx * ray_y - dy * ray_x)
    margin = (reach + 1e-5) * (np.abs(ray_x) + np.abs(ray_y))
    may: Array = (np.minimum(first, second) <= margin) & (np.maximum(first, second) >= -margin)
    return may


def line_times(x: Array, y: Array, dx: Array, dy: Array, ray_x: Array, ray_y: Array) -> Array:
    """When a point crosses a segment."""
    cross = ray_x * dy - ray_y * dx
    on_ray, on_wall = (x * dy - y * dx) / cross, (x * ray_y - y * ray_x) / cross
    # A hair beyond each end, so that no ray slips through the joint of two walls.
    return np.where((on_ray >= 0) & (on_wall >= -1e-9) & (on_wall <= 1 + 1e-9), on_ray, np.inf)


def disc_times(
    reach: Array,
    is_point: Array,
    x: Array,
    y: Array,
    dx: Array,
    dy: Array,
    ray_x: Array,
    ray_y: Array,
) -> Array:
    """When a point first comes within `reach` of a segment: by its side, or by either end."""
    squared, ray_squared = dx * dx + dy * dy, ray_x * ray_x + ray_y * ray_y
    span, graze = np.sqrt(squared), 1e-9 * np.sqrt(ray_squared)
    side = (x * dy - y * dx) / span
    closing = np.sign(side) * (ray_x * dy - ray_y * dx) / span
    time = np.maximum(np.abs(side) - reach, 0) / closing
    along = (time * ray_x - x) * dx + (time * ray_y - y) * dy
    is_side = (closing > graze) & (along >= 0) & (along <= squared)
    times = np.where(is_side, time, np.inf)
    graze *= reach
    for end_x, end_y in ((x, y), (x + dx, y + dy)):
        toward = end_x * ray_x + end_y * ray_y
        beyond = np.maximum(end_x * end_x + end_y * end_y - reach * reach, 0)
        time = beyond / (toward + np.sqrt(toward * toward - ray_squared * beyond))
        times = np.fmin(times, np.where(toward > graze, time, np.inf))
    share = np.minimum(np.maximum(-(x * dx + y * dy) / np.maximum(squared, TINY), 0), 1)
    x, y = x + share * dx, y + share * dy
    depth = reach * reach - (x * x + y * y)
    if (is_touching := depth >= 0).any():
        is_stopped = (x * ray_x + y * ray_y > graze) | (is_point & (depth > 0))
        times = np.where(is_touching, np.where(is_stopped, 0.0, np.inf), times)
    return times
