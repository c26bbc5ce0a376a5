"""`strike`, `blast` and `heal`, which take effect in the tick in which they are given."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import (
    SELF,
    Array,
    Entities,
    Explained,
    Flags,
    Numbers,
    Points,
    World,
    blocker_names,
    direction,
    length,
    raycast,
)

from .damage import HEALING, hurt
from .declaration import pack
from .tables import append, are_spared, is_target, near_points, shortest_offsets, table

_MARKS = "combat.marks"
"""A key of `world.state`, for drawing: rows of time, sort, id, x, y, and an offset or a radius."""
_STRIKE, _BLAST, _CURE = range(3)
_SHOWN_FOR, _MOST_SHOWN = 0.25, 500


def _mark(world: World, sort: int, rows: Array, places: Array, extents: Array) -> None:
    world.state[_MARKS] = _recent(world)
    append(world, _MARKS, np.full(len(rows), world.time), sort, world.id[rows], places, extents)


def _recent(world: World) -> Array:
    marks = table(world, _MARKS, 7)[-_MOST_SHOWN:]
    recent: Array = marks[marks[:, 0] > world.time - _SHOWN_FOR]
    return recent


@pack.sense
def _out_of_reach(world: World, rows: Array, target: Entities, reach: Numbers) -> Flags:
    offset = world.offset(rows, world.positions_of(target))
    gap, touching = length(offset), world.radius[rows] + world.radius[world.rows_of(target)]
    is_far = ~(gap <= np.maximum(reach, touching * 1.05))
    is_blocked, blockers = np.zeros(len(rows), bool), np.zeros(len(rows), np.int64)
    if len(some := np.flatnonzero(~is_far & (reach < np.inf))):
        ignored = [target[some], world.id[rows[some]]]
        hits = raycast(world, world.position[rows[some]], offset[some], ignore=ignored)
        is_blocked[some], blockers[some] = ~hits.clear, hits.entity
    name, blocker = world.names(target), blocker_names(world, blockers)

    def reason(place: int) -> str:
        if is_far[place]:
            return f"{name(place)} is {gap[place]:.0f} away, beyond its reach of {reach[place]:g}"
        return f"{name(place)} is behind {blocker(place)}" if is_blocked[place] else ""

    return Explained(is_far | is_blocked, reason)


@pack.order(instant=True, fails="_out_of_reach(target, reach)")
def strike(
    world: World, rows: Array, target: Entities, damage: Numbers = 10, reach: Numbers = 30
) -> None:
    """Hit an entity, even an ally, and succeed. Fails if it is out of reach, or behind a wall.

    `reach` is between centres, and one whom it touches is always in reach.
    """
    hurt(world, target, world.id[rows], damage, world.position[rows])
    _mark(
        world, _STRIKE, rows, world.position[rows], world.offset(rows, world.positions_of(target))
    )


@pack.order(instant=True, fails="_out_of_reach(target, reach)")
def heal(
    world: World,
    rows: Array,
    target: Entities = SELF,
    amount: Numbers = 10,
    reach: Numbers = math.inf,
) -> None:
    """Give health, up to `max_health`, and succeed. With a `reach`, it fails as `strike` does."""
    append(world, HEALING, target, np.maximum(amount, 0))
    _mark(world, _CURE, rows, world.position[rows], world.offset(rows, world.positions_of(target)))


@pack.order(instant=True)
def blast(
    world: World, rows: Array, at: Points = SELF, radius: Numbers = 50, damage: Numbers = 10
) -> None:
    """Hit all whose centres are within `radius` of a place, and succeed.

    It spares itself, its allies, and those whom a wall, obstacle or closed door shelters.
    """
    _mark(world, _BLAST, rows, at, np.column_stack([radius, radius]))
    if not len(bodies := np.flatnonzero(is_target(world))):
        return
    who, victims = near_points(world, at, np.maximum(radius, world.radius[bodies].max()), bodies)
    rays, own = shortest_offsets(world, world.position[victims] - at[who]), rows[who]
    is_hit = length(rays) <= np.maximum(radius[who], world.radius[victims])
    is_hit &= ~are_spared(world, victims, world.id[own], world["team"][own])
    is_hit &= raycast(world, at[who], rays, ignore=[world.id[victims], world.id[own]]).clear
    own, victims = own[is_hit], victims[is_hit]
    hurt(world, world.id[victims], world.id[own], damage[who[is_hit]], world.position[own])


def _lines(marks: Array) -> Array:
    return np.column_stack([marks[:, 2:5], marks[:, 3:5] + marks[:, 5:]])


@pack.drawing("combat.blows")
def blows(world: World, rows: Array) -> Array:
    """A line for each recent strike, and a circle for each blast."""
    marks = _recent(world)
    blasts = marks[marks[:, 1] == _BLAST]
    rims = blasts[:, None, 3:5] + direction(np.arange(25) * 15.0) * blasts[:, None, 5:]
    ends = np.concatenate([rims[:, :-1], rims[:, 1:]], axis=2).reshape(-1, 4)
    circles = np.column_stack([blasts[:, 2].repeat(24), ends])
    return np.concatenate([_lines(marks[marks[:, 1] == _STRIKE]), circles])


@pack.drawing("combat.cures")
def cures(world: World, rows: Array) -> Array:
    marks = _recent(world)
    return _lines(marks[marks[:, 1] == _CURE])
