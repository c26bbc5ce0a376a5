"""Turns steering orders into movement, within the world's edges, walls and obstacles."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from bt_ai import limits
from bt_ai.errors import UsageError
from bt_ai.world import few_bodies, smoothing
from bt_ai.world.collision import step_bodies
from bt_ai.world.geometry import DEGREE, TINY, Array, all_true, scaled, turn
from bt_ai.world.world import World

_CACHED_ROWS = 8192
_MOST = 1e100
"""The largest speed or weight that counts, so that their products stay finite."""


def steer(world: World, rows: Array, velocity: Array, weight: float | Array = 1.0) -> None:
    """Ask for a velocity. All that one entity asks for in a tick are averaged by weight.

    A velocity or a weight that is NaN counts for nothing.
    """
    if len(rows) <= few_bodies.FEW_STEERED and few_bodies.steer(world, rows, velocity, weight):
        return
    if (fast := world._fast()) and _steered_by(fast, world, rows, velocity, weight):
        return
    velocity, weight = np.asarray(velocity), np.fmin(np.fmax(weight, 0), _MOST)
    if not all_true(np.abs(velocity) <= _MOST):
        weight = weight * ~np.isnan(velocity).any(axis=-1)
        velocity = np.clip(np.nan_to_num(velocity), -_MOST, _MOST)
    np.add.at(_complex(world["steer"]), rows, _complex(scaled(velocity, weight)))
    np.add.at(world["steer_weight"], rows, weight)


def _steered_by(fast: ModuleType, world: World, rows: Any, velocity: Any, weight: Any) -> bool:
    """False, with nothing done, unless the arguments are of the one sort that is compiled."""
    if not type(rows) is type(velocity) is type(weight) is np.ndarray:
        return False
    is_usual = rows.dtype == np.int64 and velocity.dtype == weight.dtype == np.float64
    if not is_usual or not rows.shape == weight.shape == (len(rows),):
        return False
    given = (rows.copy(), velocity.copy(), weight.copy())
    totals = world["steer"], world["steer_weight"]
    return velocity.shape == (len(rows), 2) and bool(fast.steer(*given, _MOST, *totals))


def _complex(pairs: Array) -> Array:
    """A view in which numpy gathers and scales a vector as one number, several times faster."""
    return pairs.view(np.complex128)[:, 0]


def move(world: World) -> None:
    """Turns this tick's steering into velocities, and moves everything by one tick."""
    if len(world) > few_bodies.FEW_BODIES or world._smooths_turns() or not few_bodies.drive(world):
        _drive(world)
    step, present = world.velocity * world.dt, world["present"]
    if not all_true(present):
        step[(~present).nonzero()[0]] = 0
    step_bodies(world, step, keep_inside if world.edges == "bounce" else None)
    keep_inside(world)


def _drive(world: World) -> None:
    present, is_vehicle = world["present"], world["turn_rate"] < np.inf
    is_moving = _complex(world.velocity) != 0
    brakes = ~world["coasts"] & (is_moving | (world["min_speed"] > 0))
    driven = ((world["steer_weight"] > 0) | brakes | ~np.isnan(world["face"])) & present
    if world._smooths_turns():
        world[smoothing.TURN][~driven] = 0
    for mask, drive in ((driven & is_vehicle, _drive_vehicles), (driven > is_vehicle, _drive_free)):
        if count := int(np.count_nonzero(mask)):
            _drive_some(world, mask, count, drive)


def _drive_some(
    world: World, mask: Array, count: int, drive: Callable[[World, Array | slice], None]
) -> None:
    if 4 * count < 3 * len(mask):
        drive(world, mask.nonzero()[0])
        return
    # Quicker than picking out nearly all: drive everyone, and put the few others back.
    others = (~mask).nonzero()[0]
    turning = world[smoothing.TURN]
    kept = world.velocity[others], world.heading[others], turning[others]
    for start in range(0, len(mask), _CACHED_ROWS):
        drive(world, slice(start, start + _CACHED_ROWS))
    world.velocity[others], world.heading[others], turning[others] = kept


def _wish(world: World, rows: Array | slice) -> tuple[Array, Array, Array]:
    """The velocity that each has, the one that it wants, and how much it can change in a tick."""
    velocity, weight = _complex(world.velocity)[rows], world["steer_weight"][rows]
    asked = _complex(world["steer"])[rows] * (1 / np.maximum(weight, TINY))
    coasting = (world["coasts"][rows] & (weight <= 0)).nonzero()[0]
    asked[coasting] = velocity[coasting]
    return velocity, asked, world["acceleration"][rows] * world.dt / world["mass"][rows]


