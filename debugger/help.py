"""The help overlay."""

from __future__ import annotations

import dearpygui.dearpygui as dpg

from .actions import EDIT_MODE_KEYS, GROUPS
from .dialogs import Dialogs
from .widgets import theme

_COLUMNS = (("Time", "Agents and nodes"), ("Editing", "In the Edit mode"), ("Files",))
_MOUSE = {
    "World": "Click to select, drag to pan, wheel to zoom. While paused, drag an entity to move "
    "it. Right-click to spawn or remove.",
    "Tree": "Click a node to ask why, double-click to fold, right-click to break or force. "
    "In the Edit mode, drag a node to move it.",
    "Timeline": "Click or drag to go to a tick, wheel to zoom. Over the names, wheel to scroll.",
    "Source": "Double-click a line to edit it; Enter saves and reloads.",
    "Panes": "Drag the gap between two to resize them.",
}


def show_help(dialogs: Dialogs) -> None:
    window, px = dialogs.modal("Help"), dialogs.style.px
    columns = dpg.add_group(parent=window, horizontal=True, horizontal_spacing=px(22))
    groups = GROUPS | {"In the Edit mode": EDIT_MODE_KEYS}
    for headings in _COLUMNS:
        column = dpg.add_group(parent=columns)
        for heading in headings:
            actions = groups[heading]
            dpg.add_text(heading, parent=column, color=theme.FAINT)
            pair = dpg.add_group(parent=column, horizontal=True, horizontal_spacing=px(12))
            dpg.add_text("\n".join(actions), parent=pair, color=theme.ACCENT)
            dpg.add_text("\n".join(action.words for action in actions.values()), parent=pair)
    dpg.add_separator(parent=window)
    for place, words in _MOUSE.items():
        row = dpg.add_group(parent=window, horizontal=True, xoffset=px(84))
        dpg.add_text(place, parent=row, color=theme.ACCENT)
        dpg.add_text(words, parent=row, wrap=px(700))
    dpg.add_separator(parent=window)
    key = dpg.add_group(parent=window, horizontal=True, horizontal_spacing=px(22))
    for outcome, word in theme.OUTCOME_WORDS.items():
        glyph, colour = theme.OUTCOME_GLYPHS[outcome], theme.OUTCOME_COLOURS[outcome]
        dpg.add_text(f"{glyph} {word}", parent=key, color=colour)
