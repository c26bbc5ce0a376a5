"""The default engine and the reference: a py_trees tree for each agent."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Collection, Iterable, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.crowd.messages import Messages
from bt_ai.errors import TickError
from bt_ai.plain import ABSENT
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.direct_engine import SimulatedInstance
from bt_ai.runtime.forcing import Forced, GuardField, Verdict
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.messages import Waiting
from bt_ai.runtime.node import INVALID, RUNNING
from bt_ai.runtime.state import Swap, TreeState, prepared
from bt_ai.runtime.state_transfer import gather, prepare_swap, scatter, tabulate
from bt_ai.runtime.trace import OUTCOMES, Trace, TraceTable
from bt_ai.runtime.values import CONTAINERS, owned
from bt_ai.world.geometry import Array

if TYPE_CHECKING:
    from bt_ai.simulation.population import Population


class PyTreesEngine:
    """Runs one archetype's agents as a TreeInstance each. See engine.py."""

    def __init__(self, population: Population) -> None:
        self._population = population
        self.instances: dict[int, TreeInstance] = {}
        self.seconds: list[float] | None = None
        self.reorder: Callable[[list[Any]], None] | None = None
        """Shuffles the thinkers in place, for showing that their order does not matter."""

    def add(self, ids: Array) -> list[TickError]:
        population, errors = self._population, []
        for id in ids.tolist():
            entity = population.entity(id)
            blackboard = copy.deepcopy(dict(population.spec.blackboard))
            instance = SimulatedInstance(
                population.program, population, entity, id, blackboard, entity
            )
            self.instances[id] = instance
            errors += instance.build_errors
        return errors

    def remove(self, ids: Array) -> list[TickError]:
        errors = self._for_each(ids, TreeInstance.abandon)
        for id in ids.tolist():
            errors += self.instances.pop(id).shut_down()
        return errors

    def restart(self, ids: Array) -> list[TickError]:
        return self._for_each(ids, TreeInstance.abandon) + self.add(ids)

    def busy(self, ids: Array) -> Array:
        running: Array = ids[[self.instances[id].root.status is RUNNING for id in ids.tolist()]]
        return running

    def stop(self, ids: Array, *, is_recorded: bool = True) -> list[TickError]:
        return self._for_each(ids, TreeInstance.stop)

    def tell(self, ids: Array, messages: Messages) -> list[TickError]:
        self._deliver(messages)
        return self._for_each(ids, lambda each: each.outside_tick(each.hear, False))

    def _deliver(self, messages: Messages) -> None:
        for receiver, message, _ in messages.rows(self._population.entity):
            self.instances[receiver].inbox.unread.append(message)

    def _for_each(self, ids: Array, action: Callable[[TreeInstance], None]) -> list[TickError]:
        errors = []
        for place, id in enumerate(ids.tolist()):
            instance = self._population.thinker = self.instances[id]
            instance.place = place
            try:
                action(instance)
            except TickError as error:
                errors.append(error)
        self._population.thinker = self._population.anyone
        return errors

    def think(self, arrived: Messages | None) -> tuple[Any, list[TickError]]:
        population, errors = self._population, []
        if arrived is not None:
            self._deliver(arrived)
        ids, instances, seconds = population.ids.tolist(), self.instances, self.seconds
        turns: Iterable[tuple[int, int]] = enumerate(ids)
        if self.reorder is not None:
            self.reorder(turns := list(turns))
        branches = [-1] * len(ids)
        for place, id in turns:
            instance = population.thinker = instances[id]
            instance.place, instance.seconds = place, seconds
            try:
                instance.tick()
            except TickError as error:
                errors.append(error)
            branches[place] = instance.branch
        return branches, sorted(errors, key=lambda error: error.entity) if errors else errors

    def blackboard(self, id: int) -> MutableMapping[str, Any]:
        return self.instances[id].blackboard

    def copy_blackboards(
        self, ids: Array, keys: Collection[str] | None
    ) -> dict[int, dict[str, Any]]:
        listed = ids.tolist()
        boards: list[Any] = [self.instances[id].blackboard for id in listed]
        if keys is None:
            copies = list(map(dict, boards))
        else:
            copies = [{key: board[key] for key in keys if key in board} for board in boards]
        values = itertools.chain.from_iterable(map(dict.values, copies))
        if not CONTAINERS.isdisjoint(map(type, values)):
            for kept in copies:
                for key, value in kept.items():
                    if type(value) in CONTAINERS:
                        kept[key] = owned(value)
        return dict(zip(listed, copies, strict=True))

    def values(self, key: str, ids: Array | None = None) -> Any:
        return [instance.blackboard.get(key) for instance in self._chosen(ids)]

    def _chosen(self, ids: Array | None) -> Iterable[TreeInstance]:
        if ids is None or ids is self._population.members:
            return self.instances.values()
        return map(self.instances.__getitem__, ids.tolist())

    def local_values(self, key: str, ids: Array) -> list[Any]:
        return [instance.locals[key] for instance in self._chosen(ids)]

    def inboxes(self, ids: Array) -> dict[int, list[Waiting]]:
        return {id: waiting for id in ids.tolist() if (waiting := self.instances[id].inbox.waiting)}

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

    def copy_running(self, ids: Array) -> Callable[[int], list[int] | None]:
        listed = ids.tolist()
        logs = dict(
            zip(listed, map(_last_log, map(self.instances.__getitem__, listed)), strict=True)
        )
        return lambda id: _running_in(logs[id]) if id in logs else None

    def trace(self, id: int) -> Trace:
        return self.instances[id].trace

    def traces(self, ids: Array) -> list[Trace]:
        return [self.instances[id].trace for id in ids]

    def table(self, ids: Array) -> TraceTable:
        return tabulate(self._chosen(ids))

    def force(self, id: int, node: int, result: Forced | None) -> None:
        self.instances[id].force(node, result)

    def force_guard(self, id: int, node: int, field: GuardField, verdict: Verdict | None) -> None:
        self.instances[id].force_guard(node, field, verdict)

    def save(self) -> TreeState:
        instances = list(self.instances.values())
        keys = dict.fromkeys(
            [*self._population.spec.blackboard, *(k for m in instances for k in m.blackboard)]
        )
        blackboards = {
            key: [instance.blackboard.get(key, ABSENT) for instance in instances] for key in keys
        }
        variables = {
            key: [each.locals[key] for each in instances] for key in self._population.spec.locals
        }
        inboxes = {each.id: list(each.inbox.waiting) for each in instances if each.inbox.waiting}
        return TreeState(list(self.instances), gather(instances), blackboards, variables, inboxes)

    def load(self, state: TreeState) -> None:
        self.instances = {}
        self.add(np.asarray(state.ids))
        for key, values in state.blackboards.items():
            for instance, value in zip(self.instances.values(), values, strict=True):
                if value is not ABSENT:
                    instance.blackboard[key] = value
        program = self._population.program
        for key in state.locals.keys() & program.spec.locals.keys():
            for instance, value in zip(self.instances.values(), state.locals[key], strict=True):
                instance.locals[key] = value
        for id, waiting in state.inboxes.items():
            self.instances[id].inbox.waiting = [
                w for w in waiting if w.message.name in program.listeners
            ]
        scatter(list(self.instances.values()), state.nodes)

    def prepare_swap(self, program: CompiledTree) -> Swap:
        ready = prepared(prepare_swap(instance, program) for instance in self.instances.values())
        swaps, ids = (
            dict(zip(self.instances, ready, strict=True)),
            np.array(list(self.instances), np.int64),
        )

        def release() -> list[TickError]:
            errors: list[TickError] = []
            self._for_each(ids, lambda instance: errors.extend(swaps[instance.id].release()))
            return errors

        def install() -> None:
            for swap in swaps.values():
                swap.install()

        def discard() -> None:
            for swap in ready:
                swap.discard()

        return Swap(release, install, discard)


def _last_log(instance: TreeInstance) -> list[Any]:
    """Nodes and their statuses in turn, as they are now. After a whole tick, its log has them."""
    log = instance.log
    if log and log[-2] is instance.root and log[-1] is not INVALID:
        return log
    return [part for node in instance.outer for part in (node, node.status)]


def _running_in(log: list[Any]) -> list[int]:
    last = {node.index: end for node, end in zip(log[::2], log[1::2], strict=True)}
    return sorted(index for index, end in last.items() if end is RUNNING and index >= 0)
