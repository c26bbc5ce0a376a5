"""The assertions of tests: `expect`, `eventually`, `always` and `never`.

They serve a tree, a simulation and one of its entities alike.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import Position, Report
from bt_ai.language.yaml.values import Scalar
from bt_ai.plain import printable, show
from bt_ai.testing.kit.conditions import Condition, conditions
from bt_ai.testing.kit.harness import Harness, TrackedAgent
from bt_ai.testing.kit.time_spans import TimeSpan, read_span

Duration = str | float | TimeSpan
Check = str | Callable[[], Any] | None
DEFAULT_WITHIN = TimeSpan(10, in_ticks=False)


class UnmetExpectation(AssertionError):
    """An expectation that did not hold. The plugin explains it further from its agent."""

    def __init__(self, message: str, harness: Harness, agent: TrackedAgent | None) -> None:
        super().__init__(printable(message))
        self.harness, self.agent = harness, agent
        self.tick_and_agent: tuple[int, int] | None = None
        """The tick and the agent to look at, if it went wrong before now."""


def ticks_in(duration: Duration, rate: float) -> int:
    if not isinstance(duration, TimeSpan):
        report = Report()
        report.sources["<duration>"] = str(duration)
        with report.recovering():
            duration = read_span(Scalar(Position("<duration>"), str(duration)), report)
        report.raise_errors()
    assert isinstance(duration, TimeSpan)
    return math.ceil(duration.length * (1 if duration.in_ticks else rate) - 1e-6)


class Claim:
    """Some conditions, all of which are to hold together."""

    def __init__(
        self,
        harness: Harness,
        agent: TrackedAgent | None,
        check: Check,
        more: dict[str, Any],
        where: str = "",
    ) -> None:
        self.harness, self.agent, self.where = harness, agent, where
        self.parts = conditions(harness, agent, more if check is None else {"check": check, **more})
        self.wording = " and ".join(part.wording for part in self.parts)

    def require(self) -> None:
        __tracebackhide__ = True
        if broken := self.broken(-1):
            raise self.failure(self.wording, broken)
        self.confirm()

    def run_until(self, within: Duration) -> float:
        __tracebackhide__ = True
        harness = self.harness
        start, limit = harness.tick, ticks_in(within, harness.rate)
        while broken := self.broken(start):
            if harness.tick - start >= limit or harness.over:
                raise self.failure(f"{self.wording} within {show(limit / harness.rate)} s", broken)
            harness.advance()
        self.confirm()
        return (harness.tick - start) / harness.rate

    def confirm(self) -> None:
        """Checks a claim that has passed: raises if a misspelt name or a short run made it pass."""
        __tracebackhide__ = True
        for part in self.parts:
            part.confirm()

    def broken(self, since: int) -> list[Condition]:
        return [part for part in self.parts if not part.holds(since)]

    def failure(self, expected: str, blamed: list[Condition]) -> UnmetExpectation:
        harness, agent = self.harness, self.agent
        when = f"tick {harness.tick} ({show(harness.tick / harness.rate)} s)"
        found = "; ".join(filter(None, (part.found() for part in blamed)))
        who = agent.label if agent else "the stage"
        lines = [f"{self.where}{who} at {when}: expected {expected}"]
        lines[0] += f", but {found}" if found else ""
        if harness.over:
            lines.append("The game is over.")
        if agent is not None and agent.alive:
            lines += dict.fromkeys(
                agent.brain_or_entity.why(n) for part in blamed for n in part.nodes
            )
        return UnmetExpectation("\n".join(lines), harness, agent)


class Invariant:
    """A claim that must hold, or must not, after every tick."""

    def __init__(self, claim: Claim, wanted: bool) -> None:
        self.claim, self.wanted = claim, wanted
        self.wording = f"{'always' if wanted else 'never'} {claim.wording}"
        self.checked = False
        self._start = claim.harness.tick

    def check(self) -> None:
        __tracebackhide__ = True
        claim = self.claim
        since = claim.harness.tick - 1
        # An order of branches takes more than one tick to come about.
        broken = [x for x in claim.parts if not x.holds(self._start if x.is_lasting else since)]
        if broken and self.wanted:
            raise claim.failure(self.wording, broken)
        if not broken and not self.wanted:
            raise claim.failure(self.wording, claim.parts)
        self.checked = True

    def finish(self) -> None:
        __tracebackhide__ = True
        claim = self.claim
        if not self.checked:
            message = f"{claim.where}no tick followed, to check: {self.wording}"
            fix = "The game is over." if claim.harness.over else "Give it during=, or run on."
            raise UnmetExpectation(f"{message}. {fix}", claim.harness, claim.agent)
        claim.confirm()


class Assertions:
    """The assertion methods shared by a tree, a simulation and an entity under test.

    Each takes an expression or a function, or any of `branch=`, `branches=`, `running=`, `order=`,
    `interrupted=`, `event=` and `misbehaves=`. Several must all hold together.
    """

    _harness: Harness
    _agent: TrackedAgent | None

    def expect(self, check: Check = None, **conditions: Any) -> None:
        """It holds now. An event, an interruption or some branches may have come at any time."""
        __tracebackhide__ = True
        Claim(self._harness, self._agent, check, conditions).require()

    def eventually(
        self, check: Check = None, *, within: Duration = DEFAULT_WITHIN, **conditions: Any
    ) -> float:
        """Run until it holds, and return the seconds taken. Only events from now on count."""
        __tracebackhide__ = True
        return Claim(self._harness, self._agent, check, conditions).run_until(within)

    def always(
        self, check: Check = None, *, during: Duration | None = None, **conditions: Any
    ) -> None:
        """It holds after each tick of a run that lasts `during`, or of the rest of the test."""
        __tracebackhide__ = True
        self._keep(Invariant(Claim(self._harness, self._agent, check, conditions), True), during)

    def never(
        self, check: Check = None, *, during: Duration | None = None, **conditions: Any
    ) -> None:
        """It holds after no tick of a run that lasts `during`, or of the rest of the test."""
        __tracebackhide__ = True
        self._keep(Invariant(Claim(self._harness, self._agent, check, conditions), False), during)

    def _keep(self, invariant: Invariant, during: Duration | None) -> None:
        __tracebackhide__ = True
        self._harness.invariants.append(invariant)
        if during is not None:
            try:
                run(self._harness, during)
            finally:
                self._harness.invariants.remove(invariant)
            invariant.finish()


def run(harness: Harness, duration: Duration) -> None:
    __tracebackhide__ = True
    for _ in range(ticks_in(duration, harness.rate)):
        if harness.over:
            return
        harness.advance()


class Runnable(Assertions):
    """The assertions of a whole tree, group or stage, with the methods that run it."""

    def step(self, ticks: int = 1) -> None:
        """Go on for some ticks, or until the game is over."""
        __tracebackhide__ = True
        run(self._harness, TimeSpan(ticks, in_ticks=True))

    def run(self, duration: Duration) -> None:
        """Go on for a simulated time, such as "2s" or "3 ticks", or until the game is over."""
        __tracebackhide__ = True
        run(self._harness, duration)

    def expect_golden(self, name: str | None = None) -> None:
        """All agents' changes of branch so far are those of this test's golden file."""
        __tracebackhide__ = True
        self._harness.golden(self._harness, name)


class AgentRecords:
    """What one agent has done, for plain `assert`."""

    _agent: TrackedAgent | None

    @property
    def branches(self) -> list[str]:
        """Each branch that it has entered, in order."""
        return self._own.branches()

    @property
    def interruptions(self) -> list[str]:
        """The names of the nodes that have been interrupted, in order."""
        return [name for _, _, name in self._own.interruptions]

    @property
    def orders(self) -> dict[str, dict[str, Any]]:
        """The orders that it gave and the stubbed actions that it called in the last tick."""
        return self._own.orders()

    def calls(self, name: str) -> list[dict[str, Any]]:
        """The arguments of each call that it has made of a stubbed leaf or sense."""
        stubs = self._own.harness.stubs
        if name not in stubs.leaves:
            raise UsageError(f"'{name}' is not a stubbed leaf or sense, so its calls are not kept")
        return [arguments for _, arguments in stubs.calls.get((name, self._own.id), [])]

    @property
    def _own(self) -> TrackedAgent:
        assert self._agent is not None
        return self._agent
