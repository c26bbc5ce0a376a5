"""Warnings about expressions that load, but seldom do what was meant.

These are `+` for append, and a target or a slot's `per` that is chosen anew.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bt_ai.authoring.lint.findings import Finding
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.expressions.expr import Expr


def slip_findings(spec: AgentSpec) -> Iterator[Finding]:
    for _, expr in spec.remember:
        yield from _additions(spec, expr, ())
    drawn = _drawn_keys(spec)
    for node in spec.live_nodes:
        for expr in node.expressions():
            yield from _additions(spec, expr, (node.index,))
        yield from _redrawn(spec, node, drawn)
        yield from _chosen_anew(spec, node)


def _additions(spec: AgentSpec, expr: Expr, nodes: tuple[int, ...]) -> Iterator[Finding]:
    for part in expr.walk():
        if part.op == "+" and any(_is_collection(spec, arg) for arg in part.args):
            whole, added = part.args[::-1] if _is_one_item(part.args[0]) else part.args
            item = added.args[0] if _is_one_item(added) else added
            message = "'+' adds lists item by item, and makes none longer"
            fix = f"To add an item write append({whole.text}, {item.text})."
            yield Finding("list-plus", part.at, message, fix, nodes)


def _is_one_item(expr: Expr) -> bool:
    return expr.op == "list" and len(expr.args) == 1


def _is_collection(spec: AgentSpec, expr: Expr) -> bool:
    """A list that nobody would use as a vector: one of a single item, or one that starts empty."""
    starting = {"key": spec.blackboard, "shared": spec.shared}.get(expr.op, {})
    return _is_one_item(expr) or (bool(starting) and starting.get(expr.value) == [])


def _drawn_keys(spec: AgentSpec) -> dict[str, Expr]:
    """The remembered keys that are drawn on each tick. One that reads itself may keep a draw."""
    drawn: dict[str, Expr] = {}
    for key, expr in spec.remember:
        is_kept = any(part.op == "key" and part.value == key for part in expr.walk())
        if not is_kept and (draw := _draw_in(expr, drawn)):
            drawn[key] = draw
    return drawn


def _draw_in(expr: Expr, drawn: Mapping[str, Expr]) -> Expr | None:
    for part in expr.walk():
        if part.op in ("random", "pick") or (
            part.op == "call" and part.value.startswith("random_")
        ):
            return part
        if part.op == "key" and part.value in drawn:
            return drawn[part.value]
    return None


def _redrawn(spec: AgentSpec, node: NodeSpec, drawn: Mapping[str, Expr]) -> Iterator[Finding]:
    """Warns of a running order whose target is random. A Python action may finish at once."""
    leaf = spec.leaves.get(node.key)
    if leaf is None or leaf.role != node.type or leaf.role != "order" or leaf.instant:
        return
    given = dict(node.arguments)
    for param in leaf.params:
        is_target = param.type in ("point", "entity", "list") and param.name in given
        if is_target and (draw := _draw_in(given[param.name], drawn)):
            message = (
                f"{draw.text} is drawn anew on each tick, so '{leaf.name}' keeps changing course"
            )
            fix = "Draw it once: put 'set: {goal: ...}' before it in a sequence, and give it goal."
            yield Finding("redrawn", given[param.name].at, message, fix, (node.index,))


def _chosen_anew(spec: AgentSpec, node: NodeSpec) -> Iterator[Finding]:
    """A slot fails in the tick that it asks, so what writes its `per` runs again meanwhile."""
    if node.per is None or node.per.op != "key":
        return
    key, writes, fix = node.per.value, dict(spec.remember), "Keep the choice: 'KEY: KEY or ...'."
    if node.parent >= 0 and (parent := spec.nodes[node.parent]).type == "sequence":
        for step in (spec.nodes[index] for index in parent.children if index < node.index):
            if step.type == "set" and key in dict(step.arguments):
                writes = dict(step.arguments)
                fix = "Put the slot under 'retry: 2', which asks again without choosing again."
    parts = list(writes[key].walk()) if key in writes else []
    is_kept = any(part.op == "key" and part.value == key for part in parts)
    if not is_kept and any(part.op in ("holders", "random", "pick") for part in parts):
        message = (
            f"'{key}' is chosen anew in the tick between asking for this slot and getting it, "
            "so the agent may hold one and use another"
        )
        yield Finding("redrawn", node.per.at, message, fix.replace("KEY", key), (node.index,))
