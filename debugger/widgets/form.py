"""A scrolling column of widgets, described afresh each time and changed only where it differs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import dearpygui.dearpygui as dpg

from . import theme
from .controls import Button, Callback, put, text_box
from .field_box import FieldBox
from .geometry import Box
from .style import Style
from .theme import Colour


class Choice(NamedTuple):
    """A button or a menu entry: its label, what it does, and why it cannot if so."""

    label: str
    act: Callback
    look: str = "plain"
    refusal: str = ""


ShortcutChoice: TypeAlias = Callable[[str, str], Choice]
"""Given a label and a shortcut, makes a Choice for its action. No label makes a menu's entry."""


@dataclass
class _Row:
    """The widgets of one row of a form, and what they last showed."""

    shape: tuple[Any, ...]
    group: int
    parts: list[Any] = field(default_factory=list)
    shown: Any = None
    take: Callable[[Any], object] = id


class Form:
    """A column of labels, buttons and boxes, which the caller lists again for each picture."""

    def __init__(self, style: Style, parent: int) -> None:
        self._style = style
        self.item: int = dpg.add_child_window(parent=parent, border=False)
        dpg.bind_item_theme(self.item, style.unfilled)
        self._rows: list[_Row] = []
        self._next = 0
        self._width = 1

    def place(self, body: Box) -> None:
        inset = self._style.px(9)
        put(self.item, Box(body.x + inset, body.y + 2, body.width - inset - 2, body.height - 6))
        self._width = int(body.width - inset - self._style.px(16))
        self._next = 0
        self.finish()

    def scroll_to_top(self) -> None:
        dpg.set_y_scroll(self.item, 0)

    def finish(self) -> None:
        """Call it after the last row."""
        while len(self._rows) > self._next:
            dpg.delete_item(self._rows.pop().group)
        self._next = 0

    def _row(self, *shape: Any) -> _Row:
        """A row of another shape is replaced alone, so that typing in a later one goes on."""
        rows, place = self._rows, self._next
        self._next += 1
        if place == len(rows) or rows[place].shape != shape:
            before = rows[place].group if place < len(rows) else 0
            group = dpg.add_group(parent=self.item, horizontal=True, before=before)
            if before:
                dpg.delete_item(before)
            rows[place : place + 1] = [_Row(shape, group)]
        return rows[place]

    def heading(self, words: str) -> None:
        row = self._row("heading", words)
        if not row.parts:
            dpg.configure_item(row.group, horizontal=False)
            dpg.add_spacer(parent=row.group, height=1)
            dpg.add_separator(parent=row.group)
            row.parts = [dpg.add_text(words, parent=row.group, color=theme.FAINT, wrap=self._width)]

    def text(self, words: str, colour: Colour = theme.TEXT, mono: bool = False) -> None:
        row = self._row("text", mono)
        if not row.parts:
            dpg.configure_item(row.group, horizontal=False)
            row.parts = [dpg.add_text(parent=row.group, wrap=self._width)]
            if mono:
                dpg.bind_item_font(row.parts[0], self._style.mono)
        if row.shown != (words, colour):
            row.shown = (words, colour)
            words = words if mono else self._wrapped(words, self._width)
            dpg.configure_item(row.parts[0], default_value=words, color=colour)

    def _wrapped(self, words: str, room: int) -> str:
        """Dear ImGui's own wrapping would break `tank.yaml` and `212.4` at their points."""
        return "\n".join(theme.wrapped(words, self._style.px(theme.BODY), room - 2, 40))

    def item_line(
        self, button: Choice, words: str, colour: Colour = theme.TEXT, second: Choice | None = None
    ) -> None:
        """A small button, or two, with a sentence beside it."""
        choices = [button, second] if second else [button]
        row = self._row("line", len(choices))
        if not row.parts:
            row.parts = [Button(self._style, row.group, *choice[:2]) for choice in choices]
            for small in row.parts:
                dpg.configure_item(small.item, width=self._style.px(28))
            row.parts.append(dpg.add_text(parent=row.group))
        for small, choice in zip(row.parts, choices, strict=False):
            small.act = choice.act
            small.show(choice.label, choice.look, choice.refusal)
        if row.shown != (words, colour):
            row.shown = (words, colour)
            words = self._wrapped(words, self._width - self._style.px(33) * len(choices))
            dpg.configure_item(row.parts[-1], default_value=words, color=colour)

    def note(self, words: str, colour: Colour) -> None:
        """Text that may be empty, and keeps its row so that the boxes below are not remade."""
        self.text(words, colour)
        dpg.configure_item(self._rows[self._next - 1].group, show=bool(words))

    def field(
        self,
        label: str,
        text: str,
        hint: str,
        take: Callable[[str], object],
        more: Callback | None,
        tip: str = "",
        focuses: bool = False,
    ) -> str | None:
        """A FieldBox. Returns what is being typed in it, if it has the keyboard."""
        row = self._row("field", label, more is None)
        row.parts = row.parts or [FieldBox(self._style, row.group, label, self._width, bool(more))]
        box: FieldBox = row.parts[0]
        return box.show(text, hint, take, more, tip, focuses)

    def link(self, choice: Choice) -> None:
        """A button across the whole width."""
        row = self._row("link")
        if not row.parts:
            row.parts = [Button(self._style, row.group, choice.label, choice.act)]
            dpg.configure_item(row.parts[0].item, width=self._width)
        size, row.parts[0].act = self._style.px(theme.BODY), choice.act
        label = theme.shortened(choice.label, size, self._width - self._style.px(16))
        row.parts[0].show(label, choice.look)

    def buttons(self, choices: Sequence[Choice]) -> None:
        """A row of buttons, on as many lines as they need."""
        px, lines, used = self._style.px, [list[Choice]()], 0.0
        for choice in choices:
            width = theme.width(choice.label, px(theme.BODY)) + px(22)
            if lines[-1] and used + width - px(5) > self._width:
                lines.append([])
                used = 0
            lines[-1].append(choice)
            used += width
        for line in lines:
            row = self._row("buttons", len(line))
            row.parts = row.parts or [Button(self._style, row.group, *c[:2]) for c in line]
            for button, choice in zip(row.parts, line, strict=True):
                button.act = choice.act
                button.show(choice.label, choice.look, choice.refusal)

    def _label(self, row: _Row, name: str) -> int:
        """Returns the width that is left."""
        room, size = round(self._width * 0.46), self._style.px(theme.BODY)
        dpg.configure_item(row.group, xoffset=room)
        row.parts = [dpg.add_text(theme.shortened(name, size, room - 4), parent=row.group)]
        return self._width - room

    def value(
        self, name: str, text: str, take: Callable[[str], object] | None, marked: bool
    ) -> None:
        """A name with its value, which can be edited if there is a `take`."""
        row = self._row("value", name, take is None)
        if not row.parts:
            room = self._label(row, name)
            row.parts.append(
                text_box(self._style, row.group, self._taker(row), width=room, auto_select_all=True)
                if take
                else dpg.add_text(parent=row.group, wrap=room)
            )
        row.take = take or id
        if take and dpg.is_item_active(row.parts[1]):
            row.shown = None  # what is typed and then abandoned must not stay
        elif row.shown != (text, marked):
            row.shown = (text, marked)
            dpg.set_value(row.parts[1], text)
            dpg.configure_item(row.parts[0], color=theme.ACCENT if marked else theme.DIM)

    def _taker(self, row: _Row) -> Callable[[Any], None]:
        def take(value: Any) -> None:
            row.shown = None
            row.take(value)

        return take

    def slider(
        self, value: float, low: float, high: float, take: Callable[[float], object]
    ) -> None:
        row = self._row("slider", low, high)
        if not row.parts:
            slider: int = dpg.add_slider_double(
                parent=row.group,
                min_value=low,
                max_value=high,
                width=self._width,
                format="",
                no_input=True,
                callback=lambda: row.take(dpg.get_value(slider)),
            )
            dpg.bind_item_theme(slider, self._style.slim)
            row.parts = [slider]
        row.take = take
        if not dpg.is_item_active(row.parts[0]):
            dpg.set_value(row.parts[0], value)

    def prompt(self, hint: str, take: Callable[[str], object]) -> None:
        """A box that empties itself if `take` returns no refusal."""
        row = self._row("prompt", hint)
        if not row.parts:

            def enter(text: str) -> None:
                if text.strip() and not row.take(text.strip()):
                    dpg.set_value(row.parts[0], "")

            row.parts = [text_box(self._style, row.group, enter, hint=hint, width=self._width)]
        row.take = take
