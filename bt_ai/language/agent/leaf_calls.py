"""A leaf as a node: its arguments, and for an order the conditions under which it ends."""

from __future__ import annotations

import dataclasses
from typing import Any

from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent import spawn_items
from bt_ai.language.agent.node_keys import Written
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader, param_named
from bt_ai.language.expressions.scope import Passed, Scope
from bt_ai.language.yaml.values import Scalar, YamlMap, is_empty


def read(leaf: Leaf, node: Written, reader: ExpressionReader) -> dict[str, Any]:
    """The fields of the leaf's NodeSpec."""
    at = node.key_at
    given = reader.arguments(leaf, _given(leaf, node, reader), at)
    if leaf.in_expressions:
        return {"type": "check", "test": reader.call(leaf, given, at)}
    if leaf.role == "behaviour":
        for name, expr in given.items():
            changes = not expr.uniform or any(
                p.op in ("shared", "tick", "time", "dt") for p in expr.walk()
            )
            if changes and expr.text != "self":
                fix = "A py_trees Behaviour is built once: give it a literal, a param or self."
                raise Fault(expr.at, f"'{name}' of '{leaf.name}' cannot change", fix)
    found: dict[str, Any] = {"type": leaf.role, "arguments": tuple(given.items())}
    return found | order_conditions(leaf, given, reader.scope, at)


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


def _given(leaf: Leaf, node: Written, reader: ExpressionReader) -> dict[str, Expr]:
    value = node.value
    if leaf.takes_item:
        return spawn_items.read(leaf, value, node.key_at, reader)
    if is_empty(value):
        return {}
    if not isinstance(value, YamlMap):
        if not leaf.params and not leaf.takes_anything:
            raise Fault(value.at, f"'{leaf.name}' takes no arguments", "Remove the value.")
        first = leaf.params[0] if leaf.params else param_named(leaf, "arg0", value.at)
        return {first.name: reader.argument(value, first, leaf)}
    given = {}
    for key, item in value:
        # Stands in for a faulty argument, which would otherwise be reported as missing too.
        given[key.text] = reader.make("argument", key.at, key.text)
        with reader.scope.report.recovering():
            given[key.text] = reader.argument(item, param_named(leaf, key.text, key.at), leaf)
    return given
