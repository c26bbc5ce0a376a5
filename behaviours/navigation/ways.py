"""Helpers for routes: each body's path finder, whether it has arrived, and why it has no route."""

from __future__ import annotations

import math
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

from .declaration import DOOR

NO_DOORS = np.empty((0, 5))
FARTHEST = 1e12
"""A target with a larger coordinate than this is nowhere."""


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


def _own_nodes(world: World, finder: PathFinder, rows: Array) -> Array:
    """Agents that ask one by one get theirs from a single search for all of their sort."""
    if len(rows) > 1:
        return finder.nodes_at(world.position.take(rows, axis=0))
    archetype = world["breed"].item(rows[0])

    def search() -> Array:
        nodes, alike = np.full(len(world), -1), np.flatnonzero(world["breed"] == archetype)
        nodes[alike] = finder.nodes_at(world.position[alike])
        return nodes

    return world.cached(("own nodes", finder, archetype), search)[rows]


def can_reach(world: World, rows: Array, targets: Array) -> Array:
    reached = is_somewhere(targets)
    for finder, some in by_finder(world, rows, targets):
        own = rows[some]
        starts, nodes = world.position.take(own, axis=0), _own_nodes(world, finder, own)
        reached[some] = finder.reaches(starts, targets.take(some, axis=0), nodes)
    return reached


def surely_reaches(world: World, row: int, target: tuple[float, float] | None) -> bool:
    """A quick test for one agent, which may say no where there is a way."""
    if target is None:
        return False
    finder = finder_for(world, row)
    here = finder.roadmap.cell_of(*world.position[row].tolist())
    there = finder.roadmap.cell_of(*target)
    if min(here, there) < 0 or not (finder.is_plain[here] and finder.is_plain[there]):
        return False
    return bool(finder.region[here] == finder.region[there])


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
    return world.cached("stand-off", lambda: 4 * float(world.radius.max(initial=0)) + 1)


def has_arrived(world: World, rows: Array, targets: Array, within: Array) -> Array:
    """Within reach with nothing between; or as near as walls and the target's body let it."""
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


def one_has_arrived(world: World, row: int, target: tuple[float, float], within: float) -> bool:
    x, y = world.position[row].tolist()
    dx, dy = target[0] - x, target[1] - y
    if world.edges == "wrap":
        dx, dy = math.remainder(dx, world.size[0]), math.remainder(dy, world.size[1])
    if math.hypot(dx, dy) > max(within, largest_stand_off(world)) * 1.001:
        return False
    return bool(has_arrived(world, np.array([row]), np.array([target]), np.array([within]))[0])
