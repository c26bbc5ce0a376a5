"""The items that an agent's queries looked at, as marks with their scores."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.frames.frame import ArchetypeInfo, Frame
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.render.strokes import Strokes, is_finite
from bt_ai.runtime.query_report import PASSED, QueryReport
from bt_ai.runtime.trace import detail_slot

COLOURS = {"best": "#ffe066", "candidate": "#7fd6a4", "turned down": "#8f8a99"}
_DIAMOND = np.array([[[1, 0], [0, 1]], [[0, 1], [-1, 0]], [[-1, 0], [0, -1]], [[0, -1], [1, 0]]])
_CROSS = np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]]) * 0.6
_MOST_SCORES = 40
"""More numbers than this would hide each other, so the rest get only their marks."""


class Candidate(NamedTuple):
    """One item of a query that has a place in the world."""

    position: tuple[float, float]
    size: float
    """Half the width of its mark, in the world's units."""
    outcome: str
    """A key of COLOURS."""
    score: str
    """Or, if it was turned down by a comparison, the value that was compared. It may be empty."""


def _queries_of(archetype: ArchetypeInfo) -> list[Expr]:
    nodes = archetype.nodes
    roots = [expr for _, expr in nodes[0].remember] if nodes else []
    roots += [expr for node in nodes for expr in node.expressions()]
    return [part for root in roots for part in root.walk() if part.op == "query"]


def candidates_of(frame: Frame, id: int, *, only_points: bool = False) -> list[Candidate]:
    """The items that an agent's queries looked at in its last tick, one for each place."""
    archetype = frame.archetype_of(id)
    queries = _queries_of(archetype) if archetype else []
    if not queries or id not in frame.records:
        return []
    seen = frame.records[id].trace.seen
    found = [
        each
        for query in queries
        for each in _of_query(frame, query, seen.get(detail_slot(query)), only_points)
    ]
    by_place: dict[tuple[float, float], Candidate] = {}
    for each in sorted(found, key=lambda each: list(COLOURS).index(each.outcome)):
        by_place.setdefault(
            each.position, each if len(by_place) < _MOST_SCORES else each._replace(score="")
        )
    return list(by_place.values())


def first_asker(frame: Frame) -> int:
    """Whose candidates a picture shows if nobody is selected: the oldest that has a query, or 0."""
    archetypes = frame.scene.archetypes
    has_query = np.array([bool(_queries_of(archetype)) for archetype in archetypes], bool)
    ids = frame.columns["id"][has_query[frame.columns["breed"]] & frame.columns["present"]]
    return int(ids[0]) if len(ids) else 0


def _of_query(frame: Frame, query: Expr, seen: Any, only_points: bool) -> Iterator[Candidate]:
    report = QueryReport.read(seen)
    if report is None:
        return
    for place, (item, verdict, value) in enumerate(zip(*report[3:], strict=True)):
        position, size = item, max(frame.scene.size) / 160
        if isinstance(item, EntityRef) and not only_points and (row := frame.row(item.id)) >= 0:
            position = frame.columns["position"][row].tolist()
            size += float(frame.columns["radius"][row]) * 1.4
        if (
            isinstance(position, list | tuple)
            and len(position) == 2
            and all(map(is_finite, position))
        ):
            outcome = "candidate" if verdict == PASSED else "turned down"
            has_score = not math.isnan(value) and (query.value == "best" or verdict != PASSED)
            yield Candidate(
                (float(position[0]), float(position[1])),
                size,
                "best" if place == report.chosen else outcome,
                show(value) if has_score else "",
            )


def candidate_strokes(candidates: Sequence[Candidate]) -> Iterator[Strokes]:
    """A diamond round each that passed, and a cross on each that did not."""
    for outcome, colour in COLOURS.items():
        shape = _CROSS if outcome == "turned down" else _DIAMOND
        marks = [
            each.position + shape * each.size for each in candidates if each.outcome == outcome
        ]
        if marks:
            yield Strokes(colour, np.concatenate(marks), outcome)
