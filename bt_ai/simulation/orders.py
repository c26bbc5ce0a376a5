"""The orders that one archetype gave in a tick, from single agents or from the crowd engine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from bt_ai.batches import SLOT as SLOT
from bt_ai.batches import Order as Order
from bt_ai.batches import OrderBatch as OrderBatch
from bt_ai.batches import orders_of
from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.runtime.context import Context
from bt_ai.simulation.senses import FEW_AGENTS, place_of
from bt_ai.world.geometry import HUGE, Array
from bt_ai.world.kernels import ValueBatch, objects

_ID, _NODE_AND_NAME = itemgetter(0), itemgetter(0, 1)
_new: Any = tuple.__new__
"""Makes a named tuple in a third of the time that its own constructor takes."""


class Orders:
    """What one archetype's agents have ordered, until it is carried out."""

    def __init__(self, lasting: Collection[tuple[int, str]] = ()) -> None:
        """`lasting` are the (node, order) that stand even when their branch is interrupted."""
        self.lasting = lasting
        self.batches: list[OrderBatch] = []
        self.single: list[tuple[int, int, str, dict[str, Any], bool]] = []
        """(id, node, name, arguments, starting), for the agent now thinking at the end."""

    def clear(self) -> None:
        self.batches, self.single = [], []

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        single, place = self.single, len(self.single) - 1
        while place >= 0 and single[place][0] == context.id:
            if node.index <= single[place][1] < node.end and single[place][1:3] not in self.lasting:
                del single[place]
            place -= 1

    def cut_off_all(self, node: NodeSpec, ids: Array, were_ticked: bool) -> None:
        below = range(node.index, node.end)
        if self.single:
            cut = set(ids.tolist())
            self.single = [
                o
                for o in self.single
                if o[1] not in below or o[0] not in cut or o[1:3] in self.lasting
            ]
        if were_ticked:
            kept = (
                _without(batch, ids)
                if batch.node in below and batch[:2] not in self.lasting
                else batch
                for batch in self.batches
            )
            self.batches = [batch for batch in kept if len(batch.ids)]

    def gather(self) -> list[OrderBatch]:
        """All orders as batches in tree order, whatever order the agents thought in."""
        buckets: dict[tuple[int, str], list[Any]] = {}
        for order in self.single:
            buckets.setdefault(order[1:3], []).append(order)
        for (node, name), orders in buckets.items():
            if len(orders) == 1:
                id, _, _, values, is_starting = orders[0]
                given = {key: _new(ValueBatch, ("same", value)) for key, value in values.items()}
                batch = (node, name, np.array((id,)), given, (is_starting,))
                self.batches.append(_new(OrderBatch, batch))
                continue
            for layer in _each_agent_once(sorted(orders, key=_ID)):
                ids, _, _, arguments, starting = zip(*layer, strict=True)
                given = {key: _many([each[key] for each in arguments]) for key in arguments[0]}
                self.batches.append(OrderBatch(node, name, np.array(ids), given, starting))
        self.single = []
        self.batches.sort(key=_NODE_AND_NAME)
        return self.batches

    def of(self, id: int, entity: Callable[[int], Any]) -> list[Order]:
        return orders_of(id, self.batches, entity)


def scalar_calls(
    leaf: Leaf, given: Mapping[str, ValueBatch], count: int, entity: Callable[[int], Any]
) -> list[dict[str, Any]] | None:
    """Each agent's arguments for an order's scalar form; None unless they are few and ordinary."""
    if count > FEW_AGENTS:
        return None
    calls: list[dict[str, Any]] = [{} for _ in range(count)]
    for param in leaf.params:
        form, data = given.get(param.name) or ("same", param.default)
        if form != "same" and form != "object":
            data = given[param.name].items(count, entity)
        for place, call in enumerate(calls):
            value = data if form == "same" else data[place]
            if param.type == "point":
                value = place_of(value)
                if value is None:
                    return None
            elif param.type != "number" or type(value) not in (int, float) or not abs(value) < HUGE:
                return None
            call[param.name] = value
    return calls


def _without(batch: OrderBatch, ids: Array) -> OrderBatch:
    places = np.flatnonzero(~np.isin(batch.ids, ids))
    arguments = {name: many.take(places) for name, many in batch.arguments.items()}
    starting = np.broadcast_to(batch.starting, len(batch.ids))[places]
    return batch._replace(ids=batch.ids[places], arguments=arguments, starting=starting)


def _many(values: list[Any]) -> ValueBatch:
    first = values[0]
    for value in values:
        if value is not first:
            return objects(values)
    return ValueBatch("same", first)


def _each_agent_once(orders: list[Any]) -> list[list[Any]]:
    """A user's leaf may give one order twice, and a kernel is promised distinct rows."""
    if len(set(map(_ID, orders))) == len(orders):
        return [orders]
    layers: dict[int, list[Any]] = {}
    counts: Counter[int] = Counter()
    for order in orders:
        layers.setdefault(counts[order[0]], []).append(order)
        counts[order[0]] += 1
    return list(layers.values())
