"""Where the entries of a YAML text lie among its lines, and which comments belong to each."""

from __future__ import annotations

import re
from typing import NamedTuple

from bt_ai.authoring.editing.syntax import Entry, Syntax

_REST_OF_LINE = re.compile(r"([^\S\n]*,)?([^\S\n]*(?:#.*)?)(?=\n|\Z)")
_COMMENT_LINE = re.compile(r"\n([^\S\n]*)#.*")


class Span(NamedTuple):
    """A stretch of a text, from `start` up to `end`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class Indents(NamedTuple):
    """How far a file indents a mapping and a list under a key, and an item after its dash."""

    mapping: int = 2
    list: int = 2
    dash: int = 2


def column(text: str, at: int) -> int:
    return at - text.rfind("\n", 0, at) - 1


def line_end(text: str, at: int) -> int:
    found = text.find("\n", at)
    return len(text) if found < 0 else found


def starts_line(text: str, at: int) -> bool:
    return not text[at - column(text, at) : at].strip()


def indented(text: str, by: int) -> str:
    """The text with each line but the first moved right, or for a negative number left."""
    if by >= 0:
        return re.sub(r"\n(?=.)", "\n" + " " * by, text)
    return re.sub(f"\n {{1,{-by}}}", "\n", text)


def beside(text: str, holder: Syntax, entry: Entry) -> Span | None:
    """The comment after an entry, and those indented under it. None if more follows on its line."""
    rest = _REST_OF_LINE.match(text, entry.value.end)
    if not rest:
        return None if holder.is_flow else Span(entry.value.end, line_end(text, entry.value.end))
    end, depth = rest.end(), column(text, entry.start)
    while (more := _COMMENT_LINE.match(text, end)) and len(more[1]) > depth:
        end = more.end()
    return Span(rest.start(2), end)


def above(text: str, holder: Syntax, index: int) -> Span | None:
    """The lines of comment just over an entry. None if it does not start its line."""
    entry = holder.entries[index]
    if not starts_line(text, entry.start):
        return None
    start = end = entry.start - column(text, entry.start)
    floor = 0
    if index:
        before = holder.entries[index - 1]
        floor = (beside(text, holder, before) or before.value).end
    while start > floor:
        previous = text.rfind("\n", 0, start - 1) + 1
        if previous < floor or not text[previous:start].lstrip().startswith("#"):
            break
        start = previous
    return Span(start, end)


def comments(text: str, span: Span, value: Syntax | None = None) -> tuple[str, ...]:
    """The comments in a span. Give the `value` that is written there, so its text is skipped."""
    gaps, done = [], span.start
    parts = [part for _, part in value.walk()] if value else []
    keys = [entry.key for part in parts for entry in part.entries if entry.key]
    for scalar in sorted((p for p in (*parts, *keys) if p.form == "scalar"), key=lambda p: p.start):
        gaps.append(text[done : scalar.start])
        done = scalar.end
    return tuple(re.findall("#.*", "\n".join([*gaps, text[done : span.end]])))


def indents_of(text: str, root: Syntax) -> Indents | None:
    """A file's indentation, by its first example of each sort. None if nothing is indented."""
    found: dict[str, int] = {}
    for _, holder in root.walk():
        for entry in holder.entries if holder.is_block else ():
            value = entry.value
            if entry.key and value.is_block:
                depth = column(text, value.entries[0].start) - column(text, entry.start)
                found.setdefault("mapping" if value.form == "map" else "list", depth)
            elif not entry.key and re.fullmatch("- +", text[entry.start : value.start]):
                found.setdefault("dash", value.start - entry.start)
    return Indents(**found) if found else None
