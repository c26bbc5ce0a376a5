"""Orders that make motion smooth, for mixing with others by weight."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, World, direction, scaled, steer

from .declaration import pack

_GOLDEN = (5**0.5 - 1) / 2


@pack.order()
def hold_course(world: World, rows: Array, seconds: Numbers = 0.5) -> None:
    """Resist change, so that the moves beside it turn it in curves, not jerks. Keeps running.

    Moves whose weights add up to 1 then take about `seconds` to have their way.
    """
    steer(world, rows, world.velocity[rows], seconds / world.think_time(rows))


@pack.order()
def meander(
    world: World,
    rows: Array,
    speed: Numbers = 0.5,
    sway: Numbers = 20,
    period: Numbers = 6,
    weight: Numbers = 1,
) -> None:
    """Aim up to `sway` degrees left and then right, about once a `period`. Keeps running.

    Unlike `wander` it never twitches. Put `hold_course` beside it, or it turns as hard as it can.
    """
    # Two waves that never fall into step, at a pace and a phase of each one's own.
    own = (world.id[rows] * _GOLDEN) % 1
    phase = 2 * np.pi * (world.time / np.maximum(period, 1e-9) * (0.75 + own / 2) + 7 * own)
    aim = world.heading[rows] + sway * (np.sin(phase) + np.sin(_GOLDEN * phase)) / 2
    steer(world, rows, scaled(direction(aim), speed * world["max_speed"][rows]), weight)