def _limited(world: World, rows: Array | slice, speed: Array) -> Array:
    limited: Array = np.minimum(
        np.maximum(speed, world["min_speed"][rows]), world["max_speed"][rows]
    )
    return limited


def _drive_vehicles(world: World, rows: Array | slice) -> None:
    """Orient and move: turn towards the wish, and go forward whichever way the nose points."""
    velocity, wish, change = _wish(world, rows)
    heading, face, wanted = world.heading[rows], world["face"][rows], np.abs(wish)
    aim = np.where(wanted > TINY, np.arctan2(wish.imag, wish.real) / DEGREE, heading)
    most = world["turn_rate"][rows] * world.dt
    turned = turn(heading, np.where(np.isnan(face), aim, face))
    if world._smooths_turns():
        turned, wanted = smoothing.ease_vehicles(world, rows, turned, wanted)
    heading = (heading + np.minimum(np.maximum(turned, -most), most)) % 360
    speed = np.abs(velocity)
    speed = _limited(world, rows, speed + np.minimum(np.maximum(wanted - speed, -change), change))
    world.heading[rows] = heading
    _complex(world.velocity)[rows] = speed * np.exp(1j * DEGREE * heading)


def _swing_round(velocity: Array, wish: Array, least: Array) -> None:
    """One who cannot stop must turn to go back, so a wish that lies behind is moved to its side."""
    relative = wish * velocity.conj()
    behind = ((relative.real < 0) & (least > 0)).nonzero()[0]
    if len(behind):
        side = np.where(relative.imag[behind] < 0, -1j, 1j) * velocity[behind]
        wish[behind] = side / np.abs(side) * np.maximum(np.abs(wish[behind]), least[behind])


def _drive_free(world: World, rows: Array | slice) -> None:
    velocity, wish, change = _wish(world, rows)
    _swing_round(velocity, wish, world["min_speed"][rows])
    gap = wish - velocity
    if world._smooths_turns():
        gap = smoothing.ease_free(world, rows, velocity, wish, change)
    velocity = velocity + gap * np.minimum(change / np.maximum(np.abs(gap), TINY), 1)
    speed = np.abs(velocity)
    limited, is_moving = _limited(world, rows, speed), speed > 1e-9
    travel = np.arctan2(velocity.imag, velocity.real) / DEGREE
    heading = np.where(is_moving, travel + 360 * (travel < 0), world.heading[rows])
    velocity *= limited / np.maximum(speed, TINY)
    stalled = np.flatnonzero(~is_moving & (limited > speed))
    velocity[stalled] = limited[stalled] * np.exp(1j * DEGREE * heading[stalled])
    face = world["face"][rows]
    world.heading[rows] = np.where(np.isnan(face), heading, face)
    _complex(world.velocity)[rows] = velocity


def _check_range(world: World) -> None:
    if not all_true(np.abs(world.position) <= limits.COORDINATE):
        row = (~(np.abs(world.position) <= limits.COORDINATE)).any(axis=1).argmax()
        name, (x, y) = world.names(world.id)(int(row)), world.position[row]
        raise UsageError(
            f"{name} is at ({x:g}, {y:g}), but a coordinate is at most {limits.COORDINATE:g}. "
            "Look at where it is placed, and at its speed."
        )


def keep_inside(world: World) -> None:
    """Wraps or bounces those who have crossed an edge. Refuses positions too large to work with."""
    if world.edges == "open":
        _check_range(world)
        return
    outside = (
        ((world.position < 0) | (world.position >= world._sizes(len(world)))).ravel().nonzero()[0]
    )
    for axis, size in enumerate(world.size if len(outside) else ()):
        along, out = world.position[:, axis], outside[outside % 2 == axis] // 2
        if not len(out):
            continue
        if world.edges == "wrap":
            along[out] = along[out] % size % size  # twice, as a tiny negative rounds up to `size`
            continue
        inward = np.where(along[out] < 0, 1, -1)
        along[out] = size - np.abs(along[out] % (2 * size) - size)
        leaving = out[world.velocity[out, axis] * inward < 0]
        world.velocity[leaving, axis] *= -1
        world.heading[leaving] = ((180, 0)[axis] - world.heading[leaving]) % 360
