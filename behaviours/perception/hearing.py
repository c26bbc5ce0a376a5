"""Noises, and who hears them."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt_ai.packs import Array, Numbers, World, within_reach

from . import records
from .declaration import pack

NOISES = "perception.noises"
"""The key in `world.state` of the latest noises, for drawing: x, y, reach, time and maker."""
RIPPLE_TIME = 0.5


@pack.order(instant=True)
def make_noise(world: World, rows: Array, loudness: Numbers = 1, value: Any = None) -> None:
    """Succeed, and send the message `noise` to each other within its `hearing` times `loudness`.

    Walls do not stop it.
    """
    rows, loudness = rows[loudness > 0], loudness[loudness > 0]
    has_tree = np.array([each.has_tree for each in world.templates], bool).take(world["breed"])
    listeners = np.flatnonzero(has_tree & world["present"] & (world["hearing"] > 0))
    if not len(rows) or not len(listeners):
        return
    extent = np.zeros(len(world))
    extent[rows] = loudness * world["hearing"][listeners].max() * (1 + 1e-9)
    near = within_reach(world, rows, listeners, extent)
    near = near.where(near.distance <= world["hearing"][near.other] * loudness[near.who])
    order = np.lexsort((near.other, near.who))
    makers, hearers = rows[near.who[order]], near.other[order]
    world.send("noise", hearers, value, world.id[makers])
    heard = records.made(world, world.id[hearers], world.id[makers], world.position[makers], False)
    world.state[records.HEARD] = np.concatenate([records.table(world, records.HEARD), heard])
    _add_ripples(world, rows, extent)


def _add_ripples(world: World, rows: Array, reach: Array) -> None:
    """One at a time for each maker, or gunfire would hide the game."""
    shown = world.state.get(NOISES, np.empty((0, 5)))
    shown = shown[shown[:, 3] > world.time - RIPPLE_TIME]
    makers = set(shown[:, 4].tolist())
    rows = rows.compress([id not in makers for id in world.id[rows].tolist()])
    new = [world.position[rows], reach[rows], np.full(len(rows), world.time), world.id[rows]]
    world.state[NOISES] = np.concatenate([shown, np.column_stack(new)])
