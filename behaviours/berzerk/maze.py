"""The arcade's mazes: five cells by three, with one wall running from each of eight pillars."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bt_ai.packs import Array, World

NORTH, SOUTH, EAST, WEST = range(4)
STEPS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0)])
"""Out through each side of a cell."""
OPPOSITE = (SOUTH, NORTH, WEST, EAST)
SIDES = np.array([[(0, 0), (1, 0)], [(0, 1), (1, 1)], [(1, 0), (1, 1)], [(0, 0), (0, 1)]])
"""The two ends of each side of a cell, in cells from its top left corner."""
COLUMNS, ROWS = 5, 3
CELLS = np.array([(x, y) for y in range(ROWS) for x in range(COLUMNS)])
"""The column and row of each cell. Cells are numbered in reading order."""
DOOR_CELLS = np.array([2, 12, 9, 5])
"""The cell inside the door in each side of the room."""
_LETTERS = "NSEW"
_PILLARS = [(x, y) for y in range(1, ROWS) for x in range(1, COLUMNS)]
_CORNERS = np.array([(-1.0, -1), (1, -1), (-1, 1), (1, 1)])
_LAST_CELL = np.array([COLUMNS - 1.0, ROWS - 1])
_BORDER = np.array([8, 26])


def pillar_walls(x: int, y: int) -> str:
    """Which way the wall runs from each pillar of room (x, y): N, S, E or W, top row first.

    Room coordinates wrap at 256, as they do in the arcade.
    """
    state, letters = int(y) % 256 * 256 + int(x) % 256, ""
    for _ in _PILLARS:
        for _ in range(2):
            state = (7 * state + 0x3153) % 65536
        letters += _LETTERS[state >> 8 & 3]
    return letters


def walled_sides(letters: str) -> Array:
    """Whether each side of each cell is a wall. All of the outer edge is, doors too."""
    walled: Array = ~inside(CELLS[:, None] + STEPS)
    ends = CELLS[:, None, None] + SIDES
    for pillar, letter in zip(_PILLARS, letters, strict=True):
        # Two sides are the same if their middles are.
        twice_middle = 2 * np.array(pillar) + STEPS[_LETTERS.index(letter)]
        walled |= (ends.sum(axis=2) == twice_middle).all(axis=2)
    return walled


def inside(places: Array) -> Array:
    """Whether places, measured in cells, are in the room."""
    return np.asarray(((places >= 0) & (places < (COLUMNS, ROWS))).all(axis=-1))


def moves_between(walled: Array) -> Array:
    """How many moves it takes from each cell to each; infinite where walls seal one off."""
    moves = np.where(np.eye(len(CELLS)), 0, np.inf)
    cells, sides = np.nonzero(~walled)
    moves[cells, cells + STEPS[sides] @ (1, COLUMNS)] = 1
    for via in range(len(CELLS)):  # three lines, against a third of a second to import SciPy's
        moves = np.minimum(moves, moves[:, via, None] + moves[via])
    return moves


class Grid(NamedTuple):
    """The position and size of the maze's cells in the world."""

    corner: Array
    cell: Array
    """The width and height of one."""

    @classmethod
    def filling(cls, size: Array) -> Grid:
        """In a world of 256 by 256, cells are the arcade's 48 by 68."""
        corner = size * _BORDER / 256
        return cls(corner, (size - 2 * corner) / (COLUMNS, ROWS))

    @classmethod
    def of(cls, world: World) -> Grid:
        return cls(*world.state["grid"])

    def measure(self, points: Array) -> Array:
        """Points in cells, from the room's top left corner."""
        places: Array = (points - self.corner) / self.cell
        return places

    def cell_at(self, points: Array) -> Array:
        """The number of the cell that holds each point, or of the nearest."""
        place = np.fmin(np.fmax(self.measure(points), 0), _LAST_CELL).astype(int)
        cells: Array = place[..., 0] + COLUMNS * place[..., 1]
        return cells

    def centre(self, cells: Array) -> Array:
        centres: Array = self.corner + (CELLS[cells] + 0.5) * self.cell
        return centres

    def doorway(self, sides: Array | int, inset: float) -> Array:
        """The middle of the door in a side of the room, moved some way inwards."""
        points: Array = self.centre(DOOR_CELLS[sides]) + STEPS[sides] * (self.cell / 2 - inset)
        return points

    def segments(self, cells: Array, sides: Array) -> Array:
        """Sides of cells, as rows of x1, y1, x2, y2."""
        ends: Array = self.corner + (CELLS[cells, None] + SIDES[sides]) * self.cell
        return ends.reshape(-1, 4)


def occupied_cells(world: World, rows: Array) -> Array:
    """The cells under the four corners of each body. Shape (n, 4); most are repeats."""
    corners = _CORNERS * world.radius[rows, None, None]
    return Grid.of(world).cell_at(world.position[rows, None] + corners)
