"""Small wrong versions of one expression, as new text to put in the place of its own."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterator
from typing import NamedTuple

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_OPPOSITES: dict[str | None, str] = {"lowest": "highest", "highest": "lowest"}
_SHOWN = 60


class ExpressionChange(NamedTuple):
    """What is done to an expression, in words, and the text that results."""

    words: str
    text: str


def moved_thresholds(
    tree: ast.expr, is_setting: Callable[[str], bool]
) -> Iterator[ExpressionChange]:
    """Each limit in a `<`, `<=`, `>` or `>=` doubled, and halved.

    A limit is made of numbers, and of names for which `is_setting` holds.
    """
    limits: dict[int, ast.expr] = {}
    for node in ast.walk(tree):
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        for op, left, right in zip(getattr(node, "ops", ()), sides, sides[1:], strict=False):
            fixed = [side for side in (left, right) if _is_limit(side, is_setting)]
            if fixed and isinstance(op, _ORDERINGS):
                limits[id(fixed[-1])] = fixed[-1]
    for limit in sorted(limits.values(), key=lambda part: part.col_offset):
        shown = _shown(limit)
        if not isinstance(limit, ast.Constant):
            for verb, by in (("double", ast.Mult()), ("halve", ast.Div())):
                yield ExpressionChange(
                    f"{verb} {shown}", _with(tree, limit, ast.BinOp(limit, by, ast.Constant(2)))
                )
        elif isinstance(number := limit.value, int | float):
            # A whole number stays whole, or `count >= 1` would have a mutant that means the same.
            half = number // 2 if isinstance(number, int) else number / 2
            for moved in (number * 2, half) if number else (1,):
                yield ExpressionChange(
                    f"move {shown} to {moved:g}", _with(tree, limit, ast.Constant(moved))
                )


def changed_conditions(tree: ast.expr, is_flag: bool) -> Iterator[ExpressionChange]:
    """For an expression that gives a value: each condition in it negated, and each part dropped."""
    tests = [tree] if is_flag else []
    for node in ast.walk(tree):
        if isinstance(node, ast.IfExp):
            tests.append(node.test)
        elif isinstance(node, ast.BoolOp):
            neutral = True if isinstance(node.op, ast.And) else False if is_flag else None
            for part in node.values:
                yield ExpressionChange(
                    f"drop {_shown(part)}", _with(tree, part, _passed_over(part, neutral))
                )
    for test in tests:
        yield ExpressionChange(
            f"negate {_shown(test)}", _with(tree, test, ast.UnaryOp(ast.Not(), test))
        )


def changed_queries(tree: ast.expr) -> Iterator[ExpressionChange]:
    """Each `where=` negated and dropped, and each `lowest=` or `highest=` turned round."""
    for node in (node for node in ast.walk(tree) if isinstance(node, ast.keyword)):
        shown = f"{node.arg}={_shown(node.value)}"
        if node.arg == "where":
            yield ExpressionChange(
                f"negate {shown}", _with(tree, node.value, ast.UnaryOp(ast.Not(), node.value))
            )
            yield ExpressionChange(
                f"drop {shown}", _with(tree, node.value, _passed_over(node.value, True))
            )
        elif node.arg in _OPPOSITES:
            turned = ast.keyword(_OPPOSITES[node.arg], node.value)
            yield ExpressionChange(f"turn round {shown}", _with(tree, node, turned))


def _passed_over(part: ast.expr, value: bool | None) -> ast.expr:
    """Gives `value` but still holds the part, so that a stub of a name in it is not refused."""
    return ast.BoolOp(ast.Or() if value else ast.And(), [ast.Constant(value), part])


def _is_limit(side: ast.expr, is_setting: Callable[[str], bool]) -> bool:
    match side:
        case ast.Constant(value=value):
            return type(value) in (int, float)
        case ast.Name(id=name):
            return is_setting(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _is_limit(operand, is_setting)
        case ast.BinOp(left=left, right=right):
            return _is_limit(left, is_setting) and _is_limit(right, is_setting)
    return False


def _shown(part: ast.expr) -> str:
    text = ast.unparse(part)
    return text if len(text) <= _SHOWN else f"{text[: _SHOWN - 3]}..."


def _with(tree: ast.expr, old: ast.AST, new: ast.AST) -> str:
    # deepcopy takes what its memo holds for an object as that object's copy.
    return ast.unparse(copy.deepcopy(tree, {id(old): new}))
