"""Walls, obstacles and closed doors in one spatial index, and exact questions about them."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bt_ai.world import sweeps
from bt_ai.world.few_barriers import FewBarriers
from bt_ai.world.geometry import TINY, Array, unit, vectors
from bt_ai.world.segment_grid import SegmentGrid

WALL, DOOR, OBSTACLE = 1, 2, 4
"""The sorts of barrier, as bits."""
EVERY_SORT = WALL | DOOR | OBSTACLE
SLACK = 1e-6
"""An overlap this slight is rounding, and counts as touching."""
_BLOCK = 20_000
"""Queries handled at once, which bounds the memory."""
_WRAPPED_PIECES = 256
FEW_RAYS, FEW_BARRIERS = 12, 1024
"""Up to this many rays, among this many barriers, plain Python is quicker than numpy."""
_LINES_KEPT = 2048


class Nearby(NamedTuple):
    """Pairs of a point and a barrier near it, in order of point and then of barrier."""

    who: Array
    barrier: Array
    away: Array
    """To the point, from the nearest place on the barrier's segment, or from its centre."""
    gap: Array
    """From the point to the barrier's surface. Negative inside an obstacle."""


class Barriers:
    """A spatial index of a world's walls, closed doors and obstacles.

    All are segments with a radius: walls and doors have none, and obstacles have no length.

    It never changes. `doors` has rows of id, x1, y1, x2, y2, and `obstacles` of id, x, y, radius.
    `period` is the size of a world whose edges wrap. No answer depends on what else is asked.
    """

    def __init__(
        self,
        walls: Array,
        doors: Array | None = None,
        obstacles: Array | None = None,
        period: Array | None = None,
    ) -> None:
        self.walls = walls = np.array(walls, float).reshape(-1, 4)
        self.doors = doors = np.empty((0, 5)) if doors is None else doors.copy()
        self.obstacles = obstacles = np.empty((0, 4)) if obstacles is None else obstacles.copy()
        self.period = period
        counts = (len(walls), len(doors), len(obstacles))
        ends = np.concatenate([walls, doors[:, 1:], obstacles[:, [1, 2, 1, 2]]])
        radius = np.concatenate([np.zeros(counts[0] + counts[1]), obstacles[:, 3]])
        owner = np.concatenate([np.zeros(counts[0]), doors[:, 0], obstacles[:, 0]])
        self.originals = len(ends)
        """How many come first that are not copies beyond a wrapping edge."""
        kept, shift = _images(ends, radius, period)
        self.x, self.y = ends[kept, 0] + shift[:, 0], ends[kept, 1] + shift[:, 1]
        self.dx, self.dy = (ends[:, 2] - ends[:, 0])[kept], (ends[:, 3] - ends[:, 1])[kept]
        self.radius, self.sort = radius[kept], np.repeat([WALL, DOOR, OBSTACLE], counts)[kept]
        self.owner: Array = np.append(owner[kept], 0).astype(np.int64)
        """Each one's entity, or 0 for a wall; and 0 at -1."""
        self._squared = np.maximum(self.dx * self.dx + self.dy * self.dy, TINY)
        self.grid = SegmentGrid(self.x, self.y, self.dx, self.dy, self.radius)

    def __len__(self) -> int:
        return len(self.x)

    @functools.cached_property
    def few(self) -> FewBarriers | None:
        """The index for one question at a time, unless there are too many barriers for it."""
        if len(self) > FEW_BARRIERS:
            return None
        columns = (self.x, self.y, self.dx, self.dy, self.radius, self.sort, self.owner[:-1])
        rows = zip(*(each.tolist() for each in columns), range(len(self)), strict=True)
        return FewBarriers(rows, self.grid.boxes)

    @functools.cached_property
    def _clear_lines(self) -> dict[tuple[float, ...], bool]:
        return {}

    def is_clear(self, x: float, y: float, dx: float, dy: float, one: int, other: int) -> bool:
        """Whether a ray meets nothing but the entities with those two ids.

        Recent answers are kept, since those who stand still ask the same on every tick.
        """
        known, key = self._clear_lines, (x, y, dx, dy, one, other)
        if (is_clear := known.get(key)) is None:
            if len(known) >= _LINES_KEPT:
                known.clear()
            met = self.cast_one(x, y, dx, dy, 0.0, EVERY_SORT, (one, other), False)[1]
            is_clear = known[key] = met < 0
        return is_clear

    def with_doors(self, doors: Array) -> Barriers:
        return Barriers(self.walls, doors, self.obstacles, self.period)

    def candidates(
        self,
        points: Array,
        rays: Array | None,
        reach: Array,
        sorts: int = EVERY_SORT,
        ignore: Sequence[Array] = (),
    ) -> tuple[Array, Array]:
        """As `SegmentGrid.near`. Each array of `ignore` has, for each point, an id to leave out."""
        dx, dy = (None, None) if rays is None else rays.T
        who, barrier = self.grid.near(points[:, 0], points[:, 1], dx, dy, reach)
        if sorts == EVERY_SORT and not len(ignore):
            return who, barrier
        counts, owner = self.sort.take(barrier) & sorts > 0, self.owner.take(barrier)
        for ids in ignore:
            counts &= (owner == 0) | (owner != ids.take(who))
        return who[counts], barrier[counts]

    def feet(self, x: Array, y: Array, barrier: Array) -> tuple[Array, Array]:
        """The place on each barrier's segment that is nearest to each point."""
        start_x, start_y, dx, dy = (a.take(barrier) for a in (self.x, self.y, self.dx, self.dy))
        share = ((x - start_x) * dx + (y - start_y) * dy) / self._squared.take(barrier)
        share = np.minimum(np.maximum(share, 0), 1)
        return start_x + share * dx, start_y + share * dy

    def nearby(
        self,
        points: Array,
        reach: float | Array,
        sorts: int = EVERY_SORT,
        ignore: Sequence[Array] = (),
    ) -> Nearby:
        """Every barrier whose surface is within `reach` of each point."""
        reach = _for_each(reach, len(points))
        who, barrier = self.candidates(points, None, reach, sorts, ignore)
        x, y = points[:, 0].take(who), points[:, 1].take(who)
        foot_x, foot_y = self.feet(x, y, barrier)
        x, y = x - foot_x, y - foot_y
        gap = np.sqrt(x * x + y * y) - self.radius.take(barrier)
        kept = (gap <= reach.take(who)).nonzero()[0]
        if not self.grid.is_small(len(points)):
            kept = kept[np.unique(who[kept] * len(self) + barrier[kept], return_index=True)[1]]
        return Nearby(who[kept], barrier[kept], vectors(x[kept], y[kept]), gap[kept])

    def outward(self, near: Nearby, pairs: Array) -> Array:
        """The way out of each pair's barrier. A point right on a wall leaves by its left side."""
        away = near.away[pairs]
        if (is_on := ~away.any(axis=1)).any():
            dx, dy = self.dx[near.barrier[pairs[is_on]]], self.dy[near.barrier[pairs[is_on]]]
            away[is_on] = vectors(dy + ((dx == 0) & (dy == 0)), -dx)
        return unit(away)

    def clearance(self, points: Array, up_to: float | Array, sorts: int = EVERY_SORT) -> Array:
        """How far each point is from any barrier; infinite if further than `up_to`."""
        least, reach = np.full(len(points), np.inf), _for_each(up_to, len(points))
        for start in range(0, len(points), _BLOCK):
            part = slice(start, start + _BLOCK)
            near = self.nearby(points[part], reach[part], sorts)
            np.minimum.at(least[part], near.who, near.gap)
        return least

    def closest_wall(self, points: Array) -> Array:
        """The nearest place on any wall, however far; or NaN."""
        places, left = np.full((len(points), 2), np.nan), np.arange(len(points))
        reach = np.inf if self.grid.is_small(len(points)) else self.grid.cell
        while len(left) and len(self.walls):
            near = self.nearby(points[left], reach, WALL)
            best = first_least(near.who, near.gap)
            found = left[near.who[best]]
            places[found] = vectors(
                *self.feet(points[found, 0], points[found, 1], near.barrier[best])
            )
            left = np.delete(left, near.who[best]) if reach < np.inf else left[:0]
            reach = 3 * reach if reach < 1e4 * self.grid.cell else np.inf
        return places

    def cast(
        self,
        origins: Array,
        rays: Array,
        radius: float | Array = 0.0,
        sorts: int = EVERY_SORT,
        ignore: Sequence[Array] = (),
    ) -> tuple[Array, Array]:
        """How much of each ray a disc covers before it touches a barrier, and which one that is.

        They are infinity and -1 where it touches none. A disc that starts in touch with a barrier
        may move along it or away.
        """
        count = len(origins)
        radius = _for_each(radius, count)
        if len(self) and 0 < count <= FEW_RAYS and self.period is None and self.few:
            each = (origins, rays, radius, *ignore)
            shares, barriers = zip(
                *(
                    self.cast_one(x, y, dx, dy, size, sorts, ids)
                    for (x, y), (dx, dy), size, *ids in zip(
                        *(a.tolist() for a in each), strict=True
                    )
                ),
                strict=True,
            )
            return np.array(shares), np.array(barriers)
        if len(self) and 0 < count <= _BLOCK:
            return self._march(origins, rays, radius, sorts, ignore)
        share, which = np.full(count, np.inf), np.full(count, -1)
        for start in range(0, count if len(self) else 0, _BLOCK):
            part = slice(start, start + _BLOCK)
            left_out = [ids[part] for ids in ignore]
            share[part], which[part] = self._march(
                origins[part], rays[part], radius[part], sorts, left_out
            )
        return share, which

    def cast_one(
        self,
        x: float,
        y: float,
        dx: float,
        dy: float,
        radius: float = 0.0,
        sorts: int = EVERY_SORT,
        ignore: Sequence[int] = (),
        first: bool = True,
    ) -> tuple[float, int]:
        """As `cast`, for one ray. Without `first` it is quicker, and may give a later barrier."""
        if (few := self.few) and -1e100 < x + y + dx + dy + radius < 1e100:
            if self.period is None:
                return few.cast(x, y, dx, dy, radius, sorts, ignore, first)
            width, height = self.period.tolist()
            if abs(dx) <= width / 2 and abs(dy) <= height / 2:
                x -= width * math.floor((x + dx * 0.5) / width)
                y -= height * math.floor((y + dy * 0.5) / height)
                return few.cast(x, y, dx, dy, radius, sorts, ignore, first)
        ray = np.array([(x, y)], float), np.array([(dx, dy)], float), np.array([radius], float)
        share, which = self._march(*ray, sorts, [np.array([id]) for id in ignore])
        return share.item(0), which.item(0)

    def _march(
        self, origins: Array, rays: Array, radius: Array, sorts: int, ignore: Sequence[Array]
    ) -> tuple[Array, Array]:
        """Takes long rays a stretch at a time, since most are stopped early."""
        count = len(origins)
        if self.period is None and self.grid.is_small(count):
            pairs = self.candidates(origins, rays, radius, sorts, ignore)
            return self._first_touch(origins, rays, radius, *pairs)
        if self.period is None:
            stretch = 6 * self.grid.cell / np.maximum(np.abs(rays).max(axis=1), TINY)
        else:  # the copies of the barriers reach only so far beyond the edges
            stretch = 0.51 / np.maximum(np.abs(rays / self.period).max(axis=1), TINY)
        share, which = np.full(count, np.inf), np.full(count, -1)
        going, begin = np.arange(count), np.zeros(count)
        for _ in range(_WRAPPED_PIECES):
            end = np.minimum(begin + stretch, 1)
            starts, ray, size = origins[going], rays[going], radius[going]
            if self.period is not None:
                middles = starts + ray * ((begin + end) / 2)[:, None]
                starts = starts - self.period * np.floor(middles / self.period)
            piece = (starts + ray * begin[:, None], ray * (end - begin)[:, None])
            pairs = self.candidates(*piece, size, sorts, [ids[going] for ids in ignore])
            found, barrier = self._first_touch(starts, ray, size, *pairs)
            is_hit = found <= end
            share[going[is_hit]], which[going[is_hit]] = found[is_hit], barrier[is_hit]
            is_going = ~is_hit & (end < 1)
            if not is_going.any():
                break
            going, begin = going[is_going], end[is_going]
            stretch = stretch[is_going] * (3 if self.period is None else 1)
        else:  # it has gone round the world so often that the rest is not looked at
            share[going] = begin
        return share, which

    def _first_touch(
        self, origins: Array, rays: Array, radius: Array, who: Array, barrier: Array
    ) -> tuple[Array, Array]:
        share, which = np.full(len(origins), np.inf), np.full(len(origins), -1)
        if not len(who):
            return share, which
        to_x, to_y = self.x.take(barrier), self.y.take(barrier)
        to_x -= origins[:, 0].take(who)
        to_y -= origins[:, 1].take(who)
        parts = [to_x, to_y, self.dx.take(barrier), self.dy.take(barrier)]
        parts += [rays[:, 0].take(who), rays[:, 1].take(who)]
        reach = radius.take(who) + self.radius.take(barrier)
        if len(who) > 300:
            kept = sweeps.may_meet(reach, *parts).nonzero()[0]
            who, barrier, reach, *parts = (a.take(kept) for a in (who, barrier, reach, *parts))
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if not (is_thick := reach > 0).any():
                times = sweeps.line_times(*parts)
            else:
                times = sweeps.disc_times(reach, radius.take(who) == 0, *parts)
                if not is_thick.all():
                    times = np.where(is_thick, times, sweeps.line_times(*parts))
        hits = (times <= 1).nonzero()[0]
        who, barrier, times = who.take(hits), barrier.take(hits), times.take(hits)
        np.minimum.at(share, who, times)
        is_first = times == share.take(who)
        which[who] = len(self)
        np.minimum.at(which, who[is_first], barrier[is_first])
        return share, which


