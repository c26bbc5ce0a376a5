"""The way to head so as to circle a point."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, direction, heading_of, length, turn


def tangent(world: World, rows: Array, offset: Array, radius: float) -> Array:
    """Directions that graze a circle about each offset, or from inside it lead out to it.

    Of the two ways round, each takes the one nearer to its heading.
    """
    gap, straight = np.maximum(length(offset), 1e-9), heading_of(offset)
    outwards = 90 * np.maximum(1 - gap / radius, 0)
    aside = np.degrees(np.arcsin(np.minimum(radius / gap, 1))) + outwards
    side = np.where(turn(straight, world.heading[rows]) >= 0, 1, -1)
    return direction(straight + side * aside)
