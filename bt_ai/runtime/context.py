"""What a tree sees while it ticks: its own agent, and a host that stands for all the rest."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping
from typing import Any, Protocol

from bt_ai.chance import draw
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.expressions.expr import Expr

Evaluate = Callable[["Context"], Any]
TIME_TOLERANCE = 1e-6
"""Seconds by which a deadline may be early, so that rounding never costs a tick."""


class Clock:
    __slots__ = ("dt", "seed", "tick", "time")

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.tick = 0
        self.time = 0.0
        self.dt = 0.0

    def now(self, in_ticks: bool) -> float:
        return self.tick if in_ticks else self.time

    def left(self, deadline: float, in_ticks: bool) -> float:
        """Ticks or seconds until a deadline, or 0 once it has come."""
        left = deadline - (self.tick if in_ticks else self.time)
        return left if left > TIME_TOLERANCE else 0


class Host(Protocol):
    """One archetype's place in a simulation, or the bare surroundings of a lone Brain."""

    clock: Clock
    params: dict[str, Any]
    shared: MutableMapping[str, Any]

    def sense(self, call: Expr, arguments: Callable[[Context], dict[str, Any]]) -> Evaluate:
        """The scalar form of a call of a pack's sense."""

    def give(self, context: Context, node: int, order: str, arguments: dict[str, Any]) -> None:
        """Note an order, to be carried out after all have thought."""

    def cut_off(self, context: Context, node: NodeSpec) -> None:
        """Drop the orders given in this tick at or below a node that is being interrupted."""

    def emit(self, context: Context, node: int, name: str, data: dict[str, Any]) -> None: ...

    def share(self, context: Context, key: str, value: Any) -> None:
        """Note a write to the shared blackboard, to be made after all have thought."""

    def holds_slot(self, context: Context, node: NodeSpec) -> bool: ...

    def want_slot(self, context: Context, node: NodeSpec, limit: float, in_use: bool) -> None:
        """Ask for a slot, or keep one that is in use, until the agent next thinks."""


class Context:
    """One agent, as expressions and leaves see it."""

    def __init__(self, host: Host, agent: Any, id: int, blackboard: MutableMapping[str, Any]):
        self.host = host
        self.clock = host.clock
        self.agent = agent
        self.id = id
        self.blackboard = blackboard
        self.owner: Any = agent
        """What a leaf gets as `brain`."""
        self.seen: dict[int, Any] = {}
        """This tick's values for `why`; see Trace."""
        self.place = 0
        """Its index among those of its archetype who think in this tick."""
        self.node = 0
        """The node whose own code is running, if it is a leaf's."""
        self.starting = False
        self.arguments: dict[str, Any] = {}
        self._draws = (-1, -1, 0)

    def random(self, site: int) -> float:
        """A draw for a user's leaf: each call within one node and tick gives another number."""
        tick, node, count = self._draws
        count = count + 1 if (tick, node) == (self.clock.tick, self.node) else 0
        self._draws = (self.clock.tick, self.node, count)
        return float(draw(self.clock.seed, self.id, site + count, self.clock.tick))
