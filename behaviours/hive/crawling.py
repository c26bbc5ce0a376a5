"""Moving along a surface, by a weighted mix of the way ahead and the way to a goal."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Kind, Numbers, Points, World

from .cave import Cave, cave_of, inner, normalised, pairs, plane
from .clinging import active, hold, point
from .declaration import NO_WALL, NOWHERE, pack

TANGENT_WEIGHT = 0.4
_SHOVE = 0.8  # under 1, so that two who meet head on can squeeze past
_RADII_OF_HEADWAY = 3
_STEPS_A_UNIT = 64  # how finely places along a surface are sorted


def ask_to_crawl(
    world: World, rows: Array, offset: Array, speed: Numbers, tangent: Numbers
) -> None:
    plane(world["crawl_pull"])[rows] = normalised(offset)
    world["crawl_speed"][rows] = np.clip(speed, 0, 1)
    world["crawl_tangent"][rows] = np.clip(tangent, 0.01, 1)


@pack.order(claims="crawl")
def crawl(
    world: World, rows: Array, target: Points, speed: Numbers = 1, tangent: Numbers = TANGENT_WEIGHT
) -> None:
    """Follow the surface towards a target. Keeps running; fails if there is no target.

    Going straight on has the weight `tangent`, and the target the rest of 1. So it climbs over
    what is in its way, and turns back only when the target is well behind. Of two, the later wins.
    """
    ask_to_crawl(world, rows, plane(world.offset(rows, target)), speed, tangent)


@pack.order(claims="crawl")
def crawl_away(
    world: World, rows: Array, target: Points, speed: Numbers = 1, tangent: Numbers = TANGENT_WEIGHT
) -> None:
    """As `crawl`, but away from the target. Keeps running; fails if there is no target."""
    ask_to_crawl(world, rows, -plane(world.offset(rows, target)), speed, tangent)


@pack.order()
def jostle(world: World, rows: Array, gap: Numbers = 14, jitter: Numbers = 0.3) -> None:
    """Keep a gap from others who jostle on its surface. Keeps running.

    Chance changes its pace by up to `jitter` of its top speed.
    """
    world["crawl_gap"][rows], world["crawl_jitter"][rows] = gap, jitter


@pack.sense
def stuck_time(world: World, rows: Array) -> Numbers:
    """The seconds for which it has crawled without gaining three radii on its goal."""
    return world["stuck_time"][rows]


@pack.sense
def crawl_goal(world: World, rows: Array) -> Points:
    """A point 100 units off, the way that it last wanted to crawl; or nowhere."""
    pull = plane(world["crawl_pull"])[rows]
    return pairs(np.where(pull != 0, plane(world.position)[rows] + 100 * pull, complex(*NOWHERE)))


def _spacing(cave: Cave, wall: Array, share: Array) -> Array:
    """Two rows: how far along its surface each has the next body, onward and backward."""
    place, count = cave.before.take(wall) + cave.length.take(wall) * share, len(wall)
    steps = (place * _STEPS_A_UNIT).astype(np.int64) + cave.loop.take(wall)
    order = np.sort(steps * count + np.arange(count)) % count
    place, loop = place[order], cave.loop.take(wall[order])
    # The last on each loop has the first ahead of it.
    last = np.append(np.flatnonzero(loop[1:] != loop[:-1]), count - 1)
    first = np.append(0, last[:-1] + 1)
    ahead, behind = np.empty(count), np.empty(count)
    ahead[:-1] = behind[1:] = place[1:] - place[:-1]
    ahead[last] = behind[first] = place[first] + cave.girth[loop[last]] - place[last]
    spacing = np.empty((2, count))
    spacing[0, order], spacing[1, order] = ahead, behind
    return spacing


def _crowding(cave: Cave, wall: Array, share: Array, gap: Array) -> Array:
    """From -1 to 1: how hard each is pushed along its surface by the one behind and the one ahead.

    Only those two count, so one sort does for any number in one place.
    """
    ahead, behind = np.minimum(_spacing(cave, wall, share), gap)
    push: Array = (ahead - behind) / gap
    return push


def _room_ahead(world: World, kind: str) -> Array:
    room, rows = np.full(len(world), np.inf), world.rows(kind)
    rows = rows[active(world)[rows] & (world["foothold"][rows] != NO_WALL)]
    if len(rows):
        spacing = _spacing(cave_of(world), world["foothold"][rows], world["foothold_share"][rows])
        room[rows] = np.where(world["crawl_way"][rows] > 0, *spacing)
    return room


@pack.sense
def room_ahead(world: World, rows: Array, kind: Kind) -> Numbers:
    """How far along its surface the next of its kind is, the way that it faces. Sleepers aside.

    Infinite for one that has no hold, or is not of that kind.
    """
    room: Array = world.cached(("room ahead", kind), lambda: _room_ahead(world, kind))
    return room[rows]


def _pace(world: World, rows: Array, wall: Array, share: Array, slope: Array) -> Array:
    """A signed fraction of top speed. `slope` is how much of the way to the goal is onward."""
    weight, way = world["crawl_tangent"][rows], world["crawl_way"][rows]
    mix = (weight * way + (1 - weight) * slope) / np.maximum(weight, 0.01)
    pace = np.clip(mix, -1, 1) * world["crawl_speed"][rows]
    if (jitter := world["crawl_jitter"][rows]).any():
        pace += jitter * (2 * world.random(rows, "jostle") - 1)
    is_crawling = weight > 0
    world["crawl_way"][rows] = np.where(is_crawling & (pace * way < 0), -way, way)
    gap = world["crawl_gap"][rows]
    if len(shy := np.flatnonzero(gap > 0)) > 1:
        pace[shy] += _SHOVE * _crowding(cave_of(world), wall[shy], share[shy], gap[shy])
    limited: Array = np.clip(pace, -1, 1)
    return limited


def _note_headway(world: World, rows: Array, gained: Array) -> None:
    headway = world["headway"][rows] + gained
    is_trying = world["crawl_speed"][rows] > 0
    is_held_up = is_trying & (headway < _RADII_OF_HEADWAY * world.radius[rows])
    world["headway"][rows] = headway * is_held_up
    world["stuck_time"][rows] = (world["stuck_time"][rows] + world.dt) * is_held_up


def move_along_surfaces(world: World) -> None:
    rows = np.flatnonzero(active(world) & (world["foothold"] != NO_WALL))
    if not len(rows):
        return
    wall, share = world["foothold"][rows], world["foothold_share"][rows]
    onward = plane(world["surface_normal"])[rows] * 1j
    slope = inner(plane(world["crawl_pull"])[rows], onward)
    speed = _pace(world, rows, wall, share, slope) * world["max_speed"][rows]
    _note_headway(world, rows, speed * slope * world.dt)
    plane(world.velocity)[rows] = onward * speed
    point(world, rows, onward * world["crawl_way"][rows])
    hold(world, rows, *cave_of(world).along(wall, share, speed * world.dt))
