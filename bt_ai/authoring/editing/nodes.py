"""Nodes as they are written in a file, found without loading it, so that a draft has them too."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from bt_ai.authoring.editing import words
from bt_ai.authoring.editing.syntax import EditRefused, Route, Syntax
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language.agent.grammar import CORE_NODES
from bt_ai.language.diagnostics import Position
from bt_ai.language.yaml.literals import SWITCHES


@dataclass(frozen=True)
class WrittenNode:
    """One node in one version of a file's text."""

    document: YamlText
    route: Route

    @property
    def syntax(self) -> Syntax:
        return self.document.at(self.route)

    @property
    def exists(self) -> bool:
        value = self.document.get(self.route)
        return value is not None and not value.is_empty

    @property
    def added_by(self) -> str:
        """`before` or `after` if it is the `add` of one of a variant's changes, or else nothing."""
        if self.route[2:] != ("add",) or str(self.route[0]).lower() != "changes":
            return ""
        return "before" if self.document.get((*self.route[:2], "before")) else "after"

    @property
    def at(self) -> Position:
        return Position(self.document.file, *self.syntax.place)

    @property
    def key(self) -> str:
        """Its node key as written; empty if it has none."""
        if self.syntax.form == "scalar":
            return self.syntax.text
        keys = [key for key in self.syntax.keys if key != "<<"]
        # With none but options, one is a user's leaf that is older than the option of its name.
        found = [key for key in keys if not words.is_option(key)]
        return next(iter(found or [key for key in keys[-1:] if key.lower() != "name"]), "")

    @property
    def word(self) -> str:
        return self.key.lower() if self.key.lower() in CORE_NODES else self.key

    @property
    def options(self) -> list[str]:
        """The keys that it has besides its node key and its child's."""
        others = (self.key.lower(), words.child_key(self.word))
        return [key for key in self.syntax.keys if key.lower() not in others]

    @property
    def name(self) -> str:
        return self.document.written((*self.route, "name")).strip('"') or self.word

    @property
    def is_disabled(self) -> bool:
        return SWITCHES.get(self.document.written((*self.route, "disabled")).lower(), False)

    @property
    def value_route(self) -> Route:
        return (*self.route, self.key)

    @property
    def inside(self) -> Route | None:
        """The route at which its children are written, or would be. None for a leaf."""
        key = self.key if words.has_children(self.word) else words.child_key(self.word)
        return (*self.route, self.key if key == self.word else key) if key else None

    @property
    def children(self) -> list[WrittenNode]:
        routes = self.document.items(self.inside) if self.inside else []
        return [WrittenNode(self.document, route) for route in routes]

    @property
    def parent(self) -> WrittenNode | None:
        """The node above. None for the root of a tree, a subtree, a hook or a handler."""
        route = self.route[:-2] if isinstance(self.route[-1], int) else self.route[:-1]
        holder = WrittenNode(self.document, route)
        return holder if route and self in holder.children else None

    @property
    def parent_word(self) -> str:
        return parent.word if (parent := self.parent) else ""

    @property
    def place(self) -> int | None:
        """Its place in a list that may have more nodes, if it is in one."""
        last, parent = self.route[-1], self.parent
        is_only = words.child_key(parent.word) if parent else None
        return last if isinstance(last, int) and not is_only else None

    def walk(self) -> Iterator[WrittenNode]:
        yield self
        for child in self.children:
            yield from child.walk()


def node_at(document: YamlText, at: Position) -> WrittenNode:
    """The node that the loader found at this position."""
    found = (route for route, value in document.root.walk() if value.place == at[1:] and route)
    if (route := next(found, None)) is None:
        raise EditRefused(f"no node is written at {at.brief}")
    for length in range(len(route) + 1):
        if (value := document.at(route[:length])).is_aliased:
            raise EditRefused(
                f"the node at {at.brief} is shared by the alias *{value.anchor}. Edit it by hand, "
                "or make it a subtree."
            )
    return WrittenNode(document, route)
