"""Where a spawn item's entities start: at its points, or at random on a level's floor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from bt_ai.level.layout import Layout
from bt_ai.world.geometry import Array, direction

Draw = Callable[[Array, str], Array]
"""A number in [0, 1) for each of some entities, by their place in the item, and a purpose."""
_TRIES = 24
_AROUND = direction(np.arange(8) * 45.0)


class Placing(Protocol):
    """The part of a SpawnItem that says how many and where."""

    @property
    def count(self) -> int: ...
    @property
    def points(self) -> tuple[tuple[float, ...], ...]: ...
    @property
    def area(self) -> tuple[float, ...] | None: ...
    @property
    def spread(self) -> float: ...
    @property
    def ring(self) -> float: ...


def anchors(placing: Placing, size: Sequence[float] | Array) -> Array | None:
    """Each entity's point before any spread, or None if they are placed anywhere in an area."""
    if not (placing.points or placing.ring or placing.spread):
        return None
    points = np.resize(np.array(placing.points or np.divide(size, 2)), (placing.count, 2))
    return points + direction(np.arange(placing.count) * 360 / max(placing.count, 1)) * placing.ring


def scatter(
    placing: Placing, size: Array, level: Layout | None, radius: Array, draw: Draw
) -> Array:
    """A starting point for each entity. One that lands in or against a wall is drawn again."""
    centres, area = anchors(placing, size), np.array(placing.area or (0, 0, *size), float)

    def drawn(who: Array, again: str) -> Array:
        if centres is None:
            shares = np.stack([draw(who, f"x{again}"), draw(who, f"y{again}")], axis=1)
            anywhere: Array = area[:2] + shares * (area[2:] - area[:2])
            return anywhere
        reach = placing.spread * np.sqrt(draw(who, f"reach{again}"))
        near: Array = centres[who] + direction(draw(who, f"angle{again}") * 360) * reach[:, None]
        return near

    left = np.arange(placing.count)
    points = drawn(left, "")
    if level is None or (centres is not None and not placing.spread):
        return points
    for attempt in range(_TRIES):
        left = left[_touches_wall(level, points[left], radius[left])]
        if not len(left):
            return points
        points[left] = drawn(left, f" {attempt}")
    if centres is not None:
        points[left] = nearest_floor(level, centres[left])
    elif len(floor := level.floor_in(area)):
        roomy = floor[~_touches_wall(level, floor, np.full(len(floor), radius.max()))]
        floor = roomy if len(roomy) else floor
        points[left] = floor[(draw(left, "tile") * len(floor)).astype(int)]
    return points


def _touches_wall(level: Layout, points: Array, radius: Array) -> Array:
    touches = level.solid_at(points)
    for way in _AROUND:  # the square round the body, so that no tile's corner pokes into it
        touches |= level.solid_at(points + np.rint(way) * radius[:, None])
    return touches


def nearest_floor(level: Layout, points: Array) -> Array:
    """Each point if it is on the floor, or else the centre of the nearest tile of floor."""
    stuck, moved = level.solid_at(points), points.copy()
    if stuck.any() and len(floor := level.floor_in(np.array([0, 0, *level.size]))):
        from scipy.spatial import KDTree

        moved[stuck] = floor[KDTree(floor).query(points[stuck])[1]]
    return moved


def fault_in_placing(level: Layout, placing: Placing) -> str:
    """Why they cannot start on the floor, as words that follow 'would start'; or nothing."""
    centres = anchors(placing, level.size)
    if centres is None:
        area = np.array(placing.area or (0, 0, *level.size))
        return "" if len(level.floor_in(area)) else "in an area that has no floor"
    stuck = centres[level.solid_at(centres)]
    if placing.spread and len(stuck):
        stuck = stuck[np.hypot(*(nearest_floor(level, stuck) - stuck).T) > placing.spread]
    if not len(stuck):
        return ""
    x, y = stuck[0].tolist()
    is_within = 0 <= x < level.size[0] and 0 <= y < level.size[1]
    return f"{'inside a wall' if is_within else 'outside the level'}, at ({x:g}, {y:g})"
