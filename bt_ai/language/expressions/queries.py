"""Reads `best`, `select` and the `count` that filters."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from bt_ai import limits
from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.types import ValueType
from bt_ai.language.diagnostics import Fault, Position, suggest
from bt_ai.language.expressions import calls, operands, syntax
from bt_ai.language.expressions.expr import FOR_EACH_ITEM, Expr
from bt_ai.language.expressions.scope import Passed
from bt_ai.language.yaml.values import Scalar

if TYPE_CHECKING:
    from bt_ai.language.expressions.reader import ExpressionReader

_OPTIONS = {
    "best": ("where", "lowest", "highest", "within"),
    "select": ("where", "within"),
    "count": ("where", "within", "up_to"),
}
_WANTED: dict[str, ValueType] = {"where": "flag", "of": "point"}


def is_query(reader: ExpressionReader, name: str, node: ast.Call) -> bool:
    """Whether a call is one of best, select and count.

    A user's own sense of the name wins, and so does a pack's `count` when it will do.
    """
    leaf = reader.scope.leaves.get(name)
    if leaf is not None and not leaf.in_expressions:
        leaf = None
    if name != "count":
        return name in _OPTIONS and leaf is None
    if leaf is not None and not _counts_a_kind(leaf):
        return False
    if any(keyword.arg == "where" for keyword in node.keywords):
        return True
    if not node.args or isinstance(node.args[0], ast.Constant):
        return False
    return not isinstance(node.args[0], ast.Name) or _may_be_a_list(reader, node.args[0].id)


def _counts_a_kind(leaf: Leaf) -> bool:
    """Whether it is a pack's `count`, or the one of a scenario's `end`."""
    names = [param.name for param in leaf.params]
    is_ours = leaf.kernel or names == ["kind", "within", "of", "branch"]
    return is_ours and names[:2] == ["kind", "within"] and "where" not in names


def _may_be_a_list(reader: ExpressionReader, name: str) -> bool:
    among = _named(reader, name, Position(""), "any", probing=True)
    source = among.args[0] if among.op == "kind" else among
    return source.type in ("any", "list")


def read(
    reader: ExpressionReader, name: str, node: ast.Call, start: Position, at: Position
) -> Expr:
    leaf = reader.scope.leaves.get(name) if name == "count" else None
    in_order = [param.name for param in leaf.params[1:]] if leaf else []
    known = ("where", *in_order) if leaf else _OPTIONS[name]
    if not 1 <= len(node.args) <= 1 + len(in_order):
        fix = f"Write {name}(AMONG, {', '.join(f'{each}=...' for each in known)})."
        raise Fault(at, f"{name}() takes a kind or a list, and then named arguments", fix)
    written = [*zip(in_order, node.args[1:], strict=False)]
    written += [(keyword.arg or "**", keyword.value) for keyword in node.keywords]
    is_plain = leaf and isinstance(node.args[0], ast.Name) and "where" not in dict(written)
    given = {"among": _among(reader, node.args[0], start, "list" if is_plain else "any")}
    for key, value in written:
        if key not in known or key not in (*_OPTIONS[name], "of", "branch"):
            raise Fault(at, f"{name}() has no argument '{key}'", suggest(key, known))
        if key in given:
            raise Fault(at, f"'{key}' is given twice", "Remove one.")
        given[key] = _option(reader, name, key, value, start, leaf)
    if "lowest" in given and "highest" in given:
        raise Fault(at, "best() has both 'lowest' and 'highest'", "Keep one: lowest=a - b.")
    if is_plain and given["among"].op == "kind":
        given["plain"] = calls.read_sense(reader, name, node, start, at)
    is_of_entities = given["among"].op == "word"
    returns = {"best": "entity" if is_of_entities else "any", "select": "list", "count": "number"}
    query = reader.make(
        "query", at, name, list(given.values()), names=tuple(given), type=returns[name]
    )
    if _depth(query) > limits.QUERY_DEPTH:
        message = f"queries are nested more than {limits.QUERY_DEPTH} deep"
        raise Fault(at, message, "Name the innermost under 'remember'.")
    return query


def _option(
    reader: ExpressionReader,
    name: str,
    key: str,
    node: ast.expr,
    start: Position,
    leaf: Leaf | None,
) -> Expr:
    if key == "branch" and leaf:
        return calls.read_argument(reader, leaf, calls.param_named(leaf, key, start), node, start)
    outer = reader.has_item
    reader.has_item = outer or key in FOR_EACH_ITEM
    try:
        expr = reader.convert(node, start)
    finally:
        reader.has_item = outer
    operands.require(expr, _WANTED.get(key, "number"), f"'{key}' of {name}()")
    return expr


def _among(reader: ExpressionReader, node: ast.expr, start: Position, kind: ValueType) -> Expr:
    at = syntax.shifted(start, node.col_offset)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return reader.make("word", at, node.value, type="kind")
    expr = _named(reader, node.id, at, kind) if isinstance(node, ast.Name) else None
    expr = expr or reader.convert(node, start)
    if expr.type in ("number", "flag", "entity"):
        message = f"a query looks among a kind or a list, but {expr.text} is"
        raise Fault(at, f"{message} {operands.NOUNS[expr.type]}", "Put it in [brackets].")
    return expr


def _named(
    reader: ExpressionReader, name: str, at: Position, kind: ValueType, probing: bool = False
) -> Expr:
    """What a name means as the first argument of a query.

    It is a subtree's argument, or else a kind, or else a param, key or sense. `probing` only asks
    for its type, and gives no part a slot.
    """
    scope, passed = reader.scope, reader.scope.local.get(name)
    if isinstance(passed, Passed) and isinstance(passed.value, Scalar):
        text = passed.value.text
        if text.isidentifier():
            outside = type(reader)(passed.scope, "") if probing else reader.within(passed.scope, at)
            return _named(outside, text, passed.value.at, kind, probing)
        if probing:
            return Expr("word", text, type="any" if set(text) & set("([.") else "kind")
    leaf = scope.leaves.get(name)
    is_sense = leaf is not None and leaf.in_expressions and not leaf.needs_arguments
    variable = reader.variable(name, at)
    if passed is not None or (name == "it" and reader.has_item and variable is None):
        return (
            (passed if isinstance(passed, Expr) else Expr("it"))
            if probing
            else reader.name(name, at)
        )
    if variable is None and leaf and is_sense:
        variable = Expr("call", type=leaf.returns) if probing else reader.name(name, at)
    if variable is not None:
        return Expr("kind", name, (variable,), type=kind, at=at)
    return (
        Expr("word", name, type="kind") if probing else reader.make("word", at, name, type="kind")
    )


def _depth(expr: Expr) -> int:
    """How many queries are evaluated, one for each item of another."""
    names = expr.names if expr.op == "query" else [""] * len(expr.args)
    inner = [
        _depth(arg) + (name in FOR_EACH_ITEM) for name, arg in zip(names, expr.args, strict=True)
    ]
    return max([int(expr.op == "query"), *inner])
