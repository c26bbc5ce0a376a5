"""Warnings about an `on_exit` that undoes a write of the branch that displaces it."""

from __future__ import annotations

from collections.abc import Iterator

from bt_ai.authoring.lint.findings import Finding
from bt_ai.authoring.lint.outcomes import RUNNING, Outcomes
from bt_ai.language.agent.spec import NodeSpec


def exit_findings(outcomes: Outcomes) -> Iterator[Finding]:
    spec = outcomes.spec
    if not any(node.on_exit >= 0 for node in spec.live_nodes):
        return
    for chooser in (node for node in spec.live_nodes if node.type in ("selector", "utility")):
        writers: dict[str, list[tuple[int, NodeSpec]]] = {}
        for branch in outcomes.children(chooser) if not chooser.memory else ():
            for node in _first_nodes(outcomes, branch, spec.exit_first):
                for key, _ in _writes(node):
                    writers.setdefault(key, []).append((branch.index, node))
        for branch in outcomes.children(chooser):
            for node in _exit_nodes(outcomes, branch):
                for key, value in _writes(node):
                    rivals = (
                        writer
                        for index, writer in writers.get(key, ())
                        if index < branch.index
                        or (chooser.type == "utility" and index > branch.index)
                        if dict(writer.arguments)[key] != value
                    )
                    if rival := next(rivals, None):
                        yield _undoes(node, key, rival, spec.exit_first)


def _undoes(node: NodeSpec, key: str, rival: NodeSpec, exit_first: bool) -> Finding:
    message = (
        f"this 'on_exit' runs after the branch that displaces it has begun, and so undoes what "
        f"line {rival.at.line} has written to '{key}'"
    )
    fix = "Write that in an 'on_enter'" + ("." if exit_first else ", and add 'exit_first: true'.")
    return Finding("late-exit", node.at, message, fix, (node.index, rival.index))


def _writes(node: NodeSpec) -> tuple[tuple[str, object], ...]:
    return node.arguments if node.description.takes == "writes" else ()


def _first_nodes(outcomes: Outcomes, node: NodeSpec, exit_first: bool) -> Iterator[NodeSpec]:
    """The nodes that may run in a branch's first tick, before the displaced branch exits."""
    nodes = outcomes.spec.nodes
    if node.on_enter >= 0:
        if exit_first:
            return
        yield from nodes[node.on_enter : nodes[node.on_enter].end]
    yield node
    for child in outcomes.children(node):
        yield from _first_nodes(outcomes, child, exit_first)
        is_slow = child.description.takes_time and RUNNING in outcomes.of(child)
        if node.type == "sequence" and (is_slow or (exit_first and child.on_enter >= 0)):
            return


def _exit_nodes(outcomes: Outcomes, branch: NodeSpec) -> Iterator[NodeSpec]:
    """The nodes in the `on_exit` hooks of whatever can be interrupted in this branch."""
    nodes = outcomes.spec.nodes
    for node in nodes[branch.index : branch.end]:
        if node.on_exit >= 0 and not node.disabled and RUNNING in outcomes.of(node):
            yield from nodes[node.on_exit : nodes[node.on_exit].end]
