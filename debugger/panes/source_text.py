"""Colours YAML text and wraps it into rows. Needs no window."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from bt_ai.plain import printable

from ..widgets import theme
from ..widgets.theme import Colour

_TOKENS = re.compile(
    r"""(?P<quoted>"[^"]*"|'[^']*')|(?P<comment>(?:^|(?<=\s))\#.*)|(?P<key>[\w.]+:(?=\s|$))"""
    r"|(?P<number>(?<![\w.])\d[\d.]*)|(?P<word>\b(?:and|or|not|if|else|true|false|none)\b)"
)
_COLOURS = {
    "quoted": (190, 220, 150, 255),
    "comment": theme.FAINT,
    "key": (125, 190, 245, 255),
    "number": (255, 180, 120, 255),
    "word": theme.VIOLET,
}


class TextRow(NamedTuple):
    """One row of the Source tab: a line, or the part of a long one that fits."""

    line: int
    is_first: bool
    pieces: tuple[tuple[int, str, Colour], ...]
    """Each with the column at which it starts."""


def _pieces(line: str) -> list[tuple[int, str, Colour]]:
    pieces, done = [], 0
    for token in _TOKENS.finditer(line):
        pieces.append((done, line[done : token.start()], theme.TEXT))
        pieces.append((token.start(), token[0], _COLOURS[token.lastgroup or "word"]))
        done = token.end()
    return [*pieces, (done, line[done:], theme.TEXT)]


@functools.lru_cache(8)
def rows(text: str, columns: int) -> tuple[TextRow, ...]:
    found = []
    for number, line in enumerate(printable(text).removesuffix("\n").split("\n"), 1):
        line = line.rstrip()
        pieces, start, margin = _pieces(line), 0, 0
        while not start or start < len(line):
            end = start + max(columns - margin, 1)
            if end < len(line) and (space := line.rfind(" ", (start + end) // 2, end)) > 0:
                end = space + 1
            found.append(TextRow(number, not start, tuple(_between(pieces, start, end, margin))))
            start, margin = end, min(len(line) - len(line.lstrip()) + 4, columns // 2)
    return tuple(found)


def cut(line: str, start: int, end: int) -> list[tuple[int, str, Colour]]:
    """The coloured pieces between two columns of a line, each with its column from the first."""
    return _between(_pieces(printable(line[: end + 200]).replace("\t", "→")), start, end, 0)


def _between(
    pieces: list[tuple[int, str, Colour]], start: int, end: int, margin: int
) -> list[tuple[int, str, Colour]]:
    parts = (
        (max(at, start) - start + margin, words[max(start - at, 0) : max(end - at, 0)], colour)
        for at, words, colour in pieces
    )
    return [part for part in parts if part[1].strip()]
