"""One archetype of agents in a run: the Host that its trees see, and the engine that runs them."""

from __future__ import annotations

import copy
from collections.abc import Collection, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.declarations.leaves import Leaf
from bt_ai.errors import TickError, UsageError
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.spec import Archetype
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.context import Context
from bt_ai.runtime.state import carry_params, moved_branches
from bt_ai.simulation import slots
from bt_ai.simulation.engine import Engine
from bt_ai.simulation.onlookers import BlackboardCopies
from bt_ai.simulation.orders import SLOT, OrderBatch, Orders
from bt_ai.simulation.senses import Senses
from bt_ai.world.event_log import Batch
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, as_array, call_kernel

if TYPE_CHECKING:
    from bt_ai.simulation.entity import Entity
    from bt_ai.simulation.run import Run


class Population:
    def __init__(self, run: Run, archetype: Archetype, spec: AgentSpec, number: int) -> None:
        self.run, self.world, self.clock = run, run.world, run.clock
        self.archetype, self.spec, self.number = archetype, spec, number
        self.shared: MutableMapping[str, Any] = run.world.shared
        self.params: dict[str, Any] = copy.deepcopy(dict(archetype.params))
        self.members: Array = np.empty(0, np.int64)
        """The ids of all its agents."""
        self.rows: Array = self.members
        self.ids: Array = self.members
        """The rows and ids of those who think in this tick."""
        self.anyone = Context(self, None, 0, {})
        """For expressions that are the same for all."""
        self.thinker = self.anyone
        """Whose leaves are running."""
        self.orders = Orders()
        self.senses = Senses(run, spec.leaves, self.anyone, archetype.name)
        self.direct: dict[str, Any] = {}
        """What `Entity.order` has compiled."""
        self._events: list[tuple[int, Batch]] = []
        self.program = CompiledTree(spec, self.senses)
        self.engine: Engine = run.make_engine(self)

    def swap(self, archetype: Archetype, spec: AgentSpec) -> None:
        carry_params(self.params, self.archetype.params, archetype.params)
        old, self.archetype, self.spec, self.direct = self.spec, archetype, spec, {}
        self.senses.leaves = spec.leaves
        self.program = CompiledTree(spec, self.senses)
        self.orders.clear()
        self.engine.seconds = None
        self.engine.swap()
        self.thinker = self.anyone
        moved = np.array(moved_branches(old.nodes, spec.nodes))
        rows = self.world.rows_of(self.members)
        self.world["branch"][rows] = moved[self.world["branch"][rows]]

    @property
    def think_every(self) -> int:
        return self.archetype.think_every

    def entity(self, id: int) -> Entity:
        return self.run.entity(id)

    def branches(self) -> list[str]:
        return [self.spec.nodes[child].name for child in self.spec.nodes[0].children]

    def leaf(self, name: str) -> Leaf:
        if name not in self.spec.leaves:
            raise UsageError(
                f"'{self.spec.name}' has no '{name}'. {suggest(name, self.spec.leaves)}"
            )
        return self.spec.leaves[name]

    def think(self, rows: Array) -> list[TickError]:
        self.orders.clear()
        self.rows, self.ids = rows, self.world.id[rows]
        if not len(rows):
            return []
        self.run.onlookers.before_thinking(self)
        self.senses.begin(rows)
        self.world["thinks"][rows] = True
        try:
            self.world["branch"][rows], errors = self.engine.think()
        finally:
            self.senses.end()
            self.thinker = self.anyone
        return errors

    def copy_blackboards(self, keys: Collection[str] | None) -> BlackboardCopies:
        return self.engine.copy_blackboards(self.ids, keys)

    def carry_out(self, wishes: dict[str, list[Any]]) -> list[TickError]:
        """Records this tick's events, and writes its orders into the world, in tree order."""
        world, errors = self.world, []
        if self._events:
            self._events.sort(key=lambda event: (event[0], event[1].ids[0]))
            for _, batch in self._events:
                world.record(batch)
            self._events = []
        for order in self.orders.gather() if len(self.rows) else ():
            rows, node = world.rows_of(order.ids), self.spec.nodes[order.node]
            if order.name == SLOT:
                limit = as_array(world, "number", order.arguments["limit"], len(rows))
                in_use = as_array(world, "flag", order.arguments["in_use"], len(rows))
                wishes[slots.column_of(node.word)].append((rows, limit, in_use))
                continue
            try:
                call_kernel(self.leaf(order.name), world, rows, order.arguments, order.starting)
            except Exception as error:
                errors.append(self._order_failed(error, order))
        return errors

    def _order_failed(self, error: Exception, order: OrderBatch) -> TickError:
        node, id, tick = self.spec.nodes[order.node], int(order.ids[0]), self.clock.tick
        message = f"{node.at}: '{node.name}' of {self.spec.name} {id} failed on tick {tick}"
        problem = f"{type(error).__name__}: {error}"
        failure = TickError(f"{message}: {problem}", node=order.node, entity=id, tick=tick)
        failure.__cause__ = error
        return failure

    def give(self, context: Context, node: int, order: str, arguments: dict[str, Any]) -> None:
        self.orders.single.append((context.id, node, order, arguments, context.starting))

    def give_all(
        self, node: int, order: str, ids: Array, given: dict[str, ValueBatch], starting: Any
    ) -> None:
        self.orders.batches.append(OrderBatch(node, order, ids, given, starting))

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        self.orders.cut_off(context, node)

    def cut_off_all(self, node: NodeSpec, ids: Array, were_ticked: bool) -> None:
        self.orders.cut_off_all(node, ids, were_ticked)

    def emit(self, context: Context, node: int, name: str, data: dict[str, Any]) -> None:
        self.emit_all(node, name, np.array([context.id]), data)

    def emit_all(self, node: int, name: str, ids: Array, data: dict[str, Any]) -> None:
        listed = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in data.items()}
        self._events.append((node, Batch(self.clock.tick, name, ids, listed)))

    def share(self, context: Context, key: str, value: Any) -> None:
        self.run.share(context.id, key, value)

    def holds_slot(self, context: Context, node: NodeSpec) -> bool:
        return bool(self.world[slots.column_of(node.word)][self.rows[context.place]] == slots.HELD)

    def want_slot(self, context: Context, node: NodeSpec, limit: float, in_use: bool) -> None:
        self.give(context, node.index, SLOT, {"limit": limit, "in_use": in_use})

    def slot_holders(self, node: NodeSpec) -> Array:
        holders: Array = self.world[slots.column_of(node.word)][self.rows] == slots.HELD
        return holders

    def want_slot_all(self, node: NodeSpec, ids: Array, limit: float, in_use: bool) -> None:
        given = {"limit": ValueBatch("same", limit), "in_use": ValueBatch("same", in_use)}
        self.give_all(node.index, SLOT, ids, given, False)
