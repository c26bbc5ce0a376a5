"""The default engine and the reference: a py_trees tree for each agent."""

from __future__ import annotations

import copy
from collections.abc import Callable, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.errors import TickError
from bt_ai.runtime.mind import Forced, Mind
from bt_ai.runtime.minds import gather, scatter, swap, tabulate
from bt_ai.runtime.state import TreeState
from bt_ai.runtime.trace import OUTCOMES, Trace, TraceTable
from bt_ai.world.geometry import Array

if TYPE_CHECKING:
    from bt_ai.simulation.group import Group


class PyTreesEngine:
    def __init__(self, group: Group) -> None:
        self._group = group
        self.minds: dict[int, Mind] = {}
        self.seconds: list[float] | None = None
        self.reorder: Callable[[list[Any]], None] | None = None
        """Shuffles the thinkers in place, for showing that their order does not matter."""

    def add(self, ids: Array) -> None:
        group = self._group
        for id in ids.tolist():
            entity, blackboard = group.entity(id), copy.deepcopy(dict(group.spec.blackboard))
            self.minds[id] = Mind(group.program, group, entity, id, blackboard, entity)

    def remove(self, ids: Array) -> list[TickError]:
        errors = self.stop(ids)
        for id in ids.tolist():
            del self.minds[id]
        return errors

    def stop(self, ids: Array) -> list[TickError]:
        errors = []
        for id in ids.tolist():
            try:
                self._group.thinker = self.minds[id]
                self.minds[id].stop()
            except TickError as error:
                errors.append(error)
        self._group.thinker = self._group.anyone
        return errors

    def think(self) -> tuple[Any, list[TickError]]:
        group, errors = self._group, []
        minds = [self.minds[id] for id in group.ids.tolist()]
        turns = list(enumerate(minds))
        if self.reorder is not None:
            self.reorder(turns)
        for place, mind in turns:
            mind.place, mind.seconds, group.thinker = place, self.seconds, mind
            try:
                mind.tick()
            except TickError as error:
                errors.append(error)
        return [mind.branch for mind in minds], sorted(errors, key=lambda error: error.entity)

    def blackboard(self, id: int) -> MutableMapping[str, Any]:
        return self.minds[id].blackboard

    def values(self, key: str, ids: Array | None = None) -> Any:
        return [self.minds[id].blackboard.get(key) for id in (self.minds if ids is None else ids)]

    def outcomes(self, node: int) -> dict[int, Array]:
        found: dict[int, list[int]] = {outcome: [] for outcome in range(len(OUTCOMES))}
        for mind in self.minds.values():
            for index, outcome in mind.trace.steps if mind.trace.tick == mind.clock.tick else ():
                if index == node:
                    found[outcome].append(mind.id)
        return {outcome: np.array(ids, np.int64) for outcome, ids in found.items()}

    def running(self, id: int) -> list[int]:
        return self.minds[id].running()

    def trace(self, id: int) -> Trace:
        return self.minds[id].trace

    def traces(self, ids: Array) -> list[Trace]:
        return [self.minds[id].trace for id in ids]

    def table(self, ids: Array) -> TraceTable:
        return tabulate([self.minds[id] for id in ids.tolist()])

    def force(self, id: int, node: int, result: Forced | None) -> None:
        self.minds[id].force(node, result)

    def save(self) -> TreeState:
        minds = list(self.minds.values())
        keys = dict.fromkeys(
            [*self._group.spec.blackboard, *(k for m in minds for k in m.blackboard)]
        )
        blackboards = {key: [mind.blackboard.get(key) for mind in minds] for key in keys}
        return TreeState(list(self.minds), gather(minds), blackboards)

    def load(self, state: TreeState) -> None:
        self.minds = {}
        self.add(state.ids)
        for key, values in state.blackboards.items():
            for mind, value in zip(self.minds.values(), values, strict=True):
                mind.blackboard[key] = value
        scatter(list(self.minds.values()), state.nodes)

    def swap(self) -> None:
        for mind in self.minds.values():
            for key, value in self._group.spec.blackboard.items():
                mind.blackboard.setdefault(key, copy.deepcopy(value))
            self._group.thinker = mind
            swap(mind, self._group.program)
