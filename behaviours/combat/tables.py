"""The pack's tables in `world.state`, and the search for the bodies near some points."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import ArrayLike

from bt_ai.packs import Array, World, length

_ALL_PAIRS_UP_TO = 20_000


def table(world: World, key: str, width: int) -> Array:
    rows: Array = world.state[key] if key in world.state else np.empty((0, width))
    return rows


def append(world: World, key: str, *columns: ArrayLike) -> None:
    """Adds rows. The first column is an array, and any other may be one number for all."""
    count = np.shape(columns[0])[0]
    new = np.column_stack([each if np.ndim(each) else np.full(count, each) for each in columns])
    world.state[key] = np.concatenate([table(world, key, new.shape[1]), new])


def shortest_offsets(world: World, offsets: Array) -> Array:
    """Each the short way round, if the edges wrap."""
    if world.edges == "wrap":
        offsets = offsets - world.size * np.rint(offsets / world.size)
    return offsets


def is_barrier(world: World) -> Array:
    """For each row, whether it is an obstacle or a door, which rays meet as they meet walls."""
    found: Array = world["door_form"] > 0 if "door_form" in world else np.zeros(len(world), bool)
    found[world.rows("obstacle")] = True
    return found


def is_target(world: World) -> Array:
    """For each row, whether shots and blasts hit it: it is solid, or has health."""
    found: Array = world["present"] & (world["solid"] | (world["max_health"] < np.inf))
    return found


def are_spared(world: World, rows: Array, attackers: Array, teams: Array) -> Array:
    """Whether each row is its attacker, given by id, or on that one's team."""
    spared: Array = (world.id[rows] == attackers) | ((world["team"][rows] == teams) & (teams != 0))
    return spared


def near_points(world: World, points: Array, reach: Array, rows: Array) -> tuple[Array, Array]:
    """Pairs of an index into `points` and a row within its reach, in order of both."""
    if len(points) * len(rows) <= _ALL_PAIRS_UP_TO:
        who, others = np.arange(len(points)).repeat(len(rows)), np.tile(rows, len(points))
    else:
        from scipy.spatial import KDTree

        period = world.period
        places, centres = (
            each if period is None else each % period % period
            for each in (world.position[rows], points)
        )
        tree = KDTree(places, boxsize=period, balanced_tree=False)
        lists = tree.query_ball_point(centres, reach * (1 + 1e-9) + 1e-6, return_sorted=True)
        who = np.arange(len(points)).repeat([len(each) for each in lists])
        others = rows[np.fromiter(itertools.chain.from_iterable(lists), np.int64, len(who))]
    is_near = length(shortest_offsets(world, world.position[others] - points[who])) <= reach[who]
    return who[is_near], others[is_near]
