"""Colours, fonts and the look of the widgets."""

from __future__ import annotations

import functools
import re
from typing import TypeAlias

from PIL import ImageColor, ImageFont

from bt_ai import fonts
from bt_ai.runtime.trace import FAILURE, INTERRUPTED, RUNNING, SUCCESS
from bt_ai.session.protocol import NOT_TICKED

Colour: TypeAlias = tuple[int, int, int, int]

CLEAR = (0, 0, 0, 0)
BACKDROP = (5, 7, 13, 255)
PANE = (16, 21, 31, 255)
RAISED = (30, 38, 56, 255)
HOVERED = (46, 58, 84, 255)
EDGE = (42, 50, 70, 255)
WIRE = (68, 78, 102, 255)
FAINT = (104, 114, 138, 255)
DIM = (146, 156, 180, 255)
TEXT = (226, 231, 242, 255)
WHITE = (255, 255, 255, 255)
ACCENT = (92, 190, 255, 255)
AMBER = (255, 194, 61, 255)
GREEN = (62, 207, 142, 255)
RED = (244, 100, 116, 255)
VIOLET = (190, 150, 255, 255)

OUTCOME_COLOURS = {
    RUNNING: AMBER,
    SUCCESS: GREEN,
    FAILURE: RED,
    INTERRUPTED: VIOLET,
    NOT_TICKED: FAINT,
}
OUTCOME_GLYPHS = {RUNNING: "▶", SUCCESS: "✓", FAILURE: "✗", INTERRUPTED: "⊘", NOT_TICKED: "○"}
OUTCOME_WORDS = {
    RUNNING: "running",
    SUCCESS: "succeeded",
    FAILURE: "failed",
    INTERRUPTED: "interrupted",
    NOT_TICKED: "not ticked",
}

SANS, MONO = fonts.SANS, fonts.MONO
BODY, SMALL = 15, 13
"""Text sizes in pixels, at a scale of 1."""


@functools.cache
def parse(colour: str) -> Colour:
    """A colour that cannot be read is drawn grey: it may come from any recording."""
    try:
        red, green, blue = ImageColor.getrgb(colour)[:3]
    except ValueError:
        return DIM
    return red, green, blue, 255


def faded(colour: Colour, strength: float) -> Colour:
    return colour[0], colour[1], colour[2], round(255 * strength)


@functools.cache
def tinted(colour: Colour, strength: float) -> Colour:
    """A colour blended into the pane's. It is opaque, so it hides what lies under it."""
    red, green, blue = (
        round(p + (c - p) * strength) for c, p in zip(colour[:3], PANE, strict=False)
    )
    return red, green, blue, 255


@functools.cache
def _face(mono: bool) -> ImageFont.FreeTypeFont:
    file = str(MONO if mono else SANS)  # Pillow 10.1 takes no Path
    return ImageFont.truetype(file, 1000, layout_engine=ImageFont.Layout.BASIC)


@functools.lru_cache(4096)
def _advance(character: str, mono: bool) -> float:
    # Dear ImGui's text size is the height of a line, and it does not kern.
    return _face(mono).getlength(character) / sum(_face(mono).getmetrics())


@functools.lru_cache(8192)
def _length(text: str, mono: bool) -> float:
    return sum(_advance(character, mono) for character in text)


def width(text: str, size: float, mono: bool = False) -> float:
    """The width of a text in pixels. It needs no window, unlike Dear PyGui's own measure."""
    return _length(text, mono) * size


@functools.lru_cache(4096)
def shortened(text: str, size: float, room: float, mono: bool = False) -> str:
    """One line that fits, ending in an ellipsis if it had to be cut."""
    text = " ".join(text[:400].splitlines())
    if width(text, size, mono) <= room:
        return text
    left = room / size - _advance("…", mono)
    for count, character in enumerate(text):
        left -= _advance(character, mono)
        if left < 0:
            return text[:count].rstrip() + "…" if count else ""
    return text


@functools.lru_cache(2048)
def wrapped(text: str, size: float, room: float, most: int) -> tuple[str, ...]:
    """At most this many lines, broken between words, or within one that is too long."""
    parts: list[str] = []
    for word in text[:4000].split():
        pieces = [word] if width(word, size) <= room else re.findall(r"[^(/_]*[(/_]?", word)
        for piece in [*pieces, " "]:
            parts += [piece] if width(piece, size) <= room else piece
    lines = [""]
    for part in parts:
        if len(lines) < most and part != " " and width(lines[-1] + part, size) > room:
            lines.append("")
        lines[-1] += part
    return tuple(shortened(line.strip(), size, room) for line in lines if line.strip())
