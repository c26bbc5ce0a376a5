"""Lines of sight and of fire, among a world's walls, obstacles and closed doors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bt_ai.world.barriers import DOOR, EVERY_SORT, WALL
from bt_ai.world.geometry import Array, scaled
from bt_ai.world.world import World


class Hits(NamedTuple):
    """What each of some rays met first."""

    clear: Array
    """Whether it met nothing. A ray with a NaN in it is not clear."""
    fraction: Array
    """How much of the ray comes before the hit: 1 if it is clear."""
    point: Array
    """Where the ray stops, which may be beyond an edge that wraps."""
    entity: Array
    """The id of the door or obstacle that it hit; 0 for a wall, and for nothing."""


def raycast(
    world: World,
    origins: Array,
    rays: Array,
    *,
    radius: float | Array = 0.0,
    ignore: Sequence[Array] = (),
    obstacles: bool = True,
) -> Hits:
    """Follows each ray, an offset from its origin, to the first wall, obstacle or closed door.

    With a `radius` it moves a disc. Each array in `ignore` has, for each ray, the id of a door or
    an obstacle that does not stop it, such as the one that is being looked at.
    """
    origins, rays = np.asarray(origins, float), np.asarray(rays, float)
    is_real = np.isfinite(origins + rays).all(axis=1)
    barriers, sorts = world.barriers, EVERY_SORT if obstacles else WALL | DOOR
    usable = (origins, rays)
    if not is_real.all():
        usable = (np.where(is_real[:, None], origins, 0), np.where(is_real[:, None], rays, 0))
    share, which = barriers.cast(*usable, radius, sorts, ignore)
    fraction = np.minimum(share, 1) * is_real
    point = origins + scaled(usable[1], fraction)
    return Hits((which < 0) & is_real, fraction, point, barriers.owner.take(which) * is_real)


def blocker_names(world: World, entities: Array) -> Callable[[int], str]:
    """For an Explained's reason: gives "a wall" or "door 7" for a place in `Hits.entity`."""
    name = world.names(entities)
    return lambda place: name(place) if entities[place] else "a wall"
