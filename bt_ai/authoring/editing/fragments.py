"""A YAML value that has been lifted out of its file, or typed, ready to be put into another."""

from __future__ import annotations

import json
import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from bt_ai.authoring.editing import lines
from bt_ai.authoring.editing.lines import Span
from bt_ai.authoring.editing.syntax import Content, Syntax, parse
from bt_ai.language.diagnostics import Fault, LoadError, Report
from bt_ai.language.yaml.literals import SECONDS_PER_UNIT, literal
from bt_ai.language.yaml.reader import read_text

_ENDS_FLOW_SCALAR = re.compile(r"[,\[\]{}?\n]|:( |$)| #")
_TIMED = re.compile(r"[-+]?[\d.]+(\s*)([a-zA-Z]+)")


@dataclass(frozen=True)
class Fragment:
    """A value with its comments, in the style in which it was written and in flow style."""

    text: str
    """Its later lines are indented as if its first began at the margin."""
    shape: Literal["inline", "map", "list"]
    """A map or a list in block style starts a line, or follows a dash. All else is inline."""
    content: Content
    flow: str
    inner: tuple[str, ...] = ()
    """The comments that `text` has and `flow` has not."""
    above: tuple[str, ...] = ()
    beside: str = ""

    def __str__(self) -> str:
        return "\n".join([*self.above, self.text + self.beside])


def lifted(text: str, value: Syntax, depth: int, above: tuple[str, ...], beside: str) -> Fragment:
    """A value cut out of a text. `depth` is the column of the key or dash that it follows."""
    span = Span(value.start, value.end)
    is_pair = value.is_flow and value.form == "map" and text[value.end - 1] != "}"
    is_pair |= value.is_flow and bool(value.entries) and value.entries[0].start == value.start
    if value.is_block:
        depth = lines.column(text, value.entries[0].start)
    flow = _as_flow(text, value)
    return Fragment(
        flow if is_pair else lines.indented(span.of(text), -depth),
        "inline" if not value.is_block else "map" if value.form == "map" else "list",
        value.content,
        flow,
        lines.comments(text, span, value) if value.is_block else (),
        above,
        lines.indented(beside, -depth),
    )


def _as_flow(text: str, value: Syntax) -> str:
    written = text[value.start : value.end]
    if value.form == "scalar":
        is_plain = not value.style and not _ENDS_FLOW_SCALAR.search(written)
        is_quoted = value.style in ("'", '"') and "\n" not in written
        return written if is_plain or is_quoted else quoted(value.text)
    if not value.is_block and (not value.entries or value.entries[0].start > value.start):
        return written
    items = ", ".join(
        (f"{_as_flow(text, entry.key)}: " if entry.key else "") + _as_flow(text, entry.value)
        for entry in value.entries
    )
    return f"{{{items}}}" if value.form == "map" else f"[{items}]"


def from_yaml(text: str) -> Fragment:
    """Parses YAML text as a fragment. Raises LoadError if it is not YAML."""
    text = textwrap.dedent(text.replace("\r\n", "\n")).strip("\n")
    value = parse(text)
    above = lines.comments(text, Span(0, value.start))
    return lifted(text, value, 0, above, text[value.end :].rstrip())


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def from_text(text: str) -> Fragment:
    """One scalar that says just this, in quotes only if it needs them."""
    try:
        value = parse(f"a: {text}").get("a")
    except LoadError:
        value = None
    is_plain = value and value.form == "scalar" and value.text == text and not value.is_empty
    written = text if is_plain else quoted(text)
    flow = quoted(text) if _ENDS_FLOW_SCALAR.search(text) else written
    return Fragment(written, "inline", text, flow)


def from_typed(text: str) -> Fragment:
    """What a user typed in a field: a list, a mapping or quoted text if it is one whole."""
    text = text.strip()
    if text.startswith(("[", "{", '"')):
        try:
            return from_yaml(text)
        except LoadError:
            return from_text(text)  # such as `[1, 2][n]`, which the loader will judge
    return from_text(text)


def from_value(value: object, old: str = "") -> Fragment:
    """A Python value as a literal, in the unit and the brackets of the `old` text."""
    if isinstance(value, tuple) and old.startswith("("):
        return from_text(f"({_written(value, '')[1:-1]})")
    return from_yaml(_written(value, old))


def _written(value: object, old: str, is_inner: bool = False) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        timed = _TIMED.fullmatch(old)
        if timed and timed[2].lower() in SECONDS_PER_UNIT and math.isfinite(value):
            unit = SECONDS_PER_UNIT[timed[2].lower()]
            if round((amount := round(value / unit, 9)) * unit, 12) == value:
                return f"{_written(amount, '')}{timed[1]}{timed[2]}"
        return repr(value) if old.endswith(".0") else repr(value).removesuffix(".0")
    if isinstance(value, str):
        is_word = re.fullmatch(r"[^\W\d][\w./-]*", value) and _reads_as_text(value)
        return value if is_word and (old or is_inner) else quoted(value)
    if isinstance(value, Mapping):
        pairs = (f"{_written(k, '', True)}: {_written(v, '', True)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_written(item, '', True) for item in value)}]"
    raise TypeError(f"{value!r} is not a literal")


def _reads_as_text(word: str) -> bool:
    try:
        return bool(literal(read_text(word, "value", Report())) == word)
    except Fault:
        return False
