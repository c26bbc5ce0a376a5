"""The cave's surfaces, with tables that answer each question about them in constant time.

Places and directions here are complex numbers, x + iy, which numpy gathers and scales fastest.
"""

from __future__ import annotations

import functools

import numpy as np

from bt_ai.packs import Array, World

from .outlines import ROCK, outlines, read_map
from .tunnels import Tunnels

_CELLS_A_TILE = 3
_WALLS_A_CELL = 5
_RAYS_AT_ONCE = 20_000
TINY = 1e-12


def plane(pairs: Array) -> Array:
    """A view of contiguous points as complex numbers."""
    return pairs.view(np.complex128)[:, 0]


def pairs(places: Array) -> Array:
    return np.ascontiguousarray(places).view(np.float64).reshape(-1, 2)


def normalised(vectors: Array) -> Array:
    result: Array = vectors * (1 / np.maximum(np.abs(vectors), TINY))
    return result


def inner(a: Array, b: Array) -> Array:
    result: Array = a.real * b.real + a.imag * b.imag
    return result


def _cross(a: Array, b: Array) -> Array:
    result: Array = a.real * b.imag - a.imag * b.real
    return result


class Cave:
    """The surfaces of a cave, with tables for finding the nearest one to a point.

    A place on a surface is a wall's number and a share of its length. A Cave is never changed.
    """

    def __init__(self, text: str, width: float, height: float) -> None:
        self._tiles = read_map(text)
        self._tile = complex(width / self._tiles.shape[1], height / self._tiles.shape[0])
        loops = [self._scaled(loop) for loop in outlines(self._tiles == ROCK)]
        numbers = np.split(np.arange(sum(map(len, loops))), np.cumsum([*map(len, loops)])[:-1])
        self.next = np.concatenate([np.roll(each, -1) for each in numbers])
        self.previous = np.concatenate([np.roll(each, 1) for each in numbers])
        self.loop = np.repeat(np.arange(len(loops)), [*map(len, loops)])
        self.start = np.concatenate(loops)
        self.span = self.start[self.next] - self.start
        self.length = np.abs(self.span)
        self.before = self.length.cumsum() - self.length
        """The length of all earlier walls."""
        self.girth = np.bincount(self.loop, self.length)
        """The length of each loop."""
        self.walls = np.hstack([pairs(self.start), pairs(self.start[self.next])])
        self.headroom = 0.48 * min(self._tile.real, self._tile.imag)
        """A body is held no further out than this, so that it fits the narrowest tunnel."""
        facing = normalised(self.span) * -1j
        self._normal = normalised(facing + facing[self.previous])
        self._normal_change = self._normal[self.next] - self._normal
        self._index_cells()
        self._tunnels = Tunnels(self._tiles == ROCK)

    def _scaled(self, places: Array) -> Array:
        scaled: Array = places.real * self._tile.real + 1j * places.imag * self._tile.imag
        return scaled

    def _index_cells(self) -> None:
        from scipy.spatial import KDTree

        self._rows, self._columns = (count * _CELLS_A_TILE for count in self._tiles.shape)
        y, x = np.indices((self._rows, self._columns)).reshape(2, -1)
        middles = self._scaled((x + 0.5 + 1j * (y + 0.5)) / _CELLS_A_TILE)
        count = min(4 * _WALLS_A_CELL, len(self.start))
        _, near = KDTree(pairs(self.start + self.span / 2)).query(pairs(middles), count)
        order = self._project(near, middles)[1].argsort(axis=1, kind="stable")
        self._near = np.take_along_axis(near, order[:, :_WALLS_A_CELL], axis=1)
        height = self.nearest(middles)[2]
        slack = abs(self._tile) / _CELLS_A_TILE
        self._clearance = height - slack / 2
        self.rock = (
            np.clip(128 - 255 * height / slack, 0, 255).astype(np.uint8).reshape(self._rows, -1)
        )
        """How much of each cell [y, x] is rock, out of 255, for drawing."""

    def _cells(self, places: Array) -> Array:
        x = np.clip(places.real * (_CELLS_A_TILE / self._tile.real), 0, self._columns - 1)
        y = np.clip(places.imag * (_CELLS_A_TILE / self._tile.imag), 0, self._rows - 1)
        cells: Array = y.astype(np.int64) * self._columns + x.astype(np.int64)
        return cells

    def _project(self, walls: Array, places: Array) -> tuple[Array, Array]:
        """For each place and each of its walls, the nearest share and the squared distance."""
        span, offset = self.span.take(walls), places[:, None] - self.start.take(walls)
        share = np.clip(inner(offset, span) / inner(span, span), 0, 1)
        offset -= span * share
        return share, inner(offset, offset)

    def at(self, wall: Array, share: Array) -> tuple[Array, Array]:
        """The place, and the normal there, which turns smoothly round each corner."""
        normal = normalised(self._normal.take(wall) + self._normal_change.take(wall) * share)
        return self.start.take(wall) + self.span.take(wall) * share, normal

    def clearance(self, places: Array) -> Array:
        """The least that each place's height above the nearest surface can be."""
        return self._clearance.take(self._cells(places))

    def nearest(self, places: Array) -> tuple[Array, Array, Array]:
        """The nearest wall and share, and the height above it, which is negative in rock."""
        walls = self._near.take(self._cells(places), axis=0)
        shares, squared = self._project(walls, places)
        best = np.arange(len(places)), squared.argmin(axis=1)
        foot, normal = self.at(walls[best], shares[best])
        height = np.copysign(np.sqrt(squared[best]), inner(places - foot, normal))
        return walls[best], shares[best], height

    def nearest_by_rays(self, places: Array, rays: int) -> tuple[Array, Array]:
        """The wall and share of the nearest hit of a fan of rays, the first of them straight down.

        Only the few nearest walls are tried. Where all rays miss those, it is the nearest place.
        """
        wall, share, _ = self.nearest(places)
        fan = 1j * np.exp(2j * np.pi * np.arange(rays) / rays)[:, None]
        step = max(1, _RAYS_AT_ONCE // rays)
        for first in range(0, len(places), step):
            part = places[first : first + step]
            walls = self._near.take(self._cells(part), axis=0)[:, None]
            span, offset = self.span[walls], self.start[walls] - part[:, None, None]
            with np.errstate(divide="ignore", invalid="ignore"):
                slant = _cross(fan, span)
                reach, along = _cross(offset, span) / slant, _cross(offset, fan) / slant
            reach[~((reach >= 0) & (along >= 0) & (along <= 1))] = np.inf
            ray, slot = np.divmod(reach.reshape(len(part), -1).argmin(axis=1), walls.shape[2])
            hit = np.flatnonzero(reach[np.arange(len(part)), ray, slot] < np.inf)
            wall[first + hit] = walls[hit, 0, slot[hit]]
            share[first + hit] = along[hit, ray[hit], slot[hit]]
        return wall, share

    def along(self, wall: Array, share: Array, distance: Array) -> tuple[Array, Array]:
        """The wall and share that lie a signed distance further on, round whatever corners."""
        wall, share = wall.copy(), share + distance / self.length.take(wall)
        over = np.flatnonzero((share < 0) | (share > 1))
        while len(over):
            old, onward = wall[over], share[over] > 1
            left = np.fmod((share[over] - onward) * self.length[old], self.girth[self.loop[old]])
            wall[over] = np.where(onward, self.next[old], self.previous[old])
            share[over] = left / self.length[wall[over]] + ~onward
            over = over[(share[over] < 0) | (share[over] > 1)]
        return wall, share

    def way_by_air(self, places: Array, goals: Array) -> Array:
        """Where each should make for next, to reach its goal without entering rock."""
        here, there = (
            np.clip(each.real / self._tile.real, 0, self._tiles.shape[1] - 1).astype(np.int64)
            + np.clip(each.imag / self._tile.imag, 0, len(self._tiles) - 1).astype(np.int64)
            * self._tiles.shape[1]
            for each in (places, goals)
        )
        step = self._tunnels.next_tiles(here, there)
        y, x = np.divmod(step, self._tiles.shape[1])
        return np.where(step == there, goals, self._scaled(x + 0.5 + 1j * (y + 0.5)))

    def scatter(self, world: World, rows: Array, marks: str) -> Array:
        """A random place for each row on the tiles with these marks. NaN if there are none."""
        y, x = np.nonzero(np.isin(self._tiles, list(marks)))
        if not len(x):
            return np.full((len(rows), 2), np.nan)
        tile = (world.random(rows, f"tile {marks}") * len(x)).astype(np.int64)
        within = world.random(rows, "across tile") + 1j * world.random(rows, "down tile")
        return pairs(self._scaled(x[tile] + 1j * y[tile] + 0.15 + 0.15j + 0.7 * within))


_cave = functools.lru_cache(maxsize=8)(Cave)


def cave_of(world: World) -> Cave:
    """The map in the rule `cave`, stretched over the world."""
    return _cave(world.rules["cave"], *world.size.tolist())
