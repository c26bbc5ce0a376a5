"""numba forms of the heaviest kernels, for the extra `fast`.

Each does the numpy form's arithmetic in the same order, and one thread owns each result, so the
two agree to the bit whatever the number of threads.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from bt_ai.world.geometry import Array

_kernel: Callable[[Callable[..., None]], Callable[..., None]] = numba.njit(
    cache=True, parallel=True, error_model="numpy"
)
_each: Any = numba.prange


@_kernel
def neighbour_sums(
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
    for n in _each(len(askers)):
        asker = askers[n]
        ahead_x, ahead_y = ahead[asker, 0], ahead[asker, 1]
        count = sum_x = sum_y = speed_x = speed_y = away_x = away_y = stuck = 0.0
        for run in range(3):
            for found in range(first[n, run], last[n, run]):
                dx, dy = x[found] - own_x[n], y[found] - own_y[n]
                squared = dx * dx + dy * dy
                other = targets[found]
                if squared > radius * radius or other == own_rows[n]:
                    continue
                if cosine > -1 and dx * ahead_x + dy * ahead_y < cosine * np.sqrt(squared):
                    continue
                count, sum_x, sum_y = count + 1, sum_x + dx, sum_y + dy
                speed_x, speed_y = speed_x + velocity[other, 0], speed_y + velocity[other, 1]
                if squared < close * close:
                    share = 0.0 if squared < on_top else -1 / squared
                    away_x, away_y = away_x + dx * share, away_y + dy * share
                    stuck += squared < on_top
        for line, value in enumerate(
            (count, sum_x, sum_y, speed_x, speed_y, away_x, away_y, stuck)
        ):
            sums[line, asker] = value
