"""A grid's pairs, in its order and to its bits, found by comparing each with each.

For about a hundred entities that takes under half as many numpy calls as the grid itself.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from bt_ai.world.geometry import Array, all_true

FEW_PAIRS = 8_000
FEW_TARGETS = 200


@lru_cache(maxsize=32)
def _edges(radius: float, width: float, height: float) -> tuple[Array, ...]:
    """For the nine copies of `grid.with_images`, in its order: the shift, and who is copied."""
    along_x, along_y = (
        # Adding -0.0 changes no number, not even a zero's sign.
        [(-0.0, -math.inf, math.inf), (size, -math.inf, radius), (-size, size - radius, math.inf)]
        for size in (width, height)
    )
    table = np.array([(x, y) for y in along_y for x in along_x])
    return tuple(table.transpose(2, 1, 0)[..., None].copy())


def pairs(
    position: Array, rows: Array, targets: Array, radius: float, period: Array | None, by_cell: bool
) -> tuple[Array, ...] | None:
    """As the one block that `grid.blocks` would give, if no cell is over its limit.

    None in the rare cases where that might differ. Without `by_cell`, the askers keep their order.
    """
    if by_cell and not (all_true(rows[1:] > rows[:-1]) and all_true(targets[1:] > targets[:-1])):
        return None
    places = position.take(targets, axis=0).T.copy()
    if period is not None:
        shift, low, high = _edges(radius, *period.tolist())
        places = places[:, None]
        is_near = (places >= low) & (places <= high)
        copies = (is_near[0] & is_near[1]).ravel().nonzero()[0]
        places = (places + shift).reshape(2, -1).take(copies, axis=1)
        targets = targets.take(copies, mode="wrap")
    corner, count = np.minimum.reduce(places, axis=1, keepdims=True), len(targets)
    (left, top), (right, bottom) = corner[:, 0].tolist(), np.maximum.reduce(places, axis=1).tolist()
    cell = max(radius, max(right - left, bottom - top) / 2**30, 1e-9)
    width, height = int((right - left) / cell) + 7, int((bottom - top) / cell) + 7
    own = position.take(rows, axis=0).T
    cells = ((np.concatenate([places, own], axis=1) if by_cell else places) - corner) / cell + 3
    if by_cell:  # only askers can be outside
        cells = np.minimum(np.maximum(cells, 1), ((width - 2.0,), (height - 2.0,)))
    across, down = cells.astype(np.int64)
    keys = down * width + across
    order = keys[:count].argsort(kind="stable")
    askers = keys[count:].argsort(kind="stable") if by_cell else np.arange(len(rows))
    offsets = places.take(order, axis=1)[:, None] - own.take(askers, axis=1)[..., None]
    squared = offsets * offsets
    squared = squared[0] + squared[1]
    near = (squared <= radius * radius).ravel().nonzero()[0]
    who, other = np.divmod(near, count)
    other = targets.take(order).take(other)
    apart = (other != rows.take(askers).take(who)).nonzero()[0]
    near = near.take(apart)
    squared = squared.take(near)
    # Rounding can put a pair that is only just in range two cells apart, where a grid misses it.
    sure = radius * (1 - 1e-9) - 1e-12 * (abs(left) + abs(right) + abs(top) + abs(bottom))
    if not (sure > 0 and all_true(squared < sure * sure)):
        return None
    dx, dy = offsets.reshape(2, -1).take(near, axis=1)
    return askers, who.take(apart), other.take(apart), dx, dy, squared
