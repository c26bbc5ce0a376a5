"""Menus and modal dialogs. One is open at a time."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import dearpygui.dearpygui as dpg

from bt_ai.files import free_path

from .widgets import theme
from .widgets.controls import Button, Callback, literal, text_box
from .widgets.form import Choice
from .widgets.geometry import Point
from .widgets.style import Style


class Dialogs:
    """Opens the menus and modal dialogs, and closes the one before."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self._window = 0
        self._is_modal = False
        self._waiting: Callback | None = None
        self.accept: Callback | None = None
        """What Ctrl+S does in the open dialog."""
        self.on_draw: Callback | None = None
        self.on_key: Callable[[str], None] | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._window and dpg.is_item_shown(self._window))

    def close(self) -> None:
        if self._window:
            dpg.delete_item(self._window)
        self._window, self.accept, self.on_draw, self.on_key = 0, None, None, None

    def draw(self) -> None:
        if self._is_modal and self.is_open:
            width, height = dpg.get_item_rect_size(self._window)
            room = (
                dpg.get_viewport_client_width() - width,
                dpg.get_viewport_client_height() - height,
            )
            dpg.set_item_pos(self._window, [max(side // 2, 0) for side in room])
        if self.on_draw and self.is_open:
            self.on_draw()
        if self._waiting and not self.is_open:
            act, self._waiting = self._waiting, None
            act()

    def then(self, act: Callback) -> None:
        """Closes the dialog, and acts in the next frame, when another dialog can be opened."""
        self.close()
        self._waiting = act

    def menu(self, choices: Sequence[Choice | str], at: Point | None = None) -> None:
        """Opens a menu. A string is a heading, and a refusal stands beside its greyed choice."""
        self.close()
        self._is_modal, px = False, self.style.px
        x, y = at or dpg.get_mouse_pos(local=False)
        height = len(choices) * px(theme.BODY + 7) + px(16)
        x = min(x, dpg.get_viewport_client_width() - px(300))
        y = min(y, dpg.get_viewport_client_height() - height)
        self._window = menu = dpg.add_window(
            popup=True, autosize=True, min_size=(px(160), 10), pos=(int(x), int(max(y, 0)))
        )
        for place, choice in enumerate(choices):
            if isinstance(choice, str):
                if place:
                    dpg.add_separator(parent=menu)
                if choice:
                    dpg.add_text(choice, parent=menu, color=theme.FAINT)
                continue
            label, _, keys = choice.label.partition("\t")
            if choice.refusal:
                refusal = f"{label}: {choice.refusal}"
                dpg.add_text(refusal, parent=menu, color=theme.FAINT, wrap=px(420))
                continue
            row = dpg.add_group(parent=menu, horizontal=True, xoffset=px(210))
            dpg.bind_item_theme(row, self.style.slim)
            dpg.add_selectable(
                label=("● " if choice.look != "plain" else "") + literal(label),
                parent=row,
                span_columns=True,
                callback=functools.partial(self.then, choice.act),
            )
            if keys:
                dpg.add_text(keys, parent=row, color=theme.FAINT)

    def modal(self, title: str) -> int:
        self.close()
        self._is_modal = True
        self._window = dpg.add_window(
            label=literal(title), modal=True, autosize=True, no_move=True, no_collapse=True
        )
        return self._window

    def footer(self, verb: str, attempt: Callable[[], str], width: int) -> Callback:
        """Buttons that try `attempt`, and close the dialog unless it returns a complaint."""
        complaint = dpg.add_text(parent=self._window, color=theme.RED, wrap=width, show=False)
        dpg.bind_item_font(complaint, self.style.mono)

        def accept() -> None:
            if words := attempt():
                dpg.configure_item(complaint, default_value=words, show=True)
            else:
                self.close()

        row = dpg.add_group(parent=self._window, horizontal=True)
        Button(self.style, row, verb, accept).show(look="on")
        Button(self.style, row, "Cancel", self.close)
        self.accept = accept
        return accept

    def confirm(self, words: str, choices: Sequence[Choice]) -> None:
        window = self.modal("Unsaved work")
        dpg.add_text(words, parent=window, wrap=self.style.px(460))
        row = dpg.add_group(parent=window, horizontal=True)
        for label, act, look, _ in choices:
            Button(self.style, row, label, functools.partial(self.then, act)).show(look=look)
        Button(self.style, row, "Cancel", self.close)

    def ask(self, title: str, verb: str, start: str, attempt: Callable[[str], str]) -> None:
        window, width = self.modal(title), self.style.px(520)
        box = text_box(
            self.style, window, lambda _: accept(), default_value=start, width=width,
            auto_select_all=True,
        )  # fmt: skip
        accept = self.footer(verb, lambda: attempt(dpg.get_value(box).strip()), width)
        dpg.focus_item(box)

    def ask_where(self, title: str, name: str, write: Callable[[Path], str]) -> None:
        """Asks for the name of a file to write, and asks again before it replaces one."""
        warned = set()

        def attempt(text: str) -> str:
            if not text:
                return "Type the name of a file."
            path = Path(text if Path(text).suffix else text + Path(name).suffix)
            if path.exists() and path not in warned:
                warned.add(path)
                return f"{path} exists. Save again to replace it."
            return write(path)

        self.ask(title, "Save", str(unused(name)), attempt)


def unused(name: str) -> Path:
    """A file name in the working folder that is free."""
    return free_path(Path("".join(c if c.isalnum() or c in "._-" else "_" for c in name)))
