"""`brain.draw`: shapes and notes that a leaf leaves for the debugger."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

Marks = list[str | float]
"""Shapes one after another, each as its kind, colour and text, and then its numbers. So flat a
list costs a recording little."""
Colour = str | Sequence[int]
MOST_MARKS = 2_000
"""Items of Marks for one agent in one tick. Later shapes are left out."""
_TEXT_CHARACTERS = 200


class Pen:
    """Draws in the debugger's world view, for one tick. With nobody watching, it does nothing.

    It is false then, so `if brain.draw:` can skip work that only a drawing needs. A place is a
    point or anything with a `position`, and a colour is "#rrggbb", a name, or (r, g, b).
    """

    __slots__ = ("canvases",)

    def __init__(self, canvases: tuple[Marks, ...] = ()) -> None:
        self.canvases = canvases
        """One for each recorder and debugger. Not part of the public API."""

    def __bool__(self) -> bool:
        return bool(self.canvases)

    def line(self, start: Any, end: Any, colour: Colour = "") -> None:
        if self.canvases:
            self._add("path", colour, (start, end))

    def path(self, points: Iterable[Any] | None, colour: Colour = "") -> None:
        """None, as from a search that found no way, draws nothing."""
        if self.canvases and points is not None:
            self._add("path", colour, points)

    def circle(self, centre: Any, radius: float, colour: Colour = "") -> None:
        if self.canvases:
            self._add("cone", colour, (centre,), (0, 360, radius))

    def cone(
        self, position: Any, heading: float, angle: float, reach: float, colour: Colour = ""
    ) -> None:
        """`angle` is its whole width. Both that and `heading` are degrees."""
        if self.canvases:
            self._add("cone", colour, (position,), (heading, angle, reach))

    def text(self, position: Any, text: object, colour: Colour = "") -> None:
        """With None for a position, it is a note beside the agent."""
        if self.canvases:
            self._add("text", colour, () if position is None else (position,), (), text)

    def _add(
        self,
        kind: str,
        colour: Colour,
        places: Iterable[Any],
        numbers: Iterable[float] = (),
        text: object = "",
    ) -> None:
        try:
            marks: Marks = [kind, _colour_text(colour), str(text)[:_TEXT_CHARACTERS]]
            for place in places:
                point = getattr(place, "position", place)
                marks += (float(point[0]), float(point[1]))
                if len(marks) >= MOST_MARKS - 1:
                    break
            marks += map(float, numbers)
        except Exception as error:  # a game must not fail only when it is being watched
            marks = ["text", "red", f"cannot draw: {error!r}"[:_TEXT_CHARACTERS]]
        for canvas in self.canvases:
            if len(canvas) + len(marks) <= MOST_MARKS:
                canvas += marks


def _colour_text(colour: Colour) -> str:
    if isinstance(colour, str):
        return colour[:30]
    return "#{:02x}{:02x}{:02x}".format(*(min(max(int(colour[n]), 0), 255) for n in range(3)))
