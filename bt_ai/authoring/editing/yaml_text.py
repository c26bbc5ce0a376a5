"""A YAML text whose values are edited by route: the keys and indexes that lead to them.

Each edit is checked by reading the result again.
"""

from __future__ import annotations

import dataclasses
from functools import cached_property

from bt_ai.authoring.editing import fragments, lines, splices
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.lines import Indents, Span
from bt_ai.authoring.editing.syntax import Content, EditRefused, Route, Syntax, parse
from bt_ai.language.diagnostics import LoadError

NOTHING = Fragment("", "inline", "", "")


class YamlText:
    """The text of one file, with plain line ends. An edit returns another, or is refused."""

    def __init__(self, text: str, file: str = "", indents: Indents | None = None) -> None:
        """Raises LoadError if it is not YAML."""
        self.text, self.file, self._indents = text, file, indents
        self.root = parse(text, file)

    @cached_property
    def indents(self) -> Indents:
        return self._indents or lines.indents_of(self.text, self.root) or Indents()

    def get(self, route: Route) -> Syntax | None:
        return self.root.get(*route)

    def at(self, route: Route) -> Syntax:
        if (found := self.get(route)) is None:
            for length in range(len(route)):
                self._refuse_alias(self.get(route[:length]))
            raise EditRefused(f"'{route[-1]}' is not written here. Edit the text by hand.")
        return found

    def items(self, route: Route) -> list[Route]:
        """The routes of a list's items. A single item may be written without the brackets."""
        value = self.get(route)
        if value is None or value.is_empty:
            return []
        return [(*route, n) for n in range(len(value.entries))] if value.form == "list" else [route]

    def written(self, route: Route) -> str:
        """A value on one line, as a user would type it in a field; empty if there is none."""
        value = self.get(route)
        if value is None:
            return ""
        if value.form == "scalar":
            # Quotes that YAML does not need are the user's, and may make a word into text.
            is_quoted, words = value.style in ("'", '"'), " ".join(value.text.split())
            keeps_quotes = is_quoted and not fragments.from_text(value.text).flow.startswith('"')
            return fragments.quoted(words) if keeps_quotes else words
        return " ".join(self.take(route, comments=False).flow.split())

    def take(self, route: Route, *, comments: bool = True) -> Fragment:
        """A copy of a value. Without `comments`, it has only those inside it and after it."""
        value, (holder, index) = self.at(route), self._holder(route)
        entry, text, above = holder.entries[index], self.text, tuple[str, ...]()
        after = lines.beside(text, holder, entry)
        if comments:
            over = None if entry.key else lines.above(text, holder, index)
            gap = (
                min(lines.line_end(text, entry.head_end), value.start) if entry.key else entry.start
            )
            above = lines.comments(text, over) if over else ()
            above += lines.comments(text, Span(gap, value.start))
        depth = lines.column(text, entry.start)
        return fragments.lifted(text, value, depth, above, after.of(text) if after else "")

    def comments_beside_key(self, route: Route) -> tuple[str, ...]:
        """Those after a key whose value starts on a later line."""
        holder, index = self._holder(route)
        entry = holder.entries[index]
        end = min(lines.line_end(self.text, entry.head_end), entry.value.start)
        return lines.comments(self.text, Span(entry.head_end, end))

    def replace(self, route: Route, new: Fragment, *, whole: bool = False) -> YamlText:
        """Replaces a value. With `whole`, the comment after the old value goes too."""
        self._refuse_alias(self.at(route))
        holder, index = self._holder(route)
        made = splices.replace(self.text, holder, holder.entries[index], new, self.indents, whole)
        return self._checked(made, route, new.content)

    def put(self, route: Route, new: Fragment, before: str | int | None = None) -> YamlText:
        """Sets a key, adding it and those that lead to it. `before` is a key or a place."""
        return self.with_key(route, before).replace(route, new)

    def with_key(self, route: Route, before: str | int | None = None) -> YamlText:
        if self.get(route) is not None:
            return self
        place, key = route[:-1], fragments.from_text(str(route[-1])).flow
        if self.get(place) is None:
            return self.with_key(place, before).with_key(route)
        holder = self.at(place)
        self._refuse_alias(holder)
        if holder.is_empty and holder.form != "map" and place:
            return self.replace(place, fragments.from_yaml(f"{key}:"))
        if holder.form != "map":
            raise EditRefused(f"line {holder.place[0]} is not a mapping. Edit it by hand.")
        index = holder.index(before) if isinstance(before, str) else before
        index = len(holder.entries) if index is None else index
        made = splices.insert(self.text, holder, index, key, NOTHING, self.indents)
        entries = _entries(holder.content)
        entries.insert(index, (str(route[-1]), ""))
        return self._checked(made, place, tuple(entries))

    def insert(self, route: Route, index: int | None, new: Fragment) -> YamlText:
        """Adds an item to a list, at the end if there is no `index`."""
        document = self.with_key(route).as_list(route)
        holder = document.at(route)
        if holder.form != "list":
            return document.replace(route, self._listed(new))
        index = len(holder.entries) if index is None else index
        made = splices.insert(document.text, holder, index, "", new, self.indents)
        entries = _entries(holder.content)
        entries.insert(index, (None, new.content))
        return document._checked(made, route, tuple(entries))

    def as_list(self, route: Route) -> YamlText:
        """One item that is written without a list is put into one."""
        value = self.at(route)
        if value.form == "list" or value.is_empty:
            return self
        item = self.take(route, comments=False)
        listed = self._listed(item)
        if value.form == "scalar":
            listed = dataclasses.replace(
                listed, text=listed.flow, shape="inline", beside=item.beside
            )
        return self.replace(route, listed, whole=True)

    def _listed(self, item: Fragment) -> Fragment:
        dash = "-".ljust(self.indents.dash)
        depth = 0 if item.shape == "inline" else len(dash)
        text, beside = (lines.indented(part, depth) for part in (item.text, item.beside))
        content = ((None, item.content),)
        return Fragment(
            dash + text, "list", content, f"[{item.flow}]", item.inner, item.above, beside
        )

    def remove(self, route: Route) -> YamlText:
        self.at(route)
        holder, index = self._holder(route)
        entries = _entries(holder.content)
        del entries[index]
        made = splices.remove(self.text, holder, index)
        return self._checked(made, route[:-1], tuple(entries) or "")

    def move(self, route: Route, to: int) -> YamlText:
        """Moves an item within its list, so that its place is then `to`."""
        holder, index = self._holder(route)
        places = list(range(len(holder.entries)))
        places.insert(to, places.pop(index))
        order = {place: other for place, other in enumerate(places) if place != other}
        entries = _entries(holder.content)
        made = splices.reorder(self.text, holder, order)
        return self._checked(made, route[:-1], tuple(entries[place] for place in places))

    def rename(self, route: Route, key: str) -> YamlText:
        holder, index = self._holder(route)
        old, entries = holder.entries[index].key, _entries(holder.content)
        assert old
        if key != old.text and key in holder.keys:
            raise EditRefused(f"there is a '{key}' here already")
        entries[index] = (key, entries[index][1])
        made = [(old.start, old.end, fragments.from_text(key).flow)]
        return self._checked(made, route[:-1], tuple(entries))

    def _holder(self, route: Route) -> tuple[Syntax, int]:
        self.at(route)
        holder = self.at(route[:-1])
        index = holder.index(route[-1])
        assert index is not None
        return holder, index

    def _refuse_alias(self, value: Syntax | None) -> None:
        if value and value.form == "alias":
            raise EditRefused(
                f"line {value.place[0]} is the alias *{value.text}, whose value is written "
                "elsewhere. Edit it by hand."
            )

    def _checked(self, made: list[splices.Splice], route: Route, content: Content) -> YamlText:
        """The new text, provided that it says `content` at the route and all else as before."""
        try:
            new = YamlText(splices.spliced(self.text, made), self.file, self.indents)
        except LoadError as error:
            reason = error.diagnostics[0].message
        else:
            if new.root.content == _with(self.root, route, content):
                return new
            reason = "something else would change too"
        ways = [self.at(route[:length]) for length in range(len(route))]
        parts = [*ways, *(part for _, part in self.at(route).walk())]
        if shared := next((part for part in parts if part.is_aliased), None):
            reason = f"an alias shares the value &{shared.anchor}"
        line = self.at(route).place[0]
        raise EditRefused(f"line {line} cannot be changed so: {reason}. Edit it by hand.")


def _entries(content: Content) -> list[tuple[str | None, Content]]:
    return [] if isinstance(content, str) else list(content)


def _with(value: Syntax, route: Route, content: Content) -> Content:
    if not route:
        return content
    index, entries = value.index(route[0]), _entries(value.content)
    assert index is not None
    entries[index] = (entries[index][0], _with(value.entries[index].value, route[1:], content))
    return tuple(entries)
