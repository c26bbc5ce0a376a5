"""What the assertions need to know of a tree or a stage, and of one agent in it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.yaml.values import Scalar
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.trace import Trace
from bt_ai.testing.kit.questions import read_question
from bt_ai.testing.kit.stubs import Stubs

Change = tuple[int, str | None]
"""A tick, and the branch taken from then on."""


class Play(ABC):
    """A tree or a stage as time passes: its clock, what has happened, and what must hold."""

    def __init__(self) -> None:
        self.stubs = Stubs(self)
        self.agents: dict[int, Agent] = {}
        """Those that the test has had in its hands."""
        self.changes: dict[int, list[Change]] = {}
        self.last_event: dict[tuple[str, int | None], int] = {}
        """The tick of the latest event by name and entity, where None stands for any."""
        self.invariants: list[Any] = []
        self.names: dict[str, Any] = {}
        """Entities that a YAML test has named, for its expressions."""
        self.tape: Any = None
        self.golden: Callable[[Play, str | None], None]

    @property
    @abstractmethod
    def tick(self) -> int: ...

    @property
    @abstractmethod
    def rate(self) -> float: ...

    @property
    def over(self) -> bool:
        return False

    @property
    @abstractmethod
    def seed(self) -> int: ...

    @abstractmethod
    def record(self) -> None:
        """Start a tape, in case the test fails."""

    @abstractmethod
    def id_of(self, agent: Any) -> int: ...

    @abstractmethod
    def label_of(self, id: int) -> str: ...

    @abstractmethod
    def advance(self) -> None:
        """One tick, after which the invariants are checked."""

    @abstractmethod
    def specs(self) -> list[AgentSpec]: ...

    @abstractmethod
    def cast(self) -> list[Agent]:
        """Every agent with a tree that is in play now."""

    @abstractmethod
    def expression(self, written: Scalar, report: Report) -> Question:
        """An expression that is about no one agent."""

    def check_invariants(self) -> None:
        __tracebackhide__ = True
        for invariant in self.invariants:
            invariant.check()

    def rewind(self) -> None:
        """After a restore, forget what has now not happened."""
        for changes in self.changes.values():
            changes[:] = [change for change in changes if change[0] <= self.tick]
        for agent in self.agents.values():
            agent.interruptions = [x for x in agent.interruptions if x[0] <= self.tick]
        self.last_event.clear()
        if self.tape is not None:
            self.stop_recording()
            self.record()

    def stop_recording(self) -> None:
        if self.tape is not None:
            self.tape.detach()
        self.tape = None


class Question:
    """An expression of a test, which can be asked between ticks."""

    def __init__(
        self, expr: Expr, compiler: ScalarCompiler, context: Callable[[], Environment], stubs: Stubs
    ) -> None:
        self.expr, self._context, self._stubs = expr, context, stubs
        self._test = compiler.test(expr)
        self.trace = Trace()

    def ask(self) -> bool:
        context = self._context()
        self._stubs.peeking = True
        try:
            return self._test(context)
        finally:
            self._stubs.peeking = False
            self.trace = Trace(seen=context.seen)


class Agent(ABC):
    """One agent of a Play."""

    has_world = False

    def __init__(self, play: Play, id: int) -> None:
        self.play, self.id = play, id
        self.interruptions: list[tuple[int, int, str]] = []
        """Tick, node and name."""
        self.last_seen = play.tick

    @property
    def label(self) -> str:
        return self.play.label_of(self.id)

    @property
    @abstractmethod
    def spec(self) -> AgentSpec: ...

    @property
    @abstractmethod
    def face(self) -> Any:
        """The Brain or the Entity."""

    @property
    def alive(self) -> bool:
        return True

    @property
    def has_tree(self) -> bool:
        return True

    @abstractmethod
    def trace(self) -> Trace: ...

    @abstractmethod
    def running(self) -> list[int]: ...

    @abstractmethod
    def context(self) -> Environment:
        """A fresh one, so that asking a question leaves the agent's own trace alone."""

    @abstractmethod
    def compiler(self) -> ScalarCompiler: ...

    def orders(self) -> dict[str, dict[str, Any]]:
        """The stubbed actions that it called in the last tick. A world adds the real orders."""
        stubs = self.play.stubs
        return {
            name: calls[-1][1]
            for (name, id), calls in stubs.calls.items()
            if id == self.id and calls[-1][0] == self.play.tick
            if not stubs.leaves[name].in_expressions
        }

    def branches(self, since: int = -1) -> list[str]:
        """Those that it has been in after a tick, or at it."""
        changes = self.play.changes.get(self.id, [])
        earlier = [change for change in changes if change[0] <= since]
        return [name for _, name in changes[max(0, len(earlier) - 1) :] if name is not None]

    def note_interruptions(self) -> None:
        trace, self.last_seen = self.trace(), self.play.tick
        if trace.tick == self.play.tick and trace.interrupted:
            nodes = self.spec.nodes
            fresh = [(trace.tick, n, nodes[n].name) for n in sorted(trace.interrupted)]
            self.interruptions += [x for x in fresh if x not in self.interruptions[-len(fresh) :]]

    def expression(self, written: Scalar, report: Report) -> Question:
        expr = read_question(written, self.spec, self.play.names, report, self.has_world)
        return Question(expr, self.compiler(), self.context, self.play.stubs)
