"""Levels drawn in characters: plans, and the maps of the Moving AI benchmarks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.level.layout import Layout, Marker, check_extent
from bt_ai.world.geometry import Array

WALL, FLOOR = "#", ". "
_MOVING_AI_SOLID, _MOVING_AI_FLOOR = "@OTW", ".GS"
_MOVING_AI_HEADER = re.compile(
    r"\s*type\s+\w+\s+(height|width)\s+(\d{1,9})\s+(height|width)\s+(\d{1,9})\s+map *(?:\n|$)",
    re.IGNORECASE,
)


class PlanRow(NamedTuple):
    """One line of a plan, and where its first mark stands in the file."""

    at: Position
    text: str


class Marks(NamedTuple):
    """What the characters of a plan mean."""

    solid: Collection[str]
    floor: Collection[str]
    legend: Collection[str] | None
    """Those at which something appears. With None, any mark that is not solid is floor."""


def rows_of(text: str, start: Position) -> list[PlanRow]:
    if text.count("\n") > limits.LEVEL_SIDE + 100:
        raise Fault(start, f"the level has more than {limits.LEVEL_SIDE:,} rows", "Shorten it.")
    lines = text.split("\n")
    return [PlanRow(start._replace(line=start.line + n), line) for n, line in enumerate(lines)]


def read_plan(
    rows: Sequence[PlanRow], at: Position, tile: float, marks: Marks, report: Report
) -> Layout:
    """Reads rows of marks as a Layout. A row that is shorter than the longest ends in floor."""
    rows = [PlanRow(row.at, unicodedata.normalize("NFC", row.text).rstrip()) for row in rows]
    drawn = [number for number, row in enumerate(rows) if row.text]
    rows = rows[drawn[0] : drawn[-1] + 1] if drawn else []
    width = max((len(row.text) for row in rows), default=0)
    check_extent(width, len(rows), at)
    letters = "".join(row.text.ljust(width) for row in rows).encode("utf-32-le", "replace")
    grid = np.frombuffer(letters, "<u4").reshape(len(rows), width)

    def place(cell: Sequence[int]) -> Position:
        start = rows[cell[0]].at
        return start._replace(column=start.column + int(cell[1]))

    for code in np.unique(grid).tolist():
        mark = chr(code)
        if mark == "\t":
            fix = "Write a space or '.' for each tile."
            raise Fault(place(np.argwhere(grid == code)[0]), "a tab has no fixed width", fix)
        if marks.legend is None or mark in {*marks.solid, *marks.floor, *marks.legend}:
            continue
        fix = (
            f"Add '\"{mark}\": FILE.yaml' or '\"{mark}\": KIND' to 'legend', or draw # or . there."
        )
        name = f"'{mark}'" if mark.isascii() else f"'{mark}' (U+{code:04X})"
        report.error(place(np.argwhere(grid == code)[0]), f"{name} is not in the legend", fix)
    marked = _where(grid, marks.legend or ())
    if np.count_nonzero(marked) > limits.LEVEL_OBJECTS:
        message = f"the level marks more than {limits.LEVEL_OBJECTS:,} things"
        raise Fault(at, message, "Mark fewer, and spawn crowds with 'count'.")
    markers = [
        Marker(chr(grid[y, x]), place((y, x)), ((x + 0.5) * tile, (y + 0.5) * tile))
        for y, x in np.argwhere(marked).tolist()
    ]
    return Layout((tile, tile), _where(grid, marks.solid), markers=tuple(markers))


def _where(grid: Array, marks: Collection[str]) -> Array:
    return np.isin(grid, [ord(mark) for mark in marks])


def is_moving_ai(text: str) -> bool:
    return bool(re.match(r"\s*type\s+\w+\s+(height|width)\b", text[:200], re.IGNORECASE))


def read_moving_ai(text: str, file: str, tile: float, marks: Marks, report: Report) -> Layout:
    """Reads a Moving AI map. Ground and swamp are floor; trees, water and the rest solid."""
    header, at = _MOVING_AI_HEADER.match(text[:200]), Position(file)
    if not header or header[1].lower() == header[3].lower():
        fix = "Start it with the four lines 'type octile', 'height N', 'width N' and 'map'."
        raise Fault(at, "the header of this Moving AI map is not complete", fix)
    stated = {header[1].lower(): int(header[2]), header[3].lower(): int(header[4])}
    check_extent(stated["width"], stated["height"], at)
    rows = rows_of(text[header.end() :].rstrip(), Position(file, header[0].count("\n") + 1))
    for row in rows:
        if (width := len(row.text.rstrip())) != stated["width"]:
            message = f"this row has {width} tiles, but the header says {stated['width']}"
            raise Fault(row.at, message, "Mend the row or the header.")
    if len(rows) != stated["height"]:
        message = f"the map has {len(rows)} rows, but its header says {stated['height']}"
        raise Fault(rows[-1].at, message, "If the file was cut short, get it again.")
    solid = {*_MOVING_AI_SOLID, *marks.solid}
    return read_plan(rows, at, tile, Marks(solid, _MOVING_AI_FLOOR, marks.legend or ()), report)
