"""The steering leaves of a flock, called urges, such as `separate`, `align` and `cohere`.

Each asks for a velocity, as a steering move does, and keeps running.

An urge with nothing to act on asks for nothing, and leaves the other moves their full say.
"""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Kind,
    NeighbourSums,
    Numbers,
    World,
    length,
    own_way,
    scaled,
)

from .budget import request
from .declaration import pack
from .perception import kind_or_own, sums_in_view

_MOST_URGENT = 10


def _show(world: World, column: str, rows: Array, velocity: Array) -> None:
    """Keeps it for the overlay. As complex numbers, numpy scatters pairs several times faster."""
    world[column].view(np.complex128)[rows, 0] = velocity.view(np.complex128)[:, 0]


def _full_speed(world: World, rows: Array, way: Array) -> tuple[Array, Array]:
    """The fastest velocity along each vector, and the vector's length."""
    size = length(way)
    return scaled(way, world["max_speed"][rows] / np.maximum(size, 1e-12)), size


def _mean_velocity(seen: NeighbourSums) -> Array:
    return scaled(seen.velocity, 1 / np.maximum(seen.count, 1))


@pack.order()
def separate(
    world: World,
    rows: Array,
    gap: float = 20,
    within: float = 50,
    view: float = 360,
    weight: Numbers = 1,
    kind: Kind = "",
    drift: float = 0,
) -> None:
    """Head away from the flockmates in view that are nearer than `gap`. Keeps running.

    One counts for nothing at the full gap, for `weight` at half of it, and for up to ten times that
    further in. Flockmates are its own kind unless told, in range, and inside `view` degrees.
    With `drift` it does not bolt, but keeps pace with them and edges away at that share of its top
    speed, so that a moving flock neither brakes nor bounces.
    """
    seen = sums_in_view(world, rows, kind, within, view, gap)
    velocity, size = _full_speed(world, rows, seen.separation)
    if drift > 0:
        velocity = _mean_velocity(seen) + velocity * min(drift, 1)
    _show(world, "separation_urge", rows, velocity)
    urgency = np.minimum(np.maximum(size * max(min(gap, within, 1e15), 0) - 1, 0), _MOST_URGENT)
    request(world, rows, velocity, weight * urgency)


@pack.order()
def align(
    world: World,
    rows: Array,
    within: float = 50,
    view: float = 360,
    weight: Numbers = 1,
    kind: Kind = "",
) -> None:
    """Match the mean velocity of the flockmates in view. Keeps running."""
    seen = sums_in_view(world, rows, kind, within, view)
    velocity = _mean_velocity(seen)
    _show(world, "alignment_urge", rows, velocity)
    request(world, rows, velocity, weight * (seen.count > 0))


@pack.order()
def cohere(
    world: World,
    rows: Array,
    within: float = 50,
    view: float = 360,
    weight: Numbers = 1,
    kind: Kind = "",
) -> None:
    """Head for the centre of the flockmates in view. Keeps running.

    It counts for `weight` when the centre is at the limit of sight, and for nothing once there.
    """
    seen = sums_in_view(world, rows, kind, within, view)
    velocity, size = _full_speed(world, rows, seen.offset)
    sight = max(min(within, float(length(world.size))), 1e-9)
    _show(world, "cohesion_urge", rows, velocity)
    request(world, rows, velocity, weight * size / (np.maximum(seen.count, 1) * sight))


@pack.order()
def match_velocity(world: World, rows: Array, target: Entities, weight: Numbers = 1) -> None:
    """Match one entity's speed and direction. Keeps running; fails if there is no target."""
    request(world, rows, world.velocity[world.rows_of(target)], weight)


@pack.order()
def feel_fields(
    world: World, rows: Array, kind: Kind = "", reach: float = 30, weight: Numbers = 1
) -> None:
    """Be pushed by a force field round each of a kind, its own unless told. Keeps running.

    A field counts for nothing at `reach` from a body's edge, for `weight` halfway in, and for up
    to ten times that further in. It is felt from every side.
    """
    sources = world.rows(kind_or_own(world, rows, kind))
    if not len(sources) or not 0 < reach < np.inf:
        return
    near = world.neighbours(rows, sources, reach + world.radius[sources].max())
    clear = np.maximum(near.distance - world.radius[near.other], reach / (_MOST_URGENT + 1))
    share = -np.maximum(reach / clear - 1, 0) / np.maximum(near.distance, 1e-12)
    push = near.sum_vectors(near.dx * share, near.dy * share)
    if (stuck := np.flatnonzero(near.sum(near.distance == 0))).size:
        push[stuck] += own_way(world.id[rows[stuck]]) * _MOST_URGENT
    velocity, size = _full_speed(world, rows, push)
    weight = weight * np.minimum(size, _MOST_URGENT)
    world["field_urge"][rows] += scaled(velocity, weight)
    request(world, rows, velocity, weight)
