"""Slots: at most N agents under one name. Those who have waited longest are let in first."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from bt_ai.declarations.columns import Column
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.world.geometry import Array
from bt_ai.world.world import World

HELD = -1
"""In a slot's column. A number above 0 is the tick since which its agent has been asking."""


def column_of(name: str) -> str:
    return f"slot {name}"


def slot_columns(agents: Iterable[AgentSpec]) -> list[Column]:
    names = {node.word for agent in agents for node in agent.nodes if node.type == "slot"}
    return [Column(column_of(name), 0) for name in sorted(names)]


def settle(
    world: World, column: str, wishes: list[tuple[Array, Array, Array]], resting: Array
) -> None:
    """`wishes` are (rows, limit, in use). Those `resting` between thoughts keep what they have."""
    state = world[column]
    before, limit = state.copy(), np.zeros(len(world))
    state[~resting] = 0
    for rows, most, in_use in wishes:
        asking = rows[~in_use & (state[rows] != HELD)]
        state[asking] = np.where(before[asking] > 0, before[asking], world.tick)
        state[rows[in_use]] = HELD
        limit[rows] = most
    waiting = np.flatnonzero(state > 0)
    waiting = waiting[state[waiting].argsort(kind="stable")]
    held = np.count_nonzero(state == HELD)
    # Those resting keep their place in the queue, under the limit that the others ask for.
    most = np.where(resting[waiting], limit.max(initial=0), limit[waiting])
    state[waiting[held + np.arange(len(waiting)) < most]] = HELD
