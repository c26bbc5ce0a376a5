"""`patrol`: walking from each point of a list to the next."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt_ai.packs import Array, Explained, Flags, Numbers, World

from ..steering.paths import key_of, path_fault, points_of
from .declaration import pack
from .single import is_ordinary, walk_one
from .walking import one_stopped, stopped, walk
from .ways import can_reach, has_arrived, one_has_arrived


def _resumed(world: World, rows: Array, points: Array) -> Array:
    """The point that each was making for on this path, or 0. Past the last, it has finished."""
    key, former = key_of(points), world["former_patrol"][rows]
    earlier = np.where(former[:, 1] == key, former[:, 0], 0).astype(np.int64)
    return np.where(world["patrol_path"][rows] == key, world["patrol_point"][rows], earlier)


def _first_reachable(world: World, rows: Array, points: Array, places: Array, loop: bool) -> Array:
    """Each one's point, or the next to which it has a way; its own if there is none."""
    found, left = places.copy(), np.arange(len(rows))
    for step in range(len(points)):
        tried = places[left] + step
        left, tried = (part[loop | (tried < len(points))] for part in (left, tried))
        is_open = can_reach(world, rows[left], points[tried % len(points)])
        found[left[is_open]] = tried[is_open] % len(points)
        if not len(left := left[~is_open]):
            break
    return found


def _one_resumed(world: World, row: int, key: int) -> int:
    """As `_resumed`, for the path that has a key."""
    if world["patrol_path"].item(row) == key:
        return int(world["patrol_point"].item(row))
    earlier, former_key = world["former_patrol"][row].tolist()
    return int(earlier) if former_key == key else 0


def _one_cannot_patrol(
    world: World, row: int, path: list[Any], loop: bool, within: float, speed: float, skip: bool
) -> bool | Explained:
    if fault := path_fault(path):
        return Explained(True, fault)
    points = points_of(path)
    place = _one_resumed(world, row, key_of(points)) % len(points)
    if skip:
        place = _first_reachable(world, np.array([row]), points, np.array([place]), loop).item(0)
    return one_stopped(world, row, tuple(points[place].tolist()), within, speed)


@pack.sense(scalar=_one_cannot_patrol)
def _cannot_patrol(
    world: World,
    rows: Array,
    path: list[Any],
    loop: bool,
    within: Numbers,
    speed: Numbers,
    skip: bool,
) -> Flags:
    if fault := path_fault(path):
        return Explained(np.ones(len(rows), bool), fault)
    points = points_of(path)
    places = _resumed(world, rows, points) % len(points)
    if skip:
        places = _first_reachable(world, rows, points, places, loop)
    return stopped(world, rows, points[places], within, speed)


def _progress(place: int, count: int) -> str:
    if place >= count:
        return "it has reached the last point of its path"
    return f"it is making for point {place + 1} of {count}"


def _one_patrolled(world: World, row: int, path: list[Any], loop: bool) -> Explained:
    if fault := path_fault(path):
        return Explained(False, fault)
    place = _one_resumed(world, row, key_of(points_of(path)))
    return Explained(place == len(path) and not loop, _progress(place, len(path)))


@pack.sense(scalar=_one_patrolled)
def _patrolled(world: World, rows: Array, path: list[Any], loop: bool) -> Flags:
    if fault := path_fault(path):
        return Explained(np.zeros(len(rows), bool), fault)
    count, places = len(path), _resumed(world, rows, points_of(path))
    return Explained((places == count) & (not loop), lambda n: _progress(places[n], count))


def _one_patrol(
    world: World,
    row: int,
    path: list[Any],
    speed: float,
    loop: bool,
    within: float,
    skip: bool,
    starting: bool,
) -> None:
    """Quick for one who is still making for the same point of a loop."""
    points, place = points_of(path), world["patrol_point"].item(row)
    is_same = world["patrol_path"].item(row) == key_of(points) and place < len(points) > 1
    target = points[place if is_same else 0].tolist()
    is_usual = is_same and loop and not skip and is_ordinary(world, row, target, speed)
    if is_usual and not one_has_arrived(world, row, target, within):
        walk_one(world, row, target, speed, starting, max(within, 0))
    else:
        speeds, reach = np.array([(speed,), (within,)], float)
        patrol(world, np.array([row]), path, speeds, loop, reach, skip, np.array([starting]))


@pack.order(
    succeeds="_patrolled(path, loop) and not starting",
    fails="_cannot_patrol(path, loop, within, speed, skip) "
    "and (starting or not _patrolled(path, loop))",
    claims="path",
    scalar=_one_patrol,
)
def patrol(
    world: World,
    rows: Array,
    path: list[Any],
    speed: Numbers = 1,
    loop: bool = True,
    within: Numbers = 5,
    skip: bool = False,
    starting: Flags = False,
) -> None:
    """`go_to` each point of a list in turn, from the first. Without `loop`, succeed at the last.

    After an interruption it goes on to the point that it was making for. Fails if there is no way
    to that, or with `skip` to any of the rest.
    """
    points = points_of(path)
    key, places = key_of(points), _resumed(world, rows, points) % len(points)
    changed = rows[world["patrol_path"][rows] != key]
    former = [world["patrol_point"][changed], world["patrol_path"][changed]]
    world["former_patrol"][changed] = np.column_stack(former)
    if skip:
        places = _first_reachable(world, rows, points, places, loop)
    places = places + has_arrived(world, rows, points[places], within)
    world["patrol_path"][rows] = key
    world["patrol_point"][rows] = places % len(points) if loop else places
    places = places % len(points) if loop else np.minimum(places, len(points) - 1)
    is_end = (places == len(points) - 1) & (not loop or len(points) == 1)
    walk(world, rows, points[places], speed, starting, np.where(is_end, 0, np.maximum(within, 0)))
