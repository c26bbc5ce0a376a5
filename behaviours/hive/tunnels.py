"""Shortest ways from tile to tile through a cave's air."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from bt_ai.packs import Array

_ROCK_COST = 10_000  # dear but not barred, so that there is a way out of rock or a sealed chamber
_OPEN_COST = 3  # so that one who wakes on the way has a surface near by
_GOALS_KEPT = 512


class Tunnels:
    """Finds ways through the air that mostly follow the walls. Tiles are numbered row by row."""

    def __init__(self, is_rock: Array) -> None:
        self._is_rock = is_rock
        self._steps_to = functools.lru_cache(_GOALS_KEPT)(self._search)

    def next_tiles(self, tiles: Array, goals: Array) -> Array:
        """The tile after each of these on the way to its goal, or the goal if it is there."""
        pairs = zip(tiles.tolist(), goals.tolist(), strict=True)
        return np.array([self._steps_to(goal).item(tile) for tile, goal in pairs])

    def _search(self, goal: int) -> Array:
        from scipy.sparse.csgraph import dijkstra

        steps: Array = dijkstra(self._graph, False, goal, return_predecessors=True)[1]
        steps[goal] = goal
        return steps

    @functools.cached_property
    def _graph(self) -> Any:
        from scipy.ndimage import binary_dilation
        from scipy.sparse import csr_matrix

        is_by_wall = binary_dilation(self._is_rock, np.ones((3, 3), bool))
        cost = np.where(self._is_rock, _ROCK_COST, np.where(is_by_wall, 1, _OPEN_COST)).ravel()
        tiles = np.arange(len(cost), dtype=np.int32).reshape(self._is_rock.shape)
        starts = np.append(tiles[:, :-1], tiles[:-1])
        ends = np.append(tiles[:, 1:], tiles[1:])
        return csr_matrix((cost[starts] + cost[ends], (starts, ends)), shape=(len(cost),) * 2)
