"""Who sees whom: by range, field of view and a clear line. Also `look_around`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Explained,
    Flags,
    Kind,
    Numbers,
    Targets,
    World,
    blocker_names,
    heading_of,
    length,
    members_near,
    raycast,
    turn,
    vectors,
)

from ..steering.moves import one_of
from ..steering.single import length_of, offset_to
from .declaration import pack
from .records import was_in_sight
from .single import Eye, eye_of, name_of

_FEW_TARGETS = 24


class Sightings(NamedTuple):
    """Whether each of some agents sees its target, and the words for why or why not."""

    visible: Array
    reason: Callable[[int], str]


def farthest_sight(world: World, rows: Array) -> Array:
    farthest: Array = np.maximum(world["sight"][rows], world["lose_sight"][rows])
    return farthest


def look(world: World, rows: Array, offsets: Array, targets: Array) -> Sightings:
    """`offsets` lead from each row to its target, and `targets` are ids, or 0 for mere points."""
    gap, reach, own = length(offsets), world["sight"][rows], world.id[rows]
    if (further := world["lose_sight"][rows] > reach).any():
        reach = np.where(
            further & was_in_sight(world, own, targets), world["lose_sight"][rows], reach
        )
    outside = np.abs(turn(world.heading[rows], heading_of(offsets))) - world["view"][rows] / 2
    outside = np.where(gap > 1e-9, outside, 0)
    visible, blockers = (gap <= reach) & (outside <= 1e-9), np.zeros(len(rows), np.int64)
    if len(some := np.flatnonzero(visible)):
        origins, ignored = world.position[rows[some]], [targets[some], own[some]]
        hits = raycast(world, origins, offsets[some], ignore=ignored)
        visible[some], blockers[some] = hits.clear, hits.entity
    names, blocker = world.names(targets), blocker_names(world, blockers)

    def reason(place: int) -> str:
        name = names(place) if targets[place] else "that place"
        behind = "" if visible[place] else blocker(place)
        return _words(name, gap[place], reach[place], outside[place], behind)

    return Sightings(visible, reason)


def _words(name: str, gap: float, reach: float, outside: float, behind: str) -> str:
    """Why a target is seen or not. `behind` is empty for one that is."""
    if math.isnan(gap):
        return "there was nobody to see"
    if not behind:
        return f"{name} was in sight, {gap:.0f} away"
    if gap > reach:
        return f"{name} was {gap:.0f} away, beyond its sight of {reach:g}"
    if outside > 1e-9:
        degrees = max(round(outside), 1)
        return f"{name} was in range, but {degrees} degree{'s' * (degrees > 1)} outside the view"
    return f"{name} was in range and in view, but behind {behind}"


def _one_look(world: World, eye: Eye, dx: float, dy: float, target: int) -> Explained:
    gap, name = length_of(dx, dy), name_of(world, target) if target else "that place"
    reach, outside = eye.reach(target), eye.outside(dx, dy, gap)
    blocker = eye.blocker(dx, dy, target) if gap <= reach and outside <= 1e-9 else 0
    behind = "" if blocker is None else name_of(world, blocker) if blocker else "a wall"
    return Explained(blocker is None, lambda _: _words(name, gap, reach, outside, behind))


def _one_sees(world: World, row: int, target: Any) -> Explained:
    other = target.row if hasattr(target, "id") and target else -1
    if other >= 0:
        place, id = world.position[other].tolist(), target.id
    else:
        place, id = target if isinstance(target, tuple) else (math.nan, math.nan), 0
    return _one_look(world, eye_of(world, row), *offset_to(world, row, place), id)


@pack.sense(scalar=_one_sees)
def sees(world: World, rows: Array, target: Targets) -> Flags:
    """Whether an entity or a point is within `sight` and `view`, and behind nothing.

    Walls, obstacles and closed doors hide it. Other bodies do not.
    """
    return Explained(*look(world, rows, world.offset(rows, target.points), target.ids))


def _none_in_range(kind: str, reach: float) -> str:
    word = getattr(kind, "name", kind)
    who = f"none of its {word}" if word != kind else f"no {word}"
    return f"{who} was within its sight of {reach:g}"


def _one_seen(world: World, row: int, kind: str) -> Explained:
    others, eye, near = world.rows(kind), eye_of(world, row), []
    if len(others) > _FEW_TARGETS:
        return one_of(seen(world, np.array([row]), kind))
    for other in others.tolist():
        dx, dy = offset_to(world, row, world.position[other].tolist())
        if (gap := length_of(dx, dy)) <= eye.farthest and other != row:
            near.append((gap, world.id.item(other), dx, dy))
    nearest = None
    for _, id, dx, dy in sorted(near):
        if sighting := _one_look(world, eye, dx, dy, id):
            return Explained(id, sighting.reason)
        nearest = nearest or sighting.reason
    return Explained(0, nearest or _none_in_range(kind, world["sight"].item(row)))


@pack.sense(scalar=_one_seen)
def seen(world: World, rows: Array, kind: Kind) -> Entities:
    """The nearest of a kind that it `sees`, or nobody."""
    near = members_near(world, rows, kind, farthest_sight(world, rows))
    offsets, others = vectors(near.dx, near.dy), world.id[near.other]
    visible, pair_reason = look(world, rows[near.who], offsets, others)
    order = np.lexsort((near.distance, ~visible, near.who))
    askers, first = np.unique(near.who[order], return_index=True)
    pair, found = np.full(len(rows), -1), np.zeros(len(rows), np.int64)
    pair[askers] = order[first]
    found[askers] = others[order[first]] * visible[order[first]]
    reach = world["sight"][rows]

    def reason(place: int) -> str:
        return pair_reason(pair[place]) if pair[place] >= 0 else _none_in_range(kind, reach[place])

    return Explained(found, reason)


@pack.sense
def bearing_from(world: World, rows: Array, other: Entities) -> Numbers:
    """The degrees that another must turn clockwise to face this agent. Infinite from nobody."""
    towards = heading_of(-world.offset(rows, world.positions_of(other)))
    return np.fmin(turn(world.heading[world.rows_of(other)], towards), np.inf)


@pack.sense
def clear_line(world: World, rows: Array, a: Targets, b: Targets) -> Flags:
    """Whether no wall, obstacle or closed door lies between two points or entities."""
    ray = world.offset(rows, world.position[rows] + (b.points - a.points))
    hits = raycast(world, a.points, ray, ignore=[a.ids, b.ids])
    blocker = blocker_names(world, hits.entity)

    def reason(place: int) -> str:
        if np.isnan(ray[place, 0]):
            return "one end was nowhere"
        return "" if hits.clear[place] else f"{blocker(place)} was in the way"

    return Explained(hits.clear, reason)


def _sweep(arc: Array) -> Array:
    """The degrees turned in all: once round, or to each side and back to the middle."""
    return np.where(arc >= 360, 360, 2 * np.maximum(arc, 0))


@pack.sense
def _has_looked(world: World, rows: Array, arc: Numbers) -> Flags:
    looked, whole = world["looked"][rows], _sweep(arc)
    return Explained(
        looked >= whole, lambda n: f"it has turned through {looked[n]:.0f} of {whole[n]:g} degrees"
    )


@pack.sense
def _cannot_turn(world: World, rows: Array, arc: Numbers, speed: Numbers) -> Flags:
    cannot = ~(np.minimum(speed, world["turn_rate"][rows]) > 0) | np.isnan(arc)
    return Explained(cannot, lambda n: "it cannot turn at that arc and speed" if cannot[n] else "")


@pack.order(
    succeeds="not starting and _has_looked(arc)",
    fails="_cannot_turn(arc, speed)",
    seldom_fails=True,
    claims="heading",
)
def look_around(
    world: World, rows: Array, arc: Numbers = 360, speed: Numbers = 180, starting: Flags = False
) -> None:
    """Turn once round at `speed` degrees a second, and succeed, facing as it did before.

    With an `arc` under 360, it looks to each side of that arc instead.
    """
    world["look_from"][rows[starting]] = world.heading[rows[starting]]
    step = np.minimum(speed, world["turn_rate"][rows]) * world.think_time(rows)
    looked = np.minimum(world["looked"][rows] * ~starting + step + 1e-9, _sweep(arc))
    side_to_side = np.abs(np.abs(looked - 1.5 * arc) - arc) - arc / 2
    world["looked"][rows] = looked
    world["face"][rows] = (
        world["look_from"][rows] + np.where(arc >= 360, looked, side_to_side)
    ) % 360
