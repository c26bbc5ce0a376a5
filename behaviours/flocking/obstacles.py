"""Seeing an obstacle in the way, finding the way round it, and counting the hits."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Kind,
    Numbers,
    Points,
    World,
    direction,
    heading_of,
    length,
    turn,
    vectors,
)

from .declaration import pack
from .perception import least

_PLACEMENT_TRIES = 20


@pack.sense
def obstacle_ahead(
    world: World, rows: Array, within: float = 80, margin: float = 0, kind: Kind = "obstacle"
) -> Entities:
    """The first obstacle that it would touch, or miss by less than `margin`, by going straight on.

    It looks `within` units ahead. Nobody if the way is clear.
    """
    obstacles = world.rows(kind)
    if not len(obstacles):
        return np.zeros(len(rows), np.int64)
    widest = world.radius[obstacles].max() + world.radius[rows].max() + margin
    near = world.neighbours(rows, obstacles, within + widest)
    own = rows[near.who]
    x, y = direction(world.heading[own]).T
    along, aside = near.dx * x + near.dy * y, near.dy * x - near.dx * y
    bodies = world.radius[near.other] + world.radius[own]
    half_chord_squared = (bodies + margin) ** 2 - aside**2
    entry = along - np.sqrt(np.maximum(half_chord_squared, 0))
    hit = (half_chord_squared > 0) & (along > 0) & (entry <= within) | (near.distance < bodies)
    return world.ids_of(least(len(rows), near.who[hit], near.other[hit], entry[hit]))


@pack.sense
def silhouette_edge(world: World, rows: Array, target: Entities, clearance: Numbers = 10) -> Points:
    """Where to aim to pass an entity's nearer side with `clearance` between the two bodies.

    From closer than that it leads outwards as well. Nowhere for nobody.
    """
    offset = world.offset(rows, world.positions_of(target))
    radius = world.radius[world.rows_of(target)] + world.radius[rows] + clearance
    radius, away = np.maximum(radius, 1e-9), np.maximum(length(offset), 1e-9)
    tangent = np.degrees(np.arcsin(np.minimum(radius / away, 1)))
    outwards = 90 * np.maximum(1 - away / radius, 0)
    centre = heading_of(offset)
    side = np.where(turn(centre, world.heading[rows]) >= 0, 1, -1)
    reach = np.sqrt(np.maximum(away**2 - radius**2, radius**2 / 4))
    return world.position[rows] + direction(centre + side * (tangent + outwards)) * reach[:, None]


def _touching(world: World, rows: Array, margin: float) -> Array:
    """Whether each row is within a margin of an obstacle."""
    obstacles, touching = world.rows("obstacle"), np.zeros(len(rows), bool)
    if len(rows) and len(obstacles):
        widest = world.radius[obstacles].max() + world.radius[rows].max() + margin
        near = world.neighbours(rows, obstacles, widest)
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
