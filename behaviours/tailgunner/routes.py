"""The routes that ships fly, each of a few key points. The curves between them are never stored."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Flags, Points, UsageError, World, direction, dot, length

from .declaration import pack


def _read_routes(world: World) -> Array:
    """Shape (routes, legs, 2), in fractions of the world. Each ends in at least one NaN."""
    try:
        routes = [np.array(route, float) for route in world.rules["routes"]]
    except (TypeError, ValueError):
        routes = [np.empty(0)]
    if any(route.shape[1:] != (2,) for route in routes):
        example = "[[[0.2, 0.3], [0.5, 0.9]]]"
        raise UsageError(f"the rule 'routes' must be a list of lists of points, such as {example}")
    table = np.full((max(len(routes), 1), max(map(len, routes), default=0) + 1, 2), np.nan)
    for number, route in enumerate(routes):
        table[number, : len(route)] = route
    return table


def route_points(world: World, rows: Array) -> Array:
    """All the key points of each row's route, in the world's units. Shape (n, legs, 2)."""
    table = world.cached("routes", lambda: _read_routes(world))
    points = table[world["route_number"][rows] % len(table)]
    is_mirrored = world["route_mirrored"][rows]
    points[is_mirrored, :, 0] = 1 - points[is_mirrored, :, 0]
    points[world["route_number"][rows] < 0] = np.nan
    scaled: Array = points * world.size
    return scaled


@pack.sense
def key_point(world: World, rows: Array) -> Points:
    """The point of its route that it is making for, or nowhere after the last."""
    points = route_points(world, rows)
    return points[np.arange(len(rows)), np.minimum(world["route_leg"][rows], points.shape[1] - 1)]


@pack.order(instant=True, claims="route")
def next_key_point(world: World, rows: Array) -> None:
    """Make for the following point of the route from the next tick on. Succeeds at once."""
    world["route_leg"][rows] += 1


@pack.sense
def inside_turning_circle(world: World, rows: Array, target: Points) -> Flags:
    """Whether a target is too close beside it to turn to at this speed, and can only be orbited."""
    offset = world.offset(rows, target)
    aside = np.abs(dot(offset, direction(world.heading[rows] + 90)))
    # The circle that leaves along its heading and meets the target has radius d * d / (2 * aside).
    turn_rate = np.radians(np.minimum(world["turn_rate"][rows], 1e12))
    return dot(offset, offset) * turn_rate < 2 * aside * length(world.velocity[rows])


@pack.system("prepare")
def give_routes(world: World) -> None:
    ships = world.rows("ship")
    new = ships[world["route_number"][ships] < 0]
    if len(new):
        count = len(_read_routes(world))
        world["route_number"][new] = world.random(new, "route") * count
        world["route_mirrored"][new] = world.random(new, "mirror") < 0.5
