"""Orders that ask for a velocity or a heading. Speeds are fractions of the body's `max_speed`."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Flags,
    Numbers,
    Points,
    World,
    direction,
    heading_of,
    length,
    own_way,
    scaled,
    steer,
)

from .declaration import pack


def _go(world: World, rows: Array, offset: Array, speed: Any, weight: Any) -> None:
    steer(
        world,
        rows,
        scaled(offset, speed * world["max_speed"][rows] / np.maximum(length(offset), 1e-9)),
        weight,
    )


def _away(world: World, rows: Array, offset: Array) -> Array:
    """Those exactly on what they flee each take a way of their own, so that they do part."""
    stuck = np.flatnonzero(length(offset) < 1e-9)
    if len(stuck):
        offset[stuck] = own_way(world.id[rows[stuck]])
    return -offset


def _ahead_of(world: World, rows: Array, target: Array, look_ahead: Array) -> Array:
    """From each row to where its target will be by the time that it could get there."""
    offset = world.offset(rows, world.positions_of(target))
    time = np.minimum(length(offset) / np.maximum(world["max_speed"][rows], 1e-9), look_ahead)
    future: Array = offset + scaled(world.velocity.take(world.rows_of(target), axis=0), time)
    return future


def _approach(world: World, rows: Array, offset: Array, speed: Any, weight: Any) -> None:
    gap = np.maximum(length(offset), 1e-9)
    can_stop = np.sqrt(1.5 * gap * world["acceleration"][rows] / world["mass"][rows])
    # A target inside the turning circle can only be orbited, so keep that circle small enough.
    can_turn = 0.45 * gap * np.radians(world["turn_rate"][rows])
    safe = np.minimum(np.minimum(can_stop, can_turn), gap * world.rate / 2)
    wanted = np.minimum(speed * world["max_speed"][rows], safe)
    steer(world, rows, scaled(offset, wanted / gap), weight)


@pack.order()
def seek(
    world: World, rows: Array, target: Points, speed: Numbers = 1, weight: Numbers = 1
) -> None:
    """Head for a target without slowing. Keeps running; fails if there is no target."""
    _go(world, rows, world.offset(rows, target), speed, weight)


@pack.order(succeeds="distance(target) <= within")
def arrive(
    world: World,
    rows: Array,
    target: Points,
    within: Numbers = 5,
    speed: Numbers = 1,
    weight: Numbers = 1,
) -> None:
    """Head for a target, slowing so as not to overshoot or orbit it. Succeeds once within reach."""
    _approach(world, rows, world.offset(rows, target), speed, weight)


@pack.order()
def flee(
    world: World, rows: Array, target: Points, speed: Numbers = 1, weight: Numbers = 1
) -> None:
    """Head straight away from a target. Keeps running; fails if there is no target."""
    _go(world, rows, _away(world, rows, world.offset(rows, target)), speed, weight)


@pack.order()
def pursue(
    world: World,
    rows: Array,
    target: Entities,
    look_ahead: Numbers = 1,
    speed: Numbers = 1,
    weight: Numbers = 1,
) -> None:
    """Head for where an entity will be, up to `look_ahead` seconds on. Keeps running."""
    _go(world, rows, _ahead_of(world, rows, target, look_ahead), speed, weight)


@pack.order()
def evade(
    world: World,
    rows: Array,
    target: Entities,
    look_ahead: Numbers = 1,
    speed: Numbers = 1,
    weight: Numbers = 1,
) -> None:
    """Head away from where an entity will be, up to `look_ahead` seconds on. Keeps running."""
    now = world.offset(rows, world.positions_of(target))
    # A chaser is never expected beyond its prey, which would then flee towards it.
    arrival = length(now) / np.maximum(length(world.velocity[world.rows_of(target)]), 1e-9)
    future = _ahead_of(world, rows, target, np.minimum(look_ahead, 0.8 * arrival))
    _go(world, rows, _away(world, rows, future), speed, weight)


@pack.order()
def wander(
    world: World, rows: Array, speed: Numbers = 0.5, jitter: Numbers = 30, weight: Numbers = 1
) -> None:
    """Roam in smooth curves, aiming about `jitter` degrees off straight. Keeps running."""
    kick = (world.random(rows, "wander") * 2 - 1) * jitter * np.sqrt(2 * world.dt)
    angle = world["wander_angle"][rows] * max(0, 1 - 2 * world.dt) + kick
    world["wander_angle"][rows] = angle
    # Scaled by the tick, so that a nimble body does not turn by the whole angle on every one.
    aim = world.heading[rows] + angle * min(1, 10 * world.dt)
    _go(world, rows, direction(aim), speed, weight)


@pack.order(succeeds="not starting and past_last_waypoint", claims="path")
def follow_path(
    world: World,
    rows: Array,
    path: list[Any],
    loop: bool = False,
    within: Numbers = 15,
    speed: Numbers = 1,
    weight: Numbers = 1,
    starting: Flags = False,
) -> None:
    """Pass each point of a list in turn, and succeed at the last.

    With `loop` it joins the path at the nearest point, and goes round for ever.
    """
    points = np.array(path, float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError("a path is a list of points, such as [[0, 0], [100, 50]]")
    waypoint = world["waypoint"][rows] % len(points)
    if starting.any():
        gaps = [length(world.offset(rows[starting], point)) for point in points]
        waypoint[starting] = np.argmin(gaps, axis=0) if loop else 0
    waypoint += length(world.offset(rows, points[waypoint])) <= within
    is_done = (waypoint == len(points)) & (not loop)
    waypoint = np.where(is_done, -1, waypoint % len(points))
    world["waypoint"][rows] = waypoint
    _approach(world, rows, world.offset(rows, points[waypoint]), speed, weight)


@pack.order(succeeds="abs(bearing(target)) <= within", claims="heading")
def face(world: World, rows: Array, target: Points, within: Numbers = 2) -> None:
    """Turn towards a target. Succeeds within some degrees of it. Of two, the later one wins."""
    world["face"][rows] = heading_of(world.offset(rows, target)) % 360


@pack.order(succeeds="abs(bearing(target)) >= 180 - within", claims="heading")
def face_away(world: World, rows: Array, target: Points, within: Numbers = 2) -> None:
    """Turn its tail to a target. Succeeds within some degrees of that."""
    world["face"][rows] = (heading_of(world.offset(rows, target)) + 180) % 360


@pack.sense
def at_rest(world: World, rows: Array) -> Flags:
    """Whether it is going as slowly as its body can."""
    return length(world.velocity[rows]) <= world["min_speed"][rows] + 1e-6


@pack.order(succeeds="at_rest")
def stop(world: World, rows: Array, weight: Numbers = 1) -> None:
    """Brake. Succeeds once at rest."""
    steer(world, rows, np.zeros((len(rows), 2)), weight)
