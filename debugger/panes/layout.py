"""The panes, and the gaps between them that can be dragged."""

from __future__ import annotations

from typing import Protocol

import dearpygui.dearpygui as dpg

from ..dialogs import Dialogs
from ..editor import Editor
from ..level_tools import LevelTools
from ..remembered import Splits
from ..widgets import theme
from ..widgets.canvas import Canvas
from ..widgets.form import ShortcutChoice
from ..widgets.geometry import Box
from ..widgets.pointer import Pointer
from .inspector import Inspector
from .roster_pane import RosterPane
from .text_editor import TextEditor
from .text_pane import TextPane
from .timeline_pane import TimelinePane
from .tree_pane import TreePane
from .world_pane import WorldPane


class Pane(Protocol):
    """A part of the window."""

    def place(self, box: Box) -> None: ...

    def draw(self, wheel: float) -> None: ...


class Panes:
    """Makes the panes, places them in the window and draws them."""

    def __init__(
        self,
        editor: Editor,
        tools: LevelTools,
        dialogs: Dialogs,
        root: int,
        splits: Splits,
        choice: ShortcutChoice,
    ) -> None:
        state, style = editor.state, dialogs.style
        self._editor, self._px, self._splits = editor, style.px, splits
        self._canvas = Canvas(root, style.mono)
        self._pointer = Pointer(self._canvas)
        self.has_world = state.frame.scene.has_world
        self._first = "world" if self.has_world else "roster"
        self.world = WorldPane(editor, tools, dialogs, root) if self.has_world else None
        self.tree = TreePane(editor, dialogs, root, choice)
        self.timeline = TimelinePane(state, style, root)
        self.texts = TextPane(editor, dialogs, root, choice)
        self._inspector = Inspector(editor, tools, dialogs, root, choice)
        self._text_editor = TextEditor(editor, style, root)
        self._left = self.world or RosterPane(state, style, root)
        self._mode = (False, False, False)
        """Whether the Edit mode, the text editor and the Level tab are on."""
        self._gaps: dict[str, Box] = {}
        self._dragged, self._turn = "", False

    @property
    def _panes(self) -> list[Pane]:
        right = [self._text_editor] if self._mode[1] else [self._inspector, self.texts]
        return [self._left, self.tree, self.timeline, *right]

    def edit_text(self) -> None:
        self._text_editor.open(self.texts.source.position())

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
        is_editing, is_typing, is_on_level = self._mode
        top = cut(splits.top, height, px(160), px(130))
        right = min(max(width * 0.19, px(320 if is_editing else 280)), px(360))
        right = min(width * 0.4, px(720)) if is_typing else right
        second = (0 if is_typing else splits.tree) or 1 - right / width
        second = cut(second, width, least + px(350), px(268))
        tree = min(width * (0.34 if is_typing else 0.39 if is_editing else 0.405), px(700))
        tree = px(410) if is_on_level else tree
        first = getattr(splits, self._first) * width or (
            second - tree if self.has_world else px(210)
        )
        first = cut(first / second, second, least, px(350))
        third = second if is_typing else cut(splits.timeline, width, px(340), px(420))
        boxes = [
            Box(0, 0, first, top),
            Box(first + gap, 0, second - first - gap, top),
            Box(0, top + gap, third, height - top - gap),
            Box(second + gap, 0, width - second - gap, height if is_typing else top),
            Box(third + gap, top + gap, width - third - gap, height - top - gap),
        ]
        for other in (self._inspector, self.texts, self._text_editor):
            dpg.configure_item(other.panel.item, show=other in self._panes)
        for pane, box in zip(self._panes, boxes, strict=False):
            pane.place(box._replace(x=box.x + area.x, y=box.y + area.y))
        self._gaps = {
            self._first: Box(first, 0, gap, top),
            "tree": Box(second, 0, gap, top),
            "top": Box(0, top, width, gap),
            "timeline": Box(third, top + gap, gap, height - top - gap),
        }

    def draw(self, wheel: float, in_turns: bool) -> None:
        """Draws the panes. With `in_turns`, all but the world alternate, to leave the game time."""
        mode = (self._editor.is_on, bool(self._text_editor.file), self._editor.is_on_level)
        if self._mode != mode:
            self._mode = mode
            self.place(self._canvas.box)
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
