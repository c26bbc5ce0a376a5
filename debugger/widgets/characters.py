"""The characters that the user types, for a canvas that edits text itself."""

from __future__ import annotations

import dearpygui.dearpygui as dpg

from .controls import text_box
from .style import Style


def _shared_start(one: str, other: str) -> int:
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


class TypedCharacters:
    """Collects the characters that the user types over a canvas.

    Dear PyGui reports characters only to a text box, so an invisible one collects them.
    """

    def __init__(self, style: Style, parent: int) -> None:
        self._style, self._parent = style, parent
        self._box, self._seen = 0, ""

    def stop(self) -> None:
        if self._box:
            dpg.delete_item(self._box)
        self._box, self._seen = 0, ""

    def read(self, *, is_shortcut: bool, may_have_selected: bool) -> str:
        """What has been typed since the last call. It takes the keyboard if it has not got it."""
        text = dpg.get_value(self._box) if self._box else ""
        old, self._seen = self._seen, text
        # Typing over a selection of the box's own could change nothing, and so go unseen.
        if not self._box or (may_have_selected and text):
            self.stop()
            options = {"multiline": True, "tab_input": True, "on_enter": False, "pos": (2, 2)}
            self._box = text_box(self._style, self._parent, id, width=30, height=24, **options)
            dpg.bind_item_theme(self._box, self._style.invisible)
        if not dpg.is_item_active(self._box) and not dpg.is_mouse_button_down(0):
            dpg.focus_item(self._box)
        start = _shared_start(old, text)
        kept = _shared_start(old[start:][::-1], text[start:][::-1])
        return "" if is_shortcut else text[start : len(text) - kept]
