"""What a member of a flock can see: only those near it, and inside its field of view."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Entities, Kind, Numbers, World

from .declaration import pack
from .sums import pairs_in_view, sums_in_view


@pack.sense
def flockmates(
    world: World, rows: Array, within: float = 50, view: float = 360, kind: Kind = ""
) -> Numbers:
    """How many of its own kind, or another, are in range and in a field of view in degrees."""
    return sums_in_view(world, rows, kind, within, view).count


@pack.sense
def nearest_seen(
    world: World, rows: Array, kind: Kind, within: float, view: float = 360
) -> Entities:
    """The nearest of a kind that is in range and in a field of view in degrees, or nobody."""
    near = pairs_in_view(world, rows, kind, within, view)
    return world.ids_of(least(len(rows), near.who, near.other, near.distance))


def least(askers: int, who: Array, other: Array, cost: Array) -> Array:
    """For each asker, the other of its cheapest pair (the last row, of equals), or -1."""
    lowest, found = np.full(askers, np.inf), np.full(askers, -1)
    np.minimum.at(lowest, who, cost)
    best = cost == lowest[who]
    np.maximum.at(found, who[best], other[best])
    return found
