"""Refuses a hook or a handler that cannot finish in the one tick that it gets."""

from __future__ import annotations

from collections.abc import Sequence

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.diagnostics import Report


def check_hooks(nodes: Sequence[NodeSpec], report: Report) -> None:
    for node in nodes:
        is_hook = node.role in ("on_enter", "on_exit", "handler") and not node.disabled
        if is_hook and (slow := _waits_for(nodes, node)):
            what = "a handler" if node.role == "handler" else f"'{node.role}'"
            fix = "Set a key or send a message here, and let the tree do what takes time."
            report.error(slow.at, f"'{slow.key}' takes time, but {what} is ticked only once", fix)


def _waits_for(nodes: Sequence[NodeSpec], node: NodeSpec) -> NodeSpec | None:
    """The node that keeps this one from ever succeeding in its first tick, if there is one."""
    if node.type in ("wait", "idle", "states"):
        return None if node.duration and node.duration.value == 0 else node
    waits = [_waits_for(nodes, nodes[child]) for child in node.children]
    needs_each = node.type == "sequence" or (node.type == "parallel" and node.until == "all")
    return next(filter(None, waits), None) if needs_each or all(waits) else None
