"""A dialog in which one word is picked from many, by searching their names and docs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import dearpygui.dearpygui as dpg

from bt_ai.authoring.editing.palette import Offer, search

from .dialogs import Dialogs
from .widgets import theme
from .widgets.controls import literal, text_box

_ROWS_IN_SIGHT, _DOC_LINES = 11, 4


class Palette:
    """A dialog for picking one entry from a list by searching it.

    Typing narrows the list, the arrows move in it, and Enter or a click picks.
    """

    def __init__(
        self,
        dialogs: Dialogs,
        title: str,
        offers: Sequence[Offer],
        take: Callable[[str], object],
        other: str = "",
    ) -> None:
        """With `other`, which describes it, a word that is not on offer can be picked too."""
        self._dialogs, self._offers, self._take, self._other = dialogs, offers, take, other
        style, window = dialogs.style, dialogs.modal(title)
        self._px, self._width = style.px, style.px(560)
        self._box = text_box(
            style, window, lambda _: self._enter(), hint="search", width=self._width
        )
        self._pitch = style.px(theme.BODY) + style.px(5)
        height = self._pitch * _ROWS_IN_SIGHT
        self._list = dpg.add_child_window(
            parent=window, width=self._width, height=height, border=False
        )
        dpg.bind_item_theme(self._list, style.unfilled)
        dpg.add_separator(parent=window)
        self._doc = dpg.add_text(parent=window, color=theme.DIM)
        self._sought: str | None = None
        self._found: list[Offer] = []
        self._rows: list[int] = []
        self._place = 0
        dialogs.on_draw, dialogs.on_key = self._draw, self._press
        dpg.focus_item(self._box)
        self._draw()

    def _enter(self) -> None:
        self._draw()
        if self._found:
            self._pick(self._found[self._place])
        else:
            dpg.focus_item(self._box)

    def _pick(self, offer: Offer) -> None:
        self._dialogs.then(functools.partial(self._take, offer.word))

    def _press(self, chord: str) -> None:
        if by := {"↓": 1, "↑": -1}.get(chord):
            self._place = min(max(self._place + by, 0), max(len(self._found) - 1, 0))
            top = dpg.get_y_scroll(self._list) / self._pitch
            top = min(max(top, self._place + 1 - _ROWS_IN_SIGHT), self._place)
            dpg.set_y_scroll(self._list, top * self._pitch)

    def _draw(self) -> None:
        if (sought := dpg.get_value(self._box).strip()) != self._sought:
            self._sought, self._place = sought, 0
            self._found = list(search(self._offers, sought))
            if self._other and sought and all(offer.word != sought for offer in self._found):
                self._found.append(Offer(sought, "new", self._other))
            dpg.delete_item(self._list, children_only=True)
            dpg.set_y_scroll(self._list, 0)
            self._rows = [self._row(offer) for offer in self._found]
        pointed = [place for place, row in enumerate(self._rows) if dpg.is_item_hovered(row)]
        for place, row in enumerate(self._rows):
            dpg.set_value(row, place == self._place)
        words = "Nothing matches."
        if self._found:
            offer = self._found[next(iter(pointed), self._place)]
            words = f"{offer.signature or offer.word}: {offer.doc or offer.origin}"
        lines = theme.wrapped(words, self._px(theme.BODY), self._width, _DOC_LINES)
        dpg.set_value(self._doc, "\n".join([*lines, *[" "] * (_DOC_LINES - len(lines))]))

    def _row(self, offer: Offer) -> int:
        px, size = self._px, self._px(theme.BODY)
        group = dpg.add_group(parent=self._list, horizontal=True, xoffset=px(190), indent=px(4))
        dpg.bind_item_theme(group, self._dialogs.style.slim)
        label = literal(theme.shortened(offer.word, size, px(180)))
        pick = functools.partial(self._pick, offer)
        row: int = dpg.add_selectable(label=label, parent=group, width=px(182), callback=pick)
        about = " · ".join(filter(None, (offer.origin, offer.doc)))
        dpg.add_text(
            theme.shortened(about, size, self._width - px(212)), parent=group, color=theme.FAINT
        )
        return row
