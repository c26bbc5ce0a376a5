"""Whom an array expression is evaluated for: some agents, or each candidate of their query."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bt_ai.chance import item_key
from bt_ai.crowd.crowd import Blame, Crowd
from bt_ai.crowd.values import packed
from bt_ai.runtime.environment import Environment, Evaluate
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class Askers:
    """The agents for whom an array expression is evaluated.

    An index is a member of the crowd. An error fails only its agent.
    """

    def __init__(self, crowd: Crowd, blame: Blame) -> None:
        self.crowd, self.blame = crowd, blame

    def members(self, indices: Array) -> Array:
        return indices

    def rows(self, indices: Array) -> Array:
        return self.crowd.rows(self.members(indices))

    def item_keys(self, indices: Array) -> Any:
        """As Environment.item_key."""
        return 0

    def fail(self, indices: Array, error: Exception) -> None:
        self.crowd.fail(self.members(indices), error, self.blame)

    def for_each(self, indices: Array, run: Callable[[int], Any], spare: Any = 0) -> list[Any]:
        """`run(place in indices)` for each. One that raises, or already has, gives `spare`."""
        return self.crowd.for_each(self.members(indices), self.blame, run, spare)

    def apply(
        self, indices: Array, function: Callable[..., Any], *args: ValueBatch, spare: Any = 0
    ) -> ValueBatch:
        """A function of Python values: the slow way, which always works."""
        return self.crowd.apply(self.members(indices), self.blame, function, *args, spare=spare)

    def one_by_one(self, indices: Array, evaluate: Evaluate) -> ValueBatch:
        """An expression's form for one agent, run for each."""
        context, listed = self.crowd.context, indices.tolist()
        return packed(self.for_each(indices, lambda place: evaluate(context(listed[place]))))


class Candidates(Askers):
    """The items of a query, for which its filter and score are evaluated as arrays.

    An index is a pair of an agent who asks the query and one of its items, in order of asker.
    """

    def __init__(self, outer: Askers) -> None:
        super().__init__(outer.crowd, outer.blame)
        self.outer = outer
        self.owners: Array = np.empty(0, np.int64)
        """For each pair, the asker's index in `outer`."""
        self.keys: Array = self.owners
        self.items = ValueBatch("same", None)
        self.originals: ValueBatch = self.items
        """The items with their own Python types, which arrays do not keep."""

    def members(self, indices: Array) -> Array:
        return self.outer.members(self.owners.take(indices))

    def items_of(self, indices: Array) -> ValueBatch:
        return self.items if len(indices) == len(self.owners) else self.items.take(indices)

    def item_keys(self, indices: Array) -> Any:
        outer = self.outer.item_keys(self.owners.take(indices))
        return item_key(outer, self.keys.take(indices).astype(np.uint64))

    def one_by_one(self, indices: Array, evaluate: Evaluate) -> ValueBatch:
        members, keys = self.members(indices).tolist(), self.item_keys(indices).tolist()
        items = self.originals.take(indices).items(len(indices), self.crowd.host.entity)

        def run(place: int) -> Any:
            env: Environment = self.crowd.context(members[place])
            env.item, env.item_key = items[place], keys[place]
            try:
                return evaluate(env)
            finally:
                env.item, env.item_key = None, 0

        return packed(self.for_each(indices, run))
