"""The line segments of Berzerk's debugging overlays. Nothing in the game reads them."""

from __future__ import annotations

import functools
import math
from array import array

import numpy as np

from bt_ai.packs import Array, World

from . import rooms  # noqa: F401 - its systems must run before this one
from .declaration import pack
from .maze import CELLS, COLUMNS, EAST, ROWS, SOUTH, STEPS, Grid
from .single import cell_of

_EIGHT_WAYS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
_WALL_INSET = 1.5


@pack.system("start")
@pack.system("rules")
def draw_cells(world: World) -> None:
    if world.state["room_tick"] == world.tick:
        cells, axes = np.nonzero(CELLS < (COLUMNS - 1, ROWS - 1))
        world.state["cell_lines"] = Grid.of(world).segments(cells, np.where(axes, SOUTH, EAST))


def _among(world: World, kinds: tuple[str, ...], wanted: Array) -> list[int]:
    rows = [row for kind in kinds for row in world.rows(kind).tolist()]
    return rows if len(wanted) == len(world) else [row for row in rows if row in wanted]


@pack.drawing("berzerk.known_walls")
def known_walls(world: World, rows: Array) -> Array:
    grid, walled = world.state["grid"], world.state["walled"]
    room, frame, lines = (grid.tobytes(), walled.tobytes()), grid.tolist(), []
    for row in _among(world, ("robot",), rows):
        (x, y), radius = world.position[row].tolist(), world.radius.item(row)
        corners = cell_of(x - radius, y - radius, frame), cell_of(x + radius, y + radius, frame)
        lines.append(_walls_round(world.id.item(row), *corners, *room))
    return np.frombuffer(b"".join(lines)).reshape(-1, 5)


@functools.lru_cache(128)
def _walls_round(
    id: int, first: tuple[int, int], last: tuple[int, int], grid: bytes, walled: bytes
) -> bytes:
    """The walls of the cells under a body's corners, which stay the same for many ticks."""
    is_under = np.zeros((len(CELLS), 1), bool)
    is_under[[x + COLUMNS * y for x, _ in (first, last) for _, y in (first, last)]] = True
    cells, sides = np.nonzero(is_under & np.frombuffer(walled, bool).reshape(len(CELLS), -1))
    walls = Grid(*np.frombuffer(grid).reshape(2, 2)).segments(cells, sides)
    beside_wall = walls - np.tile(STEPS[sides], 2) * _WALL_INSET
    return np.column_stack([np.full(len(cells), id), beside_wall]).tobytes()


@pack.drawing("berzerk.firing_lines")
def firing_lines(world: World, rows: Array) -> Array:
    """Each runs to the edge of the room, through any wall."""
    (left, top), (width, height) = world.state["grid"].tolist()
    room = (left, top, left + width * COLUMNS, top + height * ROWS)
    armed = _among(world, ("robot", "player"), rows)
    lines = [_lines_from(world.id.item(r), *world.position[r].tolist(), room) for r in armed]
    return np.frombuffer(b"".join(lines)).reshape(-1, 5)


@functools.lru_cache(128)
def _lines_from(id: int, x: float, y: float, room: tuple[float, ...]) -> bytes:
    across, down = (
        (math.inf, abs(room[2] - x), abs(room[0] - x)),
        (math.inf, abs(room[3] - y), abs(room[1] - y)),
    )
    numbers: list[float] = []
    for way_x, way_y in _EIGHT_WAYS:
        reach = min(across[way_x], down[way_y])
        numbers += (id, x, y, x + way_x * reach, y + way_y * reach)
    return array("d", numbers).tobytes()
