"""A labelled text box in a form, with a button for picking its value."""

from __future__ import annotations

import functools
from collections.abc import Callable

import dearpygui.dearpygui as dpg

from . import theme
from .controls import Button, Callback, text_box
from .style import Style


class FieldBox:
    """A text box in a form, with an optional label and a button for picking its value.

    It hands over its text on Enter, and if it has a label also when the keyboard leaves it.
    """

    def __init__(self, style: Style, group: int, label: str, width: int, has_button: bool) -> None:
        self._style, self._label, size = style, label, style.px(theme.BODY)
        self._take: Callable[[str], object] = id
        self._shown: tuple[str, str, str] | None = None
        self._was_typing = False
        room = min(max(theme.width(label, size) + style.px(6), style.px(70)), width * 0.45)
        room = round(room) if label else 0
        if label:
            words = dpg.add_text(
                theme.shortened(label, size, room - 5), parent=group, color=theme.DIM
            )
            tooltip = dpg.add_tooltip(words, delay=0.3)
            dpg.bind_item_theme(tooltip, style.padded)
            self._tip = dpg.add_text(parent=tooltip, wrap=style.px(340))
        inner = dpg.add_group(parent=group, horizontal=True, indent=room or -1)
        left = width - room - style.px(29) * has_button
        self._box = text_box(style, inner, self._enter, width=left)
        self._button = Button(style, inner, "▾", dict, "Pick") if has_button else None

    def _enter(self, text: str) -> None:
        self._was_typing, self._shown = False, None
        self._take(text)

    def show(
        self,
        text: str,
        hint: str,
        take: Callable[[str], object],
        more: Callback | None,
        tip: str,
        focuses: bool,
    ) -> str | None:
        """Returns what is being typed, if anything is."""
        is_typing, typed = dpg.is_item_active(self._box), str(dpg.get_value(self._box))
        if self._was_typing and not is_typing and self._label:
            self._style.later.append(functools.partial(self._take, typed))
            self._shown = None
        elif not is_typing and self._shown != (text, hint, tip):
            self._shown = (text, hint, tip)
            dpg.configure_item(self._box, default_value=text, hint=hint)
            if self._label:
                dpg.set_value(self._tip, f"{self._label}: {tip}")
        self._was_typing, self._take = is_typing, take
        if self._button and more:
            self._button.act = more
        if focuses:
            dpg.focus_item(self._box)
        return typed if is_typing else None
