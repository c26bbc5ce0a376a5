"""Helpers for routes: each body's path finder, whether it has arrived, and why it has no route."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from bt_ai.packs import (
    CLOSED_DOORS,
    Array,
    PathFinder,
    World,
    length,
    raycast,
    unit,
)

from ..steering.single import Point, length_of, offset_to, unit_of
from .declaration import DOOR

NO_DOORS = np.empty((0, 5))
FARTHEST = 1e12
"""A target with a larger coordinate than this is nowhere."""
FEW_WALKERS = 6
"""Up to this many are taken one by one in plain Python, which beats numpy's fixed cost."""


def shut_doors(world: World, opens_doors: bool) -> Array:
    """The segments of the doors that a body cannot pass."""
    doors: Array = world.state.get(CLOSED_DOORS, NO_DOORS)
    if opens_doors and len(doors):
        return doors[world["locked"][world.rows_of(doors[:, 0].astype(np.int64))]]
    return doors


def finder_for(world: World, row: int) -> PathFinder:
    radius, opens = world.radius.item(row), world["opens_doors"].item(row)
    return world.cached(
        ("path finder", radius, opens),
        lambda: world.path_finders.get(radius, shut_doors(world, opens)),
    )


def by_finder(world: World, rows: Array, targets: Array) -> Iterator[tuple[PathFinder, Array]]:
    """The solid bodies that have a target, as indices into `rows`, with the finder of each."""
    some = np.flatnonzero(world["solid"][rows] & is_somewhere(targets))
    if not len(some):
        return
    own = rows[some]
    bodies = np.where(world["opens_doors"][own], -1 - world.radius[own], world.radius[own])
    if (bodies == bodies[0]).all():
        yield finder_for(world, own[0]), some
        return
    _, first, which = np.unique(bodies, return_index=True, return_inverse=True)
    numbers: dict[PathFinder, int] = {}
    shared = [numbers.setdefault(finder_for(world, row), len(numbers)) for row in own[first]]
    for finder, number in numbers.items():
        yield finder, some[np.take(shared, which) == number]


def is_somewhere(points: Array) -> Array:
    somewhere: Array = np.abs(points[:, 0]) + np.abs(points[:, 1]) < FARTHEST
    return somewhere


def can_reach(world: World, rows: Array, targets: Array) -> Array:
    if len(rows) <= FEW_WALKERS:
        pairs = zip(rows.tolist(), targets.tolist(), strict=True)
        return np.array([one_can_reach(world, *each) for each in pairs], bool)
    reached = is_somewhere(targets)
    for finder, some in by_finder(world, rows, targets):
        starts = world.position.take(rows[some], axis=0)
        reached[some] = finder.reaches(starts, targets.take(some, axis=0))
    return reached


def one_can_reach(world: World, row: int, target: Point | None) -> bool:
    if target is None or not abs(target[0]) + abs(target[1]) < FARTHEST:
        return False
    if not world["solid"].item(row):
        return True
    return finder_for(world, row).reaches_one(position_of(world, row), target)


def position_of(world: World, row: int) -> Point:
    position = world.position
    return position.item(row, 0), position.item(row, 1)


def no_way_reason(world: World, rows: Array, targets: Array, failed: Array) -> Callable[[int], str]:
    """Words for those who `failed` to find a way. They are worked out only if someone asks."""
    if not failed.any():
        return lambda place: ""
    finders, closed = world.path_finders, shut_doors(world, False)
    starts, radii, opens = world.position[rows], world.radius[rows], world["opens_doors"][rows]
    locked, targets = shut_doors(world, True), targets.copy()

    def cause(place: int) -> str:
        start, target, radius = starts[[place]], targets[[place]], float(radii[place])
        shut = finders.get(radius, locked if opens[place] else closed)
        for doors in (locked, NO_DOORS):
            if door := finders.get(radius, doors).first_doors(start, target, shut)[0]:
                if doors is NO_DOORS:
                    door = finders.get(radius).first_doors(
                        start, target, finders.get(radius, locked)
                    )[0]
                    return f"{DOOR} {door} is locked"
                return f"{DOOR} {door} is closed, and it has no 'opens_doors'"
        if not shut.roadmap.is_inside(target)[0]:
            return "that is outside the world"
        if not shut.roadmap.is_floor(shut.roadmap.wrapped(target))[0]:
            return "that is inside a wall"
        if finders.get(0.0).reaches(start, target)[0]:
            return f"every way is too narrow for its radius of {radius:g}"
        return "it is walled off"

    def reason(place: int) -> str:
        if not failed[place]:
            return ""
        if not is_somewhere(targets[[place]])[0]:
            return "its target is nowhere"
        x, y = (f"{round(part, 1):g}" for part in targets[place].tolist())
        return f"no way to ({x}, {y}): {cause(place)}"

    return reason


def _bodies_at(world: World, points: Array) -> Array:
    """The row of the obstacle or colliding body whose centre each point is, or -1."""

    def by_place() -> tuple[Array, Array]:
        bodies = np.union1d(
            np.flatnonzero(world["collides"] & world["present"]), world.rows("obstacle")
        )
        places = world.position[bodies].view(np.complex128)[:, 0]
        order = places.argsort(kind="stable")
        return np.append(places[order], np.inf), np.append(bodies[order], -1)

    places, bodies = world.cached("bodies by place", by_place)
    wanted = np.ascontiguousarray(points).view(np.complex128)[:, 0]
    found = places.searchsorted(wanted)
    return np.where(places[found] == wanted, bodies[found], -1)


