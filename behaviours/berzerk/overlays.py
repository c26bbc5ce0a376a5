"""The line segments of Berzerk's debugging overlays. Nothing in the game reads them."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World

from . import rooms  # noqa: F401 - its systems must run before this one
from .declaration import pack
from .maze import CELLS, COLUMNS, EAST, ROWS, SOUTH, STEPS, Grid, occupied_cells

_EIGHT_WAYS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_WALL_INSET = 1.5
_IS_ONWARD, _IS_MOVING = _EIGHT_WAYS > 0, _EIGHT_WAYS != 0


@pack.system("start")
@pack.system("rules")
def draw_cells(world: World) -> None:
    if world.state["room_tick"] == world.tick:
        cells, axes = np.nonzero(CELLS < (COLUMNS - 1, ROWS - 1))
        world.state["cell_lines"] = Grid.of(world).segments(cells, np.where(axes, SOUTH, EAST))


def _among(world: World, rows: Array, wanted: Array) -> Array:
    return rows if len(wanted) == len(world) else rows[np.isin(rows, wanted)]


@pack.drawing("berzerk.known_walls")
def known_walls(world: World, rows: Array) -> Array:
    grid, rows = Grid.of(world), _among(world, world.rows("robot"), rows)
    occupied = occupied_cells(world, rows)
    is_occupied = np.zeros((len(rows), len(CELLS), 1), bool)
    is_occupied[np.arange(len(rows))[:, None], occupied] = True
    who, cells, sides = np.nonzero(is_occupied & world.state["walled"])
    beside_wall = grid.segments(cells, sides) - np.tile(STEPS[sides], 2) * _WALL_INSET
    return np.column_stack([world.id[rows[who]], beside_wall])


@pack.drawing("berzerk.firing_lines")
def firing_lines(world: World, rows: Array) -> Array:
    """Each runs to the edge of the room, through any wall."""
    armed = np.concatenate([world.rows("robot"), world.rows("player")])
    grid, rows = Grid.of(world), _among(world, armed, rows)
    start = world.position[rows, None]
    edge = np.where(_IS_ONWARD, grid.corner + grid.cell * (COLUMNS, ROWS), grid.corner)
    reach = np.where(_IS_MOVING, np.abs(edge - start), np.inf).min(axis=2, keepdims=True)
    lines = np.empty((len(rows), len(_EIGHT_WAYS), 5))
    lines[..., 0], lines[..., 1:3] = world.id[rows, None], start
    lines[..., 3:] = start + _EIGHT_WAYS * reach
    return lines.reshape(-1, 5)
