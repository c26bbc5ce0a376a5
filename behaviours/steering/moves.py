"""Orders that ask for a velocity or a heading. Speeds are fractions of the body's `max_speed`."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Explained,
    Flags,
    Numbers,
    Points,
    World,
    direction,
    dot,
    heading_of,
    length,
    own_way,
    scaled,
    steer,
    unit,
)

from .declaration import pack
from .orbits import tangent
from .single import (
    Point,
    direction_of,
    go_one,
    heading_to,
    length_of,
    offset_to,
    steer_one,
    think_time,
)


def _go(world: World, rows: Array, offset: Array, speed: Array, weight: Array) -> None:
    steer(
        world,
        rows,
        scaled(offset, speed * world["max_speed"][rows] / np.maximum(length(offset), 1e-9)),
        weight,
    )


def _away(world: World, rows: Array, offset: Array) -> Array:
    """Those exactly on what they flee each take a way of their own, so that they do part."""
    stuck = (length(offset) < 1e-9).nonzero()[0]
    if len(stuck):
        offset[stuck] = own_way(world.id[rows[stuck]])
    return -offset


def _ahead_of(world: World, rows: Array, target: Array, look_ahead: Array) -> Array:
    """From each row to where its target will be by the time that it could get there."""
    offset = world.offset(rows, world.positions_of(target))
    time = np.minimum(length(offset) / np.maximum(world["max_speed"][rows], 1e-9), look_ahead)
    future: Array = offset + scaled(world.velocity.take(world.rows_of(target), axis=0), time)
    return future


def safe_speed(world: World, rows: Array, gap: Array) -> Array:
    """The most at which each can go, and neither overshoot nor orbit a point `gap` away."""
    can_stop = np.sqrt(1.5 * gap * world["acceleration"][rows] / world["mass"][rows])
    # A target inside the turning circle can only be orbited, so keep that circle small enough.
    can_turn = 0.45 * gap * np.radians(world["turn_rate"][rows])
    period = world.think_time(rows)
    in_time = np.where(period > 2.5 * world.dt, gap / (1.5 * period), gap * world.rate / 2)
    safe: Array = np.minimum(np.minimum(can_stop, can_turn), in_time)
    return safe


def approach(
    world: World, rows: Array, offset: Array, speed: Array, weight: Array, within: Array
) -> None:
    """Steers for a point at an offset, slowing so as to come `within` reach of it."""
    gap = np.maximum(length(offset), 1e-9)
    wanted = np.minimum(speed * world["max_speed"][rows], safe_speed(world, rows, gap))
    steer(world, rows, clear_of_orbit(world, rows, offset, within, wanted / gap), weight)


def clear_of_orbit(world: World, rows: Array, offset: Array, within: Array, scale: Array) -> Array:
    """The offsets, scaled to velocities; but straight on for those who would only circle.

    One who cannot slow down has a least turning circle, and must first leave a point behind that
    lies too deep inside it.
    """
    velocity = scaled(offset, scale)
    slow = (world["min_speed"][rows] > 0).nonzero()[0]
    if len(slow):
        own = rows[slow]
        least, turn_rate = world["min_speed"][own], np.radians(world["turn_rate"][own])
        swerve = world["acceleration"][own] / world["mass"][own] / least
        radius = least / np.maximum(np.where(turn_rate < np.inf, turn_rate, swerve), 1e-9)
        # Room to ease into the turn. A vehicle needs less, as it slows for one.
        radius += np.where(turn_rate < np.inf, 2, 3) * least * (world.turn_time(own) - world.dt)
        if (length(offset[slow]) > 2 * radius).all():
            return velocity
        ahead = unit(world.velocity[own])
        forward = dot(offset[slow], ahead)
        aside = np.abs(offset[slow, 1] * ahead[:, 0] - offset[slow, 0] * ahead[:, 1])
        depth = radius - np.hypot(forward, aside - radius)
        circling = (depth > within[slow]) & (forward <= within[slow]) & ahead.any(axis=1)
        velocity[slow[circling]] = scaled(ahead, least)[circling]
    return velocity


def one_of(result: Explained) -> Explained:
    """The result for one row, in the form that a sense's `scalar` gives."""
    reason = result.reason
    return Explained(result.value.item(0), reason if isinstance(reason, str) else reason(0))


def _one_cannot_arrive(
    world: World, row: int, target: tuple[float, float], within: float, speed: float
) -> bool | Explained:
    is_able = world["acceleration"].item(row) > 0 and world["turn_rate"].item(row) > 0
    least = world["min_speed"].item(row)
    if is_able and (least and least * think_time(world, row)) <= 2 * within and speed == speed:
        return False
    given = (np.array([each], float) for each in (target, within, speed))
    found = _cannot_arrive(world, np.array([row]), *given)
    return one_of(found) if type(found) is Explained else False


