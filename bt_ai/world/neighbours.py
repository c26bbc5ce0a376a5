"""Who is near whom, in time that grows about linearly with the number of entities.

The method depends only on the targets, never on who asks, so that each asker's neighbours come in
the same order, and sum to the same bits, however the askers are grouped.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bt_ai.world import grid, small_grid
from bt_ai.world.bodies import Bodies
from bt_ai.world.geometry import Array, short_way, vectors
from bt_ai.world.grid import BLOCK

FEW_TARGETS = 48
_FEW_PAIRS = 30
_PAIR_BUDGET = 2_000_000


@dataclass(frozen=True)
class Pairs:
    """The result of a neighbour search: arrays with an item for each asker and neighbour."""

    askers: int
    """How many rows were asked about."""
    who: Array
    """The asker's index among the rows that were asked about."""
    other: Array
    """The neighbour's row."""
    dx: Array
    dy: Array
    """From the asker to the neighbour, the short way round."""
    distance: Array

    def where(self, mask: Array) -> Pairs:
        kept = np.asarray(mask).ravel().nonzero()[0]
        parts = (self.who, self.other, self.dx, self.dy, self.distance)
        return Pairs(self.askers, *[part.take(kept) for part in parts])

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


def _offsets(position: Array, rows: Array, targets: Array, period: Array | None) -> Array:
    """For x and for y, a grid [target, row]: there are few targets, and numpy likes long rows."""
    own, theirs = position.take(rows, axis=0).T.copy(), position.take(targets, axis=0).T
    offsets: Array = np.subtract(theirs[:, :, None], own[:, None], order="C")
    if period is not None:
        sizes = period[:, None, None]
        laps = offsets / sizes
        offsets -= np.multiply(np.rint(laps, out=laps), sizes, out=laps)
    return offsets


def uses_grid(targets: Array, radius: float, period: Array | None) -> bool:
    is_wide = radius > 1e12 or (period is not None and 2 * radius >= min(period.tolist()))
    return len(targets) > FEW_TARGETS and not is_wide and radius >= 0


