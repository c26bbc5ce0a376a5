"""Moving along a surface, by a weighted mix of the way ahead and the way to a goal."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, Points, World

from ..controls import key_direction
from .cave import Cave, cave_of, inner, normalised, pairs, plane
from .clinging import active, hold, point
from .declaration import NO_WALL, NOWHERE, pack
from .spacing import Queue

TANGENT_WEIGHT = 0.4
_KEYS_TANGENT_WEIGHT = 0.2  # lower, so that a key turns it round on a slope
_SHOVE = 0.8  # under 1, so that two who meet head on can squeeze past
_PUSHED_SPEED = 3  # times its top speed, or a crowd could land faster than it made room
_RADII_OF_HEADWAY = 3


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


@pack.order(claims="crawl")
def crawl_by_keys(world: World, rows: Array, speed: Numbers = 1) -> None:
    """Follow the surface the way that the held keys point, or stop if none is. Keeps running.

    An upright body heeds only left and right.
    """
    way = key_direction(world, rows)
    pull = way[:, 0] + 1j * way[:, 1] * ~world["upright"][rows]
    ask_to_crawl(world, rows, pull, speed * (pull != 0), _KEYS_TANGENT_WEIGHT)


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


def _crowding(cave: Cave, wall: Array, share: Array, gap: Array) -> Array:
    """From -1 to 1: how hard each is pushed along its surface by the one behind and the one ahead.

    Only those two count, so one sort does for any number in one place.
    """
    queue = Queue(cave, wall, share)
    gap = gap[queue.order]
    return queue.unsorted((np.minimum(queue.ahead, gap) - np.minimum(queue.behind, gap)) / gap)


def _keeping_gaps(world: World, rows: Array, speed: Array) -> Array:
    """The signed speeds at which those with a `surface_gap` keep it, or open it again."""
    if len(shy := np.flatnonzero(world["surface_gap"][rows])) > 1:
        rows, top = rows[shy], _PUSHED_SPEED * world["max_speed"][rows[shy]]
        queue = Queue(cave_of(world), world["foothold"][rows], world["foothold_share"][rows])
        steps = queue.spaced(speed[shy] * world.dt, world["surface_gap"][rows])
        speed[shy] = np.clip(steps * world.rate, -top, top)
    return speed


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
    # Sleepers with a gap shuffle apart too, so that they do not wake in a heap.
    is_shuffling = (world["surface_gap"] > 0) & world["clings"] & world["present"]
    rows = np.flatnonzero((active(world) | is_shuffling) & (world["foothold"] != NO_WALL))
    if not len(rows):
        return
    wall, share = world["foothold"][rows], world["foothold_share"][rows]
    onward = plane(world["surface_normal"])[rows] * 1j
    slope = inner(plane(world["crawl_pull"])[rows], onward)
    speed = _pace(world, rows, wall, share, slope) * world["max_speed"][rows]
    speed = _keeping_gaps(world, rows, speed)
    _note_headway(world, rows, speed * slope * world.dt)
    plane(world.velocity)[rows] = onward * speed
    point(world, rows, onward * world["crawl_way"][rows])
    hold(world, rows, *cave_of(world).along(wall, share, speed * world.dt))
