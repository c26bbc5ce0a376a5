"""The Agents tab: a list of every agent with its branch, in which a click selects one."""

from __future__ import annotations

import dearpygui.dearpygui as dpg

from bt_ai.render import strokes

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Panel
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer
from ..widgets.scrolling import Scroll
from ..widgets.style import Style


class AgentsView:
    """The Agents tab: a row for each agent that is in play."""

    def __init__(self, state: DebuggerState, style: Style, panel: Panel) -> None:
        self._state, self._px, self._panel = state, style.px, panel
        self._canvas = panel.canvas()
        self._pointer, self._scroll = Pointer(self._canvas), Scroll()
        self._selected = 0
        self.controls: int = dpg.add_group(parent=panel.controls)

    def place(self) -> None:
        self._canvas.place(self._panel.box, self._panel.body)

    def hide(self) -> None:
        self._canvas.flush()
        dpg.hide_item(self._canvas.item)

    def draw(self, wheel: float) -> None:
        state, px, layer, pointer = self._state, self._px, self._canvas.back, self._pointer
        dpg.show_item(self._canvas.item)
        pointer.read(wheel)
        frame, (width, height), size = state.frame, self._canvas.size, px(theme.SMALL)
        agents, colours = frame.agents(), strokes.branch_colours(frame.scene)
        if self._selected != state.agent:
            self._selected = state.agent
            self._scroll.keep_in_sight(int(agents.searchsorted(state.agent)))
        area, middle = Box(0, 0, width, height), width * 0.4
        for place, box in self._scroll.rows(len(agents), px(17), area, pointer.wheel, layer):
            id = int(agents[place])
            if pointer.clicked and box.holds(pointer.at):
                state.select(id)
            if id == state.agent:
                layer.box(Box(3, box.y, width - 12, box.height), theme.faded(theme.WHITE, 0.1))
            is_asleep = frame.columns["asleep"][frame.row(id)]
            branch = "asleep" if is_asleep else frame.branch_of(id) or "no branch"
            name = theme.shortened(frame.label(id), size, middle - px(14))
            layer.text((px(9), box.y + 2), name, theme.TEXT, size)
            words = theme.shortened(f"■ {branch}", size, width - middle - px(14))
            layer.text(
                (middle, box.y + 2), words, theme.parse(colours.get(branch, strokes.PLAIN)), size
            )
        self._canvas.flush()
