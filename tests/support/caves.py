"""Questions about a cave, answered by brute force so as not to trust the pack's own tables."""

import numpy as np

from bt_ai.packs import closest, length
from bt_ai.simulation.simulation import run_of


def world_of(sim):
    return run_of(sim).world


def in_air(walls, points):
    """A line from a point in the air to the outside crosses an odd number of walls."""
    x, y = np.reshape(points, (-1, 2)).T[:, :, None]
    x1, y1, x2, y2 = walls.T
    spans = (y1 > y) != (y2 > y)
    crossing = x1 + (y - y1) * (x2 - x1) / np.where(y1 == y2, 1, y2 - y1)
    return (spans & (crossing > x)).sum(axis=1) % 2 == 1


def height(walls, points):
    points = np.reshape(points, (-1, 2))
    return length(points - closest(walls, points)[0])


def awake_in_rock(world):
    rows = np.flatnonzero(world["present"] & ~world["asleep"])
    return world.id[rows[~in_air(world.walls, world.position[rows])]].tolist()
