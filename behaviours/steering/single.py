"""Geometry for one agent in plain Python, equal to the bit to the array forms."""

from __future__ import annotations

import math

from bt_ai.packs import World

Point = tuple[float, float]


def offset_to(world: World, row: int, target: Point) -> Point:
    """As `World.offset`."""
    position = world.position
    dx, dy = target[0] - position.item(row, 0), target[1] - position.item(row, 1)
    if world.edges == "wrap":
        width, height = world.size.tolist()
        return dx - width * round(dx / width, 0), dy - height * round(dy / height, 0)
    return dx, dy


def length_of(x: float, y: float) -> float:
    """As `length`. `math.hypot` would round otherwise."""
    return math.sqrt(x * x + y * y)
