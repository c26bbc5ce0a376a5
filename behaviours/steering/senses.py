"""Senses of place: who is near, how far, and in which direction."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Flags,
    Kind,
    Numbers,
    Points,
    World,
    direction,
    dot,
    heading_of,
    length,
    raycast,
    short_way,
    turn,
    unit,
)

from .declaration import pack
from .single import Point, heading_to, offset_to


def _one_distance(world: World, row: int, target: Point | None, ahead: float = 0) -> float:
    if target is None:
        return math.inf
    dx, dy = offset_to(world, row, target)
    gap = math.sqrt(dx * dx + dy * dy)
    if not ahead:
        return gap
    closing = dx * world.velocity.item(row, 0) + dy * world.velocity.item(row, 1)
    closed = ahead * closing / max(gap, 1e-9)
    return max(gap - closed, 0.0) if closed > 0 else gap


def _one_bearing(world: World, row: int, target: Point | None) -> float:
    if target is None:
        return math.inf
    change = heading_to(*offset_to(world, row, target)) - float(world.heading.item(row))
    return short_way(change, 360)


@pack.sense(scalar=_one_distance)
def distance(world: World, rows: Array, target: Points, ahead: float = 0) -> Numbers:
    """From this agent's centre to a point or an entity's centre. Infinite to nobody.

    With `ahead`, what its own speed towards the target takes off in that many seconds is left out.
    """
    offset = world.offset(rows, target)
    gap = length(offset)
    if ahead:
        closed = ahead * dot(offset, world.velocity[rows]) / np.maximum(gap, 1e-9)
        gap = np.where(closed > 0, np.maximum(gap - closed, 0), gap)
    return np.fmin(gap, np.inf)


@pack.sense
def distance_between(world: World, rows: Array, first: Points, second: Points) -> Numbers:
    """Between two points or entities. Infinite if either is nobody."""
    moved = world.position[rows] + (second - first)
    return np.fmin(length(world.offset(rows, moved)), np.inf)


@pack.sense(scalar=lambda world, row, kind: world.nearest_to(row, world.rows_for(row, kind)))
def nearest(world: World, rows: Array, kind: Kind) -> Entities:
    """The nearest other entity of a kind, or nobody."""
    return world.ids_of(world.nearest(rows, kind))


@pack.sense
def farthest(world: World, rows: Array, kind: Kind, origin: Points) -> Entities:
    """The entity of a kind that is farthest from a point, or nobody."""
    others, found = world.rows(kind), np.zeros(len(rows), np.int64)
    origins, askers = np.unique(np.nan_to_num(origin, nan=np.inf), axis=0, return_inverse=True)
    for number, place in enumerate(origins if len(others) else ()):
        if np.isfinite(place).all():
            found[askers.ravel() == number] = world.id[
                others[length(world.offset(others, place)).argmax()]
            ]
    return found


@pack.sense
def count(
    world: World, rows: Array, kind: Kind, within: float = math.inf, up_to: float = math.inf
) -> Numbers:
    """How many others of a kind are within a distance, or in the whole world.

    It stops counting at `up_to`, which is much quicker in a dense crowd.
    """
    if within < math.inf:
        return world.count_near(rows, kind, within, up_to)
    others = world.rows(kind)
    return np.minimum(len(others) - np.isin(rows, others), up_to).astype(np.int64)


@pack.sense
def centre_of(world: World, rows: Array, kind: Kind, within: float = math.inf) -> Points:
    """The mean position of all of a kind, or of the others within a distance; or nowhere."""
    if within < math.inf:
        near = world.neighbours(rows, kind, within)
        number = np.where(near.count() > 0, near.count(), np.nan)
        return world.position[rows] + near.sum_vectors(near.dx, near.dy) / number[:, None]
    others = world.rows(kind)
    if not len(others):
        return np.full((len(rows), 2), np.nan)
    # Measured from one of them, so that a group astride a wrapping edge keeps its middle.
    first = world.position[others[0]]
    return np.tile(first - world.offset(others, first).mean(axis=0), (len(rows), 1))


@pack.sense
def position_of(world: World, rows: Array, target: Points) -> Points:
    """Where an entity is now, to remember or to add to. Nowhere for nobody."""
    return target


@pack.sense
def speed_of(world: World, rows: Array, target: Entities) -> Numbers:
    """An entity's speed. 0 for nobody."""
    return np.where(target > 0, length(world.velocity[world.rows_of(target)]), 0.0)


@pack.sense
def beyond(world: World, rows: Array, target: Points, origin: Points, by: Numbers) -> Points:
    """The point `by` past a target, on the side away from an origin."""
    return target + unit(world.offset(rows, target) - world.offset(rows, origin)) * by[:, None]


@pack.sense
def direction_to(world: World, rows: Array, target: Points) -> Points:
    """A vector of length 1 towards a target, to scale and add to a place. Nowhere for nobody."""
    return unit(world.offset(rows, target))


@pack.sense
def ahead(world: World, rows: Array, by: Numbers, angle: Numbers = 0) -> Points:
    """The point at a distance straight ahead, or some degrees clockwise of that."""
    return world.position[rows] + direction(world.heading[rows] + angle) * by[:, None]


@pack.sense(scalar=_one_bearing)
def bearing(world: World, rows: Array, target: Points) -> Numbers:
    """The degrees to turn clockwise to face a target, from -180 to 180. Infinite to nobody."""
    return np.fmin(turn(world.heading[rows], heading_of(world.offset(rows, target))), np.inf)


@pack.sense
def can_see(
    world: World, rows: Array, target: Points, within: Numbers = math.inf, view: Numbers = 360
) -> Flags:
    """Whether a target is in range, inside a field of view in degrees, and behind no wall.

    Closed doors count as walls, and obstacles do not.
    """
    offset = world.offset(rows, target)
    in_view = np.abs(turn(world.heading[rows], heading_of(offset))) <= view / 2
    is_clear = raycast(world, world.position[rows], offset, obstacles=False).clear
    return (length(offset) <= within) & in_view & is_clear


@pack.sense
def nearest_wall(world: World, rows: Array) -> Points:
    """The nearest place on any wall, or nowhere."""
    return world.barriers.closest_wall(world.position[rows])


@pack.sense
def world_point(world: World, rows: Array, x: Numbers, y: Numbers) -> Points:
    """A place given in fractions of the world's size: (0.5, 0.5) is its centre."""
    return np.stack([x, y], axis=1) * world.size


@pack.sense
def past_last_waypoint(world: World, rows: Array) -> Flags:
    """Whether `follow_path` has reached the end of its path."""
    return world["waypoint"][rows] < 0
