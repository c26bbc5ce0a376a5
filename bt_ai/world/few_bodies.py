"""Movement and contacts in plain Python, which beats numpy's fixed cost for a handful of bodies.

Each function gives the same bits as its array form. So the functions whose last bit depends on the
library (`abs` of a complex number, `arctan2` and `exp`) are still numpy's.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt_ai.world.geometry import DEGREE, TINY, Array, short_way
from bt_ai.world.world import World

FEW_BODIES = 32
"""The most entities in a world that is moved in plain Python."""
FEW_DRIVEN = 12
FEW_STEERED = 6
FEW_PAIRS = 300
_Wish = tuple[int, complex, complex, float]
"""A row, its velocity, the one that it wants, and how much that can change in a tick."""


def steer(world: World, rows: Array, velocity: Array, weight: float | Array) -> bool:
    """As `motion.steer`. False, with nothing done, unless all the arguments are ordinary."""
    weights: Any = weight.tolist() if type(weight) is np.ndarray else weight
    if type(weights) in (int, float):
        weights = [weights] * len(rows)
    if not (type(rows) is type(velocity) is np.ndarray and type(weights) is list):
        return False
    if velocity.shape != (len(weights), 2) or len(weights) != len(rows) or rows.dtype.kind != "i":
        return False
    wishes = list(zip(rows.tolist(), velocity.tolist(), weights, strict=True))
    for _, (x, y), share in wishes:
        if not (abs(x) + abs(y) + share < 1e100 and share >= 0):
            return False
    total, total_weight = world["steer"], world["steer_weight"]
    for row, (x, y), share in wishes:
        total[row, 0] = total.item(row, 0) + x * share
        total[row, 1] = total.item(row, 1) + y * share
        total_weight[row] = total_weight.item(row) + share
    return True


def drive(world: World) -> bool:
    """Turns steering into velocities and headings. False, with nothing done, if it cannot."""
    arrays, dt = world._table.arrays, world.dt
    names = ("present", "steer_weight", "face", "coasts", "min_speed", "velocity")
    driven = [
        (row, weight, coasts, least, complex(x, y))
        for row, (present, weight, face, coasts, least, (x, y)) in enumerate(
            zip(*[arrays[name].tolist() for name in names], strict=True)
        )
        if present and (weight > 0 or face == face or (not coasts and (x or y or least > 0)))
    ]
    if len(driven) > FEW_DRIVEN:
        return False
    asking, turn_rate = arrays["steer"].item, arrays["turn_rate"].item
    acceleration, mass = arrays["acceleration"].item, arrays["mass"].item
    vehicles: list[_Wish] = []
    free: list[_Wish] = []
    for row, weight, coasts, least, velocity in driven:
        asked = complex(asking(row, 0), asking(row, 1)) * complex(1 / max(weight, TINY))
        change = acceleration(row) * dt / mass(row) if mass(row) else math.nan
        is_vehicle = turn_rate(row) < math.inf
        sum_of_all = abs(asked.real + asked.imag + velocity.real + velocity.imag + least)
        if not (sum_of_all < 1e100 and change >= 0) or (least > 0 and not is_vehicle):
            return False
        wish = velocity if coasts and weight <= 0 else asked
        (vehicles if is_vehicle else free).append((row, velocity, wish, change))
    if vehicles:
        _drive_vehicles(arrays, vehicles, dt)
    if free:
        _drive_free(arrays, free)
    return True


def _drive_vehicles(arrays: dict[str, Array], wishes: list[_Wish], dt: float) -> None:
    both = np.array([each[2] for each in wishes] + [each[1] for each in wishes])
    sizes, angles = np.abs(both).tolist(), np.arctan2(both.imag, both.real).tolist()
    headings, velocities, turns, speeds = arrays["heading"], arrays["velocity"], [], []
    for place, (row, _, _, change) in enumerate(wishes):
        heading, aim = headings.item(row), arrays["face"].item(row)
        wanted, speed = sizes[place], sizes[place + len(wishes)]
        if aim != aim:
            aim = angles[place] / DEGREE if wanted > TINY else heading
        most, turned = arrays["turn_rate"].item(row) * dt, aim - heading
        turned = short_way(turned, 360)
        heading = headings[row] = (heading + min(max(turned, -most), most)) % 360
        speed += min(max(wanted - speed, -change), change)
        speed = min(max(speed, arrays["min_speed"].item(row)), arrays["max_speed"].item(row))
        turns.append(1j * DEGREE * complex(heading))
        speeds.append(complex(speed))
    for wish, speed, ahead in zip(wishes, speeds, np.exp(turns).tolist(), strict=True):
        velocity = speed * ahead
        velocities[wish[0], 0], velocities[wish[0], 1] = velocity.real, velocity.imag


def _drive_free(arrays: dict[str, Array], wishes: list[_Wish]) -> None:
    gaps = [wish - velocity for _, velocity, wish, _ in wishes]
    moved = [
        velocity + gap * complex(min(change / max(size, TINY), 1))
        for (_, velocity, _, change), gap, size in zip(
            wishes, gaps, np.abs(gaps).tolist(), strict=True
        )
    ]
    whole, headings, velocities = np.array(moved), arrays["heading"], arrays["velocity"]
    speeds, angles = np.abs(whole).tolist(), np.arctan2(whole.imag, whole.real).tolist()
    for (row, *_), velocity, speed, angle in zip(wishes, moved, speeds, angles, strict=True):
        face, travel = arrays["face"].item(row), angle / DEGREE
        if face == face:
            headings[row] = face
        elif speed > 1e-9:
            headings[row] = travel + 360 * (travel < 0)
        velocity *= complex(min(speed, arrays["max_speed"].item(row)) / max(speed, TINY))
        velocities[row, 0], velocities[row, 1] = velocity.real, velocity.imag


def may_touch(world: World, rows: Array, others: Array) -> bool:
    """False only if no two of them can have touched during this tick's movement."""
    if len(rows) * len(others) > FEW_PAIRS or len(world) > 2 * FEW_BODIES:
        return True
    arrays, dt = world._table.arrays, world.dt * 1.001
    positions, velocities = arrays["position"].tolist(), arrays["velocity"].tolist()
    radius, owner, id = arrays["radius"].item, arrays["owner"].item, arrays["id"].item
    width, height = world.size.tolist() if world.edges == "wrap" else (math.inf, math.inf)
    targets = [
        (row, *positions[row], radius(row) * 1.001 + math.hypot(*velocities[row]) * dt + 1e-3)
        for row in others.tolist()
    ]
    for row in rows.tolist():
        (x, y), extent = positions[row], radius(row) * 1.001 + math.hypot(*velocities[row]) * dt
        for other, other_x, other_y, other_extent in targets:
            reach, dx = extent + other_extent, abs(other_x - x)
            if reach < dx < width - reach or row == other:
                continue
            dy = abs(other_y - y)
            if math.hypot(min(dx, abs(width - dx)), min(dy, abs(height - dy))) > reach and (
                dx < width and dy < height
            ):
                continue
            if owner(row) != id(other) and owner(other) != id(row):
                return True
    return False
