"""The pane that holds the source, the profile, the agents and the log, one at a time."""

from __future__ import annotations

import dearpygui.dearpygui as dpg

from ..dialogs import Dialogs
from ..editor import Editor
from ..tracebacks import users_line
from ..widgets import theme
from ..widgets.controls import Panel, Tabs
from ..widgets.form import Form, ShortcutChoice
from ..widgets.geometry import Box
from .agents_view import AgentsView
from .profile_view import ProfileView
from .source_view import SourceView
from .tab_view import TabView

LEVEL_COLOURS = {"info": theme.TEXT, "warning": theme.AMBER, "error": theme.RED}


class TextPane:
    """The pane with the Source, Profile, Agents and Log tabs."""

    def __init__(self, editor: Editor, dialogs: Dialogs, root: int, choice: ShortcutChoice) -> None:
        self._state, style = editor.state, dialogs.style
        self.panel = Panel(style, root)
        self._tabs = Tabs(style, self.panel, "Source", "Profile", "Agents", "Log")
        self.source = SourceView(editor, dialogs, self.panel, choice("Edit", "E"))
        self._views: dict[str, TabView] = {
            "Source": self.source,
            "Profile": ProfileView(self._state, style, self.panel),
            "Agents": AgentsView(self._state, style, self.panel),
        }
        self._log = Form(style, self.panel.item)
        self._troubles = ("", "")

    def place(self, box: Box) -> None:
        self.panel.place(box)
        for view in self._views.values():
            view.place()
        self._log.place(self.panel.body)

    def draw(self, wheel: float) -> None:
        status = self._state.status
        troubles = (status.load_error, status.stop.traceback if status.stop else "")
        for tab, now, before in zip(("Source", "Log"), troubles, self._troubles, strict=True):
            if now and now != before:
                self._tabs.chosen = tab
        self._troubles, chosen = troubles, self._tabs.chosen
        self._tabs.draw()
        for name, view in self._views.items():
            dpg.configure_item(view.controls, show=name == chosen)
            if name == chosen:
                view.draw(wheel)
            else:
                view.hide()
        dpg.configure_item(self._log.item, show=chosen == "Log")
        if chosen == "Log":
            self._log.note(users_line(troubles[1]), theme.AMBER)
            for tick, (level, text) in reversed(self._state.log):
                self._log.text(f"tick {tick}: {text}", LEVEL_COLOURS[level], mono="\n" in text)
            if not self._state.log:
                self._log.text("Reloads, saves, warnings and errors are kept here.", theme.FAINT)
            self._log.finish()
        self.panel.head()
