"""The orders that one archetype gave in a tick, from single agents or from the crowd engine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from bt_ai.batches import SLOT as SLOT
from bt_ai.batches import FewOrders as FewOrders
from bt_ai.batches import Order as Order
from bt_ai.batches import OrderBatch as OrderBatch
from bt_ai.batches import SingleOrder, orders_of
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.runtime.context import Context
from bt_ai.simulation import scalar_forms
from bt_ai.world.geometry import Array

_ID, _NODE, _NAME, _NODE_AND_NAME = itemgetter(0), itemgetter(1), itemgetter(2), itemgetter(0, 1)
_new: Any = tuple.__new__
"""Makes a named tuple in a third of the time that its own constructor takes."""


class Orders:
    """What one archetype's agents have ordered, until it is carried out."""

    def __init__(self, lasting: Collection[tuple[int, str]] = ()) -> None:
        """`lasting` are the (node, order) that stand even when their branch is interrupted."""
        self.lasting = lasting
        self.grouped: list[Any] = []
        """An OrderBatch or a FewOrders for each node and order."""
        self.single: list[SingleOrder] = []
        """Not yet grouped. Those of the agent now thinking are at the end."""

    def clear(self) -> None:
        self.grouped, self.single = [], []

    @property
    def batches(self) -> list[OrderBatch]:
        """All that have been gathered, as arrays."""
        for place, group in enumerate(self.grouped):
            if type(group) is FewOrders:
                self.grouped[place] = group.as_batch()
        return self.grouped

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
        if were_ticked and any(batch.node in below for batch in self.grouped):
            kept = (
                _without(batch, ids)
                if batch.node in below and batch[:2] not in self.lasting
                else batch
                for batch in self.grouped
            )
            self.grouped = [batch for batch in kept if len(batch.ids)]

    def gather(self, scalar: Collection[str] = ()) -> list[OrderBatch | FewOrders]:
        """All orders in tree order, whatever order the agents thought in.

        Only wishes for slots, and the orders named in `scalar`, may be left as FewOrders.
        """
        single, grouped, self.single = self.single, self.grouped, []
        has_batches = bool(grouped)
        single.sort(key=_NODE)
        for node, given in groupby(single, _NODE):
            orders = list(given)
            for layer in _layers(orders) if len(orders) > 1 else (orders,):
                name = layer[0][2]
                few = _new(FewOrders, (node, name, layer))
                is_few = (name in scalar or name == SLOT) and len(layer) <= scalar_forms.FEW_AGENTS
                grouped.append(few if is_few else few.as_batch())
        if has_batches:
            grouped.sort(key=_NODE_AND_NAME)
        return grouped

    def of(self, id: int, entity: Callable[[int], Any]) -> list[Order]:
        return orders_of(id, self.batches, entity)


def one_by_one(batch: OrderBatch, entity: Callable[[int], Any]) -> list[SingleOrder]:
    count, names = len(batch.ids), list(batch.arguments)
    columns = [many.items(count, entity) for many in batch.arguments.values()]
    starting = np.asarray(batch.starting).tolist()
    starting = starting if isinstance(starting, list) else [starting] * count
    return [
        (id, batch.node, batch.name, dict(zip(names, values, strict=True)), is_starting)
        for id, is_starting, *values in zip(batch.ids.tolist(), starting, *columns, strict=True)
    ]


def _without(batch: OrderBatch, ids: Array) -> OrderBatch:
    places = np.flatnonzero(~np.isin(batch.ids, ids))
    arguments = {name: many.take(places) for name, many in batch.arguments.items()}
    starting = np.broadcast_to(batch.starting, len(batch.ids))[places]
    return batch._replace(ids=batch.ids[places], arguments=arguments, starting=starting)


def _layers(orders: list[SingleOrder]) -> list[list[SingleOrder]]:
    """One node's orders by name, in order of id.

    A user's leaf may give several, or one twice, and a kernel is promised distinct rows.
    """
    orders.sort(key=_ID)
    if len(set(map(_NAME, orders))) == 1 and len(set(map(_ID, orders))) == len(orders):
        return [orders]
    layers: dict[tuple[str, int], list[SingleOrder]] = {}
    counts: Counter[tuple[str, int]] = Counter()
    for order in orders:
        id, _, name = order[:3]
        layers.setdefault((name, counts[name, id]), []).append(order)
        counts[name, id] += 1
    return [layers[key] for key in sorted(layers)]
