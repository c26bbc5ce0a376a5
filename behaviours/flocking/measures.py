"""Metrics of how orderly a flock is.

Each is 0 when there is no flock to measure.

The flock is the rule `measured_kind`, or else the most numerous kind apart from obstacles.
"""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, direction, heading_of, length, unit

from .declaration import pack

_SAMPLE = 1000


def _flock(world: World) -> Array:
    if named := world.rules["measured_kind"]:
        return world.rows(named)
    kinds = sorted({template.kind for template in world.templates} - {"obstacle"})
    return max((world.rows(kind) for kind in kinds), key=len, default=world.id[:0])


def _centre(world: World, rows: Array) -> Array:
    position = world.position[rows]
    if world.edges != "wrap":
        return np.asarray(position.mean(axis=0))
    # Each axis is a circle, on which a flock astride an edge still has its middle among it.
    return heading_of(direction(position / world.size * 360).mean(axis=0)) / 360 * world.size


@pack.metric
def polarisation(world: World) -> float:
    """The length of the mean unit heading: 1 when all go one way, near 0 at random."""
    rows = _flock(world)
    return float(length(direction(world.heading[rows]).mean(axis=0))) if len(rows) else 0.0


@pack.metric
def local_polarisation(world: World) -> float:
    """The mean polarisation of each member with those within the rule `measured_radius`.

    A member with nobody near is left out, since it would agree with itself. A flock of more than
    1,000 is sampled, to bound the number of pairs.
    """
    flock = _flock(world)
    rows = flock[:: len(flock) // (_SAMPLE + 1) + 1]
    near = world.neighbours(rows, flock, world.rules["measured_radius"])
    ahead, count = direction(world.heading), near.count()
    total = ahead[rows] + near.sum_vectors(ahead[near.other, 0], ahead[near.other, 1])
    return float((length(total) / (count + 1))[count > 0].mean()) if count.any() else 0.0


@pack.metric
def milling(world: World) -> float:
    """How much the flock circles its own centre: 1 for a wheel, near 0 for a straight course."""
    rows = _flock(world)
    if not len(rows):
        return 0.0
    inward, ahead = unit(world.offset(rows, _centre(world, rows))), direction(world.heading[rows])
    return float(abs((inward[:, 0] * ahead[:, 1] - inward[:, 1] * ahead[:, 0]).mean()))


@pack.metric
def nearest_neighbour_distance(world: World) -> float:
    """The mean distance from each member to the closest other, in world units."""
    rows = _flock(world)
    if len(rows) < 2:
        return 0.0
    return float(length(world.offset(rows, world.position[world.nearest(rows, rows)])).mean())
