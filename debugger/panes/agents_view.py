"""The Agents tab: a list of every agent with its branch, in which a click selects one."""

from __future__ import annotations

from bt_ai.render import strokes

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Panel
from ..widgets.geometry import Box
from ..widgets.style import Style
from .tab_view import TabView


class AgentsView(TabView):
    """The Agents tab: a row for each agent that is in play."""

    def __init__(self, state: DebuggerState, style: Style, panel: Panel) -> None:
        super().__init__(state, style, panel)
        self._selected = 0

    def _draw_rows(self) -> None:
        state, px, layer, pointer = self._state, self._px, self._canvas.back, self._pointer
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
