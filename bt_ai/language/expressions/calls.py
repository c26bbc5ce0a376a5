"""Reads calls of built-in functions and of senses, and checks their arguments."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from bt_ai import limits
from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.language.agent.grammar import COMMON_OPTIONS, CORE_NODES
from bt_ai.language.diagnostics import Fault, MissingLeaf, Position, suggest
from bt_ai.language.expressions import operands, syntax
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.scope import CALLABLE, FUNCTIONS, LATER_FUNCTIONS
from bt_ai.language.yaml.values import Scalar

if TYPE_CHECKING:
    from bt_ai.language.expressions.reader import ExpressionReader


def sense_named(reader: ExpressionReader, name: str, at: Position) -> Leaf:
    leaves = reader.scope.leaves
    leaf = leaves.get(name) or leaves.get(name.replace("center", "centre"))
    if leaf is None:
        known = [n for n, other in reader.scope.leaves.items() if other.in_expressions]
        fix = reader.scope.where_else(name) or suggest(name, [*known, *CALLABLE])
        raise Fault(at, f"unknown sense '{name}'", fix, MissingLeaf(name, True))
    if not leaf.in_expressions:
        fix = "Use it as a node, or declare it with @bt_ai.condition or @bt_ai.sense."
        message = f"'{name}' is an action, so an expression cannot call it"
        raise Fault(at, message, fix, MissingLeaf(name, True))
    return leaf


def is_function(reader: ExpressionReader, name: str) -> bool:
    """Whether it is built in, and the user has no sense of that name."""
    leaf = reader.scope.leaves.get(name)
    if name in LATER_FUNCTIONS:
        return leaf is None or not leaf.in_expressions
    return name in FUNCTIONS and leaf is None


def read_function(
    reader: ExpressionReader, name: str, node: ast.Call, start: Position, at: Position
) -> Expr:
    fewest, most = (FUNCTIONS | LATER_FUNCTIONS)[name]
    if node.keywords or not fewest <= len(node.args) <= most:
        count = fewest if fewest == most else f"{fewest} to {most}"
        raise Fault(at, f"wrong arguments for {name}()", f"Give it {count}, unnamed.")
    if name == "holders":
        return _read_holders(reader, node, start, at)
    args = [reader.convert(arg, start) for arg in node.args]
    if name in ("random", "pick"):
        return reader.random(at, args, name)
    if name == "ring" and args[2].literal and args[2].value not in range(limits.RING_POINTS + 1):
        message = f"a ring has a whole number of points up to {limits.RING_POINTS:,}"
        raise Fault(args[2].at, message, "Write ring(centre, radius, points).")
    return reader.make("function", at, name, args)


def _read_holders(reader: ExpressionReader, node: ast.Call, start: Position, at: Position) -> Expr:
    slot, *given = node.args
    name = slot.id if isinstance(slot, ast.Name) else getattr(slot, "value", None)
    if not isinstance(name, str):
        raise Fault(at, "holders() needs the name of a slot first", "Write holders(SLOT, value).")
    word = reader.word(Scalar(syntax.shifted(start, slot.col_offset), name), "the slot's name")
    value = reader.convert(given[0], start) if given else reader.make("const", at)
    return reader.make("holders", at, args=(word, value), type="number")


def read_sense(
    reader: ExpressionReader, name: str, node: ast.Call, start: Position, at: Position
) -> Expr:
    leaf = sense_named(reader, name, at)
    if len(node.args) > len(leaf.params) and not leaf.takes_anything:
        raise Fault(at, f"too many arguments for '{name}'", f"Write {leaf.signature()}.")
    names = [param.name for param in leaf.params] + [f"arg{n}" for n in range(len(node.args))]
    written = [*zip(names, node.args, strict=False)]
    written += [(keyword.arg or "**", keyword.value) for keyword in node.keywords]
    given: dict[str, Expr] = {}
    for key, arg in written:
        if key in given:
            raise Fault(at, f"'{key}' is given twice", f"Write {leaf.signature()}.")
        given[key] = read_argument(reader, leaf, param_named(leaf, key, at), arg, start)
    return reader.call(leaf, given, at)


def read_argument(
    reader: ExpressionReader, leaf: Leaf, param: Param, node: ast.expr, start: Position
) -> Expr:
    at = syntax.shifted(start, node.col_offset)
    what = f"'{param.name}' of '{leaf.name}'"
    is_text = param.type in ("text", "kind")
    if isinstance(node, ast.Name):
        is_unknown = leaf.takes_anything and node.id not in reader.scope.names()
        is_unknown &= not (reader.has_item and node.id == "it")
        if is_text or (is_unknown and param.type == "any"):
            return reader.word(Scalar(at, node.id), what, param)
    if is_text and isinstance(node, ast.Constant) and isinstance(node.value, str):
        return reader.word(Scalar(at, node.value, quoted=True), what, param)
    if is_text and (leaf.kernel or param.choices):
        raise Fault(at, f"{what} must be a word", "Write the name itself.")
    expr = reader.convert(node, start)
    operands.require(expr, param.type, what)
    return fitting(expr, param, what)


def fitting(expr: Expr, param: Param, what: str) -> Expr:
    if param.whole and expr.op == "const" and isinstance(expr.value, float) and expr.value % 1:
        raise Fault(expr.at, f"{what} must be a whole number", f"Write {expr.value:.0f}.")
    return expr


def param_named(leaf: Leaf, name: str, at: Position) -> Param:
    for param in leaf.params:
        if param.name == name:
            return param
    if leaf.takes_anything:
        return Param(name)
    fix = suggest(name, [param.name for param in leaf.params]) or "It takes none."
    if name in COMMON_OPTIONS:
        fix = f"It is an option: put it beside '{leaf.name}', not inside it."
    elif name in CORE_NODES and "do" in CORE_NODES[name].options:
        fix = f"It is a node of its own: write '{{{name}: ..., do: {{{leaf.name}: ...}}}}'."
    raise Fault(at, f"'{leaf.name}' has no argument '{name}'", fix)
