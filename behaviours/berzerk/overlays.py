"""The segments that the overlays show. Nothing in the game reads them."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World

from . import rooms  # noqa: F401 - its systems must run before this one
from .declaration import pack
from .maze import CELLS, COLUMNS, EAST, ROWS, SOUTH, STEPS, Grid, occupied_cells

_EIGHT_WAYS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_WALL_INSET = 1.5


@pack.system("start")
@pack.system("rules")
def draw_overlays(world: World) -> None:
    grid, robots = Grid.of(world), world.rows("robot")
    if world.state["room_tick"] == world.tick:
        is_inner = CELLS < (COLUMNS - 1, ROWS - 1)
        cells, axes = np.nonzero(is_inner)
        world.state["cell_lines"] = grid.segments(cells, np.where(axes, SOUTH, EAST))
    world.state["known_walls"] = _known_walls(world, grid, robots)
    world.state["firing_lines"] = _firing_lines(
        world, grid, np.append(robots, world.rows("player"))
    )


def _known_walls(world: World, grid: Grid, rows: Array) -> Array:
    is_occupied = np.zeros((len(rows), len(CELLS), 1), bool)
    is_occupied[np.arange(len(rows))[:, None], occupied_cells(world, rows)] = True
    who, cells, sides = np.nonzero(is_occupied & world.state["walled"])
    beside_wall = grid.segments(cells, sides) - np.tile(STEPS[sides], 2) * _WALL_INSET
    return np.column_stack([world.id[rows[who]], beside_wall])


def _firing_lines(world: World, grid: Grid, rows: Array) -> Array:
    """Each runs to the edge of the room, through any wall."""
    start = world.position[rows, None]
    edge = np.where(_EIGHT_WAYS > 0, grid.corner + grid.cell * (COLUMNS, ROWS), grid.corner)
    reach = np.where(_EIGHT_WAYS != 0, np.abs(edge - start), np.inf).min(axis=2, keepdims=True)
    lines = np.empty((len(rows), len(_EIGHT_WAYS), 5))
    lines[..., 0], lines[..., 1:3] = world.id[rows, None], start
    lines[..., 3:] = start + _EIGHT_WAYS * reach
    return lines.reshape(-1, 5)