@pack.sense(scalar=_one_cannot_arrive)
def _cannot_arrive(
    world: World, rows: Array, target: Points, within: Numbers, speed: Numbers
) -> Flags:
    least = world["min_speed"][rows]
    able = np.minimum(world["acceleration"], world["turn_rate"])
    stride = least * world.think_time(rows) if np.count_nonzero(least) else least
    is_sure = (stride <= 2 * within) & (able[rows] > 0) & (speed == speed)
    if np.count_nonzero(is_sure) == len(rows):
        return np.zeros(len(rows), bool)
    faults = {
        "'within' or 'speed' is not a usable number": ~(within >= 0) | np.isnan(speed),
        "its body cannot move": (world["acceleration"][rows] <= 0) & (least <= 0),
        "its body cannot turn": world["turn_rate"][rows] <= 0,
    }
    if least.any() or any(each.any() for each in faults.values()):
        offset, ahead = world.offset(rows, target), world.facing(rows)
        forward, gap = dot(offset, ahead), length(offset)
        in_line = gap * gap - forward * forward <= within * within
        faults["its body cannot turn"] &= ~(in_line & (forward > 0))
        stride = least * world.think_time(rows)
        is_near = (stride > 2 * within) & (gap < stride) & (forward < 0)
        faults["it cannot go slowly enough to be that near when it thinks"] = is_near
        # A body with no top speed is being held in place, as tests and stuns do, and may wait.
        is_trying = ~(gap <= within) & (world["max_speed"][rows] > 0)
        faults = {why: flags & is_trying for why, flags in faults.items()}
    return Explained(
        np.logical_or.reduce(list(faults.values())),
        lambda place: next((why for why, flags in faults.items() if flags[place]), ""),
    )


def _one_seek(
    world: World, row: int, target: Point, speed: float, weight: float, orbit: float
) -> None:
    dx, dy = offset_to(world, row, target)
    if orbit > 0:
        dx, dy = tangent(world, np.array([row]), np.array([(dx, dy)]), orbit)[0].tolist()
    go_one(world, row, dx, dy, speed, weight)


def _one_flee(world: World, row: int, target: Point, speed: float, weight: float) -> None:
    dx, dy = offset_to(world, row, target)
    if length_of(dx, dy) < 1e-9:
        dx, dy = own_way(world.id[[row]])[0].tolist()
    go_one(world, row, -dx, -dy, speed, weight)


def _one_arrive(
    world: World, row: int, target: Point, within: float, speed: float, weight: float
) -> None:
    acceleration, mass = world["acceleration"].item(row), world["mass"].item(row)
    dx, dy = offset_to(world, row, target)
    gap, least = max(length_of(dx, dy), 1e-9), world["min_speed"].item(row)
    turn_rate = math.radians(world["turn_rate"].item(row))
    is_usual = acceleration >= 0 and 0 < mass < math.inf
    if is_usual and least > 0:  # see `clear_of_orbit`
        swerve = turn_rate if turn_rate < math.inf else acceleration / mass / least
        is_smoothed = world["turn_smoothing"].item(row)
        is_usual = gap > 2.001 * least / max(swerve, 1e-9) and not is_smoothed
    if not is_usual:
        given = (np.array([each], float) for each in (target, within, speed, weight))
        arrive(world, np.array([row]), *given)
        return
    can_stop = math.sqrt(1.5 * gap * acceleration / mass)
    can_turn = 0.45 * gap * turn_rate
    period = think_time(world, row)
    in_time = gap / (1.5 * period) if period > 2.5 * world.dt else gap * world.rate / 2
    scale = min(speed * world["max_speed"].item(row), can_stop, can_turn, in_time) / gap
    steer_one(world, row, dx * scale, dy * scale, weight)


@pack.order(scalar=_one_seek)
def seek(
    world: World,
    rows: Array,
    target: Points,
    speed: Numbers = 1,
    weight: Numbers = 1,
    orbit: float = 0,
) -> None:
    """Head for a target without slowing. Keeps running; fails if there is no target.

    With `orbit` it circles the target at that distance, the way round that it is already going.
    """
    offset = world.offset(rows, target)
    _go(world, rows, tangent(world, rows, offset, orbit) if orbit > 0 else offset, speed, weight)


@pack.order(
    succeeds="distance(target) <= within",
    fails="_cannot_arrive(target, within, speed)",
    seldom_fails=True,
    scalar=_one_arrive,
)
def arrive(
    world: World,
    rows: Array,
    target: Points,
    within: Numbers = 5,
    speed: Numbers = 1,
    weight: Numbers = 1,
) -> None:
    """Head for a target, slowing so as not to overshoot or orbit it. Succeeds once within reach.

    Fails if its body cannot get there, but waits while `max_speed` is 0. A body that `coasts`
    slides on: follow with `stop`. It goes straight, so among walls use navigation's `go_to`.
    """
    approach(world, rows, world.offset(rows, target), speed, weight, within)


