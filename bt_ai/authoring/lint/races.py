"""Warnings about writes to a shared key that are lost when two agents make them in one tick."""

from __future__ import annotations

from collections.abc import Iterator

from bt_ai.authoring.lint.findings import Finding
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.expressions.expr import Expr


def race_findings(spec: AgentSpec) -> Iterator[Finding]:
    """Warns of `set: {shared.x: shared.x + 1}`, of which one agent's write a tick counts.

    It is for a simulation only: lone brains tick in turn, and each sees the last one's write.
    """
    for node in (node for node in spec.live_nodes if node.type == "set"):
        for key, value in node.arguments:
            if key.startswith("shared.") and any(_adds_to(key, part) for part in value.walk()):
                message = f"if two agents change {key} in one tick, only one change counts"
                fix = f"Write 'add: {{{key}: AMOUNT}}', which sums them all."
                yield Finding("lost-update", value.at, message, fix, (node.index,))


def _adds_to(key: str, part: Expr) -> bool:
    return part.op in ("+", "-") and any(arg.text == key for arg in part.args)
