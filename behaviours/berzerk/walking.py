"""Moving in eight directions. A way, or step, is a pair of -1, 0 or 1: (1, -1) is up and right."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from bt_ai.packs import Array, Flags, Numbers, Points, World, steer

from . import single
from .declaration import pack
from .maze import CELLS, STEPS, Grid, occupied_cells


def axis_speed(world: World, rows: Array) -> Array:
    """A full step is as quick along each axis as this, so only diagonals reach `max_speed`."""
    speed: Array = world["max_speed"][rows] / math.sqrt(2)
    return speed


def step_along(world: World, rows: Array, offset: Array) -> Array:
    """The signs of an offset. Less than a tick's walk counts as nothing, or bodies would shiver."""
    slack = axis_speed(world, rows)[:, None] * world.dt
    return np.where(np.abs(offset) > slack, np.sign(offset), 0.0)


@pack.sense(scalar=single.step_towards)
def step_towards(
    world: World, rows: Array, target: Points, axis: Literal["both", "x", "y"] = "both"
) -> Points:
    """The step that closes on a target along both axes, or along one. (0, 0) if none does."""
    return step_along(world, rows, world.offset(rows, target) * single.AXES[axis])


@pack.order(fails="way[0] == 0 and way[1] == 0", scalar=single.stride)
def stride(world: World, rows: Array, way: Points, speed: Numbers = 1) -> None:
    """Walk in one of eight directions, faster on a diagonal. Keeps running; fails for (0, 0)."""
    steer(world, rows, np.sign(way) * (axis_speed(world, rows) * speed)[:, None])


@pack.sense(scalar=single.same_cell)
def same_cell(world: World, rows: Array, target: Points) -> Flags:
    """Whether this agent's middle and a target are in one cell of the maze."""
    grid = Grid.of(world)
    return (grid.cell_at(world.position[rows]) == grid.cell_at(target)) & ~np.isnan(target[:, 0])


def _gaps_by_side(world: World, rows: Array) -> Array:
    grid, cells = Grid.of(world), occupied_cells(world, rows)
    gaps = (CELLS[cells] + 0.5 - grid.measure(world.position[rows, None])) @ STEPS.T + 0.5
    nearest: Array = np.where(world.state["walled"][cells] & (gaps > 0), gaps, np.inf).min(axis=1)
    return nearest


@pack.sense(scalar=single.cell_wall_gap)
def cell_wall_gap(world: World, rows: Array, way: Points) -> Numbers:
    """How far off the nearest wall is that a step leads towards, in cells; or infinity.

    Only the sides of the cells that this body overlaps are known, and doors count as walls.
    """
    gaps = world.cached(("cell wall gaps", rows.tobytes()), lambda: _gaps_by_side(world, rows))
    return np.where(way @ STEPS.T > 0, gaps, np.inf).min(axis=1)


@pack.system("start")
@pack.system("motion")
def stand_upright(world: World) -> None:
    """Figures are seen from the front, so they do not turn with the way that they walk."""
    for kind in ("robot", "player", "otto"):
        world.heading[world.members(kind)] = 0