@pack.order(scalar=_one_flee)
def flee(
    world: World, rows: Array, target: Points, speed: Numbers = 1, weight: Numbers = 1
) -> None:
    """Head straight away from a target. Keeps running; fails if there is no target."""
    _go(world, rows, _away(world, rows, world.offset(rows, target)), speed, weight)


@pack.order()
def pursue(
    world: World,
    rows: Array,
    target: Entities,
    look_ahead: Numbers = 1,
    speed: Numbers = 1,
    weight: Numbers = 1,
) -> None:
    """Head for where an entity will be, up to `look_ahead` seconds on. Keeps running."""
    _go(world, rows, _ahead_of(world, rows, target, look_ahead), speed, weight)


@pack.order()
def evade(
    world: World,
    rows: Array,
    target: Entities,
    look_ahead: Numbers = 1,
    speed: Numbers = 1,
    weight: Numbers = 1,
) -> None:
    """Head away from where an entity will be, up to `look_ahead` seconds on. Keeps running."""
    now = world.offset(rows, world.positions_of(target))
    # A chaser is never expected beyond its prey, which would then flee towards it.
    arrival = length(now) / np.maximum(length(world.velocity[world.rows_of(target)]), 1e-9)
    future = _ahead_of(world, rows, target, np.minimum(look_ahead, 0.8 * arrival))
    _go(world, rows, _away(world, rows, future), speed, weight)


def _one_wander(world: World, row: int, speed: float, jitter: float, weight: float) -> None:
    rows, dt = np.array([row]), world.dt
    kick = (world.random(rows, "wander").item() * 2 - 1) * jitter * math.sqrt(2 * dt)
    angle = world["wander_angle"][row] = world["wander_angle"].item(row) * max(0, 1 - 2 * dt) + kick
    aim = world.heading.item(row) + angle * min(1, 10 * np.asarray(world.turn_time(rows)).item())
    go_one(world, row, *direction_of(aim), speed, weight)


@pack.order(scalar=_one_wander)
def wander(
    world: World, rows: Array, speed: Numbers = 0.5, jitter: Numbers = 30, weight: Numbers = 1
) -> None:
    """Roam at random, aiming about `jitter` degrees off straight. Keeps running."""
    kick = (world.random(rows, "wander") * 2 - 1) * jitter * np.sqrt(2 * world.dt)
    angle = world["wander_angle"][rows] * max(0, 1 - 2 * world.dt) + kick
    world["wander_angle"][rows] = angle
    # Scaled by the tick, so that a nimble body does not turn by the whole angle on every one.
    aim = world.heading[rows] + angle * np.minimum(1, 10 * world.turn_time(rows))
    _go(world, rows, direction(aim), speed, weight)


def _one_face(world: World, row: int, target: Point, within: float) -> None:
    world["face"][row] = heading_to(*offset_to(world, row, target)) % 360


def _one_face_away(world: World, row: int, target: Point, within: float) -> None:
    world["face"][row] = (heading_to(*offset_to(world, row, target)) + 180) % 360


@pack.order(succeeds="abs(bearing(target)) <= within", claims="heading", scalar=_one_face)
def face(world: World, rows: Array, target: Points, within: Numbers = 2) -> None:
    """Turn towards a target. Succeeds within some degrees of it. Of two, the later one wins."""
    world["face"][rows] = heading_of(world.offset(rows, target)) % 360


@pack.order(
    succeeds="abs(bearing(target)) >= 180 - within", claims="heading", scalar=_one_face_away
)
def face_away(world: World, rows: Array, target: Points, within: Numbers = 2) -> None:
    """Turn its tail to a target. Succeeds within some degrees of that."""
    world["face"][rows] = (heading_of(world.offset(rows, target)) + 180) % 360


def _one_at_rest(world: World, row: int) -> bool:
    return bool(length_of(*world.velocity[row].tolist()) <= world["min_speed"].item(row) + 1e-6)


@pack.sense(scalar=_one_at_rest)
def at_rest(world: World, rows: Array) -> Flags:
    """Whether it is going as slowly as its body can."""
    return length(world.velocity[rows]) <= world["min_speed"][rows] + 1e-6


@pack.order(
    succeeds="at_rest", scalar=lambda world, row, weight: steer_one(world, row, 0, 0, weight)
)
def stop(world: World, rows: Array, weight: Numbers = 1) -> None:
    """Brake. Succeeds once at rest."""
    steer(world, rows, np.zeros((len(rows), 2)), weight)
