"""Doors: their shape, the leaves that work them, and the rules that settle a tick's requests."""

from __future__ import annotations

import functools
import math

import numpy as np

from bt_ai.packs import (
    CLOSED_DOORS,
    Array,
    Entities,
    Explained,
    Flags,
    Numbers,
    World,
    length,
    raycast,
    unit,
)

from ..steering.single import length_of, unit_of
from .declaration import DOOR, pack
from .ways import FEW_WALKERS, position_of

_OPEN, _CLOSE, _LOCK, _UNLOCK = 1, 2, 4, 8
_ALONG_X, _ALONG_Y, _BLOCK = 1, 2, 3
_WAYS = np.array([(1.0, 0), (-1, 0), (0, 1), (0, -1)])
_BOX = np.array([(-1.0, -1, 1, -1), (1, -1, 1, 1), (1, 1, -1, 1), (-1, 1, -1, -1)])
_USUAL_RADIUS, _WIDEST_FIT = 20.0, 100.0
_SHAPED_BY = {"id": "i8", "position": "f8", "radius": "f8", "door_form": "i8", "locked": "?"}


def _wall_distances(world: World, rows: Array, reach: Array, thickness: Array) -> Array:
    """From each door to a wall along +x, -x, +y and -y; infinite past `reach`."""
    origins, rays = world.position[rows].repeat(4, axis=0), reach[:, None, None] * _WAYS
    walls = world.barriers.with_doors(np.empty((0, 5)))
    share = walls.cast(origins, rays.reshape(-1, 2), thickness.repeat(4))[0].reshape(-1, 4)
    distances: Array = share * reach[:, None] + thickness[:, None]
    return distances


def _fitted_radii(world: World, rows: Array) -> Array:
    """Half a tile; or with no map, enough to fill the gap in which each door stands."""
    if world.level is not None:
        return np.full(len(rows), max(world.level.tile) / 2)
    gaps = _wall_distances(world, rows, np.full(len(rows), _WIDEST_FIT), np.full(len(rows), 0.01))
    across = gaps.reshape(-1, 2, 2).max(axis=2).min(axis=1)
    nearest = length(world.barriers.closest_wall(world.position[rows]) - world.position[rows])
    nearest = np.where((nearest > 0) & (nearest <= _WIDEST_FIT), nearest, _USUAL_RADIUS)
    return np.where(across < np.inf, across, nearest)


def _fit(world: World, rows: Array, doors: Array) -> None:
    """A door between two jambs is a segment from one to the other. Any other is a square block."""
    unsized = rows[world.radius[rows] <= 0]
    world.radius[unsized] = _fitted_radii(world, unsized)
    radius = world.radius[rows]
    has_jamb = _wall_distances(world, rows, radius, radius / 100) < np.inf
    pairs = world.neighbours(rows, doors, 2.02 * world.radius[doors].max())
    reach = radius[pairs.who] + world.radius[pairs.other]
    for side, (x, y) in enumerate(_WAYS):
        along, aside = pairs.dx * x + pairs.dy * y, np.abs(pairs.dx * y - pairs.dy * x)
        has_jamb[
            pairs.who[(along > 0) & (along <= 1.01 * reach) & (aside <= reach / 100)], side
        ] = 1
    in_x, in_y = has_jamb[:, :2].all(axis=1), has_jamb[:, 2:].all(axis=1)
    world["door_form"][rows] = np.where(in_x == in_y, _BLOCK, np.where(in_x, _ALONG_X, _ALONG_Y))
    world.heading[rows] = 90.0 * (in_y & ~in_x)


def _half_sizes(radius: Array, form: Array) -> Array:
    sizes: Array = radius[:, None] * (form[:, None] & (_ALONG_X, _ALONG_Y) > 0)
    return sizes


def _segments(closed: Array, sizes: Array) -> Array:
    """Rows of id, x1, y1, x2, y2: four for a box, and one where it has no thickness."""
    ends = np.tile(closed[:, 1:3], 2)[:, None] + _BOX * np.tile(sizes, 2)[:, None]
    ids = np.broadcast_to(closed[:, :1, None], (len(closed), 4, 1))
    is_kept: Array = sizes[:, [0, 1, 0, 1]] > 0
    is_kept[:, 2:] &= (sizes > 0).all(axis=1, keepdims=True)
    segments: Array = np.concatenate([ids, ends], axis=2)[is_kept]
    return segments


@pack.system("prepare")
def place_doors(world: World) -> None:
    doors = world.rows(DOOR)
    if not len(doors) and not len(world.state.get(CLOSED_DOORS, ())):
        return
    if len(new := doors[world["door_form"][doors] == 0]):
        _fit(world, new, doors)
    closed = doors[~world["open"][doors]]
    world.state.update(_shapes(*(world[name][closed].tobytes() for name in _SHAPED_BY)))


@functools.lru_cache(8)
def _shapes(*columns: bytes) -> dict[str, Array]:
    """The segments and outlines of the closed doors, which seldom change from tick to tick."""
    ids, places, radius, form, is_locked = map(np.frombuffer, columns, _SHAPED_BY.values())
    closed, sizes = np.column_stack([ids, places.reshape(-1, 2)]), _half_sizes(radius, form)
    outlines = _segments(closed, np.maximum(sizes, radius[:, None] / 8))
    is_locked = is_locked.repeat(4)
    shapes = {
        CLOSED_DOORS: _segments(closed, sizes),
        "navigation.shut_outlines": outlines[~is_locked],
        "navigation.locked_outlines": outlines[is_locked],
    }
    for each in shapes.values():
        each.flags.writeable = False
    return shapes


