"""Walking a route for one agent in plain Python, equal to the bit to the array forms."""

from __future__ import annotations

import math

from bt_ai.packs import World, short_way

from ..steering.single import Point, length_of, offset_to, steer_one, think_time, unit_of
from .declaration import NOWHERE
from .ways import FARTHEST, finder_for, position_of

SOONEST, LATEST = 0.2, 1.0
"""Seconds between one look for a better corner and the next."""


def is_ordinary(world: World, row: int, target: Point, speed: float) -> bool:
    """Whether `walk_one` serves: it is no vehicle, it can stop, and all its numbers are usable."""
    return bool(
        abs(target[0]) + abs(target[1]) + abs(speed) + world["max_speed"].item(row) < FARTHEST
        and world["turn_rate"].item(row) == math.inf
        and world["min_speed"].item(row) <= 0 <= world["acceleration"].item(row)
        and 0 < world["mass"].item(row) < math.inf
    )


def walk_one(
    world: World, row: int, target: Point, speed: float, starting: bool, past: float = 0
) -> None:
    """As `walk`."""
    goals, corners, period = world["route_goal"], world["route_corner"], think_time(world, row)
    moved_x, moved_y = target[0] - goals.item(row, 0), target[1] - goals.item(row, 1)
    if world.edges == "wrap":
        width, height = world.size.tolist()
        moved_x = short_way(moved_x, width)
        moved_y = short_way(moved_y, height)
    goals[row, 0], goals[row, 1] = target
    moved = length_of(moved_x, moved_y)
    is_new, bonus = starting or not moved <= period * 1e4, 0.0
    if world["solid"].item(row):
        spacing = finder_for(world, row).roadmap.spacing
        is_new = is_new or moved > spacing / 2
        if is_new or _must_look(world, row, spacing, period):
            _look(world, row, target)
    else:
        corners[row] = NOWHERE
    if math.isnan(corners.item(row, 0)):
        dx, dy = offset_to(world, row, target)
        if not is_new:
            way_x, way_y = unit_of(dx, dy)
            bonus = max((moved_x * way_x + moved_y * way_y) / period, 0)
    else:
        dx, dy = offset_to(world, row, corners[row].tolist())
        past = max(spacing / 2, 2 * world.radius.item(row))
    gap = max(length_of(dx, dy), 1e-9)
    room = gap + past
    can_stop = math.sqrt(1.5 * room * world["acceleration"].item(row) / world["mass"].item(row))
    in_time = room / (1.5 * period) if period > 2.5 * world.dt else room * world.rate / 2
    wanted = min(max(speed, 0) * world["max_speed"].item(row), min(can_stop, in_time) + bonus)
    steer_one(world, row, dx * (wanted / gap), dy * (wanted / gap), 1.0)
    world["routing"][row] = world["just_routed"][row] = True


def _must_look(world: World, row: int, spacing: float, period: float) -> bool:
    if world["route_due"].item(row) <= world.tick:
        return True
    to_corner = length_of(*offset_to(world, row, world["route_corner"][row].tolist()))
    stride = length_of(*world.velocity[row].tolist()) * period
    return bool(to_corner < max(2 * stride, spacing / 4, world.radius.item(row)))


def _look(world: World, row: int, target: Point) -> None:
    corner, distance = finder_for(world, row).leg(position_of(world, row), target)
    world["route_corner"][row] = corner
    top = max(world["max_speed"].item(row), 1e-9)
    eta = min(distance, 1e12) * (length_of(*world.velocity[row].tolist()) / (top * top))
    seconds, spread = min(max(eta / 20, SOONEST), LATEST), 0.75 + world.id.item(row) % 16 / 32
    world["route_due"][row] = world.tick + math.ceil(seconds * spread * world.rate)
