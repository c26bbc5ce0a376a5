"""numba forms of the heaviest kernels, for the extra `fast`.

Each does the numpy form's arithmetic in the same order, and one thread owns each result, so the
two agree to the bit whatever the number of threads.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

from bt_ai.world.geometry import Array

Kernel = Callable[..., Any]
ROWS_PER_THREAD = 8_000

_kernel: Callable[[Kernel], Kernel] = numba.njit(cache=True, nogil=True, error_model="numpy")


def over_rows(kernel: Kernel, count: int, *args: Any) -> None:
    """Plain threads, since numba's own pool spins on a busy machine and does not survive a fork."""
    threads = count // ROWS_PER_THREAD
    threads = min(os.cpu_count() or 1, threads) if threads > 1 else 1
    if threads < 2:
        kernel(0, count, *args)
        return
    cuts = [count * part // threads for part in range(threads + 1)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(kernel, *cuts[n : n + 2], *args) for n in range(1, threads)]
        kernel(*cuts[:2], *args)
        for other in others:
            other.result()


@_kernel
def neighbour_sums(
    start: int,
    end: int,
    x: Array,
    y: Array,
    targets: Array,
    askers: Array,
    own_x: Array,
    own_y: Array,
    own_rows: Array,
    first: Array,
    last: Array,
    velocity: Array,
    ahead: Array,
    radius: float,
    cosine: float,
    close: float,
    on_top: float,
    sums: Array,
) -> None:
    # Masks stand in for branches throughout: which candidates are in range cannot be predicted.
    near = np.empty(len(x) + 1, np.uint64)
    for n in range(start, end):
        asker, here_x, here_y, kept = askers[n], own_x[n], own_y[n], np.uint64(0)
        for run in range(3):
            for found in range(np.uint64(first[n, run]), np.uint64(last[n, run])):
                dx, dy = x[found] - here_x, y[found] - here_y
                near[kept] = found
                kept += np.uint64(dx * dx + dy * dy <= radius * radius)
        ahead_x, ahead_y, own_row = ahead[asker, 0], ahead[asker, 1], own_rows[n]
        count = sum_x = sum_y = speed_x = speed_y = away_x = away_y = stuck = 0.0
        for place in range(kept):
            found = near[place]
            dx, dy, other = x[found] - here_x, y[found] - here_y, np.uint64(targets[found])
            squared = dx * dx + dy * dy
            in_view = dx * ahead_x + dy * ahead_y >= cosine * np.sqrt(squared)
            seen = 1.0 * (in_view & (targets[found] != own_row))
            count, sum_x, sum_y = count + seen, sum_x + dx * seen, sum_y + dy * seen
            speed_x += velocity[other, 0] * seen
            speed_y += velocity[other, 1] * seen
            is_close = seen * (squared < close * close)
            share = is_close * (squared >= on_top) * (-1 / max(squared, on_top))
            away_x, away_y = away_x + dx * share, away_y + dy * share
            stuck += is_close * (squared < on_top)
        sums[0, asker], sums[1, asker], sums[2, asker] = count, sum_x, sum_y
        sums[3, asker], sums[4, asker] = speed_x, speed_y
        sums[5, asker], sums[6, asker], sums[7, asker] = away_x, away_y, stuck


@_kernel
def steer(
    rows: Array, velocity: Array, weight: Array, most: float, total: Array, total_weight: Array
) -> bool:
    """As `motion.steer`. False, with nothing done, if a row or a velocity is out of range."""
    is_usual = True
    for n, row in enumerate(rows):
        is_usual &= (abs(velocity[n, 0]) <= most) & (abs(velocity[n, 1]) <= most)
        is_usual &= (row >= 0) & (row < len(total))
    for n in range(len(rows) if is_usual else 0):
        row, share = np.uint64(rows[n]), min(weight[n], most) if weight[n] > 0 else 0.0
        total[row, 0] += velocity[n, 0] * share
        total[row, 1] += velocity[n, 1] * share
        total_weight[row] += share
    return is_usual


@_kernel
def few_pairs(
    position: Array, rows: Array, targets: Array, radius: float, width: float, height: float
) -> Any:
    """As one block of `neighbours.blocks`. A width of 0 means that the edges do not wrap."""
    who, other = np.empty(64, np.int64), np.empty(64, np.int64)
    values, count = np.empty((3, 64)), 0
    x, y = position[:, 0][rows], position[:, 1][rows]
    dx, dy, squared = np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows))
    for target in targets:
        there_x, there_y, found = position[target, 0], position[target, 1], 0
        for n in range(len(rows)):  # no branch on the data, so that this loop is vectorised
            across, down = there_x - x[n], there_y - y[n]
            if width:
                across -= width * np.rint(across / width)
                down -= height * np.rint(down / height)
            dx[n], dy[n], squared[n] = across, down, across * across + down * down
            found += squared[n] <= radius * radius
        if count + found > len(who):
            room = np.empty(count + found, np.int64)
            who, other = np.concatenate((who, room)), np.concatenate((other, room))
            values = np.concatenate((values, np.empty((3, len(room)))), axis=1)
        count = _keep_near(rows, target, dx, dy, squared, radius, who, other, values, count)
    return who[:count], other[:count], values[0, :count], values[1, :count], values[2, :count]