def first_least(who: Array, values: Array) -> Array:
    """The index of each one's least value, or of the first of equals. `who` is sorted."""
    if not len(who):
        return who
    least = np.full(who[-1] + 1, np.inf)
    np.minimum.at(least, who, values)
    best = (values == least.take(who)).nonzero()[0]
    is_first = np.ones(len(best), bool)
    is_first[1:] = who.take(best[1:]) != who.take(best[:-1])
    found: Array = best[is_first]
    return found


def _for_each(value: float | Array, count: int) -> Array:
    return value if isinstance(value, np.ndarray) and value.ndim else np.full(count, float(value))


def _images(ends: Array, radius: Array, period: Array | None) -> tuple[Array, Array]:
    """Which barriers to list and how far to shift each: all, and copies beyond wrapping edges."""
    kept, shifts = [np.arange(len(ends))], [np.zeros((len(ends), 2))]
    if period is not None:
        low = np.minimum(ends[:, :2], ends[:, 2:]) - radius[:, None]
        high = np.maximum(ends[:, :2], ends[:, 2:]) + radius[:, None]
        is_inside = ((high >= 0) & (low <= period)).all(axis=1)
        for way in filter(any, itertools.product((-1, 0, 1), repeat=2)):
            shift = period * way
            is_near = ((high + shift >= -period / 2) & (low + shift <= 1.5 * period)).all(axis=1)
            kept.append((is_inside & is_near).nonzero()[0])
            shifts.append(np.tile(shift, (len(kept[-1]), 1)))
    return np.concatenate(kept), np.concatenate(shifts)
