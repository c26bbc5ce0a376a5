"""Overlays that packs work out only when a frame is captured."""

from __future__ import annotations

import numpy as np

from bt_ai.simulation.run import Run
from bt_ai.world.geometry import Array

DRAWN_FOR_ALL = 100
"""With more agents than this, they are drawn only for those being watched."""


def pack_drawings(run: Run, watched: set[int]) -> dict[str, Array]:
    """The segments from each `Pack.drawing`, by its overlay's source."""
    world = run.world
    if np.count_nonzero(world["thinks"]) <= DRAWN_FOR_ALL:
        rows = np.arange(len(world))
    else:
        rows = world.rows_of(np.array(sorted(watched), np.int64))
        rows = rows[rows >= 0]
    drawings = (each for pack in run.spec.packs for each in pack.drawings.items())
    drawn = {source: draw(world, rows) for source, draw in drawings} if len(rows) else {}
    return {source: segments for source, segments in drawn.items() if len(segments)}
