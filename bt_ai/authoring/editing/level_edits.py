"""Edits of a scenario: its walls, obstacles, places, paths, spawns, shared keys and end."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.fields import FormField, Heading, Prompt, Row, name_and_value, writer
from bt_ai.authoring.editing.renaming import require_new_name
from bt_ai.authoring.editing.syntax import Route, Syntax
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language.scenario.keys import SCENARIO_KEYS
from bt_ai.language.yaml.literals import parse_number

Point: TypeAlias = tuple[float, float]
Sort = Literal["wall", "obstacle", "place", "path", "spawn"]


class Handle(NamedTuple):
    """A point that is written in a scenario, and so can be dragged."""

    sort: Sort
    item: Route
    """The wall, obstacle, place, path or spawn item to which it belongs."""
    numbers: Route
    offset: int
    """The place of its x among those numbers."""
    point: Point
    label: str = ""


def _numbers(value: Syntax | None) -> list[float]:
    """The numbers of `[1, 2]` or `(1, 2)`. Anything else has none."""
    if value is None:
        return []
    parts = [entry.value.text for entry in value.entries] or value.text.strip("()").split(",")
    found = [parse_number(part) for part in parts]
    return [] if None in found else [float(number or 0) for number in found]


def spawn_label(document: YamlText, item: Route) -> str:
    file = document.written((*item, "agent")).strip('"').rpartition("/")[2]
    return file.rpartition(".")[0] or document.written((*item, "kind"))


def handles(document: YamlText) -> Iterator[Handle]:
    def of(sort: Sort, item: Route, route: Route, label: str = "") -> Iterator[Handle]:
        is_one = bool(_numbers(document.get(route)))
        for part in [route] if is_one else document.items(route):
            found = _numbers(document.get(part))
            for offset in range(0, len(found) - 1, 2):
                yield Handle(sort, item, part, offset, (found[offset], found[offset + 1]), label)

    for item in document.items(("spawn",)):
        yield from of("spawn", item, (*item, "at"), spawn_label(document, item))
    for item in document.items(("obstacles",)):
        yield from of("obstacle", item, (*item, "at"))
    for item in [("walls",)] if _numbers(document.get(("walls",))) else document.items(("walls",)):
        yield from of("wall", item, item)
    named: tuple[tuple[Sort, str], ...] = (("place", "places"), ("path", "paths"))
    for sort, section in named:
        for name in found.keys if (found := document.get((section,))) else ():
            yield from of(sort, (section, name), (section, name), name)


def move(document: YamlText, handle: Handle, to: Point) -> YamlText:
    old = document.at(handle.numbers)
    if old.form == "scalar":
        return document.replace(handle.numbers, fragments.from_value(to, old.text))
    for place, (was, number) in enumerate(zip(handle.point, to, strict=True), handle.offset):
        if was != number:
            document = document.replace((*handle.numbers, place), fragments.from_value(number))
    return document


def remove(document: YamlText, handle: Handle) -> YamlText:
    """Removes one point of several, or else the whole item. An emptied section goes too."""
    is_listed = handle.sort in ("path", "spawn") and isinstance(handle.numbers[-1], int)
    if is_listed and len(document.at(handle.numbers[:-1]).entries) > 1:
        return document.remove(handle.numbers)
    return remove_item(document, handle.item)


def remove_item(document: YamlText, item: Route) -> YamlText:
    is_last = len(document.at(item[:1]).entries) == 1
    return document.remove(item[:1] if is_last else item)


def add_item(document: YamlText, section: str, item: object) -> YamlText:
    """Adds an item to `walls`, `obstacles` or `spawn`."""
    document = document.with_key((section,), before=None if section == "spawn" else "spawn")
    if _numbers(document.get((section,))):  # one wall, written without a list round it
        one = document.take((section,), comments=False)
        document = document.replace((section,), fragments.from_yaml(f"- {one.flow}"))
    return document.insert((section,), None, fragments.from_value(item))


def add_named(document: YamlText, section: str, value: object) -> tuple[YamlText, Route]:
    """Adds an entry to `places` or `paths`, under the first free name."""
    names = (f"{section.removesuffix('s')}_{number}" for number in itertools.count(1))
    route = next((section, name) for name in names if document.get((section, name)) is None)
    return document.put(route, fragments.from_value(value), before="spawn"), route


def extend_path(document: YamlText, after: Handle, point: Point) -> YamlText:
    new, place = fragments.from_value(point), after.numbers[-1]
    if isinstance(place, int):
        return document.insert(after.item, place + 1, new)
    return document.replace(after.item, fragments.from_value([after.point, point]))


def game_rows(document: YamlText) -> Iterator[Row]:
    """The fields of the scenario's shared keys, such as a score, and of its end."""

    def declared(typed: str) -> YamlText:
        name, value = name_and_value(typed, "0")
        require_new_name(name, shared.keys if shared else ())
        return document.put(("shared", name), value, "spawn")

    def field(route: Route, takes: str, hint: str = "") -> FormField:
        text, doc = document.written(route), SCENARIO_KEYS[str(route[0])].doc
        return FormField(str(route[-1]), text, writer(document, route), takes, hint, doc)

    shared, end = document.get(("shared",)), document.get(("end",))
    yield Heading("SHARED")
    yield from (field(("shared", name), "value") for name in (shared.keys if shared else ()))
    yield Prompt("add a shared key", declared)
    yield Heading("END")
    if end is not None and end.form == "scalar" and end.text:  # a bare condition
        yield field(("end",), "text")
    else:
        yield field(("end", "after"), "text", "a time, such as 3min")
        yield field(("end", "when"), "text", "a condition")
