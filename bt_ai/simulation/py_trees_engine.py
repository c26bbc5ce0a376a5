"""The default engine and the reference: a py_trees tree for each agent."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.errors import TickError
from bt_ai.plain import ABSENT
from bt_ai.runtime.instance import Forced, TreeInstance
from bt_ai.runtime.state import TreeState
from bt_ai.runtime.state_transfer import gather, scatter, swap, tabulate
from bt_ai.runtime.trace import OUTCOMES, Trace, TraceTable
from bt_ai.runtime.values import CONTAINERS, owned
from bt_ai.world.geometry import Array

if TYPE_CHECKING:
    from bt_ai.simulation.population import Population


class PyTreesEngine:
    def __init__(self, population: Population) -> None:
        self._population = population
        self.instances: dict[int, TreeInstance] = {}
        self.seconds: list[float] | None = None
        self.reorder: Callable[[list[Any]], None] | None = None
        """Shuffles the thinkers in place, for showing that their order does not matter."""

    def add(self, ids: Array) -> None:
        population = self._population
        for id in ids.tolist():
            entity, blackboard = (
                population.entity(id),
                copy.deepcopy(dict(population.spec.blackboard)),
            )
            self.instances[id] = TreeInstance(
                population.program, population, entity, id, blackboard, entity
            )

    def remove(self, ids: Array) -> list[TickError]:
        errors = self.stop(ids)
        for id in ids.tolist():
            del self.instances[id]
        return errors

    def stop(self, ids: Array) -> list[TickError]:
        errors = []
        for id in ids.tolist():
            try:
                self._population.thinker = self.instances[id]
                self.instances[id].stop()
            except TickError as error:
                errors.append(error)
        self._population.thinker = self._population.anyone
        return errors

    def think(self) -> tuple[Any, list[TickError]]:
        population, errors = self._population, []
        instances = [self.instances[id] for id in population.ids.tolist()]
        turns = list(enumerate(instances))
        if self.reorder is not None:
            self.reorder(turns)
        for place, instance in turns:
            instance.place, instance.seconds, population.thinker = place, self.seconds, instance
            try:
                instance.tick()
            except TickError as error:
                errors.append(error)
        return [instance.branch for instance in instances], sorted(
            errors, key=lambda error: error.entity
        )

    def blackboard(self, id: int) -> MutableMapping[str, Any]:
        return self.instances[id].blackboard

    def copy_blackboards(
        self, ids: Array, keys: Collection[str] | None
    ) -> dict[int, dict[str, Any]]:
        copies = {}
        for id in ids.tolist():
            board = self.instances[id].blackboard
            kept = dict(board) if keys is None else {k: board[k] for k in keys if k in board}
            if not CONTAINERS.isdisjoint(map(type, kept.values())):
                kept = {key: owned(value) for key, value in kept.items()}
            copies[id] = kept
        return copies

    def values(self, key: str, ids: Array | None = None) -> Any:
        return [
            self.instances[id].blackboard.get(key)
            for id in (self.instances if ids is None else ids)
        ]

    def outcomes(self, node: int) -> dict[int, Array]:
        found: dict[int, list[int]] = {outcome: [] for outcome in range(len(OUTCOMES))}
        for instance in self.instances.values():
            for index, outcome in (
                instance.trace.steps if instance.trace.tick == instance.clock.tick else ()
            ):
                if index == node:
                    found[outcome].append(instance.id)
        return {outcome: np.array(ids, np.int64) for outcome, ids in found.items()}

    def running(self, id: int) -> list[int]:
        return self.instances[id].running()

    def trace(self, id: int) -> Trace:
        return self.instances[id].trace

    def traces(self, ids: Array) -> list[Trace]:
        return [self.instances[id].trace for id in ids]

    def table(self, ids: Array) -> TraceTable:
        return tabulate([self.instances[id] for id in ids.tolist()])

    def force(self, id: int, node: int, result: Forced | None) -> None:
        self.instances[id].force(node, result)

    def save(self) -> TreeState:
        instances = list(self.instances.values())
        keys = dict.fromkeys(
            [*self._population.spec.blackboard, *(k for m in instances for k in m.blackboard)]
        )
        blackboards = {
            key: [instance.blackboard.get(key, ABSENT) for instance in instances] for key in keys
        }
        return TreeState(list(self.instances), gather(instances), blackboards)

    def load(self, state: TreeState) -> None:
        self.instances = {}
        self.add(state.ids)
        for key, values in state.blackboards.items():
            for instance, value in zip(self.instances.values(), values, strict=True):
                if value is not ABSENT:
                    instance.blackboard[key] = value
        scatter(list(self.instances.values()), state.nodes)

    def swap(self) -> None:
        for instance in self.instances.values():
            for key, value in self._population.spec.blackboard.items():
                instance.blackboard.setdefault(key, copy.deepcopy(value))
            self._population.thinker = instance
            swap(instance, self._population.program)
