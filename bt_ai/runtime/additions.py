"""What `add` nodes have given in a tick, kept until all have thought and then summed."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, MutableMapping
from typing import Any

from bt_ai.errors import TickError
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.diagnostics import suggest
from bt_ai.plain import show
from bt_ai.runtime.operations import number

Store = MutableMapping[str, Any]


class Additions:
    """The amounts that `add` nodes have given in one tick, by owner and key.

    The sum does not depend on their order.
    """

    def __init__(self) -> None:
        self.amounts: dict[tuple[Hashable, str], list[float]] = {}
        self._givers: dict[tuple[Hashable, str], tuple[int, int, NodeSpec]] = {}

    def note(self, giver: int, node: NodeSpec, owner: Hashable, amounts: dict[str, Any]) -> None:
        """A shared key has no owner."""
        for key, amount in [(key, number(amount)) for key, amount in amounts.items()]:
            place = (None, key.removeprefix("shared.")) if "." in key else (owner, key)
            self.amounts.setdefault(place, []).append(amount)
            if place not in self._givers or (giver, node.index) < self._givers[place][:2]:
                self._givers[place] = (giver, node.index, node)

    def apply(
        self, store_of: Callable[[Any], tuple[str, Store] | None], tick: int
    ) -> list[TickError]:
        """`store_of` gives an owner's name and keys, or None if it is gone."""
        errors, pending, self.amounts = [], self.amounts, {}
        for (owner, key), amounts in pending.items():
            if (found := store_of(owner)) is not None and (problem := _add(*found, key, amounts)):
                giver, index, node = self._givers[owner, key]
                message = f"{node.at}: '{node.name}' failed on tick {tick}: {problem}"
                errors.append(TickError(message, node=index, entity=giver, tick=tick))
        self._givers.clear()
        return errors


def _add(owner: str, store: Store, key: str, amounts: list[float]) -> str:
    """Returns what is wrong, if anything."""
    if key not in store:
        fix = suggest(key, store, "Give it that key under 'blackboard', with a starting value.")
        return f"{owner} has no key '{key}'. {fix}"
    if not isinstance(store[key], int | float):
        return f"'{key}' of {owner} is {show(store[key])}, not a number. Start it at 0."
    is_exact = all(isinstance(amount, int) for amount in amounts)
    is_tame = all(abs(amount) < 1e300 for amount in amounts)  # fsum raises at infinities
    store[key] += math.fsum(amounts) if is_tame and not is_exact else sum(sorted(amounts))
    return ""
