"""A simulation's slots, which limit how many agents may run a branch at once.

Each admits at most N agents under one name. Those who have waited longest are let in first.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from bt_ai.chance import site_key
from bt_ai.declarations.columns import Column
from bt_ai.declarations.types import EntityRef
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.plain import show
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch

HELD = -1
"""In a slot's column. A number above 0 is the tick since which its agent has been asking."""


def column_of(name: str) -> str:
    return f"slot {name}"


def per_column(name: str) -> str:
    """The column that holds, as a key, the value for which each agent holds or awaits a slot."""
    return f"per slot {name}"


class Wish(NamedTuple):
    """Some agents' requests for one slot."""

    rows: Array
    limit: Array
    in_use: Array
    keys: Array


def slot_names(agents: Iterable[AgentSpec]) -> dict[str, bool]:
    """Each slot's name, and whether any of its nodes has a `per`."""
    nodes = [n for agent in agents for n in agent.live_nodes if n.type == "slot"]
    return dict.fromkeys(sorted(n.word for n in nodes), False) | {
        n.word: True for n in nodes if n.per
    }


def slot_columns(names: dict[str, bool]) -> list[Column]:
    per = [per_column(name) for name, has_per in names.items() if has_per]
    return [Column(name, 0) for name in (*map(column_of, names), *per)]


def keys_of(values: ValueBatch, count: int) -> Array:
    """Whole numbers that are equal where the values are: an entity's id, or a hash below 0."""
    if values.form == "entity":
        return np.asarray(values.data)
    if values.form == "same":
        return np.full(count, _key(values.data))
    return np.array([_key(value) for value in values.items(count, int)], np.int64)


def _key(value: Any) -> int:
    if value is None or isinstance(value, EntityRef):
        return 0 if value is None else value.id
    return -1 - site_key(repr(_comparable(value))) % 2**52


def _comparable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_comparable(item) for item in value]
    if isinstance(value, int | float):
        return value + 0.0
    if isinstance(value, EntityRef):
        return {"id": value.id}
    return str(value) if isinstance(value, str) else show(value)


def holders(world: EngineWorld, rows: Array, name: str, values: ValueBatch) -> Array:
    """For each row, how many others hold or await a slot for its value."""
    if column_of(name) not in world.table.columns:
        return np.zeros(len(rows), np.int64)
    state, has_per = world[column_of(name)], per_column(name) in world.table.columns
    theirs = world.cached(("slot keys", name), lambda: _stored_keys(world, name))
    keys = keys_of(values, len(rows)) if has_per else theirs[rows]
    taken = world.cached(("slot holders", name), lambda: np.sort(theirs[state != 0]))
    counts = taken.searchsorted(keys, "right") - taken.searchsorted(keys)
    others: Array = counts - ((state[rows] != 0) & (theirs[rows] == keys))
    return others


def _stored_keys(world: EngineWorld, name: str) -> Array:
    has_per = per_column(name) in world.table.columns
    return world[per_column(name)] if has_per else np.zeros(len(world), np.int64)


def settle(world: EngineWorld, name: str, wishes: list[Wish], resting: Array) -> None:
    """Those `resting` between thoughts keep what they have."""
    state, keys = world[column_of(name)], _stored_keys(world, name)
    before, keys_before, limit = state.copy(), keys.copy(), np.zeros(len(world))
    state[~resting] = 0
    for rows, most, in_use, wanted in wishes:
        is_asking = ~in_use & (state[rows] != HELD)
        asking = rows[is_asking]
        has_waited = (before[asking] > 0) & (keys_before[asking] == wanted[is_asking])
        state[asking] = np.where(has_waited, before[asking], world.tick)
        keys[asking] = wanted[is_asking]
        state[rows[in_use]], keys[rows[in_use]] = HELD, keys_before[rows[in_use]]
        limit[rows] = most
    keys[state == 0] = 0
    waiting = np.flatnonzero(state > 0)
    waiting = waiting[np.lexsort((state[waiting], keys[waiting]))]
    queues, held = keys[waiting], np.sort(keys[state == HELD])
    ahead = np.arange(len(waiting)) - queues.searchsorted(queues)
    ahead += held.searchsorted(queues, "right") - held.searchsorted(queues)
    # Those resting keep their place in the queue, under the limit that the others ask for.
    most = np.where(resting[waiting], limit.max(initial=0), limit[waiting])
    state[waiting[ahead < most]] = HELD
