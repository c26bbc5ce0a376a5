"""Bodies that collide: they step round each other, and are pushed apart where they overlap."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bt_ai.packs import (
    Array,
    Pairs,
    World,
    length,
    own_way,
    scaled,
    shift,
    unit,
    vectors,
    within_reach,
)

from . import few_colliders
from .declaration import pack
from .few_colliders import GIVE, LOOK, PASSES, ROUNDS

FEW_COLLIDERS = 16
"""In a world of up to four times as many entities, this many are handled in plain Python."""


def _colliders(world: World) -> Array:
    return (world["collides"] & world["present"]).nonzero()[0]


def _are_few(world: World, bodies: Array) -> bool:
    return len(bodies) <= FEW_COLLIDERS and len(world) <= 4 * FEW_COLLIDERS


class _Others(NamedTuple):
    """The positions of nearby bodies, relative to each walking agent.

    Lengths are in the widths of the two.
    """

    pairs: Pairs
    distance: Array
    forward: Array
    right: Array
    agreement: Array
    """1 for one who wants to go the same way, -1 the opposite, and 0 for one who stands."""
    is_standing: Array
    is_ahead: Array
    """In front, but not the one that it is walking to, nor beyond that."""


def _others(world: World, rows: Array, bodies: Array, reach: float) -> _Others:
    near, ways = within_reach(world, rows, bodies, reach * world.radius), unit(world["steer"])
    own = rows.take(near.who)
    (x, y), (their_x, their_y) = ways.take(own, axis=0).T, ways.take(near.other, axis=0).T
    width = np.maximum(world.radius.take(own) + world.radius.take(near.other), 1e-9)
    forward, right = (near.dx * x + near.dy * y) / width, (near.dy * x - near.dx * y) / width
    to_goal = np.fmin(length(world.offset(rows, world["route_goal"][rows])), np.inf)
    is_ahead = (forward > 0) & (near.distance < to_goal.take(near.who) - width / 4)
    is_standing, agreement = (their_x == 0) & (their_y == 0), x * their_x + y * their_y
    return _Others(near, near.distance / width, forward, right, agreement, is_standing, is_ahead)


def _swerve(others: _Others) -> Array:
    """From -1, half a right angle to the left, to 1."""
    # Those who come at it should pass on its left, so it also minds those well to its right.
    weight = others.is_ahead * (others.right > -1.1) / (1 + np.maximum(others.right, 0) ** 2)
    weight *= np.maximum(1 - others.distance / LOOK, 0) * np.minimum(others.agreement, 0) ** 2
    in_way = others.is_ahead & others.is_standing & (np.abs(others.right) < 1.1)
    side = np.where(others.right > 0.05, -1, 1)
    weight += in_way * side * np.maximum(1 - others.distance / 2.5, 0)
    swerve: Array = np.clip(2 * others.pairs.sum(weight), -1, 1)
    return swerve


def _pace(world: World, rows: Array, others: _Others) -> Array:
    """It eases off behind one that it presses, and before an elder that it meets head on."""
    who, is_before = others.pairs.who, others.forward > others.distance / 4
    eased = (1 - others.distance) / GIVE * (is_before & (others.agreement > -0.5))
    is_head_on = is_before & (others.agreement <= -0.5) & (others.distance < 1.05)
    is_wedged = is_head_on & (others.forward > 0.85 * others.distance)
    eased[is_wedged & (others.pairs.other < rows.take(who))] = 1
    most = np.zeros(len(rows))
    np.maximum.at(most, who, eased)
    pace: Array = np.maximum(1 - most, 0.5)
    return pace


@pack.system("steering")
def step_aside(world: World) -> None:
    """A walker keeps right of those who come at it, and goes round those who stand in its way."""
    bodies = _colliders(world)
    rows = bodies[world["just_routed"][bodies]]
    if len(bodies) < 2 or not len(rows):
        return
    every = max(int(world.rate / 10), 1)  # looking far ahead is dear, and changes slowly
    if _are_few(world, bodies):
        few_colliders.step_aside(world, rows.tolist(), bodies.tolist(), every)
        return
    is_due = ((world.id[rows] + world.tick) % every == 0) | (world.think_time(rows) > world.dt)
    if len(due := rows[is_due]):
        world["swerve"][due] = _swerve(_others(world, due, bodies, LOOK))
    pace = _pace(world, rows, _others(world, rows, bodies, 1.05))
    wish, swerve = world["steer"][rows], world["swerve"][rows]
    turned = wish + scaled(vectors(-wish[:, 1], wish[:, 0]), swerve)
    world["steer"][rows] = scaled(turned, pace / np.sqrt(1 + swerve * swerve))


@pack.system("motion")
def push_apart(world: World) -> None:
    """The lighter of two gives way the more. One that cannot move does not give way."""
    rows = _colliders(world)
    # Further passes, for those who were pushed against a wall and so could not give way.
    for _ in range(PASSES if len(rows) > 1 else 0):
        if _push(world, rows) < 0.15:
            break


def _push(world: World, rows: Array) -> float:
    """Returns the deepest overlap that it found, in widths."""
    if _are_few(world, rows) and (found := few_colliders.pushes(world, rows.tolist())):
        pushes, deepest = found
        if pushes:
            shift(world, np.array(list(pushes)), np.array(list(pushes.values())))
        return deepest
    radius, places = world.radius[rows], np.zeros(len(world), np.int64)
    places[rows] = np.arange(len(rows))
    near = within_reach(world, rows, rows, 1.2 * world.radius)
    who, other = near.who, places[near.other]
    width, apart = radius[who] + radius[other], vectors(-near.dx, -near.dy)
    if not (near.distance < width - 1e-9).any():
        return 0
    on_top = np.flatnonzero(near.distance < 1e-9)
    ways = own_way(world.id[rows[who[on_top]]]) - own_way(world.id[near.other[on_top]])
    apart[on_top] = scaled(ways, 1e-6)
    lightness = (world["max_speed"][rows] > 0) / world["mass"][rows]
    share = lightness[who] / np.maximum(lightness[who] + lightness[other], 1e-300)
    moved = np.zeros((len(rows), 2))
    for _ in range(ROUNDS):
        now = apart + moved.take(who, axis=0) - moved.take(other, axis=0)
        depth = np.maximum(width - length(now), 0)
        push = near.sum_vectors(*scaled(unit(now), depth * share).T)
        # Pushes from many sides at once would overshoot, and shake the crowd.
        moved += scaled(push, 1 / np.maximum(near.sum(depth > 0) * 0.6, 1))
    pushed = np.flatnonzero(moved.any(axis=1))
    shift(world, rows[pushed], moved[pushed])
    return float(1 - (near.distance / np.maximum(width, 1e-9)).min())
