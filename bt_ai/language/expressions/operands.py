"""What can be known of an expression's type at load, and the mistakes that this shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bt_ai.declarations.types import ValueType
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.language.expressions.expr import ARITHMETIC, COMPARISONS, LIST_FUNCTIONS, Expr
from bt_ai.language.yaml.literals import type_of

NOUNS = {
    "number": "a number",
    "flag": "true or false",
    "text": "text",
    "kind": "a kind",
    "point": "a point",
    "entity": "an entity",
    "list": "a list",
    "none": "none",
    "any": "a value",
}
_ACCEPTS: dict[str, tuple[str, ...]] = {
    "number": ("number", "flag"),
    "flag": ("flag", "number", "entity", "point", "list", "none", "text"),
    "point": ("point", "list", "entity", "none"),
    "entity": ("entity", "none"),
    "list": ("list", "point"),
}


def require(expr: Expr, wanted: ValueType, what: str) -> None:
    if wanted == "point" and expr.op == "list" and len(expr.args) != 2:
        raise Fault(expr.at, f"{what} must be a point", "Write [x, y].")
    is_fixed_text = expr.type == "text" and expr.op in ("const", "param")
    fits = expr.type == "any" or expr.type in _ACCEPTS.get(wanted, (expr.type,))
    if fits and not (wanted == "flag" and is_fixed_text):
        return
    fix = f"Give it {NOUNS[wanted]}."
    if wanted == "number" and expr.type in ("entity", "point"):
        fix = f"Did you mean distance({expr.text})?"
    elif is_fixed_text:
        fix = "If it is not meant as text, remove its quotes."
    raise Fault(
        expr.at, f"{what} must be {NOUNS[wanted]}, but {expr.text} is {NOUNS[expr.type]}", fix
    )


def result_type(op: str, value: Any, args: Sequence[Expr], at: Position) -> ValueType:
    types = {arg.type for arg in args}
    if op == "const":
        return type_of(value)
    if op in ("<", "<=", ">", ">=") and not types <= {"text", "any"}:
        _require_numbers(args, f"each side of '{op}'")
    if op in ("==", "!=") and "text" in types and types & {"number", "flag", "entity"}:
        fix = "If it is not meant as text, remove its quotes."
        raise Fault(at, f"{args[0].text} and {args[1].text} can never be equal", fix)
    if op in COMPARISONS or op == "not":
        return "flag"
    if op in ARITHMETIC or op == "neg":
        vectors = [arg for arg in args if arg.type in ("point", "list")]
        _require_numbers([arg for arg in args if arg not in vectors], "arithmetic's operand")
        return "point" if vectors else "any" if "any" in types else "number"
    if op in ("random", "point"):
        _require_numbers(args, "a limit of random()" if op == "random" else "a point's part")
        return "number" if op == "random" else "point"
    if op == "field":
        if args[0].type in ("number", "flag", "text") and args[0].op != "param":
            raise Fault(at, f"{args[0].text} is {NOUNS[args[0].type]}, so it has no '{value}'")
        if args[0].type == "point" and value not in ("x", "y") and args[0].op != "param":
            raise Fault(at, f"{args[0].text} is a point, so it has no '{value}'", "Use .x or .y.")
        return "any"
    if op == "pick" or (op == "function" and value in LIST_FUNCTIONS):
        name = "pick" if op == "pick" else value
        if args[0].type != "none":
            require(args[0], "point" if name == "ring" else "list", f"what {name}() is given first")
        _require_numbers(args[1:] if name == "ring" else (), "the radius or count of ring()")
        return "any" if op == "pick" else "list"
    if op == "function":
        if value != "len" and (len(args) > 1 or value not in ("min", "max")):
            _require_numbers(args, f"an argument of {value}()")
        return "number"
    if op == "if":
        types = {args[0].type, args[2].type}
    if op in ("and", "or", "if") and len(types) == 1:
        return types.pop()
    return "list" if op == "list" else "any"


def _require_numbers(args: Sequence[Expr], what: str) -> None:
    for arg in args:
        require(arg, "number", what)
