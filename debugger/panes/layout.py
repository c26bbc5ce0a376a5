"""The five panes, and the gaps between them that can be dragged."""

from __future__ import annotations

from dataclasses import dataclass

import dearpygui.dearpygui as dpg

from ..dialogs import Dialogs
from ..state import DebuggerState
from ..widgets import theme
from ..widgets.canvas import Canvas
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer
from .inspector import Inspector
from .roster_pane import RosterPane
from .text_pane import TextPane
from .timeline_pane import TimelinePane
from .tree_pane import TreePane
from .world_pane import WorldPane


@dataclass
class Splits:
    """Where the gaps between the panes are, as shares of the width or the height.

    With 0 a gap suits the window's size.
    """

    world: float = 0
    roster: float = 0
    tree: float = 0
    timeline: float = 0.6
    top: float = 0.68


class Panes:
    """Makes the panes, places them in the window and draws them."""

    def __init__(self, state: DebuggerState, dialogs: Dialogs, root: int, splits: Splits) -> None:
        style = dialogs.style
        self._px, self._splits = style.px, splits
        self._canvas = Canvas(root, style.mono)
        self._pointer = Pointer(self._canvas)
        self.has_world = state.frame.scene.has_world
        self._first = "world" if self.has_world else "roster"
        self.world = WorldPane(state, dialogs, root) if self.has_world else None
        self.tree = TreePane(state, dialogs, root)
        self.timeline = TimelinePane(state, style, root)
        self.texts = TextPane(state, dialogs, root)
        first = self.world or RosterPane(state, style, root)
        self._panes = (first, self.tree, Inspector(state, style, root), self.timeline, self.texts)
        self._gaps: dict[str, Box] = {}
        self._dragged, self._turn = "", False

    def follow(self) -> None:
        if self.world:
            self.world.follow()

    def show_all(self) -> None:
        if self.world:
            self.world.fit()

    def place(self, area: Box) -> None:
        self._canvas.place(Box(0, 0, 0, 0), area)
        px, splits, (width, height), gap = self._px, self._splits, area[2:], self._px(6)

        def cut(share: float, whole: float, before: float, after: float) -> int:
            """Each side keeps the room that it needs, as far as the window allows."""
            squeeze = min(whole / (before + after), 1)
            return round(min(max(share * whole, before * squeeze), whole - after * squeeze))

        least = px(215 if self.has_world else 130)
        top = cut(splits.top, height, px(160), px(130))
        inspector = min(max(width * 0.19, px(280)), px(360)) / width
        second = cut(splits.tree or 1 - inspector, width, least + px(350), px(268))
        suited = second - min(width * 0.405, px(700)) if self.has_world else px(210)
        first = getattr(splits, self._first) * width or suited
        first = cut(first / second, second, least, px(350))
        third = cut(splits.timeline, width, px(340), px(420))
        boxes = (
            Box(0, 0, first, top),
            Box(first + gap, 0, second - first - gap, top),
            Box(second + gap, 0, width - second - gap, top),
            Box(0, top + gap, third, height - top - gap),
            Box(third + gap, top + gap, width - third - gap, height - top - gap),
        )
        for pane, box in zip(self._panes, boxes, strict=True):
            pane.place(box._replace(x=box.x + area.x, y=box.y + area.y))
        self._gaps = {
            self._first: Box(first, 0, gap, top),
            "tree": Box(second, 0, gap, top),
            "top": Box(0, top, width, gap),
            "timeline": Box(third, top + gap, gap, height - top - gap),
        }

    def draw(self, wheel: float, in_turns: bool) -> None:
        """`in_turns`: only the world is drawn every time, which leaves more time for the game."""
        self._resize()
        self._turn = not self._turn
        for pane in self._panes:
            if not in_turns or pane is self.world or (pane is self.timeline) == self._turn:
                pane.draw(wheel)

    def _resize(self) -> None:
        pointer, area = self._pointer, self._canvas.box
        pointer.read(0)
        under = next((name for name, gap in self._gaps.items() if gap.holds(pointer.at)), "")
        self._dragged = under if pointer.pressed else self._dragged if pointer.held else ""
        if self._dragged and pointer.moved != (0, 0):
            across, down = pointer.at[0] / area.width, pointer.at[1] / area.height
            setattr(self._splits, self._dragged, down if self._dragged == "top" else across)
            self.place(area)
        if lit := self._dragged or (under if dpg.is_item_hovered(self._canvas.item) else ""):
            self._canvas.back.box(self._gaps[lit].grown(-2), theme.ACCENT)
        self._canvas.flush()
