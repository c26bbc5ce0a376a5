"""A grid of cells one search radius wide, in which each asker need look at only nine."""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple

import numpy as np

from bt_ai.world.geometry import Array

BLOCK = 30_000
"""Candidates handled at once, which keeps the work inside the cache."""


class Grid(NamedTuple):
    """Targets and askers sorted by cell, for one neighbour search."""

    x: Array
    y: Array
    targets: Array
    """Rows, in order of cell. On a wrapping world some come again beyond the opposite edge."""
    askers: Array
    """Indices into the rows asked about, in order of cell."""
    own_x: Array
    own_y: Array
    own_rows: Array
    first: Array
    last: Array
    """For each of `askers`, three runs of `targets`: three cells side by side are one run."""


def stable_order(keys: Array, largest: int) -> Array:
    if largest < 2**16:  # numpy sorts 16-bit keys by radix
        return keys.astype(np.uint16).argsort(kind="stable")
    bits = len(keys).bit_length()
    if largest < 2 ** (62 - bits):  # a plain sort is vectorised, and a stable one is not
        packed: Array = np.sort((keys << bits) + np.arange(len(keys))) & (2**bits - 1)
        return packed
    return keys.argsort(kind="stable")


def with_images(position: Array, rows: Array, radius: float, *period: float) -> list[Array]:
    """Copies those near an edge to beyond the opposite one, so that nothing else need wrap."""
    parts = [position[:, 0][rows], position[:, 1][rows], rows]
    for axis, size in enumerate(period):
        low, high = (
            (parts[axis] <= radius).nonzero()[0],
            (parts[axis] >= size - radius).nonzero()[0],
        )
        count, copied = len(parts[0]), np.concatenate([low, high])
        parts = [np.concatenate([part, part[copied]]) for part in parts]
        parts[axis][count : count + len(low)] += size
        parts[axis][count + len(low) :] -= size
    return parts


def build(
    position: Array,
    rows: Array,
    targets: Array,
    radius: float,
    period: Array | None,
    most: int,
    fast: ModuleType | None,
) -> Grid:
    """Only the first `most` targets of each cell go in. `fast` is that module, or None."""
    place_of_row = np.full(len(position), -1)
    place_of_row[rows] = np.arange(len(rows))
    places = place_of_row[targets]
    # If all who ask are targets too, the one sort serves for both.
    are_targets = np.count_nonzero(places >= 0) == len(rows)
    if period is None:
        x, y, targets = with_images(position, targets, radius)
    else:
        copy = fast.with_images if fast else with_images
        x, y, targets = copy(position, np.array(targets), float(radius), *period)
    left, top = x.min(), y.min()
    spans = (x.max() - left, y.max() - top)
    cell = max(radius, max(spans) / 2**30, 1e-9)
    width, height = (int(span / cell) + 7 for span in spans)
    is_dense = width * height <= 16 * len(x)
    if fast and are_targets and is_dense:
        return Grid(*fast.sorted_grid(x, y, targets, places, left, top, cell, width, height, most))

    def cells(x: Array, y: Array) -> Array:
        # Three empty cells all round hold those who ask from outside, and their neighbours.
        across = np.minimum(np.maximum((x - left) / cell + 3, 1), width - 2).astype(np.int64)
        down = np.minimum(np.maximum((y - top) / cell + 3, 1), height - 2).astype(np.int64)
        keys: Array = down * width + across
        return keys

    asked = cells(x, y)
    order = stable_order(asked, width * height)
    keys = asked[order]
    if are_targets:
        own_x, own_y, sources = x, y, order[order < len(places)]
        sources = sources[places[sources] >= 0]
        askers = places[sources]
    else:
        own_x, own_y = position[:, 0][rows], position[:, 1][rows]
        asked = cells(own_x, own_y)
        askers = sources = stable_order(asked, width * height)
    if len(keys) > most and not (seen := keys[most:] != keys[:-most]).all():
        seen = np.concatenate([np.ones(most, bool), seen])
        keys, order = keys[seen], order[seen]
    middles = asked[sources] + np.array([[-width], [0], [width]])
    if is_dense:
        starts = np.bincount(keys + 1, minlength=width * height + 1).cumsum()
        first, last = starts.take(middles - 1), starts.take(middles + 2)
    else:
        first, last = keys.searchsorted(middles - 1), keys.searchsorted(middles + 2)
    own = (askers, own_x[sources], own_y[sources], rows[askers])
    return Grid(x[order], y[order], targets[order], *own, first.T, last.T)


def blocks(grid: Grid, radius: float) -> Iterator[tuple[Array, Array, Array, Array, Array, Array]]:
    """The pairs within `radius`, as (askers, which of those, target, dx, dy, squared distance)."""
    counts = grid.last - grid.first
    totals = counts[:, 0] + counts[:, 1] + counts[:, 2]
    ends = totals.cumsum()
    inner = ends.searchsorted(range(BLOCK, ends[-1], BLOCK)).tolist() if ends[-1] > BLOCK else []
    cuts = sorted({0, *inner, len(totals)})
    for part in map(slice, cuts[:-1], cuts[1:]):
        runs, each = counts[part].ravel(), totals[part]
        found = (grid.first[part].ravel() - runs.cumsum() + runs).repeat(runs)
        found += np.arange(len(found))
        who = np.arange(len(each)).repeat(each)
        dx, dy = grid.x.take(found), grid.y.take(found)
        dx -= grid.own_x[part].take(who)
        dy -= grid.own_y[part].take(who)
        squared = dx * dx
        squared += dy * dy
        near = (squared <= radius * radius).nonzero()[0]
        who, other = who.take(near), grid.targets.take(found.take(near))
        apart = (other != grid.own_rows[part].take(who)).nonzero()[0]
        near = near.take(apart)
        kept = (dx.take(near), dy.take(near), squared.take(near))
        yield (grid.askers[part], who.take(apart), other.take(apart), *kept)
