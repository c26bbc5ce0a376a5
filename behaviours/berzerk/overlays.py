"""The line segments of Berzerk's debugging overlays. Nothing in the game reads them."""

from __future__ import annotations

import functools
import math
import struct
from typing import Any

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


def _bodies(world: World, kinds: tuple[str, ...], wanted: Array) -> list[tuple[Any, ...]]:
    """The id, position and radius of each of some kinds that is wanted."""
    rows = [row for kind in kinds for row in world.rows(kind).tolist()]
    rows = rows if len(wanted) == len(world) else [row for row in rows if row in wanted]
    ids, positions, radii = world.id.tolist(), world.position.tolist(), world.radius.tolist()
    return [(ids[row], positions[row], radii[row]) for row in rows]


@pack.drawing("berzerk.known_walls")
def known_walls(world: World, rows: Array) -> Array:
    grid, walled = world.state["grid"], world.state["walled"]
    room, frame, lines = (grid.tobytes(), walled.tobytes()), grid.tolist(), []
    for id, (x, y), radius in _bodies(world, ("robot",), rows):
        corners = cell_of(x - radius, y - radius, frame), cell_of(x + radius, y + radius, frame)
        lines.append(_walls_round(id, *corners, *room))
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
    armed = _bodies(world, ("robot", "player"), rows)
    lines = [_lines_from(id, x, y, room) for id, (x, y), _ in armed]
    return np.frombuffer(b"".join(lines)).reshape(-1, 5)


@functools.lru_cache(128)
def _lines_from(id: int, x: float, y: float, room: tuple[float, ...]) -> bytes:
    # How far it is to the edge, for a way of 0, 1 and -1.
    across = (math.inf, abs(room[2] - x), abs(room[0] - x))
    down = (math.inf, abs(room[3] - y), abs(room[1] - y))
    numbers: list[float] = []
    for way_x, way_y in _EIGHT_WAYS:
        reach = across[way_x] if across[way_x] < down[way_y] else down[way_y]
        numbers += (id, x, y, x + way_x * reach, y + way_y * reach)
    return struct.pack("40d", *numbers)
