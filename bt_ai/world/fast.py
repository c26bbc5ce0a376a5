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

Kernel = Callable[..., None]
ROWS_PER_THREAD = 8_000

_kernel: Callable[[Kernel], Kernel] = numba.njit(cache=True, nogil=True, error_model="numpy")


def over_rows(kernel: Kernel, count: int, *args: Any) -> None:
    """Plain threads, since numba's own pool spins on a busy machine and does not survive a fork."""
    threads = min(os.cpu_count() or 1, count // ROWS_PER_THREAD)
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
