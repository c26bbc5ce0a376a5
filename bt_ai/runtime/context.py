"""What a node can do while it ticks: give orders, send messages, write shared keys, take slots."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import Any, Protocol

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.environment import Clock, Environment


class Host(Protocol):
    """The interface through which a tree reaches params, shared keys, orders, events and slots.

    A simulation has one for each archetype, and a lone Brain has a bare one of its own.
    """

    params: dict[str, Any]
    shared: MutableMapping[str, Any]

    @property
    def clock(self) -> Clock: ...

    def give(self, context: Context, node: int, order: str, arguments: dict[str, Any]) -> None:
        """Note an order, to be carried out after all have thought."""

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        """Drop the orders given in this tick at or below a node that is being interrupted."""

    def emit(self, context: Context, node: int, name: str, data: dict[str, Any]) -> None: ...

    def share(self, context: Context, key: str, value: Any) -> None:
        """Note a write to the shared blackboard, to be made after all have thought."""

    def holds_slot(self, context: Context, node: NodeSpec) -> bool: ...

    def want_slot(
        self, context: Context, node: NodeSpec, limit: float, in_use: bool, per: Any
    ) -> None:
        """Ask for a slot, or keep one that is in use, until the agent next thinks."""

    def holders(self, context: Context, slot: str, value: Any) -> int:
        """How many others held or awaited a slot for a value when the tick began."""

    def kind_named(self, to: Expr) -> str | None:
        """The kind or the group that a `to` names, or None if it must be evaluated."""

    def send(self, sender: int, node: NodeSpec, to: Any, given: dict[str, Any]) -> None:
        """Note a message. `to` is a kind, agents, or "" for all. `given` has the other keys."""

    def add(self, giver: int, node: NodeSpec, to: Any, amounts: dict[str, Any]) -> None:
        """Note additions, to be made after all have thought. With no `to`, keys are the giver's."""


class Context(Environment):
    """One agent's Environment, with the Host through which its nodes act."""

    def __init__(self, host: Host, agent: Any, id: int, blackboard: MutableMapping[str, Any]):
        super().__init__(host.clock, host.params, host.shared, agent, id, blackboard)
        self.host = host
        self.node = 0
        """The node whose own code is running, if it is a leaf's."""

    def holders(self, slot: str, value: Any) -> int:
        return self.host.holders(self, slot, value)
