"""The nodes of a tree as plain data, so that a recording can be explained without its files."""

from __future__ import annotations

import dataclasses
import typing
from typing import Any

from bt_ai import limits
from bt_ai.frames.stored_values import thawed
from bt_ai.language.agent.node_types import NODE_TYPES
from bt_ai.language.agent.spec import EXPRESSION_FIELDS, Listener, NodeSpec, Role, Transition
from bt_ai.language.diagnostics import Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import for_display

_TYPES = {"str": str, "Role": str, "bool": bool}
_SCALARS = {
    field.name: (
        _TYPES[str(field.type)],
        "" if field.default is dataclasses.MISSING else field.default,
    )
    for field in dataclasses.fields(NodeSpec)
    if field.type in _TYPES
}
"""The type and the default of each field that is text or a flag."""
_VERSION_1_VALUE = {
    "test": "test",
    "duration": "duration",
    "count": "count",
    "name": "limit",
    "children": "inertia",
}
"""Version 1 had one field, `value`. What it meant goes by what the node takes."""


def plain_node(node: NodeSpec) -> dict[str, Any]:
    plain = {
        name: getattr(node, name)
        for name, (_, default) in _SCALARS.items()
        if getattr(node, name) != default
    }
    plain |= {name: plain_expr(expr) for name in EXPRESSION_FIELDS if (expr := getattr(node, name))}
    if node.on:
        plain["on"] = _plain_listener(node.on)
    if node.transitions:
        plain["transitions"] = list(map(_plain_transition, node.transitions))
    if node.remember:
        plain["remember"] = [[key, plain_expr(expr)] for key, expr in node.remember]
    arguments = [[name, plain_expr(expr)] for name, expr in node.arguments]
    return plain | {"at": node.at, "parent": node.parent, "arguments": arguments}


def _plain_listener(on: Listener) -> list[Any]:
    return [plain_expr(on.name), plain_expr(on.keep), on.in_ticks, on.path]


def _plain_transition(way: Transition) -> list[Any]:
    parts = [expr and plain_expr(expr) for expr in (way.test, way.after, way.result)]
    on = way.on and _plain_listener(way.on)
    return [way.source, way.target, plain_expr(way.to), *parts, on, way.in_ticks, way.text]


def plain_expr(expr: Expr) -> list[Any]:
    args = [plain_expr(arg) for arg in expr.args]
    return [expr.op, for_display(expr.value), args, expr.names, expr.type, expr.slot, expr.at]


def read_nodes(plain: list[dict[str, Any]]) -> tuple[NodeSpec, ...]:
    """Children, hooks and ends follow from the parents, so whatever is read is a proper tree."""
    if len(plain) > limits.TREE_NODES:
        raise ValueError("a tree has too many nodes")
    below: list[list[int]] = [[] for _ in range(len(plain) + 1)]
    ends, above = [len(plain)] * len(plain), [-1]
    parents = [int(node["parent"]) if index else -1 for index, node in enumerate(plain)]
    for index, parent in enumerate(parents):
        while above[-1] != parent:
            ends[above.pop()] = index
        below[parent].append(index)
        above.append(index)
        if len(above) > 2 * limits.TREE_DEPTH:
            raise ValueError("a tree is too deep")
    roles = [node.get("role", "child") for node in plain]
    if set(roles) - set(typing.get_args(Role)) or {roles[n] for n in below[-1][1:]} - {"handler"}:
        raise ValueError("a node has no proper place in its tree")
    nodes = []
    for index, node in enumerate(plain):
        hooks = {roles[n]: n for n in below[index] if roles[n] in ("on_enter", "on_exit")}
        children = tuple(n for n in below[index] if roles[n] == "child")
        shape = {"parent": parents[index], "children": children, "below": tuple(below[index])}
        fields: dict[str, Any] = _fields(node, len(children)) | shape | hooks
        nodes.append(NodeSpec(index, end=ends[index], **fields))
    return tuple(nodes)


def _fields(node: dict[str, Any], children: int) -> dict[str, Any]:
    found = {name: kind(node.get(name, default)) for name, (kind, default) in _SCALARS.items()}
    found |= {name: read_expr(node[name]) for name in EXPRESSION_FIELDS if name in node}
    takes = NODE_TYPES[found["type"]].takes
    if "value" in node:
        found[_VERSION_1_VALUE[takes]] = read_expr(node["value"])
    if takes == "children" and found["word"]:
        found["until"], found["word"] = found["word"], ""
    return found | {
        "at": read_position(node["at"]),
        "arguments": tuple((str(name), read_expr(expr)) for name, expr in node["arguments"]),
        "remember": tuple((str(key), read_expr(expr)) for key, expr in node.get("remember", ())),
        "on": _read_listener(node.get("on")),
        "transitions": tuple(
            _read_transition(way, children) for way in node.get("transitions", ())
        ),
    }


def _read_listener(plain: list[Any] | None) -> Listener | None:
    if plain is None:
        return None
    name, keep, in_ticks, path = plain
    return Listener(read_expr(name), read_expr(keep), bool(in_ticks), str(path))


def _read_transition(plain: list[Any], states: int) -> Transition:
    source, target, to, *parts, on, in_ticks, text = plain
    if source not in range(-1, states) or target not in range(states):
        raise ValueError("a transition leads to no state")
    test, after, result = (None if part is None else read_expr(part) for part in parts)
    return Transition(
        int(source),
        int(target),
        read_expr(to),
        test,
        _read_listener(on),
        after,
        bool(in_ticks),
        result,
        str(text),
    )


def read_expr(plain: list[Any]) -> Expr:
    op, value, args, names, kind, slot, at = plain
    parts, place = tuple(map(read_expr, args)), read_position(at)
    expr = Expr(str(op), thawed(value), parts, tuple(map(str, names)), kind, int(slot), place)
    if not isinstance(expr.text + kind, str):  # spelling it out finds unknown and ill-formed ops
        raise TypeError("an expression has no text")
    return expr


def read_position(plain: list[Any]) -> Position:
    file, line, column = plain
    return Position(str(file), int(line), int(column))
