"""What a shortcut, a toolbar button or a file dialog may ask of the window."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from .dialogs import Dialogs
from .edit_dialogs import EditDialogs
from .editor import Editor
from .keyboard import Players
from .level_tools import LevelTools
from .panes.layout import Panes
from .state import DebuggerState
from .widgets.form import Choice
from .widgets.style import Style


class WindowInterface(Protocol):
    """The window, as its actions see it. Opening another file replaces most of these parts."""

    state: DebuggerState
    editor: Editor
    tools: LevelTools
    edit_dialogs: EditDialogs
    dialogs: Dialogs
    players: Players
    panes: Panes
    style: Style

    def perform(self, chord: str) -> None:
        """Does what a shortcut does, or says why it cannot."""

    def refusal(self, chord: str) -> str: ...

    def choice(self, label: str, chord: str) -> Choice: ...

    def open(self, target: str, edits: bool = False) -> None: ...

    def rescale(self, scale: float) -> None: ...

    def screenshot(self, path: Path) -> None: ...

    def show_help(self) -> None: ...

    def quit(self) -> None: ...
