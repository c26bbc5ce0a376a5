"""What the Source, Profile and Agents tabs share."""

from __future__ import annotations

import dearpygui.dearpygui as dpg

from ..state import DebuggerState
from ..widgets.controls import Panel
from ..widgets.pointer import Pointer
from ..widgets.scrolling import Scroll
from ..widgets.style import Style


class TabView:
    """A scrolling canvas that fills a panel while its tab is chosen, with controls of its own."""

    def __init__(self, state: DebuggerState, style: Style, panel: Panel) -> None:
        self._state, self._px, self._panel = state, style.px, panel
        self._canvas = panel.canvas()
        self._pointer, self._scroll = Pointer(self._canvas), Scroll()
        self.controls: int = dpg.add_group(parent=panel.controls, horizontal=True)

    def place(self) -> None:
        self._canvas.place(self._panel.box, self._panel.body)

    def hide(self) -> None:
        self._canvas.flush()
        dpg.hide_item(self._canvas.item)

    def draw(self, wheel: float) -> None:
        dpg.show_item(self._canvas.item)
        self._pointer.read(wheel)
        self._draw_rows()
        self._canvas.flush()

    def _draw_rows(self) -> None:
        raise NotImplementedError
