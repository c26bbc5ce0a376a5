"""A scenario's `map`, `places` and `paths`: its level, and the points that have names."""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from bt_ai.language import catalogue
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.landmarks import Landmarks
from bt_ai.language.yaml.forms import Fields
from bt_ai.language.yaml.literals import plain_name
from bt_ai.language.yaml.values import Scalar, Value, YamlList, as_items, is_empty

if TYPE_CHECKING:
    from bt_ai.level.layout import Layout
    from bt_ai.level.plans import PlanRow

_BLOCK_FIX = "Write 'plan: |', and the rows indented below it."


def read_level(
    section: Fields, at: Position, legend: Mapping[str, Position], folder: Path, report: Report
) -> Layout:
    """Raises Fault. What the level holds to no effect is noted as warnings."""
    # Imported here because levels need numpy, which reading other files does not.
    from bt_ai.level.reader import LevelOptions, read_level_file, read_level_rows

    written = section.written
    if ("plan" in section) == ("file" in section):
        fix = f"{_BLOCK_FIX} Without the bar, rows that start with # are comments."
        raise Fault(
            at, "a map needs either 'plan' or 'file'", "Keep one." if "plan" in section else fix
        )
    solid = None
    if "solid" in section:
        places = (item.at for item in as_items(written["solid"]))
        solid = dict(zip(section["solid"], places, strict=False))
    options = LevelOptions(section["tile"], solid, legend)
    if "plan" in section:
        level = read_level_rows(_rows(written["plan"], report), written["plan"].at, options, report)
    else:
        path = catalogue.locate(section["file"], folder)
        level = read_level_file(path, written["file"].at, options, report)
    for place, what, fix in level.ignored:
        report.warn(place, f"{what} is ignored", fix, "ignored")
    return level


def _rows(plan: Value, report: Report) -> list[PlanRow]:
    from bt_ai.level.plans import PlanRow, rows_of

    if isinstance(plan, YamlList):
        for item in plan.items:
            if not isinstance(item, Scalar) or (is_empty(item) and not item.text):
                raise Fault(item.at, "this row of the plan is not text", "Put it in quotes.")
        return [PlanRow(item.at, item.text) for item in plan.items if isinstance(item, Scalar)]
    if not isinstance(plan, Scalar):
        raise Fault(plan.at, "a plan must be rows of marks", _BLOCK_FIX)
    opening = re.sub(r"^&\S+\s+", "", report.line(plan.at)[plan.at.column - 1 :])
    if opening.startswith("|"):
        return _block_rows(plan, report)
    if opening.startswith(">") or not plan.quoted:
        raise Fault(plan.at, "written like this, the plan's rows are joined into one", _BLOCK_FIX)
    return [PlanRow(plan.at, row.text) for row in rows_of(plan.text, plan.at)]


def _block_rows(plan: Scalar, report: Report) -> list[PlanRow]:
    """Each row with its place in the file."""
    from bt_ai.level.plans import rows_of

    rows = rows_of(plan.text.rstrip(), plan.at._replace(line=plan.at.line + 1))
    margin = max(len(report.line(rows[-1].at).rstrip()) - len(rows[-1].text), 0)
    after = report.line(rows[-1].at._replace(line=rows[-1].at.line + 1))
    is_deeper = _indent(after) > _indent(report.line(plan.at)) or len(after.strip()) == len(
        rows[-1].text
    )
    if is_deeper and re.fullmatch(r" *#(\S.*|.*#) *", after) and rows[-1].text:
        at = Position(plan.at.file, rows[-1].at.line + 1, _indent(after) + 1)
        fix = "Line it up with the first row, and start that with '.' rather than a space."
        raise Fault(
            at, "this row is indented less than the first, so YAML takes it for a comment", fix
        )
    return [row._replace(at=row.at._replace(column=margin + 1)) for row in rows]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def read_landmarks(
    sections: Fields, level: Layout | None, marked: Mapping[Scalar, str], report: Report
) -> Landmarks:
    """`marked` has the legend's label for each place that it names. The scenario's names win."""
    places, paths = (dict(level.places), dict(level.paths)) if level else ({}, {})
    for name, label in marked.items():
        with report.recovering():
            found = [each for each in (level.markers if level else ()) if each.label == label]
            if len(found) != 1:
                message = (
                    f"the place '{name.text}' needs one '{label}' in the map, not {len(found)}"
                )
                raise Fault(found[1].at if found else name.at, message, "Mark it exactly once.")
            places[_landmark_name(name)] = found[0].point
    for name, point in sections.get("places").items():
        with report.recovering():
            places[_landmark_name(name)] = point
    if "paths" in sections:
        with report.recovering():
            sections.written["paths"] = Landmarks(places).resolve(sections.written["paths"])
            paths |= {_landmark_name(name): points for name, points in sections["paths"].items()}
    return Landmarks(places, paths)


def _landmark_name(key: Scalar) -> str:
    name = plain_name(key.text)
    if not name.isidentifier() or keyword.iskeyword(name):
        fix = "Use letters, digits and underscores, start with a letter, and avoid words like 'in'."
        raise Fault(key.at, f"'{key.text}' cannot be used as a name in expressions", fix)
    return name
