"""Seeing an obstacle in the way, finding the way round it, and counting the hits."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Kind,
    Numbers,
    Pairs,
    Points,
    World,
    all_true,
    any_true,
    direction,
    heading_of,
    length,
    short_way,
    turn,
    vectors,
)

from ..steering.single import Point, direction_of, heading_to, length_of, offset_to
from .declaration import pack
from .perception import kind_or_own, least

_PLACEMENT_TRIES = 20
_FEW_OBSTACLES = 12
_FEW_AIMING = 4
_AFTER_ALL_HITS = 1e9


def _near(world: World, rows: Array, kind: str, gap: float) -> Pairs:
    """At least those of a kind whose edges are within a gap of each row's centre."""
    obstacles = world.rows(kind)
    return world.neighbours(rows, obstacles, gap + world.radius[obstacles].max(initial=0))


def _one_obstacle_ahead(world: World, row: int, within: float, margin: float, kind: str) -> int:
    """Most have nothing in their way, which is quick to see. The array form judges the rest."""
    obstacles, radius = world.rows_for(row, kind), world.radius.item
    heading = math.radians(world.heading.item(row))
    is_usual = len(obstacles) <= _FEW_OBSTACLES and abs(heading) < 100 and margin >= 0
    for other in obstacles if is_usual else ():
        dx, dy = offset_to(world, row, world.position[other].tolist())
        x, y = math.cos(heading), math.sin(heading)
        room = (radius(other) + radius(row) + margin) * 1.001 + 1e-6 * (1 + abs(dx) + abs(dy))
        if abs(dy * x - dx * y) < room and -room < dx * x + dy * y < max(within, 0) + room:
            is_usual = False
    if is_usual and within == within:
        return 0
    return int(obstacle_ahead(world, np.array([row]), within, margin, kind)[0])


@pack.sense(scalar=_one_obstacle_ahead)
def obstacle_ahead(
    world: World, rows: Array, within: float = 80, margin: float = 0, kind: Kind = "obstacle"
) -> Entities:
    """The obstacle that it would come within `margin` of in the next `within` units, or nobody.

    Of several, it is the first that it would hit, or else the first that it would pass.
    """
    near, along, aside, bodies = _in_front(world, rows, kind, within + margin)
    room = bodies + margin
    half_chord_squared = room**2 - aside**2
    entry = along - np.sqrt(np.maximum(half_chord_squared, 0))
    is_ahead = (half_chord_squared > 0) & (along > 0) & (entry <= within)
    found = (is_ahead | (near.distance < room)).nonzero()[0]
    if not len(found):
        return np.zeros(len(rows), np.int64)
    cost = np.where(is_ahead & (np.abs(aside) < bodies), entry, entry + _AFTER_ALL_HITS)
    return world.ids_of(least(len(rows), near.who[found], near.other[found], cost[found]))


def _in_front(
    world: World, rows: Array, kind: str, reach: float
) -> tuple[Pairs, Array, Array, Array]:
    """Those nearby, how far ahead and aside each is, and the sum of the two bodies' radii."""

    def search() -> tuple[Pairs, Array, Array, Array]:
        near = _near(world, rows, kind, gap)
        own = rows[near.who]
        x, y = world.facing(own).T
        along, aside = near.dx * x + near.dy * y, near.dy * x - near.dx * y
        return near, along, aside, world.radius[near.other] + world.radius[own]

    # The widest of its kind, not of these rows, so that the search is the same whoever asks.
    own_kind = kind_or_own(world, rows, "")
    widest = world.cached(("widest", own_kind), lambda: world.radius[world.members(own_kind)].max())
    # Rounded up, so that calls with different margins mostly share one search.
    gap = 2 ** np.ceil(np.log2(max(reach + widest, 1)))
    return world.cached(("obstacles", kind, gap, rows.tobytes()), search)


def _one_past_silhouette(world: World, row: int, target: Any, clearance: float) -> Point | None:
    if target is None:
        return None
    x, y = _one_past(world, row, target.row, clearance)
    return (x, y) if x == x and y == y else None


def _one_past(world: World, row: int, other: int, clearance: float) -> Point:
    """As `_past`."""
    dx, dy = offset_to(world, row, world.position[other].tolist())
    radius = max(world.radius.item(other) + world.radius.item(row) + clearance, 1e-9)
    if not (radius < math.inf and world["present"].item(other) and other >= 0):
        given = np.array([row]), world.ids_of(np.array([other])), np.array([clearance], float)
        x, y = _past(world, *given)[0].tolist()
        return x, y
    away, centre = max(length_of(dx, dy), 1e-9), heading_to(dx, dy)
    tangent = float(np.degrees(np.arcsin(min(radius / away, 1.0))))
    course = short_way(world.heading.item(row) - centre, 360)
    aside = max(tangent + 90 * max(1 - away / radius, 0), abs(course))
    ahead_x, ahead_y = direction_of(centre + (aside if course >= 0 else -aside))
    reach = math.sqrt(max(away * away - radius * radius, radius * radius / 4))
    x, y = world.position[row].tolist()
    return x + ahead_x * reach, y + ahead_y * reach


@pack.sense(scalar=_one_past_silhouette)
def past_silhouette(world: World, rows: Array, target: Entities, clearance: Numbers = 10) -> Points:
    """A point `clearance` beyond the edge of an entity's silhouette that needs the smaller turn.

    It is straight ahead if that already passes wider, and leads outwards from within the clearance.
    Nowhere for nobody.
    """
    points, aiming = np.full((len(rows), 2), np.nan), target.nonzero()[0]
    if len(aiming) > _FEW_AIMING:
        points[aiming] = _past(world, rows[aiming], target[aiming], clearance[aiming])
        return points
    for place in aiming.tolist():  # most of a flock have nothing in their way
        other = int(world.rows_of(target.item(place)))
        points[place] = _one_past(world, rows.item(place), other, clearance.item(place))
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
    if len(near.who):
        bodies = world.radius[near.other] + world.radius[rows[near.who]]
        touching[near.who[near.distance <= bodies + margin]] = True
    return touching


def _are_well_clear(world: World, rows: Array) -> bool:
    """True only if none touches an obstacle. For a few, that is quicker to see than who does."""
    obstacles, (width, height) = world.rows("obstacle").tolist(), world.size.tolist()
    if len(obstacles) > _FEW_OBSTACLES or not len(rows):
        return False
    places, radii = world.position.view(np.complex128)[:, 0].take(rows), world.radius.take(rows)
    widest = np.maximum.reduce(radii).item()
    for obstacle in obstacles:
        (x, y), radius = world.position[obstacle].tolist(), world.radius.item(obstacle) + 1e-3
        if world.edges == "wrap" and not radius + widest < min(x, y, width - x, height - y):
            return False
        if not all_true(np.abs(places - complex(x, y)) - radii > radius * 1.001):
            return False
    return True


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
        rows = world["thinks"].nonzero()[0]
        if _are_well_clear(world, rows):
            world["in_obstacle"][rows] = False
            return
        touching = _touching(world, rows, 1e-6)  # a solid body has been pushed out to just touch
        if any_true(touching):
            world.emit("obstacle_hit", rows[touching & ~world["in_obstacle"][rows]])
        world["in_obstacle"][rows] = touching
