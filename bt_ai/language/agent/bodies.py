"""The `body` and `look` of an agent or of a scenario's passive kind."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from bt_ai.declarations.columns import Column
from bt_ai.declarations.looks import SHAPES, Look, Shape
from bt_ai.declarations.pack import Pack, columns_with
from bt_ai.language import catalogue
from bt_ai.language.agent.spec import Between
from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.yaml.literals import (
    as_flag,
    as_name,
    as_number,
    as_numbers,
    as_whole,
    parse_seconds,
)
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlList,
    YamlMap,
    as_choice,
    as_text,
    fields,
    is_empty,
)

_LIKELY = {"speed": "Did you mean 'max_speed'?", "size": "Did you mean 'radius'?"}


def body_columns(packs: Iterable[Pack]) -> dict[str, Column]:
    return {column.name: column for column in columns_with(packs) if column.body}


def read_body(section: Value | None, packs: Iterable[Pack], report: Report) -> dict[str, Any]:
    columns, body = body_columns(packs), {}
    with report.recovering():
        fixes = _LIKELY | {
            name: f"It is in the pack '{pack}': add that to 'uses'."
            for name, pack in packs_with_fields(section, columns)
        }
        for name, value in fields(section, "'body'", columns, report, fixes).items():
            with report.recovering():
                body[name] = body_value(value, columns[name])
    return body


def packs_with_fields(section: Value | None, known: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each key that is not known here but is a body field of an installed pack, with that pack."""
    for key, _ in section.pairs if isinstance(section, YamlMap) else ():
        name = key.text.lower()
        if name not in known and (pack := catalogue.pack_with_body_field(name)):
            yield name, pack


def body_value(value: Value, column: Column) -> Any:
    what = f"'{column.name}'"
    if column.word:
        is_none = isinstance(value, Scalar) and value.text.lower() == "none" and not value.quoted
        return "" if is_none or is_empty(value) else as_name(value, what)
    if isinstance(column.default, bool):
        return as_flag(value, what)
    if isinstance(column.default, int):
        return as_whole(value, what, int(max(column.minimum, -(2**53))))
    if isinstance(column.default, tuple):
        return as_numbers(value, what, "x, y")
    if isinstance(value, Scalar) and ".." in value.text:
        ends = value.text.split("..", 1)
        return Between(*(_number(Scalar(value.at, end), column, finite=True) for end in ends))
    may_be_infinite = column.name == "acceleration" or column.default == float("inf")
    return _number(value, column, finite=not may_be_infinite)


def _number(value: Value, column: Column, *, finite: bool) -> float:
    """As for a param, a time such as 4s is its seconds."""
    if isinstance(value, Scalar) and (seconds := parse_seconds(value.text)) is not None:
        value = Scalar(value.at, repr(seconds))
    return as_number(value, f"'{column.name}'", column.minimum, finite=finite)


def read_look(section: Value | None, base: Look, packs: Iterable[Pack], report: Report) -> Look:
    shape, colour = base.shape, base.colour
    with report.recovering():
        found = fields(section, "'look'", ("shape", "colour", "color"), report)
        if "shape" in found:
            shape = _shape(found["shape"], packs)
        if written := found.get("colour", found.get("color")):
            colour = _colour(written)
    return Look(shape, colour)


def _colour(value: Value) -> str:
    text = as_text(value, "'colour'").lower()
    if re.fullmatch("#[0-9a-f]{6}", text):
        return text
    try:
        from PIL import ImageColor
    except ImportError:  # a frozen game is shipped without it, and only the debugger shows colours
        return Look().colour

    if text not in ImageColor.colormap and not re.fullmatch("#[0-9a-f]{3}", text):
        fix = suggest(text, ImageColor.colormap, 'Write a CSS name such as gold, or "#ffc840".')
        raise Fault(value.at, f"'{text}' is not a colour", fix)
    return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(text))


def _shape(value: Value, packs: Iterable[Pack]) -> Shape:
    if isinstance(value, YamlList) and len(value.items) > 1:
        points = [as_numbers(item, "a corner", "x, y") for item in value.items]
        return (tuple((x, y) for x, y in [*points, points[0]]),)
    shapes = SHAPES | {name: shape for pack in packs for name, shape in pack.shapes.items()}
    return shapes[as_choice(value, "'shape'", shapes)]
