"""Senses and movement for one robot or player in plain Python, matching the array forms exactly."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt_ai.packs import World, direction, unit

from ..steering.single import Point, heading_to, length_of, offset_to, steer_one
from .maze import COLUMNS, DOOR_CELLS, ROWS, STEPS
from .plain_walls import walls_of

AXES = {"both": (1, 1), "x": (1, 0), "y": (0, 1)}
MOMENT = 0.12
"""Gaps are measured from a moment ahead, so that the way out of a tight spot counts as better."""
THREATS = ["robot", "otto", "robot_shot"]
LANE_MARGIN = 7
WAYS = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)], float)
_STEPS, _DOOR_CELLS = STEPS.tolist(), DOOR_CELLS.tolist()
_WAYS = [((x, y), ahead) for (x, y), ahead in zip(WAYS.tolist(), unit(WAYS).tolist(), strict=True)]
_LINES = direction(np.arange(-4.0, 5) * 45).tolist()
_ROOT_TWO = math.sqrt(2)


def _sign(value: float) -> float:
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0


def cell_of(x: float, y: float, grid: list[list[float]]) -> tuple[int, int]:
    (left, top), (width, height) = grid
    column, row = (x - left) / width, (y - top) / height
    return (
        COLUMNS - 1 if column >= COLUMNS else int(column) if column > 0 else 0,
        ROWS - 1 if row >= ROWS else int(row) if row > 0 else 0,
    )


def _grid(world: World) -> list[list[float]]:
    return world.state["grid"].tolist()  # type: ignore[no-any-return]


def _step_along(world: World, row: int, dx: float, dy: float) -> Point:
    slack = world["max_speed"].item(row) / _ROOT_TWO * world.dt
    return _sign(dx) if abs(dx) > slack else 0.0, _sign(dy) if abs(dy) > slack else 0.0


def step_towards(world: World, row: int, target: Point | None, axis: str) -> Point:
    if target is None:
        return 0.0, 0.0
    (dx, dy), (along_x, along_y) = offset_to(world, row, target), AXES[axis]
    return _step_along(world, row, dx * along_x, dy * along_y)


def stride(world: World, row: int, way: Point, speed: float) -> None:
    pace = world["max_speed"].item(row) / _ROOT_TWO * speed
    steer_one(world, row, _sign(way[0]) * pace, _sign(way[1]) * pace, 1.0)


def same_cell(world: World, row: int, target: Point | None) -> bool:
    grid, (x, y) = _grid(world), world.position[row].tolist()
    return target is not None and cell_of(x, y, grid) == cell_of(*target, grid)


def cell_wall_gap(world: World, row: int, way: Point | None) -> float:
    if way is None:
        return math.inf
    (left, top), (width, height) = grid = _grid(world)
    (x, y), radius, least = world.position[row].tolist(), world.radius.item(row), math.inf
    first_x, first_y = cell_of(x - radius, y - radius, grid)
    last_x, last_y = cell_of(x + radius, y + radius, grid)
    x, y, walled = (x - left) / width, (y - top) / height, world.state["walled"]
    for side, (step_x, step_y) in enumerate(_STEPS):
        if way[0] * step_x + way[1] * step_y > 0:
            for column in {first_x, last_x}:
                for line in {first_y, last_y}:
                    gap = (column + 0.5 - x) * step_x + (line + 0.5 - y) * step_y + 0.5
                    if 0 < gap < least and walled.item(column + COLUMNS * line, side):
                        least = gap
    return least


def _nearest_line(dx: float, dy: float) -> tuple[float, float, float, float]:
    """An offset's part along the nearest of the eight lines, and the rest of it."""
    line_x, line_y = _LINES[round(heading_to(dx, dy) / 45) + 4]
    along = dx * line_x + dy * line_y
    along_x, along_y = line_x * along, line_y * along
    return along_x, along_y, dx - along_x, dy - along_y


def _along_line(dx: float, dy: float, within: float) -> Point | None:
    """An offset's part along the nearest line, if the rest is no longer than `within`."""
    x, y = abs(dx), abs(dy)
    if not min(x, y, abs(x - y) / _ROOT_TWO) <= within + 1e-9 * (1 + x + y):  # as most are not
        return None
    along_x, along_y, aside_x, aside_y = _nearest_line(dx, dy)
    return (along_x, along_y) if length_of(aside_x, aside_y) <= within else None


def on_firing_line(world: World, row: int, target: Point | None, within: float) -> bool:
    return target is not None and _along_line(*offset_to(world, row, target), within) is not None


def in_sights(world: World, row: int, kind: str, within: float) -> int:
    position, least, found = world.position.item, math.inf, 0
    x, y = position(row, 0), position(row, 1)
    for other in world.rows_for(row, kind):
        along = _along_line(position(other, 0) - x, position(other, 1) - y, within)
        if along is None or other == row or not length_of(*along) < least:
            continue
        if walls_of(world).cast(x, y, *along) > 1:
            least, found = length_of(*along), world.id.item(other)
    return found


def step_into_line(world: World, row: int, target: Point | None) -> Point:
    if target is None:
        return 0.0, 0.0
    (x, y), walls = world.position[row].tolist(), walls_of(world)
    along_x, along_y, dx, dy = _nearest_line(*offset_to(world, row, target))
    is_clear = walls.cast(x, y, dx, dy) > 1 and walls.cast(x + dx, y + dy, along_x, along_y) > 1
    return _step_along(world, row, dx, dy) if is_clear else (0.0, 0.0)


