"""A simulation's slots, which limit how many agents may run a branch at once.

Each admits at most N agents under one name. Those who have waited longest are let in first.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from bt_ai.batches import FewOrders, OrderBatch, as_batch
from bt_ai.chance import site_key
from bt_ai.declarations.columns import Column
from bt_ai.declarations.types import EntityRef
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.plain import show
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, as_array

FEW_ENTITIES = 40
HELD = -1
"""In a slot's column. A number above 0 is the tick since which its agent has been asking."""


def column_of(name: str) -> str:
    return f"slot {name}"


def per_column(name: str) -> str:
    """The column that holds, as a key, the value for which each agent holds or awaits a slot."""
    return f"per slot {name}"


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


def settle(
    world: EngineWorld, name: str, wishes: Sequence[OrderBatch | FewOrders], resting: Array | None
) -> None:
    """`wishes` are the orders that ask for it. Those `resting` between thoughts keep theirs."""
    few = [each for each in wishes if isinstance(each, FewOrders)]
    if len(few) == len(wishes) and len(world) <= FEW_ENTITIES:
        _settle_few(world, name, few, [] if resting is None else resting.nonzero()[0].tolist())
        return
    resting = np.zeros(len(world), bool) if resting is None else resting
    state, keys = world[column_of(name)], _stored_keys(world, name)
    before, keys_before, limit = state.copy(), keys.copy(), np.zeros(len(world))
    state[~resting] = 0
    for batch in map(as_batch, wishes):
        rows, given = world.rows_of(batch.ids), batch.arguments
        most = as_array(world, "number", given["limit"], len(rows))
        in_use = as_array(world, "flag", given["in_use"], len(rows))
        wanted = keys_of(given["per"], len(rows))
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


def _settle_few(world: EngineWorld, name: str, wishes: list[FewOrders], resting: list[int]) -> None:
    """The same in plain Python."""
    state, keys = world[column_of(name)], _stored_keys(world, name)
    before = list(zip(state.tolist(), keys.tolist(), strict=True))
    now = {row: before[row] for row in resting if before[row][0]}
    limits: dict[int, float] = {}
    for id, _, _, given, _ in chain.from_iterable(each.orders for each in wishes):
        row = int(world.rows_of(id))
        (since, key), limits[row] = before[row], given["limit"]
        if given["in_use"]:
            now[row] = HELD, key
        elif row not in now or now[row][0] != HELD:
            wanted = _key(given["per"])
            now[row] = since if since > 0 and key == wanted else world.tick, wanted
    most = math.nan if any(map(math.isnan, limits.values())) else max(0, 0, *limits.values())
    state.fill(0)
    keys.fill(0)
    ahead: list[int] = []
    for since, row, key in sorted((since, row, key) for row, (since, key) in now.items()):
        state[row], keys[row] = HELD if ahead.count(key) < limits.get(row, most) else since, key
        ahead.append(key)
