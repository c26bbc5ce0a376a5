"""The `crowding` systems for a handful of bodies in plain Python, equal to the bit."""

from __future__ import annotations

import math

from bt_ai.packs import World, short_way

from ..steering.single import Point, length_of, offset_to, think_time, unit_of

PASSES, ROUNDS = 2, 4
LOOK = 9
"""How far ahead a walker minds those who come at it, in the widths of the two."""
GIVE = 0.3
"""The overlap with one ahead, in widths, at which a walker would stop pushing."""
_Near = list[tuple[int, float, float, float]]
"""For each neighbour: its row, the offset to it, and its distance."""


def _within_reach(world: World, rows: list[int], bodies: list[int], widths: float) -> list[_Near]:
    """As `within_reach`, for each row."""
    positions, radii = world.position.tolist(), world.radius.tolist()
    reach = sum(widths * max(map(radii.__getitem__, each)) for each in (rows, bodies))
    width, height = world.size.tolist() if world.edges == "wrap" else (0, 0)
    others, most, found = [(other, *positions[other]) for other in bodies], reach * reach, []
    for row in rows:
        (x, y), near = positions[row], []
        for other, other_x, other_y in others:
            dx, dy = other_x - x, other_y - y
            if width:
                dx, dy = short_way(dx, width), short_way(dy, height)
            if dx * dx + dy * dy <= most and other != row:
                near.append((other, dx, dy, math.sqrt(dx * dx + dy * dy)))
        found.append(near)
    return found


def _others(world: World, row: int, near: _Near) -> list[tuple[int, float, float, float, Point]]:
    """For each neighbour: its row; how far it is, forward and to the right; and its own way."""
    wishes, radius = world["steer"].item, world.radius.item
    x, y = unit_of(wishes(row, 0), wishes(row, 1))
    return [
        (
            other,
            distance / (width := max(radius(row) + radius(other), 1e-9)),
            (dx * x + dy * y) / width,
            (dy * x - dx * y) / width,
            unit_of(wishes(other, 0), wishes(other, 1)),
        )
        for other, dx, dy, distance in near
    ]


def _swerve(world: World, row: int, near: _Near) -> float:
    to_goal = length_of(*offset_to(world, row, world["route_goal"][row].tolist()))
    (x, y), total = unit_of(*world["steer"][row].tolist()), 0.0
    for (*_, apart), (other, distance, forward, right, way) in zip(
        near, _others(world, row, near), strict=True
    ):
        width = max(world.radius.item(row) + world.radius.item(other), 1e-9)
        if not forward > 0 or apart >= to_goal - width / 4 or not right > -1.1:
            continue
        aside, against = max(right, 0), min(x * way[0] + y * way[1], 0)
        weight = 1 / (1 + aside * aside) * (max(1 - distance / LOOK, 0) * (against * against))
        if way == (0, 0) and right < 1.1:
            weight += (-1 if right > 0.05 else 1) * max(1 - distance / 2.5, 0)
        total += weight
    return min(max(2 * total, -1), 1)


def _pace(world: World, row: int, near: _Near) -> float:
    (x, y), most = unit_of(*world["steer"][row].tolist()), 0.0
    for other, distance, forward, _, way in _others(world, row, near):
        if not forward > distance / 4:
            continue
        if x * way[0] + y * way[1] > -0.5:
            most = max(most, (1 - distance) / GIVE)
        elif distance < 1.05 and forward > 0.85 * distance and other < row:
            most = max(most, 1)
    return max(1 - most, 0.5)


def step_aside(world: World, rows: list[int], bodies: list[int], every: int) -> None:
    wishes, swerves, ids = world["steer"], world["swerve"], world.id.item
    due = [r for r in rows if (ids(r) + world.tick) % every == 0 or think_time(world, r) > world.dt]
    for row, near in zip(due, _within_reach(world, due, bodies, LOOK) if due else (), strict=True):
        swerves[row] = _swerve(world, row, near) if near else 0
    close = zip(rows, _within_reach(world, rows, bodies, 1.05), strict=True)
    paces = [_pace(world, row, near) if near else 1 for row, near in close]
    for row, pace in zip(rows, paces, strict=True):
        x, y, swerve = wishes.item(row, 0), wishes.item(row, 1), swerves.item(row)
        scale = pace / math.sqrt(1 + swerve * swerve)
        wishes[row, 0], wishes[row, 1] = (x - y * swerve) * scale, (y + x * swerve) * scale


def pushes(world: World, rows: list[int]) -> tuple[dict[int, Point], float] | None:
    """How far those who are pushed move, and the deepest overlap. None if two are on one spot."""
    radius, mass, top = world.radius.item, world["mass"].item, world["max_speed"].item
    close = zip(rows, _within_reach(world, rows, rows, 1.2), strict=True)
    pairs = [(row, *each, radius(row) + radius(each[0])) for row, near in close for each in near]
    if not any(distance < width - 1e-9 for *_, distance, width in pairs):
        return {}, 0
    if any(distance < 1e-9 or not mass(row) > 0 for row, *_, distance, _ in pairs):
        return None
    lightness = {row: (top(row) > 0) / mass(row) for row, *_ in pairs}
    moved = dict.fromkeys(lightness, (0.0, 0.0))
    for _ in range(ROUNDS):
        sums = {row: [0.0, 0.0, 0] for row in moved}
        for row, other, dx, dy, _, width in pairs:
            x, y = (moved[row][0] - dx) - moved[other][0], (moved[row][1] - dy) - moved[other][1]
            if (depth := width - length_of(x, y)) > 0:
                push = depth * (lightness[row] / max(lightness[row] + lightness[other], 1e-300))
                (x, y), (sum_x, sum_y, count) = unit_of(x, y), sums[row]
                sums[row] = [sum_x + x * push, sum_y + y * push, count + 1]
        for row, (x, y, count) in sums.items():
            scale = 1 / max(count * 0.6, 1)
            moved[row] = moved[row][0] + x * scale, moved[row][1] + y * scale
    deepest = 1 - min(distance / max(width, 1e-9) for *_, distance, width in pairs)
    return {row: way for row, way in moved.items() if way != (0, 0)}, deepest
