"""Who is near whom, in time that grows about linearly with the number of entities.

The method depends only on the targets, never on who asks, so that each asker's neighbours come in
the same order, and sum to the same bits, however the askers are grouped.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from bt_ai.world.geometry import Array, vectors

FEW_TARGETS = 48
_PAIR_BUDGET = 2_000_000
_BLOCK = 60_000  # candidates handled at once, which keeps the work inside the cache


@dataclass(frozen=True)
class Pairs:
    """Each neighbour of each of `askers` rows."""

    askers: int
    who: Array
    """The asker's index among the rows that were asked about."""
    other: Array
    """The neighbour's row."""
    dx: Array
    dy: Array
    """From the asker to the neighbour, the short way round."""
    distance: Array

    def where(self, mask: Array) -> Pairs:
        kept = np.flatnonzero(mask)
        parts = (self.who, self.other, self.dx, self.dy, self.distance)
        return Pairs(self.askers, *(part.take(kept) for part in parts))

    def count(self) -> Array:
        return np.bincount(self.who, minlength=self.askers)

    def sum(self, values: Array) -> Array:
        """For each asker, the sum of a number given for each pair."""
        return np.bincount(self.who, values, self.askers).astype(np.float64, copy=False)

    def sum_vectors(self, x: Array, y: Array) -> Array:
        return vectors(self.sum(x), self.sum(y))


