"""Senses and movement for one robot or player in plain Python, matching the array forms exactly."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import World, direction, heading_of, steer

from .maze import COLUMNS, ROWS, STEPS

Point = tuple[float, float]
AXES = {"both": (1, 1), "x": (1, 0), "y": (0, 1)}
MOMENT = 0.12
"""Gaps are measured from a moment ahead, so that the way out of a tight spot counts as better."""
THREATS = ["robot", "otto", "robot_shot"]
_STEPS = STEPS.tolist()
_LINES = direction(np.arange(-4.0, 5) * 45).tolist()
_ROOT_TWO = math.sqrt(2)


def _offset(world: World, row: int, target: Point) -> Point:
    if world.edges == "wrap":
        x, y = world.offset(np.array([row]), np.array([target]))[0].tolist()
        return x, y
    return target[0] - world.position.item(row, 0), target[1] - world.position.item(row, 1)


def _sign(value: float) -> float:
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0


def _cell(x: float, y: float, grid: list[list[float]]) -> tuple[int, int]:
    (left, top), (width, height) = grid
    column, row = (x - left) / width, (y - top) / height
    return int(min(max(column, 0), COLUMNS - 1)), int(min(max(row, 0), ROWS - 1))


def _grid(world: World) -> list[list[float]]:
    return [part.tolist() for part in world.state["grid"]]


def step_towards(world: World, row: int, target: Point | None, axis: str = "both") -> Point:
    if target is None:
        return 0.0, 0.0
    (dx, dy), (along_x, along_y) = _offset(world, row, target), AXES[axis]
    slack = world["max_speed"].item(row) / _ROOT_TWO * world.dt
    dx, dy = dx * along_x, dy * along_y
    return _sign(dx) if abs(dx) > slack else 0.0, _sign(dy) if abs(dy) > slack else 0.0


def stride(world: World, row: int, way: Point, speed: float) -> None:
    pace = world["max_speed"].item(row) / _ROOT_TWO * speed
    steer(world, np.array((row,)), np.array([(_sign(way[0]) * pace, _sign(way[1]) * pace)]))


def same_cell(world: World, row: int, target: Point | None) -> bool:
    grid, (x, y) = _grid(world), world.position[row].tolist()
    return target is not None and _cell(x, y, grid) == _cell(*target, grid)


def cell_wall_gap(world: World, row: int, way: Point | None) -> float:
    if way is None:
        return math.inf
    (left, top), (width, height) = grid = _grid(world)
    (x, y), radius, least = world.position[row].tolist(), world.radius.item(row), math.inf
    (first_x, first_y), (last_x, last_y) = (_cell(x + r, y + r, grid) for r in (-radius, radius))
    x, y, walled = (x - left) / width, (y - top) / height, world.state["walled"]
    for side, (step_x, step_y) in enumerate(_STEPS):
        if way[0] * step_x + way[1] * step_y > 0:
            for column in {first_x, last_x}:
                for line in {first_y, last_y}:
                    gap = (column + 0.5 - x) * step_x + (line + 0.5 - y) * step_y + 0.5
                    if 0 < gap < least and walled.item(column + COLUMNS * line, side):
                        least = gap
    return least


def on_firing_line(world: World, row: int, target: Point | None, within: float = 4) -> bool:
    if target is None:
        return False
    dx, dy = _offset(world, row, target)
    if not may_be_on_a_line(dx, dy, within):
        return False
    line_x, line_y = _LINES[round(heading_of(np.array([(dx, dy)])).item() / 45) + 4]
    along = dx * line_x + dy * line_y
    dx, dy = dx - line_x * along, dy - line_y * along
    return math.sqrt(dx * dx + dy * dy) <= within


def may_be_on_a_line(dx: float, dy: float, within: float) -> bool:
    """False only for an offset that is clearly further than `within` from all eight lines."""
    dx, dy = abs(dx), abs(dy)
    return min(dx, dy, abs(dx - dy) / _ROOT_TWO) <= within + 1e-9 * (1 + dx + dy)


def gap_if(
    world: World, row: int, way: Point | None, seconds: float = 1, dodges: list[str] = THREATS
) -> float:
    speed, (x, y) = world["max_speed"].item(row) / _ROOT_TWO, world.position[row].tolist()
    own_x, own_y = (_sign(way[0]) * speed, _sign(way[1]) * speed) if way else (0.0, 0.0)
    walls, id = world.cached("walls as a list", lambda: _walls(world)), world.id.item(row)
    least = _to_wall(walls, x + own_x * MOMENT, y + own_y * MOMENT)
    for kind in dodges:
        rows = world.rows(kind)
        for other in rows.tolist():
            if other == row or world["owner"].item(other) == id:
                continue
            (at_x, at_y), (speed_x, speed_y) = (
                world.position[other].tolist(),
                world.velocity[other].tolist(),
            )
            dx, dy, closing_x, closing_y = at_x - x, at_y - y, own_x - speed_x, own_y - speed_y
            squared = closing_x * closing_x + closing_y * closing_y
            radius = world.radius.item(other)
            # Most are too far off to be the nearest, whenever they come closest.
            if math.hypot(dx, dy) - math.sqrt(squared) * abs(seconds) - radius > least + 1e-6:
                continue
            when = min(max((dx * closing_x + dy * closing_y) / max(squared, 1e-9), MOMENT), seconds)
            if other not in world.rows("otto").tolist():
                when = min(when, _first_wall(walls, at_x, at_y, speed_x, speed_y))
            dx, dy = dx - closing_x * when, dy - closing_y * when
            least = min(least, math.sqrt(dx * dx + dy * dy) - radius)
    return least - world.radius.item(row)  # type: ignore[no-any-return]


def _walls(world: World) -> list[tuple[float, float, float, float]]:
    """Each one's start, and the offset to its end."""
    return [(x, y, end_x - x, end_y - y) for x, y, end_x, end_y in world.walls.tolist()]


def _to_wall(walls: list[tuple[float, float, float, float]], x: float, y: float) -> float:
    """As the length of the way to `closest`."""
    least, best = math.inf, (math.inf, math.inf)
    for start_x, start_y, along_x, along_y in walls:
        to_x, to_y = x - start_x, y - start_y
        share = (to_x * along_x + to_y * along_y) / max(
            along_x * along_x + along_y * along_y, 1e-12
        )
        share = 0.0 if share < 0 else 1.0 if share > 1 else share
        to_x, to_y = to_x - share * along_x, to_y - share * along_y
        if (squared := to_x * to_x + to_y * to_y) < least:
            least, best = squared, (start_x + share * along_x - x, start_y + share * along_y - y)
    return math.sqrt(best[0] * best[0] + best[1] * best[1])


def _first_wall(
    walls: list[tuple[float, float, float, float]], x: float, y: float, ray_x: float, ray_y: float
) -> float:
    """As `cast`."""
    least = math.inf
    for start_x, start_y, along_x, along_y in walls:
        if cross := ray_x * along_y - ray_y * along_x:
            to_x, to_y = start_x - x, start_y - y
            on_ray = (to_x * along_y - to_y * along_x) / cross
            if 0 <= on_ray < least and -1e-9 <= (to_x * ray_y - to_y * ray_x) / cross <= 1 + 1e-9:
                least = on_ray
    return least
