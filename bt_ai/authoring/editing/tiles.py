"""Paints tiles in a scenario's plan, whether that is written in it or in a text file."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.agent_files import file_named_in
from bt_ai.authoring.editing.fields import writer
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language.yaml.literals import parse_number
from bt_ai.level.layout import DEFAULT_TILE
from bt_ai.level.reader import is_plan

Cell: TypeAlias = tuple[int, int]
"""A tile's column and row."""

SOLID, FLOOR = "#", "."
_PLAN = ("map", "plan")
_NEW_TILE, _MOST_NEW_TILES = 40, 200
"""For a map that is made by painting: the least width of a tile, and the most tiles on a side."""


class TileRows:
    """The rows of a scenario's map. One that has none gets a map of floor when it is painted."""

    def __init__(
        self, document: YamlText, size: tuple[float, ...], text_of: Callable[[str], str]
    ) -> None:
        """Raises EditRefused if the map is in another editor's format."""
        self._document, self._file, self._text = document, "", ""
        plan, named = document.get(_PLAN), document.get(("map", "file"))
        self.tile = float(parse_number(document.written(("map", "tile"))) or DEFAULT_TILE)
        if named:
            self._file = file_named_in(document, named.text)
            self._text = text_of(self._file)
            if not is_plan(Path(self._file), self._text):
                raise EditRefused(
                    f"{named.text} is left to the editor that made it, such as Tiled."
                )
            self.rows = self._text.strip("\n").split("\n")
        elif plan:
            listed = [entry.value.text for entry in plan.entries]
            self.rows = listed or plan.text.strip("\n").split("\n")
        else:
            self.tile = max(_NEW_TILE, math.ceil(max(size) / _MOST_NEW_TILES))
            columns, rows = (math.ceil(side / self.tile) for side in size)
            self.rows = [FLOOR * columns] * rows

    def cell_at(self, point: tuple[float, float]) -> Cell | None:
        column, row = (math.floor(part / self.tile) for part in point)
        is_inside = 0 <= row < len(self.rows) and 0 <= column < max(map(len, self.rows))
        return (column, row) if is_inside else None

    def mark(self, cell: Cell) -> str:
        return self.rows[cell[1]][cell[0] : cell[0] + 1].strip() or FLOOR

    def painted(self, marks: Mapping[Cell, str]) -> dict[str, str]:
        """The new text of the file that holds the rows."""
        rows, document = list(self.rows), self._document
        for (column, row), mark in marks.items():
            rows[row] = rows[row][:column].ljust(column, FLOOR) + mark + rows[row][column + 1 :]
        if self._file:
            return {self._file: self._text.replace("\n".join(self.rows), "\n".join(rows), 1)}
        plan = document.get(_PLAN)
        if plan is None:  # the map sets the world's size
            document = writer(document, ("world", "size"))(None)
            document = document.put(("map", "tile"), fragments.from_value(self.tile), "spawn")
            document = document.with_key(_PLAN)
        if plan is not None and plan.style == "|":
            return {document.file: self._in_block(plan.start, plan.end, rows)}
        if plan is not None and plan.form == "list":
            for place, row_text in enumerate(rows):
                if row_text != self.rows[place]:
                    document = document.replace((*_PLAN, place), fragments.from_value(row_text))
            return {document.file: document.text}
        return {document.file: _with_rows(document, rows).text}

    def _in_block(self, start: int, end: int, rows: list[str]) -> str:
        text = self._document.text
        head, *lines = text[start:end].split("\n")
        first = next(place for place, line in enumerate(lines) if line.strip())
        margin = len(lines[first].rstrip()) - len(self.rows[0].rstrip())
        for place, (old, new) in enumerate(zip(self.rows, rows, strict=True), first):
            lines[place] = lines[place] if old == new else " " * margin + new
        return text[:start] + "\n".join([head, *lines]) + text[end:]


def _with_rows(document: YamlText, rows: list[str]) -> YamlText:
    if document.at(_PLAN[:1]).is_flow:
        return document.replace(_PLAN, fragments.from_value(rows))
    # A block's last line end is part of its value, so the text must have one.
    ended = YamlText(document.text.removesuffix("\n") + "\n", document.file, document.indents)
    block = "\n".join(["|", *(" " * document.indents.mapping + row for row in rows)])
    return ended.replace(_PLAN, fragments.Fragment(block, "inline", "\n".join([*rows, ""]), ""))
