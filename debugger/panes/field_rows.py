"""Draws the editor's fields in a form, checks them as they are typed, and applies them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence

from bt_ai.authoring.editing import agent_form, palette
from bt_ai.authoring.editing.fields import FormField, Heading, HookSlot, Prompt, Removal, Row
from bt_ai.authoring.editing.palette import Offer
from bt_ai.authoring.editing.words import NOT_EXPRESSIONS
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.session.commands import Watch

from .. import tree_commands
from ..dialogs import Dialogs
from ..edit_dialogs import EditDialogs
from ..editor import Editor
from ..palette_dialog import Palette
from ..pause_check import PauseCheck
from ..widgets import theme
from ..widgets.form import Choice, Form

Apply = Callable[[str, YamlText], None]
"""Takes an edit in words, and the text that it made."""

_PAUSE_SECONDS = 0.35
_EXPRESSIONS = ("test", "number", "expression", "point", "entity", "flag", "list", "any", "count")
_SORTS = {
    "flag": "true or false",
    "test": "condition",
    "any": "expression",
    "limit": "number",
    "words": "word or [list]",
    "point": "point or entity",
}
"""The types that a user would not know by the grammar's word."""


class FieldRows:
    """Draws the editor's fields as the rows of one form, and applies what is typed in them."""

    def __init__(self, editor: Editor, dialogs: Dialogs, form: Form) -> None:
        self._editor, self._dialogs, self._form = editor, dialogs, form
        self._edit_dialogs = EditDialogs(editor, dialogs)
        self._check = PauseCheck[str](_PAUSE_SECONDS)

    def draw(self, rows: Iterable[Row], apply: Apply, focuses: bool = False) -> None:
        """Draws the rows. With `focuses`, the keyboard goes to the first field to be filled."""
        form, rows = self._form, list(rows)
        fields = [row for row in rows if isinstance(row, FormField)]
        first = min(fields, key=lambda row: bool(row.text) or not row.is_required, default=None)
        for row in rows:
            match row:
                case Heading(words):
                    form.heading(words)
                case FormField():
                    self._field(row, apply, focuses and row is first)
                case Prompt(hint, add, choices):
                    take = functools.partial(self._add, add, apply)
                    offers = [Offer(choice, "", "") for choice in choices]
                    pick = functools.partial(Palette, self._dialogs, hint, offers, take)
                    form.field("", "", hint, take, pick if choices else None)
                case Removal(label, remove):
                    act = functools.partial(self._remove, label, remove, apply)
                    form.item_line(Choice("×", act), label)
                case HookSlot(option, _):
                    form.link(
                        Choice(
                            f"+ {option}",
                            functools.partial(self._edit_dialogs.fill_slot, option),
                            "quiet",
                        )
                    )

    def _add(self, add: Callable[[str], YamlText], apply: Apply, name: str) -> None:
        if name := name.strip():
            apply(f"added {name}", add(name))

    def _remove(self, label: str, remove: Callable[[], YamlText], apply: Apply) -> None:
        apply(f"removed {label}", remove())

    def _field(self, field: FormField, apply: Apply, focuses: bool) -> None:
        def take(text: str) -> None:
            if text.strip() != field.text:
                apply(f"{'set' if text.strip() else 'cleared'} {field.label}", field.edited(text))

        sort = _SORTS.get(field.takes, field.takes)
        hint = field.default or sort
        hint = f"needed: {sort}" if field.is_required else hint
        has_more = field.choices or field.declares or field.takes not in NOT_EXPRESSIONS
        more = functools.partial(self._more, field, take) if has_more else None
        tip = " ".join(
            filter(None, (field.doc, f"({sort})", field.default and f"Default: {field.default}"))
        )
        typing = self._form.field(field.label, field.text, hint, take, more, tip, focuses)
        if typing is not None and typing != field.text:
            check = functools.partial(self._editor.complaint, lambda: field.edited(typing))
            self._form.note(self._check.result((field.label, typing), check) or "", theme.RED)
        else:
            self._form.note(self._value_now(field), theme.ACCENT)

    def _value_now(self, field: FormField) -> str:
        state = self._editor.state
        expression = field.label if field.declares else field.text * (field.takes in _EXPRESSIONS)
        if not expression or state.is_gone or state.shows_draft:
            return ""
        value = state.session.value(Watch(expression, state.agent))
        return "" if value == field.text or value.startswith("unknown") else f"now {value}"

    def _more(self, field: FormField, take: Callable[[str], None]) -> None:
        pick = functools.partial(self._pick, field, take)
        if not field.declares:
            pick()
            return
        rename = functools.partial(tree_commands.rename_name, self._editor, field.label)
        ask = functools.partial(
            self._edit_dialogs.ask, f"Rename {field.label}", "Rename", field.label, rename
        )
        remove = functools.partial(take, "")
        self._dialogs.menu(
            [Choice("Pick a value…", pick), Choice("Rename…", ask), Choice("Remove", remove)]
        )

    def _pick(self, field: FormField, take: Callable[[str], None]) -> None:
        def picked(word: str) -> None:
            take(f"{field.text} and {word}" if field.takes == "test" and field.text else word)

        offers: Sequence[Offer] = [Offer(choice, "", field.doc) for choice in field.choices]
        Palette(
            self._dialogs, f"Pick for {field.label}", offers or self._names(field.takes), picked
        )

    def _names(self, takes: str) -> list[Offer]:
        editor, spec = self._editor, self._editor.project.spec
        if takes == "value":
            return agent_form.landmarks(spec)
        return agent_form.names_for(
            takes, editor.agent_files(), spec, palette.leaves_on_offer(editor.agent)
        )
