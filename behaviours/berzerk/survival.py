"""Senses for the player's tree, which robots lack: routes through the maze, and foresight."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, Points, World, cast, closest, dot, length, unit

from . import single
from .declaration import pack
from .maze import CELLS, COLUMNS, DOOR_CELLS, STEPS, Grid, inside
from .single import LANE_MARGIN, MOMENT, THREATS, WAYS
from .walking import axis_speed, step_along


@pack.sense(scalar=single.nearest_door)
def nearest_door(world: World, rows: Array) -> Points:
    """A point just outside the open door that is the fewest cells away."""
    grid = Grid.of(world)
    sides = np.delete(np.arange(4), world.state["entrance"])
    moves = world.state["moves"][grid.cell_at(world.position[rows])[:, None], DOOR_CELLS[sides]]
    return grid.doorway(sides[moves.argmin(axis=1)], inset=-LANE_MARGIN)


@pack.sense(scalar=single.route_step)
def route_step(world: World, rows: Array, target: Points, slack: Numbers = 0) -> Points:
    """The next step of a shortest route to a target, clear of walls. (0, 0) if there is none.

    Within `slack` of the middle of its lane it goes straight on.
    """
    grid, position, moves = Grid.of(world), world.position[rows], world.state["moves"]
    here, goal = grid.cell_at(position), grid.cell_at(target)
    beside = (here[:, None] + STEPS @ (1, COLUMNS)) % len(CELLS)
    left = np.where(world.state["walled"][here], np.inf, moves[beside, goal[:, None]])
    onward = STEPS[left.argmin(axis=1)]
    is_outside = ~inside(grid.measure(target))
    outward = np.sign(np.floor(grid.measure(target)) - CELLS[goal])
    onward = np.where((here == goal)[:, None], outward, onward)
    # Make for the middle of the opening, and go on only when clear of both its ends.
    aside = (grid.centre(here) - position) * (onward == 0)
    lane = np.maximum(grid.cell / 2 - world.radius[rows, None] - LANE_MARGIN, 1)
    drift = aside * (np.abs(aside) >= np.minimum(slack[:, None], lane))
    step = step_along(world, rows, drift) + onward * (np.abs(aside) < lane).all(axis=1)[:, None]
    rest = target - position
    is_slight = np.abs(rest) < np.minimum(slack, np.abs(rest).max(axis=1))[:, None]
    direct = step_along(world, rows, rest * ~is_slight)
    step = np.where(((here == goal) & ~is_outside)[:, None], direct, step)
    has_route = np.isfinite(moves[here, goal]) & ~np.isnan(target[:, 0])
    return np.where(has_route[:, None], step, 0)


def _threats(world: World, kinds: list[str]) -> tuple[Array, Array]:
    """Their rows, and the seconds until each meets a wall and is no more."""
    rows = np.concatenate([np.empty(0, np.int64), *(world.rows(kind) for kind in kinds)])
    lasts = cast(world.walls, world.position[rows], world.velocity[rows])[0]
    for otto in world.rows("otto").tolist():
        lasts[rows == otto] = np.inf
    return rows, lasts


def _gaps(world: World, rows: Array, ways: Array, seconds: Array, dodges: list[str]) -> Array:
    """`ways` has shape (n, k, 2): some steps for each row. Returns a gap for each of them."""
    velocity = ways * axis_speed(world, rows)[:, None, None]
    soon = (world.position[rows, None] + velocity * MOMENT).reshape(-1, 2)
    to_wall = length(closest(world.walls, soon)[0] - soon).reshape(ways.shape[:2])
    threats, lasts = world.cached(("threats", *dodges), lambda: _threats(world, dodges))
    offset = world.position[threats] - world.position[rows, None, None]
    closing = velocity[:, :, None] - world.velocity[threats]
    when = dot(offset, closing) / np.maximum(dot(closing, closing), 1e-9)
    when = np.minimum(np.maximum(when, MOMENT), np.minimum(seconds[:, None, None], lasts))
    to_threat = length(offset - closing * when[..., None]) - world.radius[threats]
    is_other = (threats != rows[:, None]) & (world["owner"][threats] != world.id[rows, None])
    nearest = to_threat.min(axis=2, initial=np.inf, where=is_other[:, None])
    gaps: Array = np.fmin(to_wall, nearest) - world.radius[rows, None]
    return gaps


@pack.sense(scalar=single.gap_if)
def gap_if(
    world: World, rows: Array, way: Points, seconds: Numbers = 1, dodges: list[str] = THREATS
) -> Numbers:
    """How near a wall, or any of the kinds in `dodges`, would come if it kept to a step for a time.

    Below 0 they touch. Walls count only for the next moment, as it can stop short of them.
    """
    return _gaps(world, rows, np.sign(np.nan_to_num(way))[:, None], seconds, dodges)[:, 0]


@pack.sense(scalar=single.safe_step)
def safe_step(
    world: World,
    rows: Array,
    way: Points,
    margin: Numbers = 3,
    seconds: Numbers = 1,
    dodges: list[str] = THREATS,
) -> Points:
    """The step most like `way` whose `gap_if` is at least `margin`; or else the least unsafe."""
    gaps = _gaps(world, rows, np.broadcast_to(WAYS, (len(rows), *WAYS.shape)), seconds, dodges)
    is_safe = gaps >= margin[:, None]
    likeness = np.where(is_safe, dot(np.nan_to_num(way)[:, None], unit(WAYS)), -np.inf)
    return WAYS[np.where(is_safe.any(axis=1), likeness.argmax(axis=1), gaps.argmax(axis=1))]
