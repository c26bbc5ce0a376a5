"""A query's report in words: what it looked at, what it turned down, and why the best won."""

from __future__ import annotations

import math
from typing import Any

from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.plain import show
from bt_ai.runtime.query_report import QueryReport, conditions, measured_side


def worded(query: Expr, seen: Any) -> str:
    """Such as "of 3 allies, none had it.health < 80 (the lowest was 92)"; or "" with no report."""
    report = QueryReport.read(seen)
    if report is None:
        return ""
    among, within = query.args[0], query.named("within")
    noun = f"in {among.text}"
    if among.op in ("word", "kind") and among.text.endswith("s"):
        noun = among.text
    elif among.op == "word":
        noun = f"of the kind {among.text}"
    noun += f" within {within.text}" if within else ""
    if not report.total:
        return f"there were {'no' if noun.startswith(among.text) else 'none'} {noun}"
    if not report.passed:
        return f"of {report.total} {noun}, {_refusals(query, report)}"
    where = query.named("where")
    facts = [f"{report.passed} {_verb(where)} {where.text}"] if where else []
    facts += [_winner(query, report)] if query.value == "best" else []
    return f"of {report.total} {noun}, {', and '.join(facts)}" if facts else ""


def _verb(condition: Expr) -> str:
    return "had" if condition.op in COMPARISONS else "passed"


def _refusals(query: Expr, report: QueryReport) -> str:
    counted = [
        (count, condition, _nearest_miss(condition, report, verdict))
        for verdict, condition in enumerate(conditions(query))
        if (count := report.verdicts.count(verdict))
    ]
    if len(counted) == 1:
        _, condition, miss = counted[0]
        return f"none {_verb(condition)} {condition.text}{miss}"
    if not counted:
        where = query.named("where") or query
        return f"none {_verb(where)} {where.text}"
    return ", and ".join(f"{count} failed {test.text}{miss}" for count, test, miss in counted)


def _nearest_miss(condition: Expr, report: QueryReport, verdict: int) -> str:
    side = measured_side(condition)
    pairs = zip(report.verdicts, report.values, strict=True)
    values = [value for own, value in pairs if own == verdict and not math.isnan(value)]
    if side is None or not values:
        return ""
    if condition.op.startswith("<") == (side == 0):
        return f" (the lowest was {show(min(values))})"
    return f" (the highest was {show(max(values))})"


def _winner(query: Expr, report: QueryReport) -> str:
    end = "highest" if query.named("highest") else "lowest"
    score = query.named(end)
    if report.chosen < 0:
        return f"none had a number for {score.text if score else 'a score'}"
    is_listed = report.chosen < len(report.items)
    who = show(report.items[report.chosen]) if is_listed else "the one chosen"
    value = report.values[report.chosen] if is_listed else math.nan
    if score is None and value == math.inf:
        return f"{who} was the first"
    best = f"had the {end} {score.text}" if score else "was the nearest"
    return f"{who} {best}" + (f" ({show(value)})" if is_listed else "")
