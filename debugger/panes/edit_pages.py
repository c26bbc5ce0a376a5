"""The inspector's pages in the Edit mode: the chosen node, the agent, and the level."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from pathlib import Path

from bt_ai.authoring.editing import agent_form, level_edits, node_form, palette
from bt_ai.authoring.editing.fields import Row
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.palette import Offer
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.errors import Error

from ..dialogs import Dialogs
from ..edit_dialogs import EditDialogs
from ..editor import Editor, in_words
from ..level_tools import TOOLS, LevelTools
from ..palette_dialog import Palette
from ..widgets import theme
from ..widgets.form import Choice, Form, ShortcutChoice
from .field_rows import FieldRows

_MOST_SPAWNS = 24


class EditPages:
    """Fills the inspector's form with one of the three pages."""

    def __init__(
        self,
        editor: Editor,
        tools: LevelTools,
        dialogs: Dialogs,
        form: Form,
        choice: ShortcutChoice,
    ) -> None:
        self._editor, self._tools, self._dialogs = editor, tools, dialogs
        self._form, self._choice = form, choice
        self._fields, self._edit_dialogs = (
            FieldRows(editor, dialogs, form),
            EditDialogs(editor, dialogs),
        )
        self._made: tuple[object, list[Row]] = (None, [])

    def draw(self, page: str) -> None:
        try:
            {"Node": self._node, "Agent": self._agent, "Level": self._level}[page]()
        except Error as error:
            self._form.text(str(error).partition("\n")[0], theme.DIM)
        project = self._editor.state.project
        if project and project.drafts:
            self._form.heading("DRAFT, NOT SAVED")
            for fault in project.faults[:3]:
                self._form.text(f"{fault.at.brief}: {in_words(fault)}", theme.RED)
            self._form.buttons([Choice("Discard the draft", self._editor.discard_drafts)])

    def _rows(self, subject: object, make: Callable[[], Iterable[Row]]) -> list[Row]:
        key = (subject, self._editor.project.revision)
        if self._made[0] != key:
            self._made = (key, list(make()))
        return self._made[1]

    def _node(self) -> None:
        editor, form, choice = self._editor, self._form, self._choice
        if editor.state.chosen is None:
            name = editor.agent.name
            form.buttons([choice("Add…", "A")])
            form.text(f"Click a node of {name} to edit it, or drag it to move it.", theme.DIM)
            return
        node, files = editor.written(), editor.agent_files()
        leaves = editor.agent.leaves
        if editor.project.drafts:  # it may use a pack that the agent, as loaded, does not
            installed = {leaf.name: leaf for leaf, _ in palette.leaves_on_offer(editor.agent)}
            leaves = installed | dict(leaves)

        def apply(words: str, new: YamlText) -> None:
            editor.commit_node(words, node.document, WrittenNode(new, node.route))

        labels = {"A": "Add…", "W": "Wrap…", "T": "Type…", "Delete": "Delete"}
        form.buttons([choice(label, chord) for chord, label in labels.items()])
        doc = node_form.describe(node, files, leaves)
        form.text(
            theme.shortened(f"{node.word}: {doc}" if doc else node.word, theme.BODY, 800), theme.DIM
        )
        subject = (node.document.file, node.document.text, node.route)
        rows = self._rows(subject, lambda: node_form.node_rows(node, files, leaves))
        focuses, editor.wants_field = editor.wants_field, False
        self._fields.draw(rows, apply, focuses)

    def _agent(self) -> None:
        editor, form = self._editor, self._form
        agent, files = editor.agent, editor.agent_files()
        own = files.lineage[0]

        def apply(words: str, new: YamlText) -> None:
            editor.commit(words, editor.texts(own, new))

        form.text(f"{agent.name}, in {Path(own.file).name}")
        form.field("", "", "add a handler of the message…", self._edit_dialogs.add_handler, None)
        rows = self._rows((own.file, own.text), lambda: agent_form.agent_rows(agent, files))
        self._fields.draw(rows, apply)

    def _level(self) -> None:
        editor, form, tools = self._editor, self._form, self._tools
        new_agent = functools.partial(
            self._edit_dialogs.ask, "New agent, called", "Make", "", tools.new_agent
        )
        form.buttons([Choice("New agent…", new_agent), self._choice("New scenario…", "Ctrl+N")])
        document, item = tools.document, tools.item

        def apply(words: str, new: YamlText) -> None:
            editor.require_unchanged(document.file, document.text)
            is_of_end = new.written(("end",)) != document.written(("end",))
            tools.commit(words, new, item or ("end" if is_of_end else "map",))

        form.heading("TOOL")
        form.buttons(
            [
                Choice(
                    name,
                    functools.partial(tools.take, name),
                    "on" if name == tools.tool else "plain",
                )
                for name in TOOLS
            ]
        )
        form.text(TOOLS[tools.tool], theme.DIM)
        if tools.tool == "Spawn":
            form.link(Choice(f"{tools.spawning or 'what to spawn'} ▾", self._pick_spawn))
        self._fields.draw(self._rows((document.text, item), tools.rows), apply)
        if item[:1] in (("places",), ("paths",)) and document.get(item):
            form.field("name", str(item[1]), "", tools.rename, None)
        if spawns := document.items(("spawn",))[:_MOST_SPAWNS]:
            form.heading("SPAWNS")
            form.buttons(
                [
                    Choice(
                        theme.shortened(level_edits.spawn_label(document, each), theme.BODY, 160),
                        functools.partial(tools.choose, None, each),
                        "on" if each == item else "plain",
                    )
                    for each in spawns
                ]
            )

    def _pick_spawn(self) -> None:
        offers = [Offer(name, "", "") for name in self._tools.spawnable()]
        take = functools.partial(setattr, self._tools, "spawning")
        Palette(self._dialogs, "Spawn", offers, take, "A kind of thing that has no tree.")
