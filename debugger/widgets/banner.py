"""A red strip with an error in it, along the foot of a canvas."""

from __future__ import annotations

from . import theme
from .canvas import Canvas
from .geometry import Box


def draw_banner(canvas: Canvas, words: str, scale: float) -> float:
    """Draws the strip, and returns its height, which is 0 if there are no words."""
    if not words:
        return 0
    (width, bottom), size, pitch = canvas.size, round(13 * scale), round(15 * scale)
    lines = theme.wrapped(words, size, width - 24 * scale, 4)
    top = bottom - len(lines) * pitch - 8 * scale
    canvas.front.box(
        Box(3, top, width - 6, bottom - top), theme.tinted(theme.RED, 0.22), rounding=4
    )
    for number, line in enumerate(lines):
        canvas.front.text((11 * scale, top + 4 * scale + number * pitch), line, theme.TEXT, size)
    return bottom - top + 3 * scale
