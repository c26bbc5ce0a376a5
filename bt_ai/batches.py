"""Values and orders of many agents at once, as arrays. Engines make them, and frames keep them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from operator import is_, itemgetter
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Form = Literal["same", "number", "flag", "entity", "point", "object"]
SLOT = ""
"""The name of the order with which a `slot` node asks for its slot, or keeps it."""
SingleOrder = tuple[int, int, str, dict[str, Any], bool]
"""One agent's order: its id, the node, the order's name, its arguments, and `starting`."""


class ValueBatch(NamedTuple):
    """A value for each of some agents.

    `same` is one Python value for all. `number`, `flag`, `entity` (ids) and `point` are arrays as
    kernels know them. `object` is an array of Python values.
    """

    form: Form
    data: Any

    def take(self, places: Array) -> ValueBatch:
        return (
            self if self.form == "same" else ValueBatch(self.form, self.data.take(places, axis=0))
        )

    def item(self, place: int, entity: Callable[[int], Any]) -> Any:
        if self.form in ("same", "object"):
            return self.data if self.form == "same" else self.data[place]
        return self.take(np.array([place])).items(1, entity)[0]

    def items(self, count: int, entity: Callable[[int], Any]) -> list[Any]:
        """As the Python values that expressions use."""
        if self.form == "same":
            return [self.data] * count
        values: list[Any] = self.data.tolist()
        if self.form == "point":
            return [(x, y) if x == x and y == y else None for x, y in values]
        return [entity(id) if id else None for id in values] if self.form == "entity" else values


def objects(values: list[Any]) -> ValueBatch:
    return ValueBatch("object", np.fromiter(values, object, len(values)))


class OrderBatch(NamedTuple):
    """One order, given by one node of some agents, whose ids rise."""

    node: int
    name: str
    ids: Array
    arguments: Mapping[str, ValueBatch]
    starting: Any = False


class FewOrders(NamedTuple):
    """One order, given by one node of so few agents that it is not worth making arrays."""

    node: int
    name: str
    orders: list[SingleOrder]

    def as_batch(self) -> OrderBatch:
        if len(self.orders) == 1:
            id, _, _, values, is_starting = self.orders[0]
            given = {key: ValueBatch("same", value) for key, value in values.items()}
            return OrderBatch(self.node, self.name, np.array((id,)), given, (is_starting,))
        ids, _, _, arguments, starting = zip(*self.orders, strict=True)
        if all(map(is_, arguments, repeat(arguments[0]))):
            given = {key: ValueBatch("same", value) for key, value in arguments[0].items()}
        else:
            given = {key: _many(list(map(itemgetter(key), arguments))) for key in arguments[0]}
        return OrderBatch(self.node, self.name, np.array(ids), given, starting)


def _many(values: list[Any]) -> ValueBatch:
    is_same = all(map(is_, values, repeat(values[0])))
    return ValueBatch("same", values[0]) if is_same else objects(values)


def as_batch(orders: OrderBatch | FewOrders) -> OrderBatch:
    return orders.as_batch() if isinstance(orders, FewOrders) else orders


class Order(NamedTuple):
    """One order of one agent, with the node that gave it."""

    node: int
    name: str
    arguments: dict[str, Any]


def orders_of(
    id: int, batches: Iterable[OrderBatch | FewOrders], entity: Callable[[int], Any]
) -> list[Order]:
    found = []
    for batch in map(as_batch, batches):
        place = int(batch.ids.searchsorted(id))
        if batch.name != SLOT and place < len(batch.ids) and batch.ids[place] == id:
            arguments = {key: many.item(place, entity) for key, many in batch.arguments.items()}
            found.append(Order(batch.node, batch.name, arguments))
    return found
