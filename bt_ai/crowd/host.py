"""What the crowd engine needs of the archetype that it runs, beyond what a single tree needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.context import Context, Host
from bt_ai.runtime.environment import WorldSenses
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class BatchSenses(WorldSenses, Protocol):
    """The array forms of the parts of an expression that read the world."""

    def for_all(self, call: Expr) -> Callable[[], ValueBatch] | None:
        """A call's value for all thinkers, if it depends on nothing but the world."""

    def reasons(self, call: Expr) -> Callable[[], Callable[[int], str] | None]:
        """Finds, by place among the thinkers, the reasons that such a call gave."""

    def fields(self, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
        """A field of each entity, or None if one lacks it. `as_numbers` gives NaN for nobody's."""


class CrowdHost(Host, Protocol):
    """A Host that also takes orders, events and requests for slots from many agents at once."""

    world: EngineWorld
    program: CompiledTree
    rows: Array
    ids: Array
    """Of those who think in this tick."""
    anyone: Context
    thinker: Context

    @property
    def senses(self) -> BatchSenses: ...

    @property
    def think_every(self) -> int: ...

    def entity(self, id: int) -> Any: ...

    def give_all(
        self, node: int, order: str, ids: Array, given: dict[str, ValueBatch], starting: Any
    ) -> None: ...

    @property
    def has_single_orders(self) -> bool:
        """Whether any agent's Python code has given an order in this tick."""

    def cut_off_all(self, node: NodeSpec, ids: Array, were_ticked: bool) -> None: ...

    def emit_all(self, node: int, name: str, ids: Array, data: dict[str, Any]) -> None: ...

    def holders_all(self, rows: Array, slot: str, values: ValueBatch) -> Array: ...

    def slot_holders(self, node: NodeSpec) -> Array:
        """For each thinker, whether it has been granted the node's slot."""

    def want_slot_all(
        self, node: NodeSpec, ids: Array, limit: float, in_use: bool, per: ValueBatch
    ) -> None: ...