def blocks(
    world: Bodies,
    rows: Array,
    targets: Array,
    radius: float,
    most: int | None,
    by_cell: bool = False,
) -> Iterator[tuple[Array, ...]]:
    """As `grid.blocks`, by whichever method suits.

    The askers may come in any order, unless `by_cell` asks for the one that a grid gives them.
    """
    if not len(rows) or not len(targets) or not radius >= 0:
        return
    position, period, fast = world.position, world.period, world._fast()
    most = most or cell_limit(len(targets))
    if uses_grid(targets, radius, period):
        is_small = len(targets) <= min(small_grid.FEW_TARGETS, most // 9)
        is_small = is_small and len(rows) * len(targets) <= small_grid.FEW_PAIRS
        if is_small and (
            block := small_grid.pairs(position, rows, targets, radius, period, by_cell)
        ):
            yield block
            return
        cells = grid.build(position, rows, targets, radius, period, most, fast)
        yield from grid.blocks(cells, radius)
        return
    targets = targets[: max(FEW_TARGETS, 4 * most)]
    step = max(1, BLOCK // len(targets))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        askers = np.arange(start, start + len(part))
        if fast:
            sizes = (0.0, 0.0) if period is None else period.tolist()
            yield (
                askers,
                *fast.few_pairs(position, part.copy(), targets.copy(), float(radius), *sizes),
            )
            continue
        dx, dy = _offsets(position, part, targets, period)
        squared = dx * dx + dy * dy
        near = ((squared <= radius * radius) & (targets[:, None] != part)).ravel().nonzero()[0]
        other, who = np.divmod(near, len(part))
        yield askers, who, targets.take(other), dx.take(near), dy.take(near), squared.take(near)


def within(world: Bodies, rows: Array, targets: Array, radius: float, most: int | None) -> Pairs:
    found = [
        (askers.take(who), other, dx, dy, np.sqrt(squared))
        for askers, who, other, dx, dy, squared in blocks(world, rows, targets, radius, most, True)
    ]
    if len(found) == 1:
        return Pairs(len(rows), *found[0])
    empty = (rows[:0], rows[:0], *[np.empty(0)] * 3)
    return Pairs(len(rows), *(np.concatenate(parts) for parts in zip(empty, *found, strict=True)))


def count(world: Bodies, rows: Array, targets: Array, radius: float, up_to: float) -> Array:
    counts, unsure = np.zeros(len(rows), np.int64), np.arange(len(rows))
    if up_to < len(targets) and uses_grid(targets, radius, world.period) and radius > 1e-6:
        is_full = _in_full_cell(world.position, rows, targets, radius * 0.7071, up_to)
        counts[is_full], unsure = up_to, unsure[~is_full]
    for askers, who, *_ in blocks(world, rows[unsure], targets, radius, None):
        counts[unsure[askers]] = np.minimum(np.bincount(who, minlength=len(askers)), up_to)
    return counts


def _in_full_cell(position: Array, rows: Array, targets: Array, cell: float, most: float) -> Array:
    """All who share a cell this small are in range, so a full one settles a count at once."""
    x, y = ((along - along.min()) * (1 / cell) for along in position.T)
    width, height = int(x.max()) + 1, int(y.max()) + 1
    if width * height > 16 * len(position):  # too sparse for many cells to be full
        return np.zeros(len(rows), bool)
    keys = y.astype(np.int64) * width + x.astype(np.int64)
    is_full: Array = np.bincount(keys[targets], minlength=width * height).take(keys[rows]) > most
    return is_full


def nearest(position: Array, rows: Array, targets: Array, period: Array | None) -> Array:
    """The row of the target nearest to each row, but for itself, or -1. `targets` is sorted."""
    if not len(targets) or not len(rows):
        return np.full(len(rows), -1)
    if len(targets) == 1:
        return np.where(rows == targets[0], -1, targets[0])
    if len(rows) * len(targets) <= _FEW_PAIRS:
        others = targets.tolist()
        return np.array([nearest_of_few(position, row, others, period) for row in rows.tolist()])
    if min(len(targets), len(rows)) > FEW_TARGETS:
        origins, points = position.take(rows, axis=0), position.take(targets, axis=0)
        return _nearest_by_tree(origins, rows, points, targets, period)
    found = np.empty(len(rows), np.int64)
    step = max(1, BLOCK // len(targets))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        dx, dy = _offsets(position, part, targets, period)
        squared = dx * dx + dy * dy
        squared[targets[:, None] == part] = np.inf
        found[start : start + step] = targets.take(_first_least(squared))
    return found


def nearest_of_few(position: Array, row: int, targets: list[int], period: Array | None) -> int:
    """As `nearest` for one row, in plain Python, which beats numpy's fixed cost."""
    at, (width, height) = position.item, (0, 0) if period is None else period.tolist()
    x, y, least, best = at(row, 0), at(row, 1), np.inf, -1
    for other in targets:
        dx, dy = at(other, 0) - x, at(other, 1) - y
        if width:
            dx, dy = short_way(dx, width), short_way(dy, height)
        if (squared := dx * dx + dy * dy) < least and other != row:
            least, best = squared, other
    return best


def _first_least(table: Array) -> Array:
    """As `argmin(axis=0)`, which is slow when the columns are many and short."""
    if table.shape[1] < 8 * len(table) + 64:
        return table.argmin(axis=0)  # type: ignore[no-any-return]
    ranks = np.arange(len(table), 0, -1, dtype=np.uint16)[:, None]
    found: Array = len(table) - ((table == table.min(axis=0)) * ranks).max(axis=0)
    return found


def _nearest_by_tree(
    origins: Array, rows: Array, points: Array, targets: Array, period: Array | None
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