@_kernel
def _keep_near(
    rows: Array,
    target: int,
    dx: Array,
    dy: Array,
    squared: Array,
    radius: float,
    who: Array,
    other: Array,
    values: Array,
    count: int,
) -> int:
    for n in range(len(rows)):
        if squared[n] <= radius * radius and rows[n] != target:
            who[count], other[count] = n, target
            values[0, count], values[1, count], values[2, count] = dx[n], dy[n], squared[n]
            count += 1
    return count


@_kernel
def sorted_grid(
    x: Array,
    y: Array,
    targets: Array,
    places: Array,
    left: float,
    top: float,
    cell: float,
    width: int,
    height: int,
    most: int,
) -> Any:
    """The fields of a Grid by a counting sort. `places` has each target's among the askers."""
    askers = np.count_nonzero(places >= 0)
    keys, sizes = np.empty(len(x), np.int64), np.zeros(width * height, np.int64)
    for n in range(len(x)):
        keys[n] = int((y[n] - top) / cell + 3) * width + int((x[n] - left) / cell + 3)
    for key in keys:
        sizes[key] += 1
    starts, free = np.zeros(len(sizes) + 1, np.int64), np.empty(len(sizes), np.int64)
    total = np.int64(0)
    for n, size in enumerate(sizes):
        starts[n + 1], free[n] = starts[n] + min(size, most), total
        total += size
    order = np.empty(len(x), np.int64)
    for n, key in enumerate(keys):
        order[free[key]] = n
        free[key] += 1
    seen, asking = np.empty(starts[-1], np.int64), np.empty(askers, np.int64)
    first, last = np.empty((askers, 3), np.int64), np.empty((askers, 3), np.int64)
    kept = asked = 0
    for place in range(len(order)):
        n = int(order[place])
        if kept < starts[keys[n] + 1]:
            seen[kept], kept = n, kept + 1
        if n < len(places) and places[n] >= 0:
            for run in range(3):
                middle = keys[n] + (run - 1) * width
                first[asked, run], last[asked, run] = starts[middle - 1], starts[middle + 2]
            asking[asked], asked = n, asked + 1
    own = (x[asking], y[asking], targets[asking])
    return (x[seen], y[seen], targets[seen], places[asking], *own, first, last)


@_kernel
def with_images(position: Array, rows: Array, radius: float, width: float, height: float) -> Any:
    """As `grid.with_images`."""
    places, found = np.empty((2, 4 * len(rows))), np.empty(4 * len(rows), np.int64)
    for n, row in enumerate(rows):
        places[0, n], places[1, n], found[n] = position[row, 0], position[row, 1], row
    count = len(rows)
    for axis, size in enumerate((width, height)):
        originals = count
        for shift in (size, -size):
            for n in range(originals):
                if places[axis, n] <= radius if shift > 0 else places[axis, n] >= size - radius:
                    places[0, count], places[1, count] = places[0, n], places[1, n]
                    places[axis, count] += shift
                    found[count], count = found[n], count + 1
    return places[0, :count], places[1, :count], found[:count]
