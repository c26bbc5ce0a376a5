"""Geometry and steering for one agent in plain Python, equal to the bit to the array forms."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import World, short_way, steer

Point = tuple[float, float]
_DEGREE = math.pi / 180


def offset_to(world: World, row: int, target: Point) -> Point:
    """As `World.offset`."""
    position = world.position
    dx, dy = target[0] - position.item(row, 0), target[1] - position.item(row, 1)
    if world.edges == "wrap":
        width, height = world.size.tolist()
        return short_way(dx, width), short_way(dy, height)
    return dx, dy


def length_of(x: float, y: float) -> float:
    """As `length`. `math.hypot` would round otherwise."""
    return math.sqrt(x * x + y * y)


def unit_of(x: float, y: float) -> Point:
    """As `unit`."""
    scale = 1 / max(math.sqrt(x * x + y * y), 1e-12)
    return x * scale, y * scale


def heading_to(x: float, y: float) -> float:
    """As `heading_of`. The last bit of numpy's `arctan2` may differ from that of `math.atan2`."""
    return float(np.arctan2(y, x)) * (1 / _DEGREE)


def direction_of(heading: float) -> Point:
    """As `direction`."""
    radians = heading * _DEGREE
    return float(np.cos(radians)), float(np.sin(radians))


def point_in(world: World, column: str, row: int) -> Point | None:
    """A column's point, or None for nowhere."""
    x, y = world[column][row].tolist()
    return (x, y) if x == x and y == y else None


def think_time(world: World, row: int) -> float:
    """As `World.think_time`."""
    archetype: int = world["breed"].item(row)
    return world.templates[archetype].think_every * world.dt


def steer_one(world: World, row: int, x: float, y: float, weight: float) -> None:
    """As `steer`."""
    if not (abs(x) + abs(y) < 1e100 and weight >= 0):
        steer(world, np.array([row]), np.array([(x, y)]), np.array([weight], float))
        return
    total, total_weight = world["steer"], world["steer_weight"]
    total[row, 0] = total.item(row, 0) + x * weight
    total[row, 1] = total.item(row, 1) + y * weight
    total_weight[row] = total_weight.item(row) + weight


def go_one(world: World, row: int, dx: float, dy: float, speed: float, weight: float) -> None:
    """Steers along an offset, at a fraction of the body's top speed."""
    scale = speed * world["max_speed"].item(row) / max(length_of(dx, dy), 1e-9)
    steer_one(world, row, dx * scale, dy * scale, weight)
