"""`go_to` and `keep_away`: walking a route, one straight leg at a time."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    Array,
    Explained,
    Flags,
    Numbers,
    Points,
    World,
    dot,
    length,
    own_way,
    scaled,
    steer,
    unit,
)

from ..steering.moves import clear_of_orbit, one_of, safe_speed
from ..steering.single import Point
from .declaration import NOWHERE, pack
from .single import LATEST, SOONEST, is_ordinary, walk_one
from .ways import (
    FEW_WALKERS,
    by_finder,
    can_reach,
    has_arrived,
    is_somewhere,
    no_way_reason,
    one_can_reach,
    one_has_arrived,
)


def _must_look(world: World, rows: Array, spacing: float) -> Array:
    """Those whose time has come, and those who are about to reach their corner."""
    to_corner = length(world.offset(rows, world["route_corner"].take(rows, axis=0)))
    stride = length(world.velocity.take(rows, axis=0)) * world.think_time(rows)
    is_there = to_corner < np.maximum(2 * stride, np.maximum(spacing / 4, world.radius[rows]))
    must: Array = is_there | (world["route_due"][rows] <= world.tick)
    return must


def _look_again_in(world: World, rows: Array, seconds: float | Array) -> None:
    """Spread by id, so that a crowd that set off together does not all look in one tick."""
    spread = 0.75 + world.id[rows] % 16 / 32
    world["route_due"][rows] = world.tick + np.ceil(seconds * spread * world.rate).astype(np.int64)


def _steer_for(
    world: World, rows: Array, offset: Array, speed: Array, past: Array, bonus: float | Array = 0
) -> None:
    """As `arrive` at a point `past` the offset's end, that moves off at the speed `bonus`."""
    gap = np.maximum(length(offset), 1e-9)
    safe = safe_speed(world, rows, gap + past) + bonus
    wanted = np.minimum(np.maximum(speed, 0) * world["max_speed"][rows], safe)
    if len(cars := np.flatnonzero(world["turn_rate"][rows] < np.inf)):
        # A vehicle goes where it points, so it turns before it drives.
        aim = dot(world.facing(rows[cars]), offset[cars]) / gap[cars]
        wanted[cars] *= np.maximum(aim, 0.1) ** 3
    steer(world, rows, clear_of_orbit(world, rows, offset, past + world.radius[rows], wanted / gap))
    world["routing"][rows] = world["just_routed"][rows] = True


def walk(
    world: World,
    rows: Array,
    targets: Array,
    speed: Array,
    starting: Array,
    past: float | Array = 0,
) -> None:
    """Steers each along its way. It slows as if to stop `past` its target."""
    if len(rows) <= FEW_WALKERS:
        pasts = past.tolist() if isinstance(past, np.ndarray) else [past] * len(rows)
        given = (rows.tolist(), targets.tolist(), speed.tolist(), starting.tolist(), pasts)
        walkers = list(zip(*given, strict=True))
        if all(is_ordinary(world, *each[:3]) for each in walkers):
            for each in walkers:
                walk_one(world, *each)
            return
    moved = targets - world["route_goal"].take(rows, axis=0)
    if world.edges == "wrap":
        moved -= world.size * np.rint(moved / world.size)
    world["route_goal"][rows] = targets
    is_new, carry = starting | ~(length(moved) <= world.think_time(rows) * 1e4), np.zeros(len(rows))
    world["route_corner"][rows[~world["solid"][rows]]] = NOWHERE
    for finder, some in by_finder(world, rows, targets):
        own, spacing = rows[some], finder.roadmap.spacing
        is_new[some] |= length(moved.take(some, axis=0)) > spacing / 2
        carry[some] = np.maximum(spacing / 2, 2 * world.radius[own])
        if len(looking := some[is_new[some] | _must_look(world, own, spacing)]):
            own = rows[looking]
            legs = finder.legs(world.position[own], targets[looking])
            world["route_corner"][own] = legs.corner
            # Far from its target, and making good speed, it has little to gain by looking often.
            pace = length(world.velocity[own]) / np.maximum(world["max_speed"][own], 1e-9) ** 2
            eta = np.minimum(legs.distance, 1e12) * pace
            _look_again_in(world, own, np.clip(eta / 20, SOONEST, LATEST))
    corner = world["route_corner"].take(rows, axis=0)
    is_last = np.isnan(corner[:, 0])
    offset = world.offset(rows, np.where(is_last[:, None], targets, corner))
    bonus, chasing = np.zeros(len(rows)), np.flatnonzero(is_last & ~is_new)
    bonus[chasing] = dot(moved[chasing], unit(offset[chasing])) / world.think_time(rows[chasing])
    _steer_for(world, rows, offset, speed, np.where(is_last, past, carry), np.maximum(bonus, 0))


