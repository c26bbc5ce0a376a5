"""Seeing an obstacle in the way, finding the way round it, and counting the hits."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Kind,
    Numbers,
    Pairs,
    Points,
    World,
    direction,
    heading_of,
    length,
    turn,
    vectors,
)

from .declaration import pack
from .perception import kind_or_own, least

_PLACEMENT_TRIES = 20
_AFTER_ALL_HITS = 1e9


def _near(world: World, rows: Array, kind: str, gap: float) -> Pairs:
    """At least those of a kind whose edges are within a gap of each row's centre."""
    obstacles = world.rows(kind)
    return world.neighbours(rows, obstacles, gap + world.radius[obstacles].max(initial=0))


@pack.sense
def obstacle_ahead(
    world: World, rows: Array, within: float = 80, margin: float = 0, kind: Kind = "obstacle"
) -> Entities:
    """The obstacle that it would come within `margin` of in the next `within` units, or nobody.

    Of several, it is the first that it would hit, or else the first that it would pass.
    """
    # The widest of its kind, not of these rows, so that the search is the same whoever asks.
    widest = world.radius[world.members(kind_or_own(world, rows, ""))].max()
    # Rounded up, so that calls with different margins mostly share one search.
    gap = 2 ** np.ceil(np.log2(max(within + margin + widest, 1)))
    key = ("obstacles", kind, gap, rows.tobytes())
    near = world.cached(key, lambda: _near(world, rows, kind, gap))
    own = rows[near.who]
    x, y = world.facing(own).T
    along, aside = near.dx * x + near.dy * y, near.dy * x - near.dx * y
    bodies = world.radius[near.other] + world.radius[own]
    half_chord_squared = (bodies + margin) ** 2 - aside**2
    entry = along - np.sqrt(np.maximum(half_chord_squared, 0))
    is_ahead = (half_chord_squared > 0) & (along > 0) & (entry <= within)
    found = is_ahead | (near.distance < bodies + margin)
    cost = np.where(is_ahead & (np.abs(aside) < bodies), entry, entry + _AFTER_ALL_HITS)
    return world.ids_of(least(len(rows), near.who[found], near.other[found], cost[found]))


@pack.sense
def past_silhouette(world: World, rows: Array, target: Entities, clearance: Numbers = 10) -> Points:
    """A point `clearance` beyond the edge of an entity's silhouette that needs the smaller turn.

    It is straight ahead if that already passes wider, and leads outwards from within the clearance.
    Nowhere for nobody.
    """
    points, aiming = np.full((len(rows), 2), np.nan), np.flatnonzero(target)
    if len(aiming):  # most of a flock have nothing in their way
        points[aiming] = _past(world, rows[aiming], target[aiming], clearance[aiming])
    return points


def _past(world: World, rows: Array, target: Array, clearance: Array) -> Array:
    offset = world.offset(rows, world.positions_of(target))
    radius = world.radius[world.rows_of(target)] + world.radius[rows] + clearance
    radius, away = np.maximum(radius, 1e-9), np.maximum(length(offset), 1e-9)
    tangent = np.degrees(np.arcsin(np.minimum(radius / away, 1)))
    outwards = 90 * np.maximum(1 - away / radius, 0)
    centre = heading_of(offset)
    course = turn(centre, world.heading[rows])
    aim = centre + np.where(course >= 0, 1, -1) * np.maximum(tangent + outwards, np.abs(course))
    reach = np.sqrt(np.maximum(away**2 - radius**2, radius**2 / 4))
    point: Array = world.position[rows] + direction(aim) * reach[:, None]
    return point


def _touching(world: World, rows: Array, margin: float) -> Array:
    """Whether each row is within a margin of an obstacle."""
    near = _near(world, rows, "obstacle", margin + world.radius[rows].max(initial=0))
    touching = np.zeros(len(rows), bool)
    bodies = world.radius[near.other] + world.radius[rows[near.who]]
    touching[near.who[near.distance <= bodies + margin]] = True
    return touching


@pack.system("start")
def start_clear_of_obstacles(world: World) -> None:
    """With the rule `spawn_clearance`, none starts too near an obstacle to turn away in time."""
    world.metrics.setdefault("obstacle_hit", 0)
    rows = np.setdiff1d(np.arange(len(world)), world.members("obstacle"))
    clearance = world.rules["spawn_clearance"]
    for attempt in range(_PLACEMENT_TRIES if clearance > 0 else 0):
        rows = rows[_touching(world, rows, clearance)]
        x, y = (world.random(rows, f"clear {axis} {attempt}") for axis in "xy")
        world.position[rows] = vectors(x, y) * world.size


@pack.system("contacts")
def count_obstacle_hits(world: World) -> None:
    if len(world.rows("obstacle")):
        rows = np.flatnonzero(world["thinks"])
        touching = _touching(world, rows, 1e-6)  # a solid body has been pushed out to just touch
        world.emit("obstacle_hit", rows[touching & ~world["in_obstacle"][rows]])
        world["in_obstacle"][rows] = touching
