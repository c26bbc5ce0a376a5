"""Finds keys that were indented too far, which YAML takes for part of the value above them."""

from __future__ import annotations

import re
from collections.abc import Collection

from bt_ai.language.diagnostics import Position, Report
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap

_FREE_SECTIONS = ("params", "blackboard", "shared")
"""Any name and any value is allowed in these, so nothing else would notice a stray key."""
_KEY_LINE = re.compile(r"(\s*(?:- +)?)(\w+):(?:\s+(.*))?")
_PROSE = re.compile(r"[^\W\d][\w']*([,;]? (?!(and|or|not|in|is)\b)[\w']+){2,}.*")


def report_misindented(
    mapping: Value | None, known: Collection[str], report: Report, items: Collection[str] = ()
) -> None:
    """Reports a key of a mapping that was indented into the value above it.

    `known` are the keys that the mapping may have. `items` are further keys with which the next
    item of its list may start.
    """
    if not isinstance(mapping, YamlMap):
        return
    for key, value in mapping:
        if isinstance(value, Scalar) and value.last_line and key.text.lower() == "doc":
            _in_text(key, value, {*known, *items}, _lacking(mapping, known), report)
        elif isinstance(value, YamlMap) and key.text.lower() in _FREE_SECTIONS and not items:
            _in_section(key, value, _lacking(mapping, known), report)


def _lacking(mapping: YamlMap, known: Collection[str]) -> set[str]:
    return set(known) - {key.text.lower() for key, _ in mapping}


def _in_text(
    key: Scalar, text: Scalar, known: Collection[str], lacking: Collection[str], report: Report
) -> None:
    if not report.line(text.at)[text.at.column - 1 :].startswith(("|", ">")):
        return
    above = ""
    for number in range(text.at.line + 1, text.last_line + 1):
        if above.endswith(":"):  # what follows is an example
            return
        line = report.line(text.at._replace(line=number))
        found = _KEY_LINE.fullmatch(line.rstrip())
        if found and above and found[2] in (known if "-" in found[1] else lacking):
            is_prose = found[2] != "name" and _PROSE.fullmatch(found[3] or "")
            if not is_prose:
                at = Position(text.at.file, number, len(found[1]) + 1)
                fix = f"Indent it less. If it is meant as text, write `{found[2]}` in backticks."
                report.error(at, f"'{found[2]}' is indented into the text of '{key.text}'", fix)
                return
        above = line.strip() or above


def _in_section(name: Scalar, section: YamlMap, lacking: Collection[str], report: Report) -> None:
    if section.at.line == name.at.line:  # in braces, indentation means nothing
        return
    for key, value in section:
        if key.text in lacking and _is_section(value) and _is_unused(key, report):
            fix = (
                f"Line it up with '{name.text}'. If it is meant to be here, put its name in quotes."
            )
            report.error(key.at, f"'{key.text}' is indented into '{name.text}'", fix)
        elif isinstance(value, YamlMap) and len(value.pairs) == 1:
            inner = value.pairs[0][0]
            if inner.at.line > key.at.line and inner.text in lacking and _is_unused(inner, report):
                fix = f"Line it up with '{name.text}', or if it is meant, put its name in quotes."
                message = f"'{inner.text}' is indented into the value of '{key.text}'"
                report.warn(inner.at, message, fix, "indentation")


def _is_section(value: Value) -> bool:
    first = value.items[0] if isinstance(value, YamlList) and value.items else value
    return isinstance(first, YamlMap) and bool(first.pairs)


def _is_unused(key: Scalar, report: Report) -> bool:
    """Whether nothing in its file mentions it, other than as a key."""
    mention = rf"(?m)^[^#\n]*\b{re.escape(key.text)}\b(?!:)"
    return not key.quoted and not re.search(mention, report.sources.get(key.at.file, ""))
