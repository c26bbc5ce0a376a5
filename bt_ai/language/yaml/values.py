"""YAML values with their positions. Scalars stay text until their place says what they are."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from bt_ai.language.diagnostics import Fault, Position, Report, suggest


@dataclass(frozen=True, slots=True)
class Scalar:
    """A value that is not a list or a mapping, as its text."""

    at: Position
    text: str
    quoted: bool = False
    last_line: int = 0
    """For one that goes on over several lines, where it ends."""
    stray_item: Position | None = None
    """A later line of it that looks like an item of a list, as `- idle` does."""


@dataclass(frozen=True, slots=True)
class YamlList:
    """A list, in brackets or with dashes."""

    at: Position
    items: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class YamlMap:
    """A mapping, as its keys and values in the order written."""

    at: Position
    pairs: tuple[tuple[Scalar, Value], ...]

    def __iter__(self) -> Iterator[tuple[Scalar, Value]]:
        return iter(self.pairs)


Value: TypeAlias = Scalar | YamlList | YamlMap


def is_empty(value: Value | None) -> bool:
    if isinstance(value, Scalar):
        return not value.quoted and value.text.lower() in ("", "~", "null")
    return value is None


def as_text(value: Value, what: str) -> str:
    if not isinstance(value, Scalar):
        fix = "If it is text that holds ': ' or starts with a bracket, put it in quotes."
        raise Fault(value.at, f"{what} must be text, not a list or a mapping", fix)
    if not value.text.strip():
        raise Fault(value.at, f"{what} is empty", "Write it after the colon.")
    if value.stray_item:
        fix = "Line its dash up with the dashes above. If it is meant as text, use quotes."
        raise Fault(value.stray_item, f"this item is indented into {what}", fix)
    return value.text.strip()


def as_choice(value: Value, what: str, choices: Collection[str]) -> str:
    text = as_text(value, what)
    by_case = {choice.casefold(): choice for choice in choices}
    if text in choices:
        return text
    if text.casefold() not in by_case:
        raise Fault(value.at, f"{what} cannot be '{text}'", suggest(text, choices))
    return by_case[text.casefold()]


def as_pairs(value: Value | None, what: str) -> tuple[tuple[Scalar, Value], ...]:
    if value is None or is_empty(value) or (isinstance(value, YamlList) and not value.items):
        return ()
    if isinstance(value, YamlMap):
        return value.pairs
    fix = "Write 'name: value', with a space after the colon."
    if isinstance(value, YamlList):
        fix = "Write each as 'name: value', with no dash before it."
    raise Fault(value.at, f"{what} must be a mapping", fix)


def as_items(value: Value | None) -> tuple[Value, ...]:
    """A list, of which one item may be written without the brackets."""
    if value is None or is_empty(value) or (isinstance(value, YamlMap) and not value.pairs):
        return ()
    return value.items if isinstance(value, YamlList) else (value,)


def by_key(value: Value | None) -> dict[str, Value]:
    """A mapping's values by their keys in lower case. Anything else has none."""
    return {key.text.lower(): item for key, item in value} if isinstance(value, YamlMap) else {}


def fields(
    value: Value | None,
    what: str,
    known: Collection[str],
    report: Report,
    fixes: Mapping[str, str] | None = None,
) -> dict[str, Value]:
    """A mapping with fixed keys, in any letter case. Unknown ones are reported and left out."""
    found: dict[str, Value] = {}
    if isinstance(value, Scalar) and not is_empty(value):
        fix = f"Write it as 'key: value', with a space after the colon. {suggest('', known)}"
        raise Fault(value.at, f"{what} must be a mapping", fix)
    for key, item in as_pairs(value, what):
        word = key.text.lower()
        if word not in known:
            fix = (fixes or {}).get(word) or suggest(word, known)
            report.error(key.at, f"{what} has no key '{key.text}'", fix)
        elif word in found:
            report.error(key.at, f"'{word}' is given twice", "Remove one of them.")
        else:
            found[word] = item
    return found


def written_as(value: Value, depth: int = 0) -> str:
    """A value on one line, for labels."""
    if isinstance(value, Scalar):
        return "" if is_empty(value) else " ".join(value.text.split())
    if depth > 2:
        return "..."
    if isinstance(value, YamlList):
        return f"[{', '.join(written_as(item, depth + 1) for item in value.items[:20])}]"
    text = ", ".join(f"{key.text}: {written_as(item, depth + 1)}" for key, item in value.pairs[:20])
    return f"{{{text}}}" if depth else text
