"""The body field `turn_smoothing`, which eases a body into and out of its turns.

Without it a body makes up the whole of a small turn in one tick, so each flicker in its steering,
such as a neighbour crossing the edge of its view, shows as a twitch. With it the rate of turning
follows the angle that is left, and itself changes only gradually: a damped spring.
"""

from __future__ import annotations

import numpy as np

from bt_ai.declarations.columns import SMOOTHED_TURN
from bt_ai.world.geometry import DEGREE, TINY, Array
from bt_ai.world.world import World

TURN = SMOOTHED_TURN.name
_STIFFNESS = 3
"""At 4 the spring never overshoots. A little less overshoots by under 1%, and filters more."""


def ease_vehicles(
    world: World, rows: Array | slice, off_course: Array, speed: Array
) -> tuple[Array, Array]:
    """The degrees that each turns in this tick, and the speed that it asks for.

    It slows while it is off course, or the lag would make it orbit its target. An order to `face`
    is obeyed as it is given.
    """
    is_eased = (world["turn_smoothing"][rows] > 0) & np.isnan(world["face"][rows])
    rate = _turning(world, rows, is_eased, off_course, world["turn_rate"][rows])
    slower = speed * np.maximum(np.cos(off_course * DEGREE), 0)
    return np.where(is_eased, rate * world.dt, off_course), np.where(is_eased, slower, speed)


def ease_free(
    world: World, rows: Array | slice, velocity: Array, wish: Array, change: Array
) -> Array:
    """The change of velocity that each asks for. Vectors are complex numbers.

    Only the sideways part is eased, so a body starts, stops and backs up as it would without.
    """
    speed = np.abs(velocity)
    is_eased = (world["turn_smoothing"][rows] > 0) & (speed > 1e-9)
    speed = np.maximum(speed, TINY)
    ahead = velocity * (1 / speed)
    asked = wish * ahead.conj()
    size = np.abs(asked)
    off_course = asked.imag / (np.maximum(size, speed) * DEGREE)
    # Braking only beyond about 50 degrees, or those who match each other's velocity would stall.
    forward = np.minimum(np.maximum(1.5 * asked.real, -size), size)
    sideways = speed * (DEGREE * world.dt)  # the change that turns it by a degree a second
    asked.imag = sideways * _turning(world, rows, is_eased, off_course, change / sideways)
    asked.real = np.minimum(np.maximum(forward - speed, -change), change)
    return np.where(is_eased, asked * ahead, wish - velocity)


def _turning(
    world: World, rows: Array | slice, is_eased: Array, off_course: Array, most: Array
) -> Array:
    """Moves each one's rate of turning on by a tick, and returns it."""
    pace, rate = 1 / world.turn_time(rows), world[TURN][rows]
    wanted = np.minimum(np.maximum(off_course * pace, -most), most)
    share = np.minimum(pace * (_STIFFNESS * world.dt), 1)
    eased: Array = (rate + (wanted - rate) * share) * is_eased
    world[TURN][rows] = eased
    return eased
