"""An expression's text to Python's syntax tree, with advice for other languages' habits."""

from __future__ import annotations

import ast
import itertools
import re
import warnings
from functools import lru_cache

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.language.yaml.literals import plain_characters, refuse_decimal_comma
from bt_ai.language.yaml.values import Scalar

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "==",
    ast.IsNot: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
}
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')""")
_LEADING_ZEROS = re.compile(r"(?<![\w.])(?<!\d[eE][-+])0+(?=\d)")
_STRAIGHT = str.maketrans("“”„‘’", '"""\'\'')
_HABITS = (
    (r"&&?", "Write 'and'."),
    (r"\|\|?", "Write 'or'."),
    (r"[=!]==", "Write '==' or '!='."),
    (r"!(?!=)\s*([\w.]*)", "Write 'not {0}'."),
    (r"=<|≤", "Write '<='."),
    (r"=>|≥", "Write '>='."),
    (r"<>|≠|~=", "Write '!='."),
    (r"[\^⁰¹²³⁴⁵⁶⁷⁸⁹]", "For a power write '**'."),
    (r"×", "Write '*'."),
    (r"\?", "Write 'a if test else b'."),
    (r"#", "Put a space before a comment, outside any quotes."),
    (r"\b(AND|OR|NOT|And|Or|Not)\b", "Write it in lower case."),
    (r"\+\+$|--$|[-+*/]=(?!=)", "To change a key write 'set: {{n: n + 1}}'."),
)
_HABITS_IF_UNREADABLE = (
    (r"(?<![=!<>])=(?!=)", "To compare write '=='."),
    (r"\b\d+\s*(s|ms|ticks?)\b", "In an expression write a bare number; time is in seconds."),
    (r"\d\s*%\s*($|and\b|or\b)", "Write a fraction, such as 0.5."),
    (r"[{}$]", "Write the bare name, with no braces or '$'."),
)
_DECIMAL_COMMA = ((r"\b(\d+),(\d+)", "For a decimal write {0}.{1}; a comma makes a point (x, y)."),)


def parse(scalar: Scalar) -> ast.expr:
    """The tree is shared by all that are written alike, and must not be changed."""
    try:
        return _remembered(scalar.text)
    except Fault:
        pass  # found again below, at its own place
    return _parsed(scalar)


@lru_cache(maxsize=4096)
def _remembered(text: str) -> ast.expr:
    return _parsed(Scalar(Position(""), text))


def _parsed(scalar: Scalar) -> ast.expr:
    if len(scalar.text) > limits.EXPRESSION_CHARACTERS:
        message = f"an expression is longer than {limits.EXPRESSION_CHARACTERS:,} characters"
        raise Fault(scalar.at, message, "Name its parts under 'remember'.")
    refuse_decimal_comma(scalar)
    pieces = _STRING.split(scalar.text.strip().replace("\n", " "))
    pieces[::2] = [piece.translate(_STRAIGHT) for piece in pieces[::2]]
    pieces = _STRING.split("".join(pieces))
    pieces[::2] = [
        _LEADING_ZEROS.sub(lambda zeros: " " * len(zeros[0]), plain_characters(piece))
        for piece in pieces[::2]
    ]
    code = "".join(" " * len(piece) if n % 2 else piece for n, piece in enumerate(pieces))
    _refuse(_HABITS, code, scalar.at)
    text = "".join(pieces).strip()
    if not text:
        raise Fault(scalar.at, "an expression is missing", "Write it after the colon.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        _refuse(_HABITS_IF_UNREADABLE, code, scalar.at)
        at = shifted(scalar.at, min((error.offset or 1) - 1, len(text)))
        fix = "Check its brackets and operators. Text needs quotes of its own: \"'like this'\"."
        raise Fault(at, f"cannot read the expression '{text[:80]}'", fix) from None
    except (RecursionError, MemoryError, ValueError):
        raise Fault(scalar.at, "this expression is too tangled", "Simplify it.") from None
    if isinstance(tree, ast.Tuple):
        _refuse(_DECIMAL_COMMA, _outside_brackets(code), scalar.at)
    return tree


def _outside_brackets(code: str) -> str:
    depths = itertools.accumulate((c in "([") - (c in ")]") for c in code)
    return "".join(" " if depth else c for c, depth in zip(code, depths, strict=True))


def shifted(at: Position, columns: int) -> Position:
    return Position(at.file, at.line, at.column + max(columns, 0))


def _refuse(habits: tuple[tuple[str, str], ...], code: str, at: Position) -> None:
    for pattern, fix in habits:
        if found := re.search(pattern, code):
            message = f"'{found[0].strip()}' cannot be used here"
            raise Fault(shifted(at, found.start()), message, fix.format(*found.groups()))
