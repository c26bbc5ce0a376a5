"""Following a list of points."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from bt_ai.packs import Array, Explained, Flags, Numbers, World, dot, length, steer, unit

from .declaration import pack
from .moves import clear_of_orbit, safe_speed

FOLLOWERS = "path_followers"
"""The key in `world.state` of rows (id, path's key, loops, the tick of its order), by id."""
POINTS = "path_points"
"""The key in `world.state` of rows (path's key, x, y)."""
_LOOK_AHEAD = 256
"""The most points that one think passes, or allows for in its speed."""


def points_of(path: list[Any]) -> Array:
    """A path as an array, with NaN for a point that is nowhere."""
    nowhere = (np.nan, np.nan)
    try:
        places = [nowhere if each is None else getattr(each, "position", each) for each in path]
        return np.array(places, float).reshape(len(path), 2)
    except (TypeError, ValueError):
        raise ValueError("a path is a list of points, such as [[0, 0], [100, 50]]") from None


def path_fault(path: list[Any] | None) -> str:
    """Why a path cannot be walked, or nothing."""
    if path is None or not len(path):
        return "its path is empty"
    try:
        return "" if np.abs(points_of(path)).max() < 1e150 else "a point of its path is nowhere"
    except ValueError:
        return ""  # not a path at all, which the order reports as the mistake that it is


def key_of(points: Array) -> int:
    """A number that tells paths apart, and fits a float."""
    return zlib.crc32(points.tobytes()) + (len(points) % 2**20 << 32)


def _one_bad_path(world: World, row: int, path: list[Any] | None) -> bool | Explained:
    return Explained(True, fault) if (fault := path_fault(path)) else False


@pack.sense(scalar=_one_bad_path)
def _bad_path(world: World, rows: Array, path: list[Any] | None) -> Flags:
    fault = path_fault(path)
    return Explained(np.ones(len(rows), bool), fault) if fault else np.zeros(len(rows), bool)


@pack.sense
def _same_path(world: World, rows: Array, path: list[Any], within: Numbers) -> Flags:
    same = ~_replaced(world, rows, points_of(path), within)
    return Explained(same, lambda n: "its path is the same" if same[n] else "its path is new")


def _records(world: World, rows: Array) -> tuple[Array, Array, Array]:
    """The table of followers, each row's place in it, and whether it has one."""
    followers, ids = world.state.get(FOLLOWERS, np.empty((0, 4), np.int64)), world.id[rows]
    places = followers[:, 0].searchsorted(ids)
    if not len(followers):
        return followers, places, np.zeros(len(rows), bool)
    return followers, places, followers[:, 0].take(places, mode="clip") == ids


def _stored(world: World, key: int) -> Array:
    table: Array = world.state.get(POINTS, np.empty((0, 3)))
    return table[table[:, 0].searchsorted(key) : table[:, 0].searchsorted(key, "right"), 1:]


def _replaced(world: World, rows: Array, points: Array, within: Array) -> Array:
    """Whether this is another path than each was on: one whose passed points are elsewhere.

    A path that grows, or whose points drift with what they mark, is still the same.
    """
    followers, places, is_known = _records(world, rows)
    replaced, key = np.zeros(len(rows), bool), key_of(points)
    keys = np.full(len(rows), key)
    keys[is_known] = followers[places[is_known], 1]
    for place in np.flatnonzero(keys != key):
        former, waypoint = _stored(world, keys[place]), world["waypoint"][rows[place]]
        passed = len(former) if waypoint < 0 else waypoint
        is_cut = passed > min(len(points), len(former)) or waypoint == len(points)
        replaced[place] = (
            is_cut or (length(former[:passed] - points[:passed]) > within[place]).any()
        )
    return replaced


def _is_remembered(world: World, rows: Array, points: Array, loop: bool) -> bool:
    """Whether all were on this very path already. If so, notes that they still are."""
    followers, places, is_known = _records(world, rows)
    if not is_known.all() or (followers[places, 1] != key_of(points)).any():
        return False
    followers[places, 2:] = loop, world.tick
    return True


def _remember(world: World, rows: Array, points: Array, loop: bool) -> None:
    followers, places, is_known = _records(world, rows)
    key = key_of(points)
    records = np.empty((len(rows), 4), np.int64)
    records[:, 0], records[:, 1:] = world.id[rows], (key, loop, world.tick)
    followers[places[is_known]] = records[is_known]
    if not is_known.all():
        followers = np.insert(followers, places[~is_known], records[~is_known], axis=0)
        world.state[FOLLOWERS] = followers = followers[world.rows_of(followers[:, 0]) >= 0]
    if not len(_stored(world, key)):
        table = world.state.get(POINTS, np.empty((0, 3)))
        table = table[np.isin(table[:, 0], followers[:, 1])]
        added = np.column_stack([np.full(len(points), key), points])
        world.state[POINTS] = np.insert(table, table[:, 0].searchsorted(key), added, axis=0)


def _straight_run(world: World, rows: Array, points: Array, waypoint: Array, loop: bool) -> Array:
    """How far each path goes on past its waypoint, in about the direction of its next point."""
    run, going = np.zeros(len(rows)), np.flatnonzero(waypoint >= 0)
    ahead = unit(world.offset(rows, points[waypoint]))
    enough = world["max_speed"][rows] ** 2 * world["mass"][rows]
    enough /= np.maximum(world["acceleration"][rows], 1e-9)
    for step in range(min(len(points), _LOOK_AHEAD)):
        going = going[(loop | (waypoint[going] + step + 1 < len(points))) & (run <= enough)[going]]
        if not len(going):
            break
        start = (waypoint[going] + step) % len(points)
        leg = points[(start + 1) % len(points)] - points[start]
        is_straight = dot(leg, ahead[going]) >= 0.9 * length(leg)
        going = going[is_straight]
        run[going] += length(leg[is_straight])
    return run


@pack.order(
    succeeds="not starting and past_last_waypoint and _same_path(path, within)",
    fails="_bad_path(path)",
    claims="path",
    seldom_fails=True,
)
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
    """Pass each point of a list in turn, and succeed at the last. Fails if the list is empty.

    With `loop` it joins the path at the nearest point, and goes round for ever. Given another path
    on the way, it starts afresh on that.
    """
    points = points_of(path)
    waypoint = world["waypoint"][rows] % len(points)
    fresh = starting
    if not _is_remembered(world, rows, points, loop):
        fresh = starting | _replaced(world, rows, points, within)
        _remember(world, rows, points, loop)
    if fresh.any():
        gaps = [length(world.offset(rows[fresh], point)) for point in points] if loop else [0]
        waypoint[fresh] = np.argmin(gaps, axis=0)
    passing = np.arange(len(rows))
    for _ in range(min(len(points), _LOOK_AHEAD)):
        target = points[waypoint[passing] % len(points)]
        passing = passing[length(world.offset(rows[passing], target)) <= within[passing]]
        waypoint[passing] += 1
        if not len(passing := passing[loop | (waypoint[passing] < len(points))]):
            break
    is_done = (waypoint == len(points)) & (not loop)
    waypoint = world["waypoint"][rows] = np.where(is_done, -1, waypoint % len(points))
    offset = world.offset(rows, points[waypoint])
    room = gap = np.maximum(length(offset), 1e-9)
    # Where points lie closer together than `within`, they draw a line and are no places to slow at.
    leg = length(points[waypoint] - points[waypoint - 1])
    if (is_dense := (leg < within) & (waypoint >= 0) & (loop | (waypoint > 0))).any():
        room = gap + is_dense * _straight_run(world, rows, points, waypoint, loop)
    wanted = np.minimum(speed * world["max_speed"][rows], safe_speed(world, rows, room))
    steer(world, rows, clear_of_orbit(world, rows, offset, within, wanted / gap), weight)


@pack.drawing("steering.paths")
def paths(world: World, rows: Array) -> Array:
    """From each follower to its waypoint, and the rest of its path; a shared loop only once."""
    drawn = [np.empty((0, 5))]
    if FOLLOWERS not in world.state:
        return drawn[0]
    followers, places, is_known = _records(world, rows)
    rows, records, loops = rows[is_known], followers[places[is_known]], set()
    is_live = (world.tick - records[:, 3]) * world.dt < world.think_time(rows) - 1e-9
    for row, (id, key, loop, _) in zip(rows[is_live], records[is_live].tolist(), strict=True):
        points, waypoint = _stored(world, key), world["waypoint"][row]
        if not 0 <= waypoint < len(points):
            continue
        rest = np.roll(points, -waypoint, axis=0)[np.arange(len(points) + 1) % len(points)]
        rest = rest[: 1 if key in loops else None] if loop else points[waypoint:]
        loops.add(key)
        line = np.concatenate([[rest[0] - world.offset(np.array([row]), rest[0])[0]], rest])
        drawn.append(np.column_stack([np.full(len(rest), id), line[:-1], line[1:]]))
    return np.concatenate(drawn)
