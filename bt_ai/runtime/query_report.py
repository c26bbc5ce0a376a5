"""What a query looked at and made of each item, as kept for `why` and the debugger."""

from __future__ import annotations

from typing import Any, NamedTuple

from bt_ai.language.expressions.expr import ORDERINGS, Expr

PASSED = -1


class QueryReport(NamedTuple):
    """The items that a query looked at, with its verdict on each and the one that it chose.

    A Trace holds it as a plain tuple.
    """

    total: int
    passed: int
    chosen: int = -1
    """The index of the best."""
    items: tuple[Any, ...] = ()
    """Empty if there were over limits.REPORTED_CANDIDATES."""
    verdicts: tuple[int, ...] = ()
    """PASSED, or which of the `conditions` turned the item down."""
    values: tuple[float, ...] = ()
    """Its score (with none, its distance), or what that condition compared; or NaN."""

    @classmethod
    def read(cls, seen: Any) -> QueryReport | None:
        """None unless it is well formed, since it may come from a file."""
        shape = (int, int, int, tuple, tuple, tuple)
        if not isinstance(seen, tuple) or tuple(map(type, seen)) != shape:
            return None
        report = cls(*seen)
        is_sound = (
            len(report.items) == len(report.verdicts) == len(report.values)
            and all(type(verdict) is int for verdict in report.verdicts)
            and all(isinstance(value, int | float) for value in report.values)
        )
        return report if is_sound else None


def conditions(query: Expr) -> tuple[Expr, ...]:
    """The parts of its `where`, all of which an item must pass."""
    where = query.named("where")
    return () if where is None else where.args if where.op == "and" else (where,)


def measured_side(condition: Expr) -> int | None:
    """For a comparison such as `it.hp < 80`, which operand tells how near an item came."""
    return int(not condition.args[0].reads_item) if condition.op in ORDERINGS else None
