"""A leaf as a node: its arguments, and for an order the conditions under which it ends."""

from __future__ import annotations

import dataclasses
from typing import Any

from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.language.agent import spawn_items
from bt_ai.language.agent.node_keys import NodeParts
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader, param_named
from bt_ai.language.expressions.scope import Passed, Scope
from bt_ai.language.yaml.values import Scalar, Value, YamlMap, as_text, is_empty


def read(leaf: Leaf, node: NodeParts, reader: ExpressionReader) -> dict[str, Any]:
    """The fields of the leaf's NodeSpec."""
    at = node.key_at
    given = reader.arguments(leaf, _given(leaf, node, reader), at)
    if leaf.in_expressions:
        return {"type": "check", "test": reader.call(leaf, given, at)}
    if leaf.role == "behaviour":
        for name, expr in given.items():
            if name in leaf.ports:
                _check_port(leaf, name, expr, reader.scope)
                continue
            changes = not expr.uniform or any(
                p.op in ("shared", "tick", "time", "dt") for p in expr.walk()
            )
            if changes and expr.text != "self":
                fix = "A py_trees Behaviour is built once: give it a literal, a param or self."
                raise Fault(expr.at, f"'{name}' of '{leaf.name}' cannot change", fix)
    found: dict[str, Any] = {"type": leaf.role, "arguments": tuple(given.items())}
    return found | order_conditions(leaf, given, reader.scope, at)


def _check_port(leaf: Leaf, name: str, expr: Expr, scope: Scope) -> None:
    is_key = expr.op in ("key", "shared") or (expr.op == "local" and expr.value in scope.private)
    if leaf.ports[name] == "output" and not is_key and expr.op != "argument":
        fix = "Give it the name of a key under 'blackboard', to write to."
        raise Fault(expr.at, f"'{name}' of '{leaf.name}' is an output port", fix)


def _argument(value: Value, param: Param, leaf: Leaf, reader: ExpressionReader) -> Expr:
    """A port that takes text is usually wired to a key, so there a key's name means its value."""
    is_bare = param.name in leaf.ports and isinstance(value, Scalar) and not value.quoted
    if is_bare and param.type == "text" and reader.variable(as_text(value, ""), value.at):
        return reader.read(value)
    return reader.argument(value, param, leaf)


def order_conditions(
    leaf: Leaf, given: dict[str, Expr], scope: Scope, at: Position
) -> dict[str, Expr]:
    """An order's `fails` and `succeeds`, with the arguments written into them."""
    conditions = {"fails": leaf.fails, "succeeds": leaf.succeeds}
    if not any(conditions.values()):
        return {}
    outer = ExpressionReader(scope, leaf.name)
    local: dict[str, Passed | Expr] = {"starting": outer.make("starting", at, type="flag")}
    for param in leaf.params:
        local[param.name] = given.get(param.name) or outer.constant(param.default, at)
    inside = dataclasses.replace(scope, local=local, params={}, keys=())
    reader = ExpressionReader(inside, leaf.name)
    return {name: reader.read(Scalar(at, text)) for name, text in conditions.items() if text}


def _given(leaf: Leaf, node: NodeParts, reader: ExpressionReader) -> dict[str, Expr]:
    value = node.value
    if leaf.takes_item:
        return spawn_items.read(leaf, value, node.key_at, reader)
    if is_empty(value):
        return {}
    if not isinstance(value, YamlMap):
        if not leaf.params and not leaf.takes_anything:
            raise Fault(value.at, f"'{leaf.name}' takes no arguments", "Remove the value.")
        first = leaf.params[0] if leaf.params else param_named(leaf, "arg0", value.at)
        return {first.name: _argument(value, first, leaf, reader)}
    given = {}
    for key, item in value:
        # Stands in for a faulty argument, which would otherwise be reported as missing too.
        given[key.text] = reader.make("argument", key.at, key.text)
        with reader.scope.report.recovering():
            given[key.text] = _argument(item, param_named(leaf, key.text, key.at), leaf, reader)
    return given
