"""The list of agents that stands in for the world when a host reports no positions."""

from __future__ import annotations

from bt_ai.render import strokes

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Panel
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer
from ..widgets.scrolling import Scroll
from ..widgets.style import Style


class RosterPane:
    """A list of the agents with their branches, in which a click selects one."""

    def __init__(self, state: DebuggerState, style: Style, root: int) -> None:
        self._state, self._px = state, style.px
        self.panel = Panel(style, root, "AGENTS")
        self._canvas = self.panel.canvas()
        self._pointer, self._scroll = Pointer(self._canvas), Scroll()

    def place(self, box: Box) -> None:
        self.panel.place(box)
        self._canvas.place(box, self.panel.body)

    def draw(self, wheel: float) -> None:
        px, frame, layer, pointer = self._px, self._state.frame, self._canvas.back, self._pointer
        (width, height), pitch, agents = self._canvas.size, px(40), frame.agents()
        pointer.read(wheel)
        note = theme.wrapped(
            "No world to show: no positions are reported.", px(13), width - px(20), 3
        )
        for number, line in enumerate(reversed(note), 1):
            layer.text((px(10), height - px(16) * number - px(3)), line, theme.FAINT, px(13))
        area = Box(0, 0, width, height - px(16) * len(note) - px(8))
        colours = strokes.branch_colours(frame.scene)
        for place, box in self._scroll.rows(len(agents), pitch, area, pointer.wheel, layer):
            id, box = int(agents[place]), Box(px(5), box.y, width - px(14), pitch - px(3))
            if pointer.clicked and box.holds(pointer.at):
                self._state.select(id)
            if id == self._state.agent or (pointer.over and box.holds(pointer.at)):
                layer.box(box, theme.RAISED, rounding=px(5))
            branch, room = frame.branch_of(id) or "no branch", box.width - px(14)
            name = theme.shortened(frame.label(id), px(theme.BODY), room)
            layer.text((px(12), box.y + px(3)), name, theme.TEXT, px(theme.BODY))
            colour = theme.parse(colours.get(branch, strokes.PLAIN))
            branch = theme.shortened(f"■ {branch}", px(theme.SMALL), room)
            layer.text((px(12), box.y + px(20)), branch, colour, px(theme.SMALL))
        self.panel.head(f"{len(agents):,}")
        self._canvas.flush()