def largest_stand_off(world: World) -> float:
    """The furthest from its target that any body has to stop."""
    return world.cached(
        "stand-off", lambda: 4 * float(np.maximum.reduce(world.radius, initial=0)) + 1
    )


def has_arrived(world: World, rows: Array, targets: Array, within: Array) -> Array:
    """Within reach with nothing between; or as near as walls and the target's body let it."""
    if len(rows) <= FEW_WALKERS:
        each = zip(rows.tolist(), targets.tolist(), within.tolist(), strict=True)
        return np.array([one_has_arrived(world, *one) for one in each], bool)
    offset = world.offset(rows, targets)
    gap, arrived = np.hypot(*offset.T), np.zeros(len(rows), bool)
    near = np.flatnonzero(gap <= np.maximum(within, largest_stand_off(world)))
    if not len(near):
        return arrived
    rows, targets, radius = rows[near], targets[near], world.radius[rows[near]]
    stand_off, inside = np.zeros(len(near)), np.zeros(len(near), np.int64)
    for finder, some in by_finder(world, rows, targets):
        stands = finder.stands(targets[some])
        apart = length(finder.roadmap.offset(targets[some[stands.who]], stands.point))
        if (apart > 1e-6).any():
            least = np.full(len(some), np.inf)
            np.minimum.at(least, stands.who, apart)
            stand_off[some] = np.where((least > 1e-6) & (least < np.inf), least, 0)
            inside[some[stands.who]] = stands.inside
    body = _bodies_at(world, targets)
    is_obstacle = np.isin(body, world.rows("obstacle")) if (body >= 0).any() else body >= 0
    bumps = (body >= 0) & np.where(is_obstacle, world["solid"][rows], world["collides"][rows])
    stand_off = np.maximum(stand_off, bumps * (radius + world.radius[body]))
    reach = np.maximum(np.maximum(within[near], 0.01), (stand_off > 0) * (stand_off + radius / 5))
    some = np.flatnonzero(gap[near] <= reach)
    if len(some):
        ignore = [inside[some], world.ids_of(body[some]), world.id[rows[some]]]
        hits = raycast(world, world.position[rows[some]], offset[near[some]], ignore=ignore)
        arrived[near[some]] = (hits.fraction > 1 - 1e-6) | ~world["solid"][rows[some]]
    # Others may keep it from the middle of a closed door, so touching any part of one will do.
    if len(some := np.flatnonzero(np.isin(inside, world.id[world.rows("door")]) & ~arrived[near])):
        step = unit(offset[near[some]]) * (radius[some, None] / 2)
        hits = raycast(world, world.position[rows[some]], step, radius=radius[some] * 0.9)
        arrived[near[some]] = hits.entity == inside[some]
    return arrived


def one_has_arrived(world: World, row: int, target: Point, within: float) -> bool:
    dx, dy = offset_to(world, row, target)
    if not abs(target[0]) + abs(target[1]) < FARTHEST or within != within:
        return False
    gap = abs(complex(dx, dy))  # the C library's hypot, as numpy's is
    if gap > within and gap > largest_stand_off(world):
        return False
    radius, is_solid = world.radius.item(row), world["solid"].item(row)
    stand_off, inside = _stand_off(world, row, target) if is_solid else (0.0, 0)
    body = _body_at(world, target)
    if body >= 0 and (is_solid if body in world.rows("obstacle") else world["collides"].item(row)):
        stand_off = max(stand_off, radius + world.radius.item(body))
    barriers, here = world.barriers, position_of(world, row)
    if gap <= max(within, 0.01, stand_off and stand_off + radius / 5):
        ignore = (inside, world.id.item(body) if body >= 0 else 0, world.id.item(row))
        if not is_solid or barriers.cast_one(*here, dx, dy, ignore=ignore)[0] > 1 - 1e-6:
            return True
    if not inside or inside not in world.id[world.rows(DOOR)]:
        return False
    dx, dy = unit_of(dx, dy)
    _, met = barriers.cast_one(*here, dx * (radius / 2), dy * (radius / 2), radius * 0.9)
    return bool(barriers.owner[met] == inside)


def _stand_off(world: World, row: int, target: Point) -> tuple[float, int]:
    """How far from a target the body must stop, and the door or obstacle that the target is in."""
    finder = finder_for(world, row)
    stands = finder.stands_one(target)
    apart = [length_of(*finder.roadmap.offset_one(target, each[0])) for each in stands]
    if max(apart, default=0) <= 1e-6:
        return 0.0, 0
    return min(apart) if min(apart) > 1e-6 else 0.0, stands[-1][2]


def _body_at(world: World, point: Point) -> int:
    """As `_bodies_at`."""
    for row in (world.position[:, 0] == point[0]).nonzero()[0].tolist():
        is_body = world["collides"][row] and world["present"][row]
        if world.position[row, 1] == point[1] and (is_body or row in world.rows("obstacle")):
            return int(row)
    return -1
