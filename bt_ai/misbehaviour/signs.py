"""The signs of misbehaviour in a few seconds of agents' tracks, as pure functions of arrays.

Each array has a row for each tick and a column for each agent.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bt_ai.batches import Array

WINDOW_SECONDS = 3
"""How much of a track is judged at once. A new window ends at each whole second."""
ASLEEP = 2**14
"""Stands for sleep among the numbers of branches."""
DITHER_SWITCHES, DITHER_STAY = 6, 0.25
"""It dithers if it switches to and fro this often, never staying longer than this many seconds."""
JITTER_SWING, JITTER_RATE = 3.0, 4
"""It jitters if its heading swings back by this many degrees, this many times a second."""
_STUCK_SHARE = 0.1


class Switching(NamedTuple):
    """A spell of dithering: its first and last rows, its two branches, and how many switches."""

    start: int
    end: int
    between: tuple[int, int]
    switches: int


def period_of(rate: float) -> int:
    """The ticks from the end of one window to the end of the next."""
    return max(4, round(rate))


def stuck(
    positions: Array, wishes: Array, radius: Array, seconds: float, reach: Array | float = np.inf
) -> tuple[Array, Array, Array]:
    """Who kept asking to go one way and got nowhere; how far each asked to go; and how far it went.

    `wishes` are velocities, and `reach` is how far each body could go in that time.
    """
    asked = np.minimum(np.hypot(*wishes.mean(axis=0).T) * seconds, reach)
    went = np.hypot(*(positions.max(axis=0) - positions.min(axis=0)).T)
    size = np.maximum(radius, 1)
    # One that has only just begun to try, or has just given up, is not stuck.
    always_tries = wishes.any(axis=2).mean(axis=0) >= 0.9
    return (
        always_tries & (asked > size) & (went < np.minimum(size, _STUCK_SHARE * asked)),
        asked,
        went,
    )


def reversals(headings: Array) -> Array:
    """How often each one's turning reversed, counting only between swings large enough to see."""
    turns = np.diff(headings, axis=0).T
    turns -= 360 * np.rint(turns / 360)
    is_turning = np.abs(turns) > 1e-3
    who, turned = np.arange(len(turns)).repeat(is_turning.sum(axis=1)), turns[is_turning]
    if not len(who):
        return np.zeros(len(turns), int)
    is_left = turned < 0
    starts = np.flatnonzero(np.r_[True, (who[1:] != who[:-1]) | (is_left[1:] != is_left[:-1])])
    is_seen, whose = np.abs(np.add.reduceat(turned, starts)) >= JITTER_SWING, who[starts]
    counted = is_seen[1:] & is_seen[:-1] & (whose[1:] == whose[:-1])
    return np.bincount(whose[1:][counted], minlength=len(turns))


def jittering(headings: Array, branches: Array, seconds: float) -> Array:
    """The reversals a second of each who jitters within one branch, and 0 for the others."""
    is_steady = (branches == branches[-1]).all(axis=0) & (branches[-1] != ASLEEP)
    # A rough count rules most agents out quickly. Crossing 0 degrees upsets it, so half will do.
    is_rising = headings[1:] > headings[:-1]
    flips = np.count_nonzero(is_rising[1:] != is_rising[:-1], axis=0)
    likely = np.flatnonzero(is_steady & (2 * flips >= JITTER_RATE * seconds))
    rates = np.zeros(len(flips))
    rates[likely] = reversals(headings.T[likely].T) / seconds
    return np.where(rates >= JITTER_RATE, rates, 0)


def may_dither(branches: Array) -> Array:
    """The columns that switch often enough to be worth a closer look."""
    return np.flatnonzero(
        np.count_nonzero(branches[1:] != branches[:-1], axis=0) >= DITHER_SWITCHES
    )


def dithering(branches: Array, rate: float) -> list[Switching]:
    """The spells in one agent's track. Branch -1, which is none, takes no part in one."""
    switches = np.flatnonzero(branches[1:] != branches[:-1]) + 1
    left, entered = branches[switches - 1], branches[switches]
    # Each is a switch straight back to the branch that the one before it had left.
    is_back = (entered[1:] == left[:-1]) & (np.minimum(left[1:], entered[1:]) >= 0)
    is_back &= np.diff(switches) <= max(2, DITHER_STAY * rate)
    ends = np.flatnonzero(np.diff(is_back, prepend=False, append=False)).reshape(-1, 2)
    return [
        Switching(
            switches.item(start),
            switches.item(end),
            (left.item(start), entered.item(start)),
            end - start + 1,
        )
        for start, end in ends[ends[:, 1] - ends[:, 0] + 1 >= DITHER_SWITCHES].tolist()
    ]
