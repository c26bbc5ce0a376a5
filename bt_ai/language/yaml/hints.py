"""Typing slips that YAML misreads or explains badly, and what to say about each."""

from __future__ import annotations

import re

import yaml

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.yaml.values import Scalar

Advice = tuple[Position, str, str]
_VALUE = re.compile(r"\s*(?:- +)*[^\s:#][^:#]*:\s+(\S.*)")
_KEY_WITHOUT_SPACE = re.compile(r"\s*(?:- +)?([^\W\d]\w*):([^\s/\\].*)")


def check_scalar(scalar: Scalar, last_line: int, in_braces: bool, report: Report) -> None:
    at, text = scalar.at, scalar.text
    if scalar.quoted:
        if not text and re.match(r"[>|]\d", rest := report.line(at)[at.column - 1 :]):
            raise Fault(at, f"YAML reads '{rest}' as empty text", "Write the whole comparison.")
        return
    if not text and (colour := re.match(r"\s*(#[0-9a-fA-F]{6})\s*$", _rest(at, report))):
        raise Fault(at, "'#' starts a comment, so this has no value", f'Quote it: "{colour[1]}"')
    if in_braces and text.count("(") > text.count(")"):
        fix = 'Put the whole expression in quotes, such as "max(a, b)", or use a line for each.'
        raise Fault(at, "inside braces or brackets a comma ends the value", fix)
    if in_braces:
        return
    for number in range(at.line + 1, last_line + 1):
        line = report.line(at._replace(line=number))
        if line.lstrip().startswith("- ") and report.line(at)[: at.column - 1].strip() == "-":
            here = Position(at.file, number, line.index("-") + 1)
            fix = "Line its dash up with the dash above, or end the line above with a colon."
            raise Fault(here, "this item is indented too far", fix)


def stray_item(at: Position, last_line: int, report: Report) -> Position | None:
    """Where a plain value goes on with a dash and one word. In an expression, that subtracts."""
    for number in range(at.line + 1, last_line + 1):
        if item := re.fullmatch(r"( *)- +\S+ *(#.*)?", report.line(at._replace(line=number))):
            return Position(at.file, number, len(item[1]) + 1)
    return None


def check_lone_key(key: Scalar) -> None:
    if key.text[:1].isdigit():
        fix = "For a decimal write a point, as in 1.5; for a place write [1, 5]."
        raise Fault(key.at, f"the comma before '{key.text}' ends the value", fix)
    if slip := _KEY_WITHOUT_SPACE.fullmatch(key.text):
        raise Fault(key.at, "a colon needs a space after it", f"Write '{slip[1]}: {slip[2]}'.")


def explain_tag(at: Position, report: Report) -> Advice:
    rest = _rest(at, report)
    if negated := re.match(r"!\s*([^\s!=][^#]*)", rest):
        return at, "YAML reads '!' as a tag", f"Write 'not {negated[1].strip(' ,}]')}'."
    if rest.startswith("!="):
        return at, "this comparison has no left side", "Write it whole, as in 'hp != 3'."
    return at, "YAML tags are not used here", "Remove it, or put the value in quotes."


def explain_syntax_error(error: yaml.MarkedYAMLError, file: str, report: Report) -> Advice:
    context, problem = error.context or "", error.problem or "bad YAML"
    unclosed = "quoted scalar" in context or "flow" in context or "simple key" in context
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    at = Position(file, mark.line + 1, mark.column + 1) if mark else Position(file)
    found = at._replace(line=error.problem_mark.line + 1) if error.problem_mark else at
    line = report.line(at)
    if re.match(r" *\t", report.line(found)):
        return found._replace(column=1), "a tab is used for indentation", "Indent with spaces."
    if "exceeded" in problem:
        return at, f"nested more than {limits.YAML_DEPTH} deep", "Flatten it."
    if "escape" in problem:
        return at, "a backslash in double quotes is an escape", "Use '/', or single quotes."
    if "quoted scalar" in context:
        return at, "this quote is never closed", "Add the closing quote."
    if "flow" in context:
        fix = "Close it, and put quotes round any expression inside that holds [ ] { } , or :"
        return at, "this bracket is not closed where YAML expects", fix
    for number in (at.line, at.line - 1):
        if slip := _KEY_WITHOUT_SPACE.match(report.line(at._replace(line=number))):
            here = Position(file, number, slip.end(1) + 1)
            return here, "a colon needs a space after it", f"Write '{slip[1]}: {slip[2]}'."
    if "simple key" in context:
        return at, "this line has no colon", "Write 'key: value', or start it with '- '."
    value = _VALUE.match(line)
    if value and at.column > value.start(1):
        if value[1].startswith("!"):
            return explain_tag(at._replace(column=value.start(1) + 1), report)
        fix = f'Put it in quotes: "{value[1].strip()}", or start a new line for a nested key.'
        return at, "YAML cannot read this value as it stands", fix
    fix = "Line it up with its siblings, and check that the line above ends with a colon."
    return at, f"the indentation does not fit here ({problem})", fix


def _rest(at: Position, report: Report) -> str:
    return report.line(at)[at.column - 1 :]
