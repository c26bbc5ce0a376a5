"""Reynolds' prioritised acceleration allocation.

Orders are carried out in tree order, and each adds to the `steer` columns. Emptying those columns
between urges therefore yields the requests one by one, the steering pack's moves included.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bt_ai.packs import Array, Flags, World, any_true, length, scaled, steer

from .declaration import pack


@pack.order(claims="budget")
def prioritise(world: World, rows: Array, enabled: Flags = True) -> None:
    """Serve the urges beside it in tree order, not by their average. Put it first. Keeps running.

    Each urge asks for an acceleration: its weight times the change of velocity that it wants. Once
    their sizes add up to the body's acceleration, the last is cut short and the rest get nothing.
    Steering moves with no flocking urge between them make one request.
    """
    rows = rows[enabled]
    world["budgeted"][rows] = True
    world["budget_left"][rows] = world["acceleration"][rows] / world["mass"][rows]


def request(world: World, rows: Array, velocity: Array, weight: Any) -> None:
    """As `steer`, but a request of its own for those who prioritise."""
    if not any_true(world["budgeted"]):
        steer(world, rows, velocity, weight)
        return
    budgeted = rows[world["budgeted"][rows]]
    _grant(world, budgeted)
    steer(world, rows, velocity, weight)
    _grant(world, budgeted)


def _grant(world: World, rows: Array) -> None:
    if not len(rows):
        return
    asked = world["steer"][rows] - world.velocity[rows] * world["steer_weight"][rows, None]
    size = length(asked)
    allowed = np.minimum(size, world["budget_left"][rows])
    world["budget_granted"][rows] += asked * (allowed / np.maximum(size, 1e-12))[:, None]
    world["budget_left"][rows] -= allowed
    world["steer"][rows], world["steer_weight"][rows] = 0, 0


@pack.system("steering")
def spend_budgets(world: World) -> None:
    rows = world["budgeted"].nonzero()[0]
    if len(rows):
        # One who did not think in this tick has no budget left, and so keeps its acceleration.
        _grant(world, rows)
        change = scaled(world["budget_granted"][rows], world.turn_time(rows))
        steer(world, rows, world.velocity[rows] + change)
