"""The Profile tab: calls, outcomes and time for each node of the selected agent's tree."""

from __future__ import annotations

import time
from collections.abc import Sequence

from bt_ai.runtime.trace import FAILURE, INTERRUPTED, RUNNING, SUCCESS
from bt_ai.session.commands import TimeNodes
from bt_ai.session.protocol import NodeProfile

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.controls import Button, Panel
from ..widgets.geometry import Box
from ..widgets.style import Style
from .tab_view import TabView

_OUTCOMES = (RUNNING, SUCCESS, FAILURE, INTERRUPTED)
_HEADINGS = ("calls", *(theme.OUTCOME_GLYPHS[outcome] for outcome in _OUTCOMES), "ms")
_COLOURS = (theme.TEXT, *(theme.OUTCOME_COLOURS[outcome] for outcome in _OUTCOMES), theme.ACCENT)
_SECONDS_BETWEEN_READS = 0.5


def _count(number: int) -> str:
    if number >= 10**7:
        return f"{number // 10**6}M"
    return f"{number // 1000}k" if number >= 10**5 else str(number or "·")


class ProfileView(TabView):
    """The Profile tab: a table with a row for each node."""

    def __init__(self, state: DebuggerState, style: Style, panel: Panel) -> None:
        super().__init__(state, style, panel)
        self._profile: Sequence[NodeProfile] = ()
        self._read_at, self._is_timing = 0.0, False
        tip = "Measure each node's own time from now on. It slows ticks a little."
        self._timing = Button(style, self.controls, "Time nodes", self._toggle, tip)

    def _toggle(self) -> None:
        if not self._state.send(TimeNodes(not self._is_timing)):
            self._is_timing = not self._is_timing

    def _cells(self, y: float, cells: Sequence[str]) -> None:
        px, size = self._px, self._px(theme.SMALL)
        for number, (words, colour) in enumerate(zip(cells, _COLOURS, strict=True)):
            right = self._canvas.size[0] - px(14) - px(46) * (len(cells) - 1 - number)
            shade = theme.WIRE if words == "·" else colour
            self._canvas.back.text((right - theme.width(words, size), y), words, shade, size)

    def _draw_rows(self) -> None:
        state, px, layer, pointer = self._state, self._px, self._canvas.back, self._pointer
        is_due = time.monotonic() > self._read_at + _SECONDS_BETWEEN_READS
        if is_due or not state.status.playing or len(self._profile) != len(state.nodes):
            self._profile = (
                state.session.profile(state.archetype.name)
                if state.archetype and state.nodes and not state.shows_draft
                else ()
            )
            self._read_at = time.monotonic()
        (width, height), size = self._canvas.size, px(theme.SMALL)
        room = width - px(14 + 46 * len(_HEADINGS))
        heading = f"every {state.archetype.name}" if state.archetype else "nobody is selected"
        layer.text((px(9), px(2)), theme.shortened(heading, size, room - px(9)), theme.FAINT, size)
        self._cells(px(2), _HEADINGS)
        most = max((row.calls for row in self._profile), default=0) or 1
        area = Box(0, px(19), width, height - px(19))
        for index, box in self._scroll.rows(len(self._profile), px(16), area, pointer.wheel, layer):
            node, row = state.nodes[index], self._profile[index]
            if node is state.chosen:
                layer.box(Box(3, box.y, width - 12, box.height), theme.faded(theme.WHITE, 0.1))
            layer.box(
                Box(px(6), box.y + 1, (room - px(6)) * row.calls / most, px(14)), theme.RAISED
            )
            x = px(9 + 9 * min(node.path.count("/"), 7))
            name = theme.shortened(node.name, size, room - x)
            layer.text((x, box.y + 1), name, theme.TEXT if row.calls else theme.FAINT, size)
            taken = (
                "·"
                if row.seconds is None
                else f"{row.seconds * 1000:.{(row.seconds < 1) + (row.seconds < 0.01)}f}"
            )
            self._cells(box.y + 1, [*map(_count, row[:5]), taken])
            if pointer.clicked and box.holds(pointer.at):
                state.choose(node)
        look = "on" if self._is_timing else "plain"
        self._timing.show(look=look, refusal=state.session.cannot("time nodes"))
