"""One archetype of agents in a run: the Host that its trees see, and the engine that runs them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.crowd.messages import Messages
from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import TickError, UsageError
from bt_ai.language.agent.spec import AgentSpec, NodeSpec, branch_indices
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.scenario.spec import Archetype
from bt_ai.plain import show
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.context import Context
from bt_ai.runtime.state import Swap, carry_params, moved_branches, trying_params
from bt_ai.simulation import scalar_forms, slots
from bt_ai.simulation.engine import Engine
from bt_ai.simulation.isolation import BlackboardCopies
from bt_ai.simulation.orders import SLOT, FewOrders, OrderBatch, Orders, one_by_one
from bt_ai.simulation.scalar_forms import ScalarOrder
from bt_ai.simulation.senses import Senses
from bt_ai.world.event_log import Batch
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, call_kernel, objects

if TYPE_CHECKING:
    from bt_ai.simulation.entity import Entity
    from bt_ai.simulation.run import Run


class Population:
    """All the agents of one archetype in a run. It is the Host through which their nodes act."""

    def __init__(self, run: Run, archetype: Archetype, spec: AgentSpec, number: int) -> None:
        self.run, self.world, self.clock = run, run.world, run.clock
        self.archetype, self.spec, self.number = archetype, spec, number
        self.shared: MutableMapping[str, Any] = run.world.shared
        self.params: dict[str, Any] = copy.deepcopy(dict(archetype.params))
        self.members: Array = np.empty(0, np.int64)
        """The ids of all its agents."""
        self.member_rows: Array = self.members
        self.rows: Array = self.members
        self.ids: Array = self.members
        """The rows and ids of those who think in this tick."""
        self.anyone = Context(self, None, 0, {})
        """For expressions that are the same for all."""
        self.thinker = self.anyone
        """Whose leaves are running."""
        self.senses = Senses(run, spec.leaves, self.anyone, archetype.name)
        self.direct: dict[str, Any] = {}
        """What `Entity.order` has compiled."""
        self._events: list[tuple[int, Batch]] = []
        self.program = CompiledTree(spec, self.senses)
        self.orders = Orders(_lasting_orders(self.program))
        self._scalar_orders = self._bind_orders()
        self._late: list[tuple[AgentSpec, OrderBatch]] = []
        """The orders that hooks and handlers have given outside a think."""
        self.engine: Engine = run.make_engine(self)

    def _bind_orders(self) -> dict[str, ScalarOrder]:
        return {
            name: ScalarOrder(leaf, self.world, self.run.handles)
            for name, leaf in self.spec.leaves.items()
            if leaf.scalar_form and leaf.role == "order"
        }

    def prepare_swap(self, archetype: Archetype, spec: AgentSpec) -> Swap:
        """Gets ready for an edited file. Raises TickError, with nothing changed, if it cannot."""
        old = self.spec
        self.senses.use(spec.leaves)
        try:
            program = CompiledTree(spec, self.senses)
            with trying_params(self.params, self.archetype.params, archetype.params):
                swap = self.engine.prepare_swap(program)
        finally:
            self.senses.use(old.leaves)

        def install() -> None:
            carry_params(self.params, self.archetype.params, archetype.params)
            self.archetype, self.spec, self.program, self.direct = archetype, spec, program, {}
            self.senses.use(spec.leaves)
            self.orders = Orders(_lasting_orders(program))
            self._scalar_orders = self._bind_orders()
            self.engine.seconds = None
            swap.install()
            moved = np.array(moved_branches(old.nodes, spec.nodes))
            rows = self.world.rows_of(self.members)
            self.world["branch"][rows] = moved[self.world["branch"][rows]]

        return Swap(lambda: self._outside_think(self.members, swap.release), install, swap.discard)

    def stop(self, ids: Array, *, is_recorded: bool = True) -> list[TickError]:
        """Interrupts whatever they are running, with its `on_exit`."""
        if not self.program.acts_when_stopped:
            return self.engine.stop(ids, is_recorded=is_recorded)
        busy = self.engine.busy(ids)
        return self._outside_think(busy, lambda: self.engine.stop(busy, is_recorded=is_recorded))

    def tell(self, messages: Messages) -> list[TickError]:
        """Runs the handlers of its own agents among the receivers."""
        own = messages.take(np.isin(messages.receiver, self.members))
        ids = np.unique(own.receiver)
        return self._outside_think(ids, lambda: self.engine.tell(ids, own)) if len(ids) else []

    def _outside_think(self, ids: Array, action: Callable[[], list[TickError]]) -> list[TickError]:
        """Lets some agents' nodes run, sense and give orders, though it is not their turn."""
        kept = self.rows, self.ids, self.orders
        self.rows, self.ids, self.orders = self.world.rows_of(ids), ids, Orders(self.orders.lasting)
        self.senses.begin(self.rows)
        try:
            errors = action()
            self.orders.gather()
            given = (order for order in self.orders.batches if order.name != SLOT)
            self._late += [(self.spec, o) for o in given if self.leaf(o.name).instant]
        finally:
            self.senses.end()
            (self.rows, self.ids, self.orders), self.thinker = kept, self.anyone
        return errors

    @property
    def think_every(self) -> int:
        return self.archetype.think_every

    def entity(self, id: int) -> Entity:
        return self.run.entity(id)

    def branches(self) -> list[str]:
        return [self.spec.nodes[child].name for child in branch_indices(self.spec.nodes)]

    def leaf(self, name: str) -> Leaf:
        if name not in self.spec.leaves:
            raise UsageError(
                f"'{self.spec.name}' has no '{name}'. {suggest(name, self.spec.leaves)}"
            )
        return self.spec.leaves[name]

    def think(self, rows: Array) -> list[TickError]:
        self.orders.clear()
        self.rows = rows
        self.ids = self.members if rows is self.member_rows else self.world.id[rows]
        if not len(rows):
            return []
        self.run.isolation.before_thinking(self)
        self.senses.begin(rows)
        self.world["thinks"][rows] = True
        try:
            self.world["branch"][rows], errors = self.engine.think(self.run.mail.collect(self.ids))
        finally:
            self.senses.end()
            self.thinker = self.anyone
        return errors

    def copy_blackboards(self, keys: Collection[str] | None) -> BlackboardCopies:
        return self.engine.copy_blackboards(self.ids, keys)

    def copy_running(self) -> Callable[[int], list[int] | None]:
        return self.engine.copy_running(self.ids)

    def carry_out_late(self) -> list[TickError]:
        """Records the events so far, and carries out the orders given outside a think."""
        if self._events:
            self._events.sort(key=lambda event: (event[0], event[1].ids[0]))
            for _, batch in self._events:
                self.world.record(batch)
            self._events = []
        late, self._late = self._late, []
        return [error for spec, order in late for error in self._carry_out(spec, order)]

    def carry_out(self, wishes: dict[str, list[OrderBatch | FewOrders]]) -> list[TickError]:
        """Records this tick's events, and writes its orders into the world, in tree order."""
        errors = self.carry_out_late() if self._events or self._late else []
        for order in self.orders.gather(self._scalar_orders) if len(self.rows) else ():
            if order.name == SLOT:
                wishes[self.spec.nodes[order.node].word].append(order)
            else:
                errors += self._carry_out(self.spec, order)
        return errors

    def _carry_out(self, spec: AgentSpec, order: OrderBatch | FewOrders) -> list[TickError]:
        try:
            scalar = self._scalar_orders.get(order.name) if spec is self.spec else None
            if isinstance(order, FewOrders):
                if not (scalar and scalar.carry_out(order.orders)):
                    self._call_kernel(spec.leaves[order.name], order.as_batch())
            elif not (
                scalar
                and len(order.ids) <= scalar_forms.FEW_AGENTS
                and scalar.carry_out(one_by_one(order, self.entity))
            ):
                self._call_kernel(spec.leaves[order.name], order)
        except Exception as error:
            id = order.orders[0][0] if isinstance(order, FewOrders) else int(order.ids[0])
            node, tick = spec.nodes[order.node], self.clock.tick
            message = f"{node.at}: '{node.name}' of {spec.name} {id} failed on tick {tick}"
            problem = f"{type(error).__name__}: {error}"
            failure = TickError(f"{message}: {problem}", node=order.node, entity=id, tick=tick)
            failure.__cause__ = error
            return [failure]
        return []

    def _call_kernel(self, leaf: Leaf, order: OrderBatch) -> None:
        rows, given = self.world.rows_of(order.ids), order.arguments
        for param in leaf.params:
            # With no annotation to ask for ids, it gets entities.
            if param.type == "any" and param.name in given and given[param.name].form == "entity":
                entities = objects(given[param.name].items(len(rows), self.entity))
                given = {**given, param.name: entities}
        call_kernel(leaf, self.world, rows, given, order.starting)

    def kind_named(self, to: Expr) -> str | None:
        is_kind = to.op == "word" or (to.op in ("key", "param") and to.value in self.run.kinds)
        return str(to.value) if is_kind else None

    def send(self, sender: int, node: NodeSpec, to: Any, given: dict[str, Any]) -> None:
        self.run.mail.note(sender, node, to, given)

    def add(self, giver: int, node: NodeSpec, to: Any, amounts: dict[str, Any]) -> None:
        if to is not None and not isinstance(to, EntityRef):
            raise TypeError(f"'to' must be an entity, not {show(to)}")
        self.run.additions.note(giver, node, giver if to is None else to.id, amounts)

    def give(self, context: Context, node: int, order: str, arguments: dict[str, Any]) -> None:
        self.orders.single.append((context.id, node, order, arguments, context.starting))

    def give_all(
        self, node: int, order: str, ids: Array, given: dict[str, ValueBatch], starting: Any
    ) -> None:
        self.orders.grouped.append(OrderBatch(node, order, ids, given, starting))

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        self.orders.cut_off(context, node)

    @property
    def has_single_orders(self) -> bool:
        return bool(self.orders.single)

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

    def want_slot(
        self, context: Context, node: NodeSpec, limit: float, in_use: bool, per: Any
    ) -> None:
        self.give(context, node.index, SLOT, {"limit": limit, "in_use": in_use, "per": per})

    def holders(self, context: Context, slot: str, value: Any) -> int:
        rows = self.world.rows_of(np.array([context.id]))
        return int(self.holders_all(rows, slot, ValueBatch("same", value))[0])

    def holders_all(self, rows: Array, slot: str, values: ValueBatch) -> Array:
        return slots.holders(self.world, rows, slot, values)

    def slot_holders(self, node: NodeSpec) -> Array:
        holders: Array = self.world[slots.column_of(node.word)][self.rows] == slots.HELD
        return holders

    def want_slot_all(
        self, node: NodeSpec, ids: Array, limit: float, in_use: bool, per: ValueBatch
    ) -> None:
        given = {
            "limit": ValueBatch("same", limit),
            "in_use": ValueBatch("same", in_use),
            "per": per,
        }
        self.give_all(node.index, SLOT, ids, given, False)


def _lasting_orders(program: CompiledTree) -> set[tuple[int, str]]:
    """What an `on_exit` does at once stands, though it is an interruption that runs it."""
    instant = [name for name, leaf in program.spec.leaves.items() if leaf.instant]
    exits = (code.index for code in program.codes if code.hook == "on_exit")
    return {(index, name) for index in exits for name in instant}
