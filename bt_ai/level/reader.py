"""Reads a level from a file of any kind, or from the rows of a plan."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bt_ai import limits
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.level import plans
from bt_ai.level.layout import DEFAULT_TILE, Layout
from bt_ai.level.sources import LevelFiles
from bt_ai.level.tiled.reader import TiledReader

_TILED_SUFFIXES = (".tmx", ".tmj", ".json", ".xml", ".tsx", ".tsj", ".tx", ".tj", ".ldtk")
_TILED_START = re.compile(r'\s*(<\?xml|<map\b|<!|\{\s*")')


@dataclass(frozen=True)
class LevelOptions:
    """How to read a level. Each name comes with where it was written."""

    tile: float | None = None
    solid: Mapping[str, Position] | None = None
    """The layers of a Tiled map that block, or further marks of a plan that do."""
    legend: Mapping[str, Position] | None = None
    """What the caller will put something at. None if there is no scenario to do so."""


def is_plan(path: Path, text: str) -> bool:
    """Whether a level file is plain rows of marks, and neither Tiled's nor Moving AI's."""
    is_tiled = _TILED_START.match(text) or path.suffix.lower() in _TILED_SUFFIXES
    return not (is_tiled or plans.is_moving_ai(text))


def read_level_file(
    path: Path, named_at: Position, options: LevelOptions, report: Report
) -> Layout:
    """Reads a level of any kind, told by its content. Raises Fault, and may note errors."""
    files, start = LevelFiles(report), Position(str(path))
    text = files.read(path, "the level", named_at)
    if path.suffix.lower() in YAML_SUFFIXES:
        raise Fault(named_at, f"{path.name} is YAML, not a level", "Put the rows in a text file.")
    if not text.strip():
        raise Fault(start, "the level is empty", "Give it at least one tile.")
    if plans.is_moving_ai(text):
        tile = options.tile or DEFAULT_TILE
        return _checked(plans.read_moving_ai(text, str(path), tile, _marks(options), report), start)
    if not is_plan(path, text):
        reader = TiledReader(files, options.solid, options.legend or ())
        return _checked(reader.read(path, text, options.tile), start)
    return read_level_rows(plans.rows_of(text, start), start, options, report)


def read_level_rows(
    rows: Sequence[plans.PlanRow], at: Position, options: LevelOptions, report: Report
) -> Layout:
    layout = plans.read_plan(rows, at, options.tile or DEFAULT_TILE, _marks(options), report)
    return _checked(layout, at)


def _marks(options: LevelOptions) -> plans.Marks:
    solid, legend = options.solid or {}, options.legend or {}
    for mark, at in {**solid, **legend}.items():
        if len(mark) != 1:
            fix = "Write the one character that stands for it. Names are for Tiled maps."
            raise Fault(at, f"'{mark}' cannot be a mark of a plan", fix)
        if mark in legend and (mark == plans.WALL or mark in solid):
            raise Fault(at, f"'{mark}' is solid, so nothing can stand there", "Use another mark.")
    return plans.Marks({plans.WALL, *solid}, plans.FLOOR, options.legend)


def _checked(layout: Layout, at: Position) -> Layout:
    if len(layout.walls) > limits.LEVEL_WALLS:
        message = f"the level has {len(layout.walls):,} walls, more than {limits.LEVEL_WALLS:,}"
        raise Fault(at, message, "Make it smaller or plainer.")
    return layout
