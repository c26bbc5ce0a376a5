"""Senses about routes: whether there is one, how long it is, and what stands on it."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import (
    RANDOM,
    SELF,
    Array,
    Entities,
    Explained,
    Flags,
    Numbers,
    PathFinder,
    Points,
    World,
    direction,
    length,
    scaled,
)

from ..steering.moves import one_of
from .declaration import pack
from .ways import (
    NO_DOORS,
    by_finder,
    can_reach,
    finder_for,
    is_somewhere,
    no_way_reason,
    one_can_reach,
    shut_doors,
)

STUCK_AFTER = 1.0
"""Seconds."""
_TRIES = 12


def _one_reachable(world: World, row: int, target: tuple[float, float] | None) -> bool | Explained:
    if one_can_reach(world, row, target):
        return True
    return one_of(reachable(world, np.array([row]), np.array([target or (math.nan, math.nan)])))


@pack.sense(scalar=_one_reachable)
def reachable(world: World, rows: Array, target: Points) -> Flags:
    """Whether `go_to` has a way to a target. False for nobody."""
    reached = can_reach(world, rows, target)
    return Explained(reached, no_way_reason(world, rows, target, ~reached))


@pack.sense
def path_distance(world: World, rows: Array, target: Points) -> Numbers:
    """How far `go_to` has to walk. Round corners it is a little over. Infinite with no way."""
    distance = np.where(is_somewhere(target), np.hypot(*world.offset(rows, target).T), np.inf)
    for finder, some in by_finder(world, rows, target):
        distance[some] = finder.legs(world.position[rows[some]], target[some]).distance
    return Explained(distance, no_way_reason(world, rows, target, np.isinf(distance)))


@pack.sense
def door_towards(world: World, rows: Array, target: Points) -> Entities:
    """The first closed door on its way to a target, or nobody.

    If it has no way, then on the way that it would have with every door open.
    """
    doors, closed = np.zeros(len(rows), np.int64), shut_doors(world, False)
    for finder, some in by_finder(world, rows, target) if len(closed) else ():
        radius, starts, ends = (
            world.radius.item(rows[some[0]]),
            world.position[rows[some]],
            target[some],
        )
        shut, has_way = world.path_finders.get(radius, closed), finder.reaches(starts, ends)
        for through, these in (
            (finder, has_way),
            (world.path_finders.get(radius, NO_DOORS), ~has_way),
        ):
            if these.any() and through is not shut:
                doors[some[these]] = through.first_doors(starts[these], ends[these], shut)
    return doors


@pack.sense
def random_point(
    world: World,
    rows: Array,
    near: Points = SELF,
    within: Numbers = math.inf,
    draw: Numbers = RANDOM,
) -> Points:
    """A place at random, `within` a distance of another, that it can walk to; or nowhere.

    It is drawn anew on each tick, so `set` it before a `go_to`. One `draw` gives one place.
    """
    points = np.full((len(rows), 2), np.nan)
    some = np.flatnonzero(is_somewhere(near) & (within >= 0) & np.isfinite(draw))
    if not len(some):
        return points
    tries = _tries(world, near[some], within[some], draw[some])
    askers = rows[some].repeat(_TRIES)
    spread = world.position[askers] + tries - near[some].repeat(_TRIES, axis=0)
    is_good = length(world.offset(askers, spread)) <= within[some].repeat(_TRIES)
    if world.edges == "bounce":
        is_good &= ((tries >= 0) & (tries <= world.size)).all(axis=1)
    for finder, these in by_finder(world, askers, tries):
        shut = world.path_finders.get(world.radius.item(askers[these[0]]), shut_doors(world, False))
        is_good[these] &= shut.can_stand(tries[these])
        these = these[is_good[these]]
        is_good[these] = finder.reaches(world.position[askers[these]], tries[these])
    is_good = is_good.reshape(-1, _TRIES)
    points[some] = tries.reshape(-1, _TRIES, 2)[np.arange(len(some)), is_good.argmax(axis=1)]
    for place in some[~is_good.any(axis=1)].tolist():
        finder, start = finder_for(world, rows[place]), world.position[rows[[place]]]
        points[place] = _any_node(finder, start, near[place], within[place], draw[place])
    return points


def _tries(world: World, near: Array, within: Array, draw: Array) -> Array:
    """Points spread evenly over each disc, or over the world if that is smaller."""
    bits = (draw % 1 * 2.0**53).astype(np.uint64)[:, None] + np.arange(2 * _TRIES, dtype=np.uint64)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(factor)
    shares = ((bits >> np.uint64(11)) * 2.0**-53).reshape(-1, 2)
    reach = within.repeat(_TRIES)
    is_wide = np.isinf(reach) | ((reach > world.size.max()) & (world.edges != "open"))
    around = scaled(direction(360 * shares[:, 0]), np.sqrt(shares[:, 1]) * np.minimum(reach, 1e9))
    tries = np.where(is_wide[:, None], shares * world.size, near.repeat(_TRIES, axis=0) + around)
    return tries % world.size if world.edges == "wrap" else tries


def _any_node(finder: PathFinder, start: Array, near: Array, within: float, draw: float) -> Array:
    """For where there is so little floor that every try has missed it."""
    points = finder.roadmap.points
    is_joined = finder.region[:-1] == finder.region[finder.nodes_at(start)[0]]
    choices = points[is_joined & (length(finder.roadmap.offset(near, points)) <= within)]
    return choices[int(draw % 1 * len(choices))] if len(choices) else np.full(2, np.nan)


@pack.sense
def stuck(world: World, rows: Array) -> Flags:
    """Whether it has tried to move for a second, and got hardly anywhere."""
    return world["stalled_for"][rows] >= STUCK_AFTER - 1e-9


@pack.system("contacts")
def note_headway(world: World) -> None:
    """Headway is a fifth of the distance that it asks to cover in a second."""
    asked = length(world["steer"]) / np.maximum(world["steer_weight"], 1e-12)
    asked = np.minimum(asked, world["max_speed"])
    gone = length(world.offset(np.arange(len(world)), world["headway_at"]))
    is_stalled = (asked > 1e-6) & (gone < asked * STUCK_AFTER / 5)
    world["stalled_for"][...] = (world["stalled_for"] + world.dt) * is_stalled
    moving = (~is_stalled).nonzero()[0]
    world["headway_at"][moving] = world.position.take(moving, axis=0)