def nearest_door(world: World, row: int) -> Point:
    (left, top), (width, height) = grid = _grid(world)
    column, line = cell_of(world.position.item(row, 0), world.position.item(row, 1), grid)
    moves = world.state["moves"][column + COLUMNS * line].tolist()
    sides = [side for side in range(4) if side != world.state["entrance"]]
    side = min(sides, key=lambda side: moves[_DOOR_CELLS[side]])
    (line, column), (step_x, step_y) = divmod(_DOOR_CELLS[side], COLUMNS), _STEPS[side]
    return (
        left + (column + 0.5) * width + step_x * (width / 2 + LANE_MARGIN),
        top + (line + 0.5) * height + step_y * (height / 2 + LANE_MARGIN),
    )


def route_step(world: World, row: int, target: Point | None, slack: float) -> Point:
    if target is None:
        return 0.0, 0.0
    (left, top), (width, height) = grid = _grid(world)
    (x, y), moves = world.position[row].tolist(), world.state["moves"].item
    (column, line), (goal_column, goal_line) = cell_of(x, y, grid), cell_of(*target, grid)
    here, goal = column + COLUMNS * line, goal_column + COLUMNS * goal_line
    if moves(here, goal) == math.inf:
        return 0.0, 0.0
    across, down = (target[0] - left) / width, (target[1] - top) / height
    if here != goal:
        further = [
            math.inf if is_wall else moves((here + dx + COLUMNS * dy) % (COLUMNS * ROWS), goal)
            for is_wall, (dx, dy) in zip(world.state["walled"][here].tolist(), _STEPS, strict=True)
        ]
        on_x, on_y = _STEPS[further.index(min(further))]
    elif 0 <= across < COLUMNS and 0 <= down < ROWS:
        dx, dy = target[0] - x, target[1] - y
        slight = min(slack, max(abs(dx), abs(dy)))
        return _step_along(world, row, 0 if abs(dx) < slight else dx, 0 if abs(dy) < slight else dy)
    else:
        on_x, on_y = _sign(across // 1 - column), _sign(down // 1 - line)
    dx = 0 if on_x else left + (column + 0.5) * width - x
    dy = 0 if on_y else top + (line + 0.5) * height - y
    radius = world.radius.item(row)
    lane_x, lane_y = (max(size / 2 - radius - LANE_MARGIN, 1) for size in (width, height))
    step_x, step_y = _step_along(
        world, row, dx * (abs(dx) >= min(slack, lane_x)), dy * (abs(dy) >= min(slack, lane_y))
    )
    is_in_lane = abs(dx) < lane_x and abs(dy) < lane_y
    return (step_x + on_x, step_y + on_y) if is_in_lane else (step_x, step_y)


def gap_if(world: World, row: int, way: Point | None, seconds: float, dodges: list[str]) -> float:
    speed, (x, y) = world["max_speed"].item(row) / _ROOT_TWO, world.position[row].tolist()
    own_x, own_y = (_sign(way[0]) * speed, _sign(way[1]) * speed) if way else (0.0, 0.0)
    walls, id = walls_of(world), world.id.item(row)
    least = walls.gap(x + own_x * MOMENT, y + own_y * MOMENT)
    threats = world.cached(("listed threats", *dodges), lambda: _threats(world, dodges))
    for other, owner, (at_x, at_y), (speed_x, speed_y), radius in threats:
        dx, dy, closing_x, closing_y = at_x - x, at_y - y, own_x - speed_x, own_y - speed_y
        squared = closing_x * closing_x + closing_y * closing_y
        # Most are too far off to be the nearest, whenever they come closest.
        if math.hypot(dx, dy) - math.sqrt(squared) * abs(seconds) - radius > least + 1e-6:
            continue
        if other == row or owner == id:
            continue
        when = min(max((dx * closing_x + dy * closing_y) / max(squared, 1e-9), MOMENT), seconds)
        if other not in world.rows_for(row, "otto"):
            when = min(when, walls.cast(at_x, at_y, speed_x, speed_y))
        least = min(least, length_of(dx - closing_x * when, dy - closing_y * when) - radius)
    return least - world.radius.item(row)  # type: ignore[no-any-return]


def _threats(world: World, kinds: list[str]) -> list[tuple[Any, ...]]:
    rows = np.concatenate([world.id[:0], *map(world.rows, kinds)])
    columns = ("owner", "position", "velocity", "radius")
    parts = [world[name].take(rows, axis=0).tolist() for name in columns]
    return list(zip(rows.tolist(), *parts, strict=True))


def safe_step(
    world: World, row: int, way: Point | None, margin: float, seconds: float, dodges: list[str]
) -> Point:
    (x, y), gaps = way or (0.0, 0.0), {}
    for step, _ in sorted(_WAYS, key=lambda each: -(x * each[1][0] + y * each[1][1])):
        gaps[step] = gap_if(world, row, step, seconds, dodges)
        if gaps[step] >= margin:
            return step
    return max((step for step, _ in _WAYS), key=gaps.__getitem__)
