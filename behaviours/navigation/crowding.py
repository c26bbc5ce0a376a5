"""Bodies that collide: they step round each other, and are pushed apart where they overlap."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, length, own_way, scaled, shift, unit, vectors, within_reach

from .declaration import pack

_ROUNDS = 4
_LOOK = 2.5
"""How far ahead a walker minds others, in the widths of the two."""


def _colliders(world: World) -> Array:
    return np.flatnonzero(world["collides"] & world["present"])


@pack.system("steering")
def step_aside(world: World) -> None:
    """A walker keeps right of those who come at it, and goes round those who stand in its way."""
    bodies = _colliders(world)
    rows = bodies[world["routing"][bodies]]
    if len(bodies) < 2 or not len(rows):
        return
    near = within_reach(world, rows, bodies, _LOOK * world.radius)
    own, wish = rows[near.who], world["steer"][rows]
    ahead_x, ahead_y = unit(wish).take(near.who, axis=0).T
    forward, right = near.dx * ahead_x + near.dy * ahead_y, near.dy * ahead_x - near.dx * ahead_y
    width = np.maximum(world.radius[own] + world.radius[near.other], 1e-9)
    # Not the one that it is walking to, nor any beyond that.
    to_goal = np.fmin(length(world.offset(rows, world["route_goal"][rows])), np.inf)[near.who]
    is_in_way = (
        (forward > 0) & (np.abs(right) < 1.2 * width) & (near.distance < to_goal - width / 4)
    )
    nearness = np.maximum(1 - near.distance / (_LOOK * width), 0) * is_in_way
    theirs = unit(world["steer"]).take(near.other, axis=0)
    agreement = theirs[:, 0] * ahead_x + theirs[:, 1] * ahead_y
    is_standing = ~theirs.any(axis=1)
    oncoming = near.sum(nearness * np.maximum(-agreement, 0))
    standing = near.sum(nearness * is_standing * np.where(right > width / 20, -1, 1))
    swerve = np.clip(2 * (oncoming + standing), -1, 1)
    turned = wish + scaled(vectors(-wish[:, 1], wish[:, 0]), swerve)
    world["steer"][rows] = scaled(turned, 1 / np.sqrt(1 + swerve * swerve))


@pack.system("motion")
def push_apart(world: World) -> None:
    """The lighter of two gives way the more. One that cannot move does not give way."""
    rows = _colliders(world)
    if len(rows) < 2:
        return
    radius, places = world.radius[rows], np.zeros(len(world), np.int64)
    places[rows] = np.arange(len(rows))
    near = within_reach(world, rows, rows, 1.2 * world.radius)
    who, other = near.who, places[near.other]
    width, apart = radius[who] + radius[other], vectors(-near.dx, -near.dy)
    if not (near.distance < width - 1e-9).any():
        return
    on_top = np.flatnonzero(near.distance < 1e-9)
    ways = own_way(world.id[rows[who[on_top]]]) - own_way(world.id[near.other[on_top]])
    apart[on_top] = scaled(ways, 1e-6)
    lightness = (world["max_speed"][rows] > 0) / world["mass"][rows]
    share = lightness[who] / np.maximum(lightness[who] + lightness[other], 1e-300)
    moved = np.zeros((len(rows), 2))
    for _ in range(_ROUNDS):
        now = apart + moved.take(who, axis=0) - moved.take(other, axis=0)
        depth = np.maximum(width - length(now), 0)
        push = near.sum_vectors(*scaled(unit(now), depth * share).T)
        # Pushes from many sides at once would overshoot, and shake the crowd.
        moved += scaled(push, 1 / np.maximum(near.sum(depth > 0) * 0.6, 1))
    pushed = np.flatnonzero(moved.any(axis=1))
    shift(world, rows[pushed], moved[pushed])
