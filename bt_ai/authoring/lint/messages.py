"""Warnings about messages that nobody hears."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from bt_ai.authoring.lint.findings import Finding
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import suggest


def unheard_findings(
    spec: AgentSpec, everyone: Collection[AgentSpec], heard_elsewhere: Callable[[], Collection[str]]
) -> Iterator[Finding]:
    """Warns of each `send` that no receiver listens for.

    `heard_elsewhere` gives the messages that agents in other files listen for.
    """
    for node in (node for node in spec.live_nodes if node.description.takes == "message"):
        to = node.target
        kind = to.value if to is not None and to.op == "word" else None
        named = [agent for agent in everyone if kind in (agent.kind, agent.name)]
        is_own = to is not None and to.text == "self"
        heard = {
            name for agent in ([spec] if is_own else named or everyone) for name in agent.heard
        }
        if node.word not in heard and (is_own or node.word not in heard_elsewhere()):
            who = f"'{spec.name}' does not listen" if is_own else "nobody listens"
            who = f"no '{kind}' listens" if named else who
            fix = suggest(node.word, heard, f"Give a node or a handler 'on: {node.word}'.")
            message = f"{who} for the message '{node.word}'"
            yield Finding("unheard", node.at, message, fix, (node.index,), node.word)
