"""Buttons, text boxes, panels and tabs. A callback takes no arguments."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import dearpygui.dearpygui as dpg

from . import theme
from .canvas import Canvas
from .geometry import Box
from .style import Style

Callback: TypeAlias = Callable[[], object]


def literal(text: str) -> str:
    """Dear ImGui hides whatever follows ## in a label."""
    return text.replace("#", "#\u200b") if "##" in text else text


class Button:
    """A button with a tooltip. When greyed out it does nothing, and the tooltip says why."""

    def __init__(self, style: Style, parent: int, label: str, act: Callback, tip: str = "") -> None:
        self._style, self._tip, self.act = style, tip, act
        self._state = ("", "", "")
        self.item: int = dpg.add_button(parent=parent, callback=self._clicked)
        self._tooltip = dpg.add_tooltip(self.item, delay=0.3)
        dpg.bind_item_theme(self._tooltip, style.padded)
        self._words = dpg.add_text(parent=self._tooltip, wrap=style.px(340))
        self.label = label
        self.show()

    def show(self, label: str = "", look: str = "plain", refusal: str = "") -> None:
        self.label = label or self.label
        if self._state != (state := (self.label, look, refusal)):
            self._state = state
            dpg.configure_item(self.item, label=literal(self.label))
            dpg.bind_item_theme(self.item, self._style.buttons["grey" if refusal else look])
            dpg.configure_item(self._tooltip, show=bool(refusal or self._tip))
            dpg.set_value(self._words, refusal or self._tip)

    def _clicked(self) -> None:
        if not self._state[2]:
            self.act()


def text_box(style: Style, parent: int, take: Callable[[str], object], **options: Any) -> int:
    """`take` gets the text when Enter is pressed."""
    options.setdefault("on_enter", True)
    item: int = dpg.add_input_text(
        parent=parent, callback=lambda: take(dpg.get_value(item)), **options
    )
    style.text_boxes.add(item)
    return item


class Panel:
    """A rounded pane with a heading on its left and a row of controls on its right."""

    def __init__(self, style: Style, root: int, title: str = "", filled: bool = True) -> None:
        self._style, self._title = style, title
        self.item: int = dpg.add_child_window(
            parent=root, no_scrollbar=True, no_scroll_with_mouse=True
        )
        if not filled:
            dpg.bind_item_theme(self.item, style.unfilled)
        self.tabs: int = dpg.add_group(
            parent=self.item, horizontal=True, pos=(style.px(8), style.px(5))
        )
        if title:
            dpg.configure_item(self.tabs, pos=(style.px(11), style.px(5)))
            dpg.add_text(title, parent=self.tabs, color=theme.FAINT)
        self._subject = dpg.add_text("", parent=self.tabs, show=bool(title))
        self.controls: int = dpg.add_group(parent=self.item, horizontal=True, pos=(0, 0))
        self._shown: tuple[str, int] | None = None
        self.box = self.body = Box(0, 0, 1, 1)
        """`box` is on the screen; `body`, the part under the heading, is relative to it."""

    def place(self, box: Box) -> None:
        self.box, top = box, self._style.px(33)
        self.body = Box(2, top, max(box.width - 4, 1), max(box.height - top - 3, 1))
        put(self.item, box)

    def canvas(self) -> Canvas:
        return Canvas(self.item, self._style.mono)

    def head(self, subject: str = "") -> None:
        """Call it each frame: the controls' width is known only once they have been drawn."""
        px = self._style.px
        left = int(self.box.width - dpg.get_item_rect_size(self.controls)[0] - px(8))
        if self._shown != (subject, left):
            self._shown = (subject, left)
            room = left - theme.width(self._title, px(theme.BODY)) - px(28)
            while " · " in subject and theme.width(f" {subject}", px(theme.BODY)) > room:
                subject = subject.rpartition(" · ")[0]
            dpg.set_value(self._subject, theme.shortened(f" {subject}", px(theme.BODY), room))
            dpg.configure_item(self.controls, pos=(max(left, 1), px(5)))


class Tabs:
    """A row of buttons in the heading of a pane, of which one is chosen."""

    def __init__(self, style: Style, panel: Panel, *names: str) -> None:
        self.chosen = names[0]
        self._buttons = {
            name: Button(style, panel.tabs, name, self._chooser(name)) for name in names
        }

    def _chooser(self, name: str) -> Callback:
        return lambda: setattr(self, "chosen", name)

    def draw(self, shown: Collection[str] = ()) -> None:
        """Only the tabs that are `shown`, if any are named."""
        for name, button in self._buttons.items():
            dpg.configure_item(button.item, show=name in (shown or self._buttons))
            button.show(look="on" if name == self.chosen else "quiet")


def put(window: int, box: Box) -> None:
    size = {"width": max(int(box.width), 1), "height": max(int(box.height), 1)}
    dpg.configure_item(window, pos=(int(box.x), int(box.y)), **size)
