"""Overlays that packs work out only when a frame is captured."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from bt_ai.world.geometry import Array
from bt_ai.world.world import World

DRAWN_FOR_ALL = 100
"""With more agents than this, they are drawn only for those being watched."""


def pack_drawings(
    world: World, drawings: Sequence[tuple[str, Callable[..., Array]]], watched: set[int]
) -> dict[str, Array]:
    """The segments from each `Pack.drawing`, by its overlay's source."""
    if len(world) <= DRAWN_FOR_ALL or np.count_nonzero(world["thinks"]) <= DRAWN_FOR_ALL:
        rows = np.arange(len(world))
    else:
        rows = world.rows_of(np.array(sorted(watched), np.int64))
        rows = rows[rows >= 0]
    drawn = {}
    for source, draw in drawings if len(rows) else ():
        if len(segments := draw(world, rows)):
            drawn[source] = segments
    return drawn
