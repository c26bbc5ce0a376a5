"""Drawing shapes and text. All are listed in each frame; Dear PyGui is told only the changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import dearpygui.dearpygui as dpg

from . import theme
from .geometry import Box, Point
from .theme import CLEAR, Colour


class _Pool:
    """A pool of reusable Dear PyGui draw items of one kind.

    Reusing one costs less than half as much as making one.
    """

    def __init__(self, parent: int, make: Callable[..., Any], *fields: str) -> None:
        self._layer = dpg.add_draw_layer(parent=parent)
        self._make, self._fields = make, fields
        self._items: list[int] = []
        self._shown: list[tuple[Any, ...]] = []
        self.wanted: list[tuple[Any, ...]] = []

    def flush(self) -> None:
        wanted, shown, items = self.wanted, self._shown, self._items
        for item, new, old in zip(items, wanted, shown, strict=False):
            if new != old:
                dpg.configure_item(item, **dict(zip(self._fields, new, strict=True)))
        for new in wanted[len(items) :]:
            items.append(
                self._make(parent=self._layer, **dict(zip(self._fields, new, strict=True)))
            )
        while len(items) > len(wanted):
            dpg.delete_item(items.pop())
        self._shown, self.wanted = wanted, []


class Layer:
    """Shapes and text to draw. Lines lie lowest, then rectangles, then circles, then text."""

    def __init__(self, drawlist: int, mono_font: int) -> None:
        def draw_mono(**fields: Any) -> Any:
            item = dpg.draw_text(**fields)
            dpg.bind_item_font(item, mono_font)
            return item

        outline, lettering = ("color", "fill", "thickness"), ("pos", "text", "color", "size")
        self._lines = _Pool(drawlist, dpg.draw_polyline, "points", "color", "thickness")
        self._boxes = _Pool(drawlist, dpg.draw_rectangle, "pmin", "pmax", "rounding", *outline)
        self._circles = _Pool(drawlist, dpg.draw_circle, "center", "radius", *outline)
        self._texts = _Pool(drawlist, dpg.draw_text, *lettering)
        self._code = _Pool(drawlist, draw_mono, *lettering)

    def line(self, points: Sequence[Point], colour: Colour, thickness: float = 1) -> None:
        self._lines.wanted.append((points, colour, thickness))

    def box(
        self,
        box: Box,
        fill: Colour = CLEAR,
        edge: Colour = CLEAR,
        rounding: float = 0,
        thickness: float = 1,
    ) -> None:
        x, y, width, height = box
        corners = (round(x), round(y)), (round(x + width), round(y + height))
        self._boxes.wanted.append((*corners, rounding, edge, fill, thickness))

    def circle(
        self,
        centre: Point,
        radius: float,
        fill: Colour = CLEAR,
        edge: Colour = CLEAR,
        thickness: float = 1,
    ) -> None:
        self._circles.wanted.append((centre, radius, edge, fill, thickness))

    def text(self, at: Point, text: str, colour: Colour, size: float, mono: bool = False) -> float:
        """Returns where it ends."""
        size = round(size)
        if text:
            pool = self._code if mono else self._texts
            pool.wanted.append(((round(at[0]), round(at[1])), text, colour, size))
        return at[0] + theme.width(text, size, mono)

    def flush(self) -> None:
        for pool in (self._lines, self._boxes, self._circles, self._texts, self._code):
            pool.flush()


class Canvas:
    """A part of a window to draw on. Positions count from its own top left corner."""

    def __init__(self, parent: int, mono_font: int) -> None:
        self._group = dpg.add_group(parent=parent, pos=(0, 0))
        self.item = dpg.add_drawlist(1, 1, parent=self._group)
        self.back = Layer(self.item, mono_font)
        self.front = Layer(self.item, mono_font)
        self.box = Box(0, 0, 1, 1)
        """Where it is on the screen."""

    def place(self, within: Box, box: Box) -> None:
        """`box` is relative to `within`, which is its window's place on the screen."""
        self.box = Box(within.x + box.x, within.y + box.y, box.width, box.height)
        dpg.configure_item(self._group, pos=(int(box.x), int(box.y)))
        dpg.configure_item(self.item, width=max(int(box.width), 1), height=max(int(box.height), 1))

    @property
    def size(self) -> Point:
        return self.box.width, self.box.height

    def flush(self) -> None:
        self.back.flush()
        self.front.flush()