def stopped(world: World, rows: Array, targets: Array, within: Array, speed: Array) -> Explained:
    """Whether each cannot get to its target, and why."""
    is_unusable = np.isnan(within + np.clip(speed, -1, 1))
    is_lame = (world["max_speed"][rows] <= 0) | (world["acceleration"][rows] <= 0)
    no_way = ~can_reach(world, rows, targets)
    failed = no_way | is_lame
    if len(some := np.flatnonzero(failed & is_somewhere(targets))):
        failed[some] = ~has_arrived(world, rows[some], targets[some], within[some])
    why_not = no_way_reason(world, rows, targets, no_way & failed)

    def reason(place: int) -> str:
        if is_unusable[place]:
            return "one of its numbers is NaN"
        return why_not(place) or ("its body cannot move" if failed[place] else "")

    return Explained(failed | is_unusable, reason)


def one_stopped(
    world: World, row: int, target: tuple[float, float], within: float, speed: float
) -> bool | Explained:
    is_able = world["max_speed"].item(row) > 0 and world["acceleration"].item(row) > 0
    if is_able and within == within and speed == speed and one_can_reach(world, row, target):
        return False
    given = (np.array([each], float) for each in (target, within, speed))
    return one_of(stopped(world, np.array([row]), *given))


@pack.sense(scalar=one_stopped)
def _no_way(world: World, rows: Array, target: Points, within: Numbers, speed: Numbers) -> Flags:
    return stopped(world, rows, target, within, speed)


def _progress(arrived: bool, x: float, y: float) -> str:
    return f"it is {'at' if arrived else 'on its way to'} ({round(x, 1):g}, {round(y, 1):g})"


def _one_arrived(world: World, row: int, target: Point, within: float) -> Explained:
    arrived = one_has_arrived(world, row, target, within)
    return Explained(arrived, lambda _: _progress(arrived, *target))


@pack.sense(scalar=_one_arrived)
def _arrived(world: World, rows: Array, target: Points, within: Numbers) -> Flags:
    arrived, places = has_arrived(world, rows, target, within), target.copy()
    return Explained(arrived, lambda place: _progress(arrived[place], *places[place].tolist()))


def _one_go_to(
    world: World, row: int, target: Point, within: float, speed: float, starting: bool
) -> None:
    if is_ordinary(world, row, target, speed):
        walk_one(world, row, target, speed, starting)
    else:
        walk(world, np.array([row]), np.array([target]), np.array([speed]), np.array([starting]))


@pack.order(
    succeeds="_arrived(target, within)",
    fails="_no_way(target, within, speed)",
    claims="path",
    scalar=_one_go_to,
)
def go_to(
    world: World,
    rows: Array,
    target: Points,
    within: Numbers = 5,
    speed: Numbers = 1,
    starting: Flags = False,
) -> None:
    """Walk to a target, which may move, round walls and obstacles. Fails if there is no way.

    Succeeds once it is `within` reach with nothing between, or as near as bodies and walls allow.
    """
    walk(world, rows, target, speed, starting)


@pack.sense
def _far_from(world: World, rows: Array, target: Points, distance: Numbers) -> Flags:
    gap = np.hypot(*world.offset(rows, target).T)
    return Explained(
        gap >= distance, lambda n: f"it is {gap[n]:.0f} away, of the {distance[n]:g} wanted"
    )


@pack.order(succeeds="_far_from(target, distance)", claims="path")
def keep_away(
    world: World,
    rows: Array,
    target: Points,
    distance: Numbers = 200,
    speed: Numbers = 1,
    starting: Flags = False,
) -> None:
    """Get `distance` from a target, by a way that shuns it and dead ends. Succeeds once that far.

    Where nowhere is far enough, it waits at the furthest place, and keeps running.
    """
    offset = -world.offset(rows, target)
    gap, carry = length(offset), np.zeros(len(rows))
    away = np.where((gap > 1e-9)[:, None], unit(offset), own_way(world.id[rows]))
    straight = scaled(away, np.minimum(distance - gap, world.size.sum()) + world.radius[rows])
    world["route_corner"][rows[~world["solid"][rows]]] = NOWHERE
    for finder, some in by_finder(world, rows, target):
        spacing = finder.roadmap.spacing
        carry[some] = spacing
        looking = some[starting[some] | _must_look(world, rows[some], spacing)]
        world["route_corner"][rows[looking]] = NOWHERE
        _look_again_in(world, rows[looking], SOONEST)
        starts = world.position[rows[looking]]
        ends = starts + straight[looking]
        is_free = finder.roadmap.is_inside(ends) & finder.is_clear(starts, ends)
        if len(bent := looking[~is_free]):
            corners = finder.escapes(starts[~is_free], target[bent], distance[bent])
            world["route_corner"][rows[bent]] = corners
    corner = world["route_corner"][rows]
    offset = np.where(np.isnan(corner), straight, world.offset(rows, corner))
    if world.edges == "bounce":  # cornered, it should not keep bouncing off the edge
        here, margin = world.position[rows], np.minimum(world.radius[rows, None], world.size / 2)
        offset = np.clip(here + offset, margin, world.size - margin) - here
        carry[np.isnan(corner[:, 0]) & (length(offset - straight) > 1e-6)] = 0
    world["route_goal"][rows] = NOWHERE
    _steer_for(world, rows, offset, speed, carry)
