"""The line segments of Berzerk's debugging overlays. Nothing in the game reads them."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from bt_ai.packs import Array, World

from . import rooms  # noqa: F401 - its systems must run before this one
from .declaration import pack
from .maze import CELLS, COLUMNS, EAST, ROWS, SOUTH, STEPS, Grid, occupied_cells

_EIGHT_WAYS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_WALL_INSET = 1.5
_LAST: WeakKeyDictionary[World, tuple[list[bytes], Array]] = WeakKeyDictionary()
_IS_ONWARD, _IS_MOVING = _EIGHT_WAYS > 0, _EIGHT_WAYS != 0


@pack.system("start")
@pack.system("rules")
def draw_overlays(world: World) -> None:
    grid, robots = Grid.of(world), world.rows("robot")
    if world.state["room_tick"] == world.tick:
        is_inner = CELLS < (COLUMNS - 1, ROWS - 1)
        cells, axes = np.nonzero(is_inner)
        world.state["cell_lines"] = grid.segments(cells, np.where(axes, SOUTH, EAST))
    cells = occupied_cells(world, robots)
    seen = (world.id[robots], cells, world.state["walled"], *grid)
    world.state["known_walls"] = _remembered(
        world, seen, lambda: _known_walls(world, grid, robots, cells)
    )
    world.state["firing_lines"] = _firing_lines(
        world, grid, np.concatenate([robots, world.rows("player")])
    )


def _remembered(world: World, inputs: tuple[Array, ...], compute: Callable[[], Array]) -> Array:
    """The last result again if the inputs are the same, as robots seldom enter another cell."""
    key = [each.tobytes() for each in inputs]
    if world not in _LAST or _LAST[world][0] != key:
        _LAST[world] = key, compute()
    return _LAST[world][1].copy()


def _known_walls(world: World, grid: Grid, rows: Array, occupied: Array) -> Array:
    is_occupied = np.zeros((len(rows), len(CELLS), 1), bool)
    is_occupied[np.arange(len(rows))[:, None], occupied] = True
    who, cells, sides = np.nonzero(is_occupied & world.state["walled"])
    beside_wall = grid.segments(cells, sides) - np.tile(STEPS[sides], 2) * _WALL_INSET
    return np.column_stack([world.id[rows[who]], beside_wall])


def _firing_lines(world: World, grid: Grid, rows: Array) -> Array:
    """Each runs to the edge of the room, through any wall."""
    start = world.position[rows, None]
    edge = np.where(_IS_ONWARD, grid.corner + grid.cell * (COLUMNS, ROWS), grid.corner)
    reach = np.where(_IS_MOVING, np.abs(edge - start), np.inf).min(axis=2, keepdims=True)
    lines = np.empty((len(rows), len(_EIGHT_WAYS), 5))
    lines[..., 0], lines[..., 1:3] = world.id[rows, None], start
    lines[..., 3:] = start + _EIGHT_WAYS * reach
    return lines.reshape(-1, 5)
