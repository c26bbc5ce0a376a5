"""Rays and distances among barriers in plain Python, for one question at a time.

It beats numpy's fixed cost, and gives the same bits as `Barriers` and `sweeps`.
"""

from __future__ import annotations

import itertools
import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable

from bt_ai.world.geometry import TINY, Array

Barrier = tuple[float, float, float, float, float, int, int, int]
"""Its x, y, dx, dy, radius, sort, owner and index."""
_MOST_KEPT, _LONGEST_KEPT = 4096, 64
"""Of the lists of barriers that have been found, which bounds their memory."""


class FewBarriers:
    """Finds the barriers whose boxes meet a box, by a binary search for each of its sides.

    Each search gives a set of barriers, as the bits of an integer.
    """

    def __init__(self, barriers: Iterable[Barrier], boxes: Iterable[Array]) -> None:
        self._barriers = list(barriers)
        left, top, right, bottom = boxes
        self._sides = (*_below(left), *_below(top), *_above(right), *_above(bottom))
        self._found: dict[int, list[Barrier]] = {}

    def along(self, x: float, y: float, dx: float, dy: float, reach: float) -> list[Barrier]:
        """In order, all that are within `reach` of a segment, and some that are not."""
        lefts, by_left, tops, by_top, rights, by_right, bottoms, by_bottom = self._sides
        left, right = (x, x + dx) if dx > 0 else (x + dx, x)
        top, bottom = (y, y + dy) if dy > 0 else (y + dy, y)
        reach += 1e-5
        bits = (
            by_left[bisect_right(lefts, right + reach)]
            & by_right[bisect_left(rights, left - reach)]
            & by_top[bisect_right(tops, bottom + reach)]
            & by_bottom[bisect_left(bottoms, top - reach)]
        )
        found = self._found.get(bits)
        return self._listed(bits) if found is None else found

    def _listed(self, bits: int) -> list[Barrier]:
        if len(self._found) >= _MOST_KEPT:
            self._found.clear()
        found, left = [], bits
        while left:
            found.append(self._barriers[(left & -left).bit_length() - 1])
            left &= left - 1
        if len(found) <= _LONGEST_KEPT:
            self._found[bits] = found
        return found

    def nearby(
        self, x: float, y: float, reach: float, sorts: int
    ) -> list[tuple[float, int, float, float]]:
        """As `Barriers.nearby`: the gap, the index, and the two parts of `away` for each."""
        found = []
        for start_x, start_y, dx, dy, radius, sort, _, index in self.along(x, y, 0, 0, reach):
            share = ((x - start_x) * dx + (y - start_y) * dy) / max(dx * dx + dy * dy, TINY)
            share = 0.0 if share < 0 else 1.0 if share > 1 else share
            away_x, away_y = x - (start_x + share * dx), y - (start_y + share * dy)
            gap = math.sqrt(away_x * away_x + away_y * away_y) - radius
            if gap <= reach and sort & sorts:
                found.append((gap, index, away_x, away_y))
        return found

    def cast(
        self,
        from_x: float,
        from_y: float,
        ray_x: float,
        ray_y: float,
        radius: float,
        sorts: int,
        ignore: Collection[int],
        first: bool = True,
    ) -> tuple[float, int]:
        """As `Barriers.cast`. Unless the `first` is wanted, it gives any barrier that is met."""
        share, which = math.inf, -1
        size = abs(ray_x) + abs(ray_y)
        for x, y, dx, dy, reach, sort, owner, index in self.along(
            from_x, from_y, ray_x, ray_y, radius
        ):
            x -= from_x
            y -= from_y
            aside, cross = x * ray_y - y * ray_x, ray_x * dy - ray_y * dx
            if (reach := reach + radius) > 0:
                margin, other = (reach + 1e-5) * size, aside - cross
                if (aside > margin < other) or (aside < -margin > other):
                    continue
                time = _disc_time(reach, radius == 0, x, y, dx, dy, ray_x, ray_y)
            elif cross and -1e-9 <= aside / cross <= 1 + 1e-9:
                time = (x * dy - y * dx) / cross
            else:
                continue
            if 0 <= time <= 1 and time < share and sort & sorts and not (owner and owner in ignore):
                share, which = time, index
                if not first:
                    break
        return share, which


def _below(sides: Array) -> tuple[list[float], list[int]]:
    """The sides in order, and for each place among them the barriers that come before it."""
    order = sides.argsort()
    bits = (1 << index for index in order.tolist())
    return sides[order].tolist(), list(itertools.accumulate(bits, operator.or_, initial=0))


def _above(sides: Array) -> tuple[list[float], list[int]]:
    ordered, before = _below(sides)
    return ordered, [before[-1] ^ bits for bits in before]


def _disc_time(
    reach: float,
    is_point: bool,
    x: float,
    y: float,
    dx: float,
    dy: float,
    ray_x: float,
    ray_y: float,
) -> float:
    """As `sweeps.disc_times`."""
    squared, ray_squared = dx * dx + dy * dy, ray_x * ray_x + ray_y * ray_y
    graze, least = 1e-9 * math.sqrt(ray_squared), math.inf
    share = -(x * dx + y * dy) / max(squared, TINY)
    share = 0.0 if share < 0 else 1.0 if share > 1 else share
    near_x, near_y = x + share * dx, y + share * dy
    if (depth := reach * reach - (near_x * near_x + near_y * near_y)) >= 0:
        is_stopped = near_x * ray_x + near_y * ray_y > graze * reach or (is_point and depth > 0)
        return 0.0 if is_stopped else math.inf
    if squared and (side := (x * dy - y * dx) / (span := math.sqrt(squared))):
        closing = (ray_x * dy - ray_y * dx) / (span if side > 0 else -span)
        if closing > graze:
            time = max(abs(side) - reach, 0) / closing
            if 0 <= (time * ray_x - x) * dx + (time * ray_y - y) * dy <= squared:
                least = time
    for end_x, end_y in ((x, y), (x + dx, y + dy)):
        if (toward := end_x * ray_x + end_y * ray_y) > graze * reach:
            beyond = max(end_x * end_x + end_y * end_y - reach * reach, 0)
            if (room := toward * toward - ray_squared * beyond) >= 0:
                least = min(least, beyond / (toward + math.sqrt(room)))
    return least
