"""Dialogs for the edits that first need a name from the user, picked from the palette or typed."""

from __future__ import annotations

import functools
from collections.abc import Callable

import dearpygui.dearpygui as dpg

from bt_ai.authoring.editing import palette, stand_ins, tree_edits
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.errors import Error

from . import tree_commands
from .dialogs import Dialogs
from .editor import Editor
from .palette_dialog import Palette
from .widgets.clipboard import clipboard_text
from .widgets.form import Choice


class EditDialogs:
    """Opens the dialog for an edit that needs a name, and hands the answer to the editor."""

    def __init__(self, editor: Editor, dialogs: Dialogs) -> None:
        self._editor, self._dialogs = editor, dialogs

    def _pick_node(
        self, title: str, take: Callable[[str], object], parents_only: bool = False
    ) -> None:
        editor = self._editor
        offers = palette.offers(editor.agent, editor.agent_files())
        offers = [offer for offer in offers if offer.holds_nodes or not parents_only]
        other = stand_ins.DOC if editor.project.scene.is_agent and not parents_only else ""
        Palette(self._dialogs, title, offers, take, other)

    def _applying(
        self, verb: str, edit: Callable[[WrittenNode, str], WrittenNode]
    ) -> Callable[[str], None]:
        return lambda word: self._editor.edit_node(verb, lambda node: edit(node, word))

    def ask(self, title: str, verb: str, start: str, take: Callable[[str], object]) -> None:
        """Asks for a text. If `take` raises an Error, the dialog stays and shows the reason."""

        def attempt(text: str) -> str:
            try:
                take(text)
            except (Error, OSError) as error:
                return str(error)
            return ""

        self._dialogs.ask(title, verb, start, attempt)

    def add(self, inside: bool = False) -> None:
        node, where = tree_commands.target(self._editor, inside)
        take = functools.partial(tree_commands.add, self._editor, inside=inside)
        self._pick_node(f"Add a node {where} {node.name}", take)

    def wrap(self) -> None:
        title = f"Wrap {self._editor.written().name} in"
        self._pick_node(title, self._applying("wrapped {}", tree_edits.wrap), parents_only=True)

    def change_type(self) -> None:
        node = self._editor.written()
        take = functools.partial(tree_commands.change_type, self._editor)
        self._pick_node(f"Change {node.name} to", take, parents_only=bool(node.children))

    def fill_slot(self, slot: str) -> None:
        self._pick_node(
            f"Add {slot}", functools.partial(tree_commands.fill_slot, self._editor, slot)
        )

    def add_handler(self, message: str) -> None:
        take = functools.partial(tree_commands.add_handler, self._editor, message)
        self._pick_node(f"On the message {message}, run", take)

    def rename(self) -> None:
        name = self._editor.written().name
        self.ask(f"Rename {name}", "Rename", name, self._applying("renamed {}", tree_edits.rename))

    def extract(self) -> None:
        name = self._editor.written().name
        take = self._applying("made {} a subtree", tree_edits.extract)
        self.ask(f"Make {name} a subtree, called", "Extract", "_".join(name.split()), take)

    def copy(self) -> None:
        dpg.set_clipboard_text(tree_commands.copy(self._editor))
        self._editor.state.say(f"Copied {self._editor.written().name} as YAML.")

    def cut(self) -> None:
        self.copy()
        tree_commands.delete(self._editor)

    def paste(self) -> None:
        tree_commands.paste(self._editor, clipboard_text())

    def unless_work_is_lost(self, verb: str, act: Callable[[], object]) -> None:
        """Acts at once, or if there is unsaved work asks the user first."""
        if not (unsaved := self._editor.unsaved()):
            act()
            return

        def save_params() -> None:
            self._editor.save_params()
            self.unless_work_is_lost(verb, act)

        choices = [Choice("Save the params", save_params, "on")] * bool(self._editor.tuned_params())
        words = f"Not saved: {'; '.join(unsaved)}."
        self._dialogs.confirm(words, [*choices, Choice(f"{verb} and lose it", act, "alarm")])
