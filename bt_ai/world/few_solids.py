"""The usual cases of `collision` for one body in plain Python, to the same bits."""

from __future__ import annotations

import math

from bt_ai.world.barriers import DOOR, EVERY_SORT, OBSTACLE, SLACK, WALL
from bt_ai.world.few_barriers import FewBarriers
from bt_ai.world.geometry import TINY, Array
from bt_ai.world.world import World

LEAST_RADIUS = 1e-4
"""Even a point keeps this far off, so that rounding never puts it on a wall's other side."""


def step_one(
    world: World, barriers: FewBarriers, row: int, start: list[float], step: list[float]
) -> bool:
    """Finishes a step that is clear, or slides along walls. False, with nothing done, if not."""
    (x, y), (dx, dy), radius = start, step, world.radius.item(row)
    stride = math.sqrt(dx * dx + dy * dy)
    if not (radius >= LEAST_RADIUS and stride + abs(x) + abs(y) + radius < 1e7):
        return False
    if not (near := barriers.nearby(x, y, radius + stride, EVERY_SORT)):
        return True
    room = min(near)[0]
    if stride >= room - SLACK:
        return False
    end_x, end_y, (speed_x, speed_y) = x + dx, y + dy, world.velocity[row].tolist()
    for _ in range(2):
        near = barriers.nearby(end_x, end_y, radius, WALL | DOOR)
        if not near or not (depth := radius - min(near)[0]) > 1e-9:
            break
        gap, _, way_x, way_y = min(near)
        way_x, way_y = way_x * (1 / max(gap, TINY)), way_y * (1 / max(gap, TINY))
        end_x, end_y = end_x + way_x * depth, end_y + way_y * depth
        into = min(speed_x * way_x + speed_y * way_y, 0.0)
        speed_x, speed_y = speed_x - way_x * into, speed_y - way_y * into
    width, height = world.size.tolist()
    if world.edges == "bounce" and not (0 <= end_x < width and 0 <= end_y < height):
        return False
    if not _could_go(barriers, x, y, end_x - x, end_y - y, radius, room):
        return False
    world.position[row], world.velocity[row] = (end_x, end_y), (speed_x, speed_y)
    return True


def shift_few(world: World, rows: Array, offsets: Array) -> bool:
    """As `shift`. False, with nothing done, if any would meet a barrier or an edge."""
    if offsets.shape != (len(rows), 2) or rows.dtype.kind != "i":
        return False
    barriers, (width, height), ends = world.barriers, world.size.tolist(), []
    for row, (dx, dy) in zip(rows.tolist(), offsets.tolist(), strict=True):
        x, y = world.position[row].tolist()
        end_x, end_y = x + dx, y + dy
        if world["solid"].item(row) and len(barriers):
            dx, dy, radius = end_x - x, end_y - y, max(world.radius.item(row), LEAST_RADIUS)
            if barriers.cast_one(x, y, dx, dy, radius - SLACK / 10, first=False)[1] >= 0:
                return False
            end_x, end_y = x + dx, y + dy
        if not (1e-6 < end_x < width - 1e-6 and 1e-6 < end_y < height - 1e-6):
            return False
        ends.append((end_x, end_y))
    for row, end in zip(rows, ends, strict=True):
        world.position[row] = end
    return True


def _could_go(
    barriers: FewBarriers, x: float, y: float, dx: float, dy: float, radius: float, room: float
) -> bool:
    """As in `collision`, for a body that has room. False wherever an obstacle is near."""
    left = right = after = math.inf
    squared = max(dx * dx + dy * dy, TINY * TINY)
    for wall_x, wall_y, along_x, along_y, _, sort, *_ in barriers.along(x, y, dx, dy, 2 * radius):
        if sort == OBSTACLE:
            return False
        gaps, sides, span = [], [], max(along_x * along_x + along_y * along_y, TINY)
        for point_x, point_y in ((x, y), (x + dx, y + dy)):
            share = ((point_x - wall_x) * along_x + (point_y - wall_y) * along_y) / span
            share = min(max(share, 0), 1)
            gaps.append(
                _hypot(point_x - (wall_x + share * along_x), point_y - (wall_y + share * along_y))
            )
        to_x, to_y = wall_x - x, wall_y - y
        for end_x, end_y in ((to_x, to_y), (to_x + along_x, to_y + along_y)):
            share = min(max((end_x * dx + end_y * dy) / squared, 0), 1)
            gaps.append(_hypot(end_x - share * dx, end_y - share * dy))
            sides.append(end_x * dy - end_y * dx)
        is_left, is_right, passing = min(sides) <= 0, max(sides) >= 0, min(gaps)
        before = to_x * along_y - to_y * along_x
        if is_left and is_right and before * (before - (dx * along_y - dy * along_x)) < 0:
            return False
        left = min(left, passing) if is_left else left
        right = min(right, passing) if is_right else right
        after = min(after, gaps[1])
    fits = left + right >= 2 * min(radius, room) - SLACK and min(left, right) > 0
    return fits and (after >= radius - SLACK or (room < radius - SLACK and after > room))


def _hypot(x: float, y: float) -> float:
    """The C library's, as numpy's is. `math.hypot` would round otherwise."""
    return abs(complex(x, y))
