"""The values of a YAML text, each with the span of characters that it covers."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import yaml

from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import Report
from bt_ai.language.yaml.events import events
from bt_ai.language.yaml.reader import read_text
from bt_ai.language.yaml.text import tidy

Route: TypeAlias = tuple[str | int, ...]
"""The keys and list places that lead from the top of a document to a value."""
Content: TypeAlias = "str | tuple[tuple[str | None, Content], ...]"
"""What a value says, whatever its style. An item of a list has the key None."""

_TO_DASH = re.compile(r"(?:[^-#&]|[#].*|&\S+)*+")
_COLON = re.compile(r"[^\S\n]*:")


class EditRefused(UsageError):
    """An edit that cannot be made. Its text says why, and nothing has changed."""


@dataclass(eq=False)
class Syntax:
    """A scalar, a list, a mapping or an alias, as it is written."""

    form: Literal["scalar", "list", "map", "alias"]
    start: int
    end: int
    place: tuple[int, int]
    """The line and column that the loader gives it."""
    text: str = ""
    style: str = ""
    """A scalar's quote, or the | or > of a block."""
    is_flow: bool = False
    """It is a list or a mapping in the style of [a, b] and {a: b}."""
    entries: list[Entry] = field(default_factory=list)
    anchor: str = ""
    is_aliased: bool = False
    content: Content = ""

    @property
    def is_block(self) -> bool:
        return self.form in ("list", "map") and not self.is_flow

    @property
    def is_empty(self) -> bool:
        if self.form == "scalar":
            return not self.style and self.text.lower() in ("", "~", "null")
        return self.form != "alias" and not self.entries

    @property
    def keys(self) -> list[str]:
        return [entry.key.text for entry in self.entries if entry.key]

    def index(self, step: str | int) -> int | None:
        """The place of an entry. As in the loader, the letter case of a key may differ."""
        if isinstance(step, int):
            return step if self.form == "list" and 0 <= step < len(self.entries) else None
        for keys in (self.keys, [key.lower() for key in self.keys]):
            if step in keys:
                return keys.index(step)
        return None

    def get(self, *route: str | int) -> Syntax | None:
        found = self
        for step in route:
            if (index := found.index(step)) is None:
                return None
            found = found.entries[index].value
        return found

    def walk(self, route: Route = ()) -> Iterator[tuple[Route, Syntax]]:
        yield route, self
        for index, entry in enumerate(self.entries):
            yield from entry.value.walk((*route, entry.key.text if entry.key else index))


@dataclass(eq=False)
class Entry:
    """An item of a list, or a key with its value."""

    start: int
    """At its key, or its dash if it has one."""
    key: Syntax | None
    value: Syntax
    head_end: int
    """Just after its colon or its dash."""


@functools.lru_cache(64)
def parse(text: str, file: str = "") -> Syntax:
    """`text` has plain line ends. Raises LoadError if the loader would not take it as YAML."""
    read_text(text, file, Report())
    return _Builder(text).document()


class _Builder:
    """Parses YAML text into Syntax values with their spans.

    It reads the same tidied text as the loader, and finds each mark in the real one.
    """

    def __init__(self, text: str) -> None:
        tidied = tidy(text)
        self._text, self._lines, self._tidied = text, text.split("\n"), tidied.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._events = events(tidied)
        self._anchors: dict[str, Syntax] = {}

    def document(self) -> Syntax:
        for event in self._events:
            if (
                isinstance(event, yaml.NodeEvent)
                and (value := self._value(event)).end > value.start
            ):
                return value
        return Syntax("scalar", len(self._text), len(self._text), (len(self._lines), 1))

    def _offset(self, line: int, column: int) -> int:
        if line >= len(self._lines):
            return len(self._text)
        real, tidied = self._lines[line], self._tidied[min(line, len(self._tidied) - 1)]
        if len(real) != len(tidied):  # tidying dropped invisible characters
            at = 0
            for character in tidied[:column]:
                while at < len(real) and real[at] != character and not real[at].isspace():
                    at += 1
                at += 1
            column = at
        return self._starts[line] + min(column, len(real))

    def _span(self, event: yaml.Event) -> tuple[int, int, tuple[int, int]]:
        first, last = event.start_mark, event.end_mark
        assert first and last
        start, end = self._offset(first.line, first.column), self._offset(last.line, last.column)
        return start, end, (first.line + 1, first.column + 1)

    def _value(self, event: yaml.Event) -> Syntax:
        start, end, place = self._span(event)
        if isinstance(event, yaml.AliasEvent):
            target = self._anchors[str(event.anchor)]
            target.is_aliased = True
            return Syntax("alias", start, end, place, target.anchor, content=target.content)
        if isinstance(event, yaml.ScalarEvent):
            value = Syntax("scalar", start, end, place, event.value, event.style or "")
            value.content = event.value
            if value.style in ("|", ">"):
                value.end = start + len(self._text[start:end].rstrip())
            elif value.style or event.value[:1] in ("“", "„", "‘"):
                value.place = (place[0], place[1] + 1)
        else:
            assert isinstance(event, yaml.CollectionStartEvent)
            is_map = isinstance(event, yaml.MappingStartEvent)
            value = Syntax("map" if is_map else "list", start, end, place)
            value.is_flow = bool(event.flow_style)
            self._fill(value)
        if event.anchor:
            value.anchor, self._anchors[event.anchor] = event.anchor, value
        return value

    def _fill(self, holder: Syntax) -> None:
        has_brackets, done = holder.is_flow and holder.end > holder.start, holder.start
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            first = self._value(event)
            if holder.form == "map":
                colon = _COLON.match(self._text, first.end)
                head_end = colon.end() if colon else first.end
                entry = Entry(first.start, first, self._value(next(self._events)), head_end)
            elif holder.is_flow:
                entry = Entry(first.start, None, first, first.start)
            else:
                gap = _TO_DASH.match(self._text, done)
                assert gap
                entry = Entry(gap.end(), None, first, gap.end() + 1)
            if entry.value.start == entry.value.end:  # the two parsers place an empty value apart
                entry.value.start = entry.value.end = entry.head_end
            holder.entries.append(entry)
            done = entry.value.end
        holder.end = self._span(event)[1] if has_brackets else done
        pairs = ((e.key.text if e.key else None, e.value.content) for e in holder.entries)
        holder.content = tuple(pairs) or ""
