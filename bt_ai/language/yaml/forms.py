"""The forms that a key's value can take. Readers, error messages and the schema all follow them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, assert_never

from bt_ai.language.diagnostics import Fault, Report
from bt_ai.language.yaml.literals import as_name, as_number, as_numbers, as_whole
from bt_ai.language.yaml.misindented import report_misindented
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlList,
    as_choice,
    as_items,
    as_pairs,
    as_text,
    fields,
    is_empty,
)


@dataclass(frozen=True)
class Text:
    """The form of a value that is any text, taken as it was written."""


@dataclass(frozen=True)
class Name:
    """The form of a word that expressions may have to spell, such as a kind."""


@dataclass(frozen=True)
class Number:
    """The form of a value that is a finite number."""

    minimum: float = -math.inf


@dataclass(frozen=True)
class Whole:
    """The form of a value that is a whole number."""

    minimum: int = 0


@dataclass(frozen=True)
class NumberList:
    """The form of a list with one number for each of `names`, such as 'x, y'."""

    names: str


@dataclass(frozen=True)
class Points:
    """The form of a list of points, or of one point alone. It is read as a tuple of them."""


@dataclass(frozen=True)
class OneOf:
    """The form of a value that is one of some words, in any letter case."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class ListOf:
    """The form of a list, of which one item may be written without the brackets.

    `noun` is for messages.
    """

    item: Form
    noun: str = ""


@dataclass(frozen=True)
class Named:
    """The form of a mapping from names that the user chooses."""

    item: Form


@dataclass(frozen=True)
class FixedKeys:
    """The form of a mapping with fixed keys.

    `fixes` are for keys that people write there by mistake.
    """

    keys: Mapping[str, Key]
    fixes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Special:
    """The form of a value whose meaning depends on the packs or agents at hand.

    It is handed on unread.
    """

    name: Literal[
        "uses",
        "body",
        "look",
        "values",
        "rules",
        "end",
        "spawn",
        "legend",
        "plan",
        "allow",
        "never",
    ]


Form: TypeAlias = (
    Text
    | Name
    | Number
    | Whole
    | NumberList
    | Points
    | OneOf
    | ListOf
    | Named
    | FixedKeys
    | Special
)


@dataclass(frozen=True)
class Key:
    """All that is known of one key: what it is for, what it takes, and what holds without it."""

    doc: str
    form: Form
    default: Any = None
    required: bool = False


class Fields:
    """A mapping that has been checked against a FixedKeys. A key with no value counts as absent."""

    def __init__(self, value: Value | None, what: str, record: FixedKeys, report: Report) -> None:
        self._keys, self._report = record.keys, report
        found = fields(value, what, record.keys, report, record.fixes)
        report_misindented(value, record.keys, report)
        self.written = {key: item for key, item in found.items() if not is_empty(item)}
        needed = [name for name, key in record.keys.items() if key.required]
        if value is not None and not self.written.keys() >= set(needed):
            fix = f"Give {' and '.join(map(repr, needed))}."
            raise Fault(value.at, f"{what} is not complete", fix)

    def __contains__(self, name: str) -> bool:
        return name in self.written

    def __getitem__(self, name: str) -> Any:
        """The key's value, read by its form, or else its default. Raises Fault."""
        key = self._keys[name]
        if name in self.written:
            return read(key.form, self.written[name], f"'{name}'", self._report)
        if isinstance(key.form, FixedKeys) and not any(k.required for k in key.form.keys.values()):
            return Fields(None, f"'{name}'", key.form, self._report)
        return key.default

    def get(self, name: str) -> Any:
        """As indexing does, but a fault is reported, and the default stands in for the value."""
        with self._report.recovering():
            return self[name]
        return Fields(None, "", FixedKeys(self._keys), self._report)[name]


def read(form: Form, value: Value, what: str, report: Report) -> Any:
    """`what` names the value in messages. Of a list or a mapping, the sound items are kept."""
    match form:
        case Text():
            return as_text(value, what)
        case Name():
            return as_name(value, what)
        case Number(minimum):
            return as_number(value, what, minimum)
        case Whole(minimum):
            return as_whole(value, what, minimum)
        case NumberList(names):
            return as_numbers(value, what, names)
        case Points():
            items = value.items if isinstance(value, YamlList) else ()
            is_one = not items or (isinstance(items[0], Scalar) and items[0].text[:1] != "(")
            return tuple(as_numbers(each, what, "x, y") for each in ((value,) if is_one else items))
        case OneOf(words):
            return as_choice(value, what, words)
        case ListOf(item, noun):
            listed = []
            for each in as_items(value):
                with report.recovering():
                    listed.append(read(item, each, noun or what, report))
            return tuple(listed)
        case Named(item):
            named = {}
            for key, each in as_pairs(value, what):
                with report.recovering():
                    named[key] = read(item, each, f"'{key.text}'", report)
            return named
        case FixedKeys():
            return Fields(value, what, form, report)
        case Special():
            return value
        case _:
            assert_never(form)
