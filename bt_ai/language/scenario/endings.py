"""A scenario's `end`: after a time, or when something holds of the whole world."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any, Protocol

from bt_ai.declarations.leaves import describe
from bt_ai.declarations.types import Kind, Point
from bt_ai.language.diagnostics import Fault, Report
from bt_ai.language.expressions.durations import read_duration
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.yaml.values import Scalar, Value, fields


class RunCounts(Protocol):
    """The counts and metrics that a scenario's `end` condition reads from a run."""

    def count(self, kind: str, within: float, of: Point | None, branch: str) -> int: ...
    def metric(self, name: str) -> Any: ...


def count(
    run: RunCounts, kind: Kind, within: float = math.inf, of: Point | None = None, branch: str = ""
) -> int:
    """How many of a kind are in play, or are `within` a distance `of` a point, or in a branch."""
    return int(run.count(kind, within, of, branch))


def metric(run: RunCounts, name: str) -> Any:
    """The present value of a metric, or 0 if it has none yet."""
    return run.metric(name)


END_SENSES = {f.__name__: describe(f, "sense", f.__name__) for f in (count, metric)}
_KEYS = ("after", "when")


def _advice(name: str) -> str:
    return (
        "Here there is no agent to sense anything. Use count(KIND), count(KIND, within=70, "
        "of=(x, y)), count(KIND, branch=NAME), count(KIND, where=it.KEY > 3), metric(NAME) or "
        "shared.KEY."
    )


def read_end(
    section: Value | None, rate: float, shared: Collection[str], report: Report
) -> tuple[float | None, Expr | None]:
    """The tick at which it ends, and the condition on which it does."""
    is_bare = isinstance(section, Scalar) and not section.text[:1].isdigit()
    found = {"when": section} if section and is_bare else fields(section, "'end'", _KEYS, report)
    reader = ExpressionReader(Scope(report, END_SENSES, shared=shared, where_else=_advice), "end")
    after = None
    if "after" in found:
        length, in_ticks = read_duration(found["after"], reader)
        if not length.literal or not math.isfinite(length.value):
            raise Fault(length.at, "'after' must be a fixed time", "Write one such as 60s.")
        after = length.value if in_ticks else round(length.value * rate, 6)
    when = reader.read(found["when"], "flag", "'when'") if "when" in found else None
    if when and any(part.op == "self" for part in when.walk()):
        raise Fault(when.at, "a scenario has no 'self'", "Use count(KIND), metric(NAME) or shared.")
    return after, when
