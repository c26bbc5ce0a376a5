"""Trees as SVG, growing to the right so that long guards stay readable."""

from __future__ import annotations

import unicodedata
from html import escape

from bt_ai.authoring.diagrams.text import COLOURS, DiagramBox

_FONT = "DejaVu Sans Mono, Menlo, Consolas, monospace"
_FONT_SIZE, _CHARACTER, _LINE = 13, 7.9, 17
_PAD_X, _PAD_Y, _GAP_X, _GAP_Y, _MARGIN = 10, 6, 32, 8, 16


def as_svg(trees: list[DiagramBox]) -> str:
    drawing = _Drawing()
    bottom: float = 0
    for tree in trees:
        bottom = drawing.place(tree, _MARGIN, bottom + _MARGIN) + _MARGIN
    width, height = round(drawing.right + _MARGIN), round(bottom)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{_FONT}" font-size="{_FONT_SIZE}">',
            f'<rect width="{width}" height="{height}" fill="#ffffff"/>',
            *drawing.parts,
            "</svg>\n",
        ]
    )


class _Drawing:
    """The boxes and lines of an SVG diagram, as they are laid out.

    Each box is level with its first child, so that priority reads from the top down.
    """

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.right: float = 0

    def place(self, box: DiagramBox, x: float, y: float) -> float:
        """Draws a box and all below it. Returns the lowest y that they reach."""
        lines = box.lines()
        width = round(max(_cells(line) for line, _ in lines) * _CHARACTER + 2 * _PAD_X)
        height = len(lines) * _LINE + 2 * _PAD_Y
        self._box(box, x, y, width, height)
        self.right = max(self.right, x + width)
        port, top = _PAD_Y + _LINE / 2, y
        for child in box.children:
            path = f"M{x + width} {y + port}h{_GAP_X / 2}V{top + port}h{_GAP_X / 2}"
            self.parts.append(f'<path d="{path}" fill="none" stroke="#8a93a8"/>')
            top = self.place(child, x + width + _GAP_X, top) + _GAP_Y
        return max(y + height, top - _GAP_Y)

    def _box(self, box: DiagramBox, x: float, y: float, width: float, height: float) -> None:
        fill, outline, ink = COLOURS[box.role]
        self.parts.append(f"<g><title>{escape(box.doc)}</title>" if box.doc else "<g>")
        self.parts.append(
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" '
            f'rx="{14 if box.role == "check" else 5}" fill="{fill}" stroke="{outline}"/>'
        )
        for number, (line, is_title) in enumerate(box.lines()):
            self.parts.append(
                f'<text x="{x + _PAD_X}" y="{y + _PAD_Y + number * _LINE + _FONT_SIZE}" '
                f'fill="{ink}" font-weight="{"bold" if is_title else "normal"}">'
                f"{escape(line)}</text>"
            )
        self.parts.append("</g>")


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
