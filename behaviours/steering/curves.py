"""The leaf `meander`, a way of roaming that has no noise in it."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, World, direction, scaled, steer

from .declaration import pack

_GOLDEN = (5**0.5 - 1) / 2


@pack.order()
def meander(
    world: World,
    rows: Array,
    speed: Numbers = 0.5,
    sway: Numbers = 40,
    period: Numbers = 6,
    weight: Numbers = 1,
) -> None:
    """Roam in long curves, left and then right about once a `period` of seconds. Keeps running.

    It turns at up to `sway` degrees a second. Unlike `wander` it has no noise, so never twitches.
    """
    # Two waves that never fall into step, at a pace and a phase of each one's own.
    own = world.id[rows] * _GOLDEN
    own -= np.floor(own)
    phase = 2 * np.pi * (world.time / np.maximum(period, 1e-9) * (0.75 + own / 2) + 7 * own)
    rate = sway * (np.sin(phase) + np.sin(_GOLDEN * phase)) / 2
    aim = world.heading[rows] + rate * np.maximum(world.turn_time(rows), world.think_time(rows))
    steer(world, rows, scaled(direction(aim), speed * world["max_speed"][rows]), weight)
