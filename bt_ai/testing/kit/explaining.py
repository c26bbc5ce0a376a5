"""What a failed test says of its agents: their trees, their last changes of branch, and why."""

from __future__ import annotations

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.plain import show
from bt_ai.runtime.trace import FAILURE, FORCED, OUTCOMES, Trace
from bt_ai.testing.kit.harness import Harness, TrackedAgent

_AGENTS = 3
_CHANGES = 6
_NODES = 60


def of_interest(harness: Harness, blamed: TrackedAgent | None) -> list[TrackedAgent]:
    """The agents to describe: the one to blame, or else the first few that the test used."""
    if blamed is not None and blamed.has_tree:
        return [blamed]
    held = [agent for agent in harness.agents.values() if agent.has_tree]
    return (sorted(held, key=lambda agent: not agent.alive) or harness.all_agents())[:_AGENTS]


def describe(agent: TrackedAgent) -> list[str]:
    harness = agent.harness
    lines = [f"{agent.label} at tick {harness.tick}" + ("" if agent.alive else ": removed")]
    if agent.alive:
        lines += _tree(agent.spec.nodes, agent.trace())
        lines += ["Why:", *(f"  {line}" for line in agent.brain_or_entity.why().splitlines())]
        if values := agent.brain_or_entity.blackboard:
            lines.append("Blackboard: " + ", ".join(f"{k} {show(v)}" for k, v in values.items()))
    changes = harness.changes.get(agent.id, [])[-_CHANGES:]
    lines.append("Last changes of branch:" + ("" if changes else " none"))
    return lines + [f"  tick {tick}: {name or '(none)'}" for tick, name in changes]


def _tree(nodes: tuple[NodeSpec, ...], trace: Trace) -> list[str]:
    touched = {*trace.results, *trace.interrupted}
    depths, rows = {-1: 0}, []
    for node in nodes:
        depths[node.index] = depths[node.parent] + 1
        # Of a large tree, only what was ticked and the children of that.
        if len(nodes) <= _NODES or node.parent in touched or node.parent <= 0:
            label = node.name if node.name != node.key else f"{node.key} {node.detail}".strip()
            rows.append(
                ("  " * depths[node.index] + label[:48], _status(node, trace), node.at.brief)
            )
    width = max(len(label) for label, _, _ in rows)
    return [f"{label:<{width}}  {status:<17}  {place}" for label, status, place in rows]


def _status(node: NodeSpec, trace: Trace) -> str:
    result = trace.results.get(node.index)
    if node.index in trace.interrupted and node.index not in trace.running and result != FAILURE:
        return "INTERRUPTED"
    if result is None:
        return "-"
    return OUTCOMES[result].upper() + (" (stubbed)" if trace.note(node.index) == FORCED else "")
