"""A fish's three mental states: hunger, libido and fear, each from 0 to 1."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import Array, Kind, Numbers, World

from ..flocking.perception import pairs_in_view
from .declaration import pack


def _one_hunger(world: World, row: int) -> float:
    stomach, appetite = world["stomach"].item(row), world["appetite"].item(row)
    if not 0 < appetite < math.inf:
        return float(hunger(world, np.array([row]))[0])
    return max(float(1 - stomach / appetite), 0.0)


@pack.sense(scalar=_one_hunger)
def hunger(world: World, rows: Array) -> Numbers:
    """0 when its stomach holds its whole `appetite`, and 1 when it is empty."""
    return np.maximum(1 - world["stomach"][rows] / world["appetite"][rows], 0)


@pack.sense
def libido(world: World, rows: Array) -> Numbers:
    """Rises to 1 with the time since it last mated, and is held down by hunger."""
    return np.minimum(world["desire"][rows], 1) * (1 - hunger(world, rows))


@pack.sense
def fear(
    world: World,
    rows: Array,
    kind: Kind,
    near: float = 50,
    within: float = math.inf,
    view: float = 360,
) -> Numbers:
    """The sum of `near` / distance over all of a kind in range and in view, up to 1."""
    seen = pairs_in_view(world, rows, kind, within, view)
    return np.minimum(seen.sum(near / np.maximum(seen.distance, max(near, 1e-9))), 1)


@pack.system("rules")
def grow_hungry_and_eager(world: World) -> None:
    digested = world["appetite"] / world["digestion_time"] * world.dt
    world["stomach"][...] = np.maximum(world["stomach"] - digested, 0)
    world["desire"][...] = np.minimum(world["desire"] + world.dt / world["desire_time"], 1)
