"""Nodes as version 1 of the format had them, for a debugger of 0.1 that attaches to a game."""

from __future__ import annotations

from typing import Any

from bt_ai.frames.packing import FormatError
from bt_ai.frames.stored_nodes import plain_expr, plain_node
from bt_ai.language.agent.spec import NodeSpec

_TYPES = {
    "selector", "sequence", "parallel", "random", "utility", "subtree", "invert", "force_success",
    "force_failure", "once", "commit", "retry", "repeat", "timeout", "for", "cooldown", "slot",
    "check", "set", "wait", "emit", "succeed", "fail", "idle", "order", "action", "behaviour",
}  # fmt: skip
_OPERATIONS = {
    "const", "word", "param", "key", "shared", "self", "argument", "tick", "time", "starting",
    "call", "function", "random", "if", "and", "or", "not", "neg", "index", "point", "list",
    "<", "<=", ">", ">=", "==", "!=", "in", "not in", "+", "-", "*", "/", "//", "%", "**",
}  # fmt: skip


def version_1_node(node: NodeSpec) -> dict[str, Any]:
    """Raises FormatError for one that uses a word which version 1 lacks."""
    operations = {part.op for expr in node.expressions() for part in expr.walk()}
    if node.type not in _TYPES or node.role != "child" or node.on or operations - _OPERATIONS:
        raise FormatError(f"'{node.name}' needs a newer debugger. Upgrade bt-ai")
    plain = plain_node(node)
    if value := node.test or node.duration or node.count or node.limit or node.inertia:
        plain["value"] = plain_expr(value)
    return plain | ({"word": node.until} if node.type == "parallel" else {})
