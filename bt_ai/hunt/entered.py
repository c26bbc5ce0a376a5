"""Which branches and states any agent has entered, so that a hunt can name those that none did."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from bt_ai.language.agent.spec import AgentSpec, NodeSpec, branch_indices
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.misbehaviour.findings import is_allowed, upwards
from bt_ai.simulation.branch_time import BranchTime
from bt_ai.simulation.run import Run


class Unentered(NamedTuple):
    """A branch or a state in which no agent of a kind ever was."""

    kind: str
    node: str
    at: str


class Entered:
    """Notes which branches and states the agents enter during one run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        watched = {name: _choices(population.spec) for name, population in run.groups.items()}
        self._times = BranchTime(
            run, {name: [n.index for n in nodes] for name, nodes in watched.items()}
        )

    def paths(self) -> dict[str, list[str]]:
        """By the agent's name. One that never appeared is left out."""
        paths: dict[str, list[str]] = {}
        for name, indices in self._times.entered().items():
            spec = self._run.groups[name].spec
            paths.setdefault(spec.name, []).extend(spec.nodes[index].path for index in indices)
        return paths


def unentered(spec: ScenarioSpec, entered: Mapping[str, Collection[str]]) -> Iterator[Unentered]:
    """Of those below one that was not entered, only the highest.

    A node that variants inherit counts as entered if any of them entered it.
    """
    used = {
        (node.at, node.path)
        for agent in spec.agents()
        for node in _choices(agent)
        if node.path in entered.get(agent.name, ())
    }
    for agent in spec.agents():
        missed = {node.index for node in _choices(agent) if (node.at, node.path) not in used}
        for node in (agent.nodes[index] for index in sorted(missed)):
            above = list(upwards(agent.nodes, node.index))
            allowed = [*spec.allow, *agent.allow, *(word for each in above for word in each.allow)]
            is_highest = missed.isdisjoint(each.index for each in above[1:])
            if is_highest and not is_allowed("unentered", allowed, (agent.name, agent.kind)):
                yield Unentered(agent.name, node.name, str(node.at))


def _choices(agent: AgentSpec) -> list[NodeSpec]:
    """Its branches, and its states."""
    machines = [node for node in agent.live_nodes if "any" in node.description.options]
    indices = {
        *branch_indices(agent.nodes),
        *(child for node in machines for child in node.children),
    }
    nodes = (agent.nodes[index] for index in sorted(indices))
    # One that acts and then fails on purpose, for those below it to run, never counts as entered.
    return [node for node in nodes if node.type != "force_failure"]