def cell_limit(targets: int) -> int:
    """How many in one grid cell are seen, which bounds the cost of a pile-up."""
    return max(FEW_TARGETS, _PAIR_BUDGET // max(targets, 1))


def _offsets(origins: Array, points: Array, period: Array | None) -> list[Array]:
    offsets = [points[:, axis] - origins[:, axis, None] for axis in (0, 1)]
    if period is not None:
        for offset, size in zip(offsets, period, strict=True):
            offset -= size * np.rint(offset / size)
    return offsets


def within(position: Array, rows: Array, targets: Array, radius: float, period: Any) -> Pairs:
    """All targets within `radius` of each row, but for itself. `period` is a wrapping size."""
    origins, points = position.take(rows, axis=0), position.take(targets, axis=0)
    is_wide = radius > 1e12 or (period is not None and 2 * radius >= period.min())
    if not len(rows) or not len(targets) or not radius >= 0:
        blocks = []
    elif len(targets) <= FEW_TARGETS or is_wide:
        limit = 4 * cell_limit(len(targets))
        blocks = _all_pairs(origins, rows, points[:limit], targets[:limit], radius, period)
    else:
        blocks = _grid_pairs(origins, rows, points, targets, radius, period)
    if len(blocks) == 1:
        return Pairs(len(rows), *blocks[0])
    empty = (rows[:0], rows[:0], *[np.empty(0)] * 3)
    return Pairs(len(rows), *(np.concatenate(parts) for parts in zip(empty, *blocks, strict=True)))


def _all_pairs(
    origins: Array, rows: Array, points: Array, targets: Array, radius: float, period: Any
) -> list[tuple[Array, ...]]:
    blocks: list[tuple[Array, ...]] = []
    step = max(1, _BLOCK // len(targets))
    for start in range(0, len(rows), step):
        dx, dy = _offsets(origins[start : start + step], points, period)
        distance = np.sqrt(dx * dx + dy * dy)
        near = (distance <= radius) & (rows[start : start + step, None] != targets)
        who, other = near.nonzero()
        blocks.append((who + start, targets[other], dx[near], dy[near], distance[near]))
    return blocks


def _with_images(points: Array, targets: Array, radius: float, period: Any) -> tuple[Array, Array]:
    """Copies those near an edge to beyond the opposite one, so that nothing else need wrap."""
    for axis, size in enumerate(period):
        low = np.flatnonzero(points[:, axis] <= radius)
        high = np.flatnonzero(points[:, axis] >= size - radius)
        images = points.take(np.concatenate([low, high]), axis=0)
        images[: len(low), axis] += size
        images[len(low) :, axis] -= size
        points = np.concatenate([points, images])
        targets = np.concatenate([targets, targets[low], targets[high]])
    return points, targets


def _stable_order(keys: Array, largest: int) -> Array:
    if largest < 2**16:  # numpy sorts 16-bit keys by radix
        return keys.astype(np.uint16).argsort(kind="stable")
    if largest * len(keys) < 2**62:  # a plain sort is vectorised, and a stable one is not
        packed: Array = np.sort(keys * len(keys) + np.arange(len(keys))) % len(keys)
        return packed
    return keys.argsort(kind="stable")


def _grid_pairs(
    origins: Array, rows: Array, points: Array, targets: Array, radius: float, period: Any
) -> list[tuple[Array, ...]]:
    limit = cell_limit(len(targets))
    if period is not None:
        points, targets = _with_images(points, targets, radius, period)
    low = [points[:, axis].min() for axis in (0, 1)]
    span = [points[:, axis].max() - low[axis] for axis in (0, 1)]
    cell = max(radius, max(span) / 2**30, 1e-9)
    width, height = (int(extent / cell) + 7 for extent in span)

    def cells(places: Array) -> Array:
        # Three empty cells all round hold those who ask from outside, and their neighbours.
        x = np.clip((places[:, 0] - low[0]) / cell + 3, 1, width - 2).astype(np.int64)
        y = np.clip((places[:, 1] - low[1]) / cell + 3, 1, height - 2).astype(np.int64)
        keys: Array = y * width + x
        return keys

    keys = cells(points)
    order = _stable_order(keys, width * height)
    keys = keys[order]
    if len(keys) > limit:
        seen = np.concatenate([np.ones(limit, bool), keys[limit:] != keys[:-limit]])
        keys, order = keys[seen], order[seen]
    x, y, targets = points[:, 0][order], points[:, 1][order], targets[order]
    asked = cells(origins)
    askers = _stable_order(asked, width * height)
    # Three cells side by side are one run of the sorted targets.
    middles = asked[askers, None] + np.array([-width, 0, width])
    if width * height <= 16 * len(keys):
        starts = np.concatenate([[0], np.bincount(keys, minlength=width * height).cumsum()])
        first, last = starts[middles - 1], starts[middles + 2]
    else:
        first, last = keys.searchsorted(middles - 1), keys.searchsorted(middles + 2)
    counts = last - first
    totals = counts[:, 0] + counts[:, 1] + counts[:, 2]
    ends = totals.cumsum()
    cuts = np.unique([0, *ends.searchsorted(np.arange(_BLOCK, ends[-1], _BLOCK)), len(askers)])
    own_x, own_y, own_rows = origins[:, 0][askers], origins[:, 1][askers], rows[askers]
    blocks: list[tuple[Array, ...]] = []
    for part in map(slice, cuts[:-1], cuts[1:]):
        runs, each = counts[part].ravel(), totals[part]
        found = (first[part].ravel() - runs.cumsum() + runs).repeat(runs)
        found += np.arange(len(found))
        dx, dy = x.take(found) - own_x[part].repeat(each), y.take(found) - own_y[part].repeat(each)
        squared, other = dx * dx + dy * dy, targets.take(found)
        near = np.flatnonzero((squared <= radius * radius) & (other != own_rows[part].repeat(each)))
        picked = (askers[part].repeat(each), other, dx, dy)
        blocks.append((*(array.take(near) for array in picked), np.sqrt(squared.take(near))))
    return blocks


def nearest(position: Array, rows: Array, targets: Array, period: Any) -> Array:
    """The row of the target nearest to each row, but for itself, or -1. `targets` is sorted."""
    if not len(targets) or not len(rows):
        return np.full(len(rows), -1)
    origins, points = position.take(rows, axis=0), position.take(targets, axis=0)
    if len(targets) > FEW_TARGETS:
        return _nearest_by_tree(origins, rows, points, targets, period)
    found = np.empty(len(rows), np.int64)
    step = _BLOCK // len(targets)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        dx, dy = _offsets(origins[part], points, period)
        squared = dx * dx + dy * dy
        squared[rows[part, None] == targets] = np.inf
        found[part] = targets[squared.argmin(axis=1)]
    found[found == rows] = -1
    return found


def _nearest_by_tree(
    origins: Array, rows: Array, points: Array, targets: Array, period: Any
) -> Array:
    from scipy.spatial import KDTree

    # A k-d tree cannot split a pile, so only the first two on each spot go into it.
    order = np.lexsort((points[:, 1], points[:, 0]))
    piled = (points[order[2:]] == points[order[:-2]]).all(axis=1)
    kept = np.sort(order[np.concatenate([[True, True], ~piled])])
    points, targets = points[kept], targets[kept]
    if period is not None:
        points = np.minimum(points % period, np.nextafter(period, 0))
    tree = KDTree(points, boxsize=period, balanced_tree=False, compact_nodes=False)
    distance, found = tree.query(origins, k=2)
    first, second = targets[found[:, 0]], targets[found[:, 1]]
    is_tie = (distance[:, 0] == distance[:, 1]) & (second < first) & (second != rows)
    chosen: Array = np.where((first == rows) | is_tie, second, first)
    return chosen
