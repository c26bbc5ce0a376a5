"""Notes, as trees tick, which nodes have run and which ways their guards have gone."""

from __future__ import annotations

from pathlib import Path

from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Position
from bt_ai.runtime.trace import FORCED, Trace
from bt_ai.testing.coverage.conditions import conditions_of


class AgentCoverage:
    """What is still uncovered in one loaded agent, so that it gets cheaper as tests go on."""

    def __init__(self, spec: AgentSpec) -> None:
        self.spec = spec
        self.unticked = {node.index for node in spec.live_nodes}
        self.conditions = [(each, set(each.ways)) for each in conditions_of(spec)]
        """Each with the ways that it has not yet gone."""
        self._unfinished = self.conditions
        # Resolved now, since a test may change the working folder.
        self._files = {name: Path(name).resolve() for name in spec.sources if _is_file(name)}

    def see(self, trace: Trace) -> None:
        results = trace.results
        for node in self.unticked & results.keys():
            if trace.note(node) != FORCED:
                self.unticked.remove(node)
        for condition, ways in self._unfinished:
            ways.discard(condition.went(trace))
        self._unfinished = [each for each in self._unfinished if each[1]]

    def place(self, at: Position) -> Position | None:
        """The position with its whole path, or None if it is in no file."""
        return at._replace(file=str(self._files[at.file])) if at.file in self._files else None


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except (OSError, ValueError):
        return False


class CoverageObserver:
    """Gathers an AgentCoverage for each agent that ticks, through `bt_ai.instruments`."""

    def __init__(self) -> None:
        self._by_agent: dict[int, AgentCoverage] = {}

    def observe(self, spec: AgentSpec, trace: Trace) -> None:
        covered = self._by_agent.get(id(spec))
        if covered is None:
            covered = self._by_agent[id(spec)] = AgentCoverage(spec)
        covered.see(trace)

    def take(self) -> list[AgentCoverage]:
        """All that was seen since this was last called."""
        all_covered, self._by_agent = self._by_agent, {}
        return list(all_covered.values())
