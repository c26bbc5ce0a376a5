"""What an expression reads: the clock, params, shared keys and one agent's own values.

Trees, the debugger's watches, tests and a scenario's `end` all evaluate expressions in one of
these. What a node can *do* is in context.py.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import Any, Protocol

from bt_ai.chance import draw
from bt_ai.language.expressions.expr import Expr

Evaluate = Callable[["Environment"], Any]
Arguments = Callable[["Environment"], dict[str, Any]]
TIME_TOLERANCE = 1e-6
"""Seconds by which a deadline may be early, so that rounding never costs a tick."""


class Clock:
    """The tick and the time, and the seed from which every random draw is made."""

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


class Environment:
    """The values that names in an expression stand for, and a record of what it saw."""

    def __init__(
        self,
        clock: Clock,
        params: Mapping[str, Any],
        shared: Mapping[str, Any],
        agent: Any = None,
        id: int = 0,
        blackboard: MutableMapping[str, Any] | None = None,
    ) -> None:
        self.clock, self.params, self.shared = clock, params, shared
        self.agent = agent
        """What `self` is, and what a Python sense gets first."""
        self.id = id
        self.blackboard: MutableMapping[str, Any] = {} if blackboard is None else blackboard
        self.locals: MutableMapping[str, Any] = {}
        """Variables that are not on the user's blackboard, such as a subtree's private keys."""
        self.owner: Any = agent
        """What a leaf gets as `brain`."""
        self.seen: dict[int, Any] = {}
        """This tick's values for `why`; see Trace."""
        self.peers: Peers | None = None
        """The other brains of its Group, if it is in one."""
        self.place = 0
        """Its index among those of its archetype who think in this tick."""
        self.starting = False
        self.arguments: dict[str, Any] = {}
        """Whether an order is new, and its arguments, for its `fails` and `succeeds`."""
        self.item: Any = None
        self.item_key = 0
        """Inside a query: `it`, and what keeps its draws apart from other items'."""
        self.site = 0
        """The key of the call site whose Python code is running."""
        self._draws: tuple[object, dict[tuple[int, int], int]] = (None, {})

    def random(self) -> float:
        """A draw for a user's leaf: each call at one site in one tick gives another number."""
        if self._draws[0] is not self.seen:  # which is new for each tick, even a repeated one
            self._draws = (self.seen, {})
        counts, site = self._draws[1], self.site
        count = counts[site, self.item_key] = counts.get((site, self.item_key), -1) + 1
        return float(draw(self.clock.seed, self.id + self.item_key, site + count, self.clock.tick))

    def holders(self, slot: str, value: Any) -> int:
        """How many others hold or await a slot for a value. Outside a tree there are none."""
        return 0


class Peers(Protocol):
    """The members of a Group, which stand in for a world in queries and fields."""

    def is_kind(self, word: str) -> bool: ...

    def members(
        self, env: Environment, kind: str, within: float, options: Mapping[str, Any]
    ) -> tuple[list[Any], Sequence[int], Sequence[float]]:
        """As `WorldSenses.members`."""

    def place_of(self, thing: Any) -> tuple[float, float] | None: ...

    def field(self, owner: Any, name: str) -> Any: ...


class WorldSenses(Protocol):
    """Compiles the parts of an expression that read a simulated world."""

    @property
    def period(self) -> tuple[float, float] | None:
        """The world's size, if its edges wrap."""

    @property
    def think_every(self) -> int: ...

    def is_kind(self, word: str) -> bool:
        """Whether the scenario has a kind or a variant of this name."""

    def named(self, table: str, name: str) -> Any:
        """One of the scenario's `places` or `paths`."""

    def once_a_tick(self, arguments: Arguments) -> Arguments:
        """For arguments that are the same for all who think together, who then share one dict."""

    def sense(self, call: Expr, compiler: Any, reason_slot: int | None) -> Evaluate:
        """A call of a pack's sense, for one agent. Its reason, if any, is noted in `seen`.

        `compiler` is the ScalarCompiler for its arguments.
        """

    def members(
        self, env: Environment, kind: str, within: float, options: Mapping[str, Any]
    ) -> tuple[list[Any], Sequence[int], Sequence[float]]:
        """The others of a kind or a group within a distance, with their ids and distances."""