def _is_occupied(world: World, doors: Array) -> Array:
    bodies = np.flatnonzero(world["solid"] & world["present"])
    bodies = bodies[~np.isin(bodies, world.rows(DOOR))]
    if not len(bodies):
        return np.zeros(len(doors), bool)
    reach = 1.5 * world.radius[doors].max() + world.radius[bodies].max()
    near = world.neighbours(doors, bodies, reach)
    sizes = _half_sizes(world.radius[doors], world["door_form"][doors])
    outside = np.abs(np.column_stack([near.dx, near.dy])) - sizes[near.who]
    return near.sum(length(np.maximum(outside, 0)) < world.radius[near.other] + 1e-9) > 0


def _open_those_in_the_way(world: World) -> None:
    """For those who open doors, and whom a route or the keyboard is taking into one."""
    walkers = world["opens_doors"] & (world["routing"] | world["piloted"]) & world["present"]
    rows = (walkers & (world["steer_weight"] > 0)).nonzero()[0]
    ahead = max(0.15, 2 * world.dt)
    if len(rows) > FEW_WALKERS:
        reach = world.radius[rows] / 2 + length(world.velocity[rows]) * ahead
        rays = unit(world["steer"][rows]) * (reach + 1e-3)[:, None]
        radius = 0.9 * world.radius[rows]
        hit = world.rows_of(raycast(world, world.position[rows], rays, radius=radius).entity)
        _request(world, hit[hit >= 0], _OPEN)
        return
    barriers = world.barriers
    for row in rows.tolist():
        size, (x, y) = world.radius.item(row), unit_of(*world["steer"][row].tolist())
        far = size / 2 + length_of(*world.velocity[row].tolist()) * ahead + 1e-3
        _, met = barriers.cast_one(*position_of(world, row), x * far, y * far, 0.9 * size)
        if met >= 0 and (door := world.rows_of(barriers.owner[met])) >= 0:
            _request(world, door, _OPEN)


@pack.system("motion")
def work_doors(world: World) -> None:
    """`unlock` beats `lock`, and `open` beats `close`. A locked door closes when it can."""
    doors = world.rows(DOOR)
    if not len(doors):
        return
    if np.count_nonzero((world["open"] | world["locked"])[doors]) < len(doors):
        _open_those_in_the_way(world)
    asked, was_open = world["door_requests"][doors], world["open"][doors]
    closing = world["door_closing"][doors]
    if not np.count_nonzero(asked) and not np.count_nonzero(closing):
        return
    may_open = ~world["locked"][doors] | (asked & _UNLOCK > 0)
    locking = (asked & _LOCK > 0) & (asked & _UNLOCK == 0)
    world["locked"][doors] = ~may_open | locking
    opening = (asked & _OPEN > 0) & may_open & ~locking
    closing = (closing | (asked & _CLOSE > 0) | locking) & was_open & ~opening
    shutting = closing.copy()
    if closing.any():
        shutting[closing] = ~_is_occupied(world, doors[closing])
    world["door_closing"][doors] = closing & ~shutting
    world["open"][doors] = (was_open | opening) & ~shutting
    world.emit("door_opened", doors[opening & ~was_open])
    world.emit("door_closed", doors[shutting])
    place_doors(world)


def _request(world: World, doors: Array, what: int) -> None:
    world["door_requests"][doors] |= what


@pack.sense
def _cannot_work(
    world: World, rows: Array, target: Entities, reach: Numbers, opening: bool = False
) -> Flags:
    doors, name = world.rows_of(target), world.names(target)
    is_door = np.isin(doors, world.rows(DOOR))
    gap = length(world.offset(rows, world.position[doors]))
    is_locked = world["locked"][doors] & ~world["open"][doors] & opening

    def reason(place: int) -> str:
        if not is_door[place]:
            return f"{name(place)} is not a door"
        if not gap[place] <= reach[place]:
            return f"{name(place)} is {gap[place]:.0f} away, beyond its reach of {reach[place]:g}"
        return f"{name(place)} is locked" if is_locked[place] else ""

    return Explained(~is_door | ~(gap <= reach) | is_locked, reason)


@pack.order(instant=True, fails="_cannot_work(target, reach, true)")
def open(world: World, rows: Array, target: Entities, reach: Numbers = math.inf) -> None:
    """Open a door, and succeed. Fails if it is locked, or its centre is beyond `reach`."""
    _request(world, world.rows_of(target), _OPEN)


@pack.order(instant=True, fails="_cannot_work(target, reach)")
def close(world: World, rows: Array, target: Entities, reach: Numbers = math.inf) -> None:
    """Close a door, and succeed. It shuts once no solid body is in it, unless opened first."""
    _request(world, world.rows_of(target), _CLOSE)


@pack.order(instant=True, fails="_cannot_work(target, reach)")
def lock(world: World, rows: Array, target: Entities, reach: Numbers = math.inf) -> None:
    """Lock a door, closing it if it is open, and succeed."""
    _request(world, world.rows_of(target), _LOCK)


@pack.order(instant=True, fails="_cannot_work(target, reach)")
def unlock(world: World, rows: Array, target: Entities, reach: Numbers = math.inf) -> None:
    """Unlock a door, and succeed. `open` finds it unlocked from the next tick."""
    _request(world, world.rows_of(target), _UNLOCK)
