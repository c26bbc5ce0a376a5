"""Sums over each entity's neighbours, which is all that flocking and crowding need of them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bt_ai.world import grid, neighbours
from bt_ai.world.bodies import Bodies
from bt_ai.world.geometry import Array, any_true, own_way, vectors

ON_TOP = 1e-12
"""The squared distance below which there is no direction from one to another."""


class NeighbourSums(NamedTuple):
    """For each asker, the count of its neighbours and sums over them."""

    count: Array  # type: ignore[assignment]
    offset: Array
    """The sum of the offsets to them."""
    velocity: Array
    separation: Array
    """Away from each that is close, by 1 / distance. Those on one spot get a way of their own."""


def neighbour_sums(
    world: Bodies,
    rows: Array,
    targets: Array,
    radius: float,
    view: float,
    close: float,
    most: int | None,
) -> NeighbourSums:
    # count, offset x and y, velocity x and y, separation x and y, and how many are on its spot
    sums = np.zeros((8, len(rows)))
    cosine = math.cos(math.radians(max(view, 0) / 2)) if view < 360 else -2.0
    ahead = world.facing(rows) if view < 360 else np.zeros((len(rows), 2))
    period, fast = world.period, world._fast()
    if fast and len(rows) and neighbours.uses_grid(targets, radius, period):
        most = most or neighbours.cell_limit(len(targets))
        cells = grid.build(world.position, rows, targets, radius, period, most, fast)
        inputs = (*cells, world.velocity, ahead, radius, cosine, close, ON_TOP)
        fast.over_rows(fast.neighbour_sums, len(rows), *inputs, sums)
    else:
        speeds = np.ascontiguousarray(world.velocity.T)
        for block in neighbours.blocks(world, rows, targets, radius, most):
            _add_block(sums, block, speeds, ahead, cosine, close)
    separation = vectors(sums[5], sums[6])
    if (stuck := sums[7].nonzero()[0]).size:
        separation[stuck] += own_way(world.id[rows[stuck]]) * 1e3
    offset, velocity = vectors(sums[1], sums[2]), vectors(sums[3], sums[4])
    return NeighbourSums(sums[0].astype(np.int64), offset, velocity, separation)


def _add_block(
    sums: Array, block: tuple[Array, ...], speeds: Array, ahead: Array, cosine: float, close: float
) -> None:
    askers, who, other, dx, dy, squared = block
    if cosine > -1:
        forward = dx * ahead[askers, 0].take(who) + dy * ahead[askers, 1].take(who)
        seen = (forward >= cosine * np.sqrt(squared)).nonzero()[0]
        who, other, dx, dy, squared = (part.take(seen) for part in (who, other, dx, dy, squared))
    count, near = len(askers), (squared < close * close).nonzero()[0]
    parts = (None, dx, dy, speeds[0].take(other), speeds[1].take(other))
    for line, values in enumerate(parts):
        sums[line][askers] = np.bincount(who, values, count)
    if not len(near):
        return
    who, squared = who.take(near), squared.take(near)
    share, is_on_top = -1 / np.maximum(squared, ON_TOP), squared < ON_TOP
    if any_true(is_on_top):
        share[is_on_top] = 0.0
        sums[7][askers] = np.bincount(who, is_on_top, count)
    sums[5][askers] = np.bincount(who, dx.take(near) * share, count)
    sums[6][askers] = np.bincount(who, dy.take(near) * share, count)
