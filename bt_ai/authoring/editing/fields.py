"""The rows of the editor's forms: what each shows, and the text that a new value makes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.syntax import Route
from bt_ai.authoring.editing.yaml_text import YamlText

FLAGS = ("true", "false")


@dataclass(frozen=True)
class FormField:
    """One value that can be typed or picked. An empty text removes it."""

    label: str
    text: str
    write: Callable[[Fragment | None], YamlText]
    takes: str = ""
    """Its type, in the words of the grammar or of a leaf's signature."""
    default: str = ""
    doc: str = ""
    choices: Sequence[str] = ()
    """All the values that it may have, if there are few."""
    is_required: bool = False
    declares: bool = False
    """Its label is a param or a key, which can be renamed."""

    def edited(self, text: str) -> YamlText:
        if self.takes == "words" and "," in text and not text.lstrip().startswith(("[", '"')):
            text = f"[{text.strip()}]"
        return self.write(fragments.from_typed(text) if text.strip() else None)


class Prompt(NamedTuple):
    """A form row in which the user types the name of something to add."""

    hint: str
    add: Callable[[str], YamlText]
    choices: Sequence[str] = ()


class Removal(NamedTuple):
    """A form row that stands for a group of fields, with a button that removes them."""

    label: str
    remove: Callable[[], YamlText]


class HookSlot(NamedTuple):
    """A hook, or an argument of a subtree, that could hold a node and has none yet."""

    option: str
    doc: str


class Heading(NamedTuple):
    """The title of the rows that follow."""

    words: str


Row: TypeAlias = FormField | Prompt | Removal | HookSlot | Heading


def name_and_value(typed: str, usual: str) -> tuple[str, Fragment]:
    """What was typed to declare something: `name`, or `name: value`."""
    name, _, value = typed.partition(":")
    return name.strip(), fragments.from_typed(value.strip() or usual)


def writer(
    document: YamlText, route: Route, before: str | None = None
) -> Callable[[Fragment | None], YamlText]:
    """A function that sets or removes one key. A section that is left empty goes too."""

    def write(value: Fragment | None) -> YamlText:
        if value is not None:
            return document.put(route, value, before)
        if document.get(route) is None:
            return document
        is_last = len(route) == 2 and len(document.at(route[:1]).entries) == 1
        return document.remove(route[:1] if is_last else route)

    return write
