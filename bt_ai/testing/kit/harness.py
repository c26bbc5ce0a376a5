"""The interface through which assertions drive and observe a tree or a simulation under test."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from bt_ai.authoring.mentions import Mentions
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Diagnostic, LoadError, Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.yaml.values import Scalar
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.trace import Trace
from bt_ai.testing.kit.check_reader import read_check
from bt_ai.testing.kit.stubs import Stubs

if TYPE_CHECKING:
    from bt_ai.capture.buffer import FrameBuffer
    from bt_ai.misbehaviour.monitor import Monitor
    from bt_ai.runtime.brain import Brain
    from bt_ai.simulation.entity import Entity

BranchChange = tuple[int, str | None]
"""A tick, and the branch taken from then on."""


class CheckedEachTick(Protocol):
    """The interface of an `always` or `never` assertion, which is checked after every tick."""

    checked: bool

    def check(self) -> None:
        """Raises AssertionError if it is broken now."""

    def finish(self) -> None:
        """Raises if it could not have failed."""


class Harness(ABC):
    """Runs one tree or simulation for a test, and keeps its stubs, history and invariants."""

    def __init__(self) -> None:
        self.stubs = Stubs(self)
        self.agents: dict[int, TrackedAgent] = {}
        """Those that the test has asked for."""
        self.changes: dict[int, list[BranchChange]] = {}
        self.last_event: dict[tuple[str, int | None], int] = {}
        """The tick of the latest event by name and entity, where None stands for any."""
        self.invariants: list[CheckedEachTick] = []
        self.names: dict[str, Any] = {}
        """Entities that a YAML test has named, for its expressions."""
        self.frames: FrameBuffer | None = None
        self.golden: Callable[[Harness, str | None], None]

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
        """Start keeping frames, in case the test fails."""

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
    def mentions(self) -> Mentions:
        """The names that its files can produce."""

    @abstractmethod
    def all_agents(self) -> list[TrackedAgent]:
        """Every agent with a tree that is in play now."""

    @abstractmethod
    def expression(self, written: Scalar, report: Report) -> CheckExpression:
        """An expression that is about no one agent."""

    def monitor(self) -> Monitor:
        """What watches for misbehaviour, from when it is first asked for."""
        raise UsageError("a tree has no body to misbehave", fix="Use a stage.")

    def check_invariants(self) -> None:
        __tracebackhide__ = True
        for invariant in self.invariants:
            invariant.check()

    def note_branch(self, id: int, branch: str | None) -> None:
        changes = self.changes.setdefault(id, [])
        if branch != (changes[-1][1] if changes else None):
            changes.append((self.tick, branch))

    def rewind(self) -> None:
        """After a restore, forget what has now not happened."""
        for changes in self.changes.values():
            changes[:] = [change for change in changes if change[0] <= self.tick]
        for agent in self.agents.values():
            agent.interruptions = [x for x in agent.interruptions if x[0] <= self.tick]
        self.last_event.clear()
        if self.frames is not None:
            self.stop_recording()
            self.record()

    def stop_recording(self) -> None:
        if self.frames is not None:
            self.frames.detach()
        self.frames = None


class CheckExpression:
    """A test's expression, compiled so that it can be evaluated between ticks."""

    def __init__(
        self, expr: Expr, compiler: ScalarCompiler, context: Callable[[], Environment], stubs: Stubs
    ) -> None:
        self.expr, self._context, self._stubs = expr, context, stubs
        self._test = compiler.test(expr)
        self.trace = Trace()

    def evaluate(self) -> bool:
        context = self._context()
        self._stubs.is_checking = True
        try:
            return self._test(context)
        except LookupError as error:  # a field or a key that only the run could tell is not there
            raise LoadError([Diagnostic(self.expr.at, str(error))]) from error
        finally:
            self._stubs.is_checking = False
            self.trace = Trace(seen=context.seen)


class TrackedAgent(ABC):
    """One agent under test, whose branches, orders and interruptions the harness keeps."""

    has_world = False

    def __init__(self, harness: Harness, id: int) -> None:
        self.harness, self.id = harness, id
        self.interruptions: list[tuple[int, int, str]] = []
        """Tick, node and name."""
        self.last_seen = harness.tick

    @property
    def label(self) -> str:
        return self.harness.label_of(self.id)

    @property
    @abstractmethod
    def spec(self) -> AgentSpec: ...

    @property
    @abstractmethod
    def brain_or_entity(self) -> Brain | Entity: ...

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
        """A new Environment, so that evaluating a check leaves the agent's trace alone."""

    @abstractmethod
    def compiler(self) -> ScalarCompiler: ...

    def orders(self) -> dict[str, dict[str, Any]]:
        """The stubbed actions that it called in the last tick. A world adds the real orders."""
        stubs = self.harness.stubs
        return {
            name: calls[-1][1]
            for (name, id), calls in stubs.calls.items()
            if id == self.id and calls[-1][0] == self.harness.tick
            if not stubs.leaves[name].in_expressions
        }

    def branches(self, since: int = -1) -> list[str]:
        """The branches that it has been in at a tick, or after it."""
        changes = self.harness.changes.get(self.id, [])
        earlier = [change for change in changes if change[0] <= since]
        return [name for _, name in changes[max(0, len(earlier) - 1) :] if name is not None]

    def note_interruptions(self) -> None:
        trace, self.last_seen = self.trace(), self.harness.tick
        if trace.tick == self.harness.tick and trace.interrupted:
            nodes = self.spec.nodes
            fresh = [(trace.tick, n, nodes[n].name) for n in sorted(trace.interrupted)]
            self.interruptions += [x for x in fresh if x not in self.interruptions[-len(fresh) :]]

    def expression(self, written: Scalar, report: Report) -> CheckExpression:
        expr = read_check(written, self.spec, self.harness.names, report, self.has_world)
        return CheckExpression(expr, self.compiler(), self.context, self.harness.stubs)
