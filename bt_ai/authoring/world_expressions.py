"""Reads expressions about a whole world that come from outside its files: tests and commands."""

from __future__ import annotations

from bt_ai.declarations.types import ValueType
from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.scenario.endings import END_SENSES
from bt_ai.language.scenario.references import check_expression
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.values import Scalar


def read_world_expression(
    written: Scalar, spec: ScenarioSpec, report: Report, wanted: ValueType, what: str
) -> Expr:
    """An expression as the scenario's `end` could have it. Raises Fault."""
    scope = Scope(report, END_SENSES, shared=spec.shared)
    expr = ExpressionReader(scope, "test").read(written, wanted, what)
    for part in expr.walk():
        if part.op == "self":
            raise Fault(part.at, "the whole world has no 'self'", "Ask this of one agent.")
    check_in_scenario(expr, spec)
    return expr


def check_in_scenario(expr: Expr, spec: ScenarioSpec) -> None:
    """Raises Fault for a kind, field, place or path that the scenario does not have.

    Nobody is ever of a misspelt kind, which would make many a check pass.
    """
    report = Report()
    check_expression(expr, spec, report)
    for first in report.found("error"):
        raise Fault(first.at, first.message, first.fix)
    known = [*spec.kinds(), *(group for pack in spec.packs for group in pack.groups)]
    for part in expr.walk():
        if part.type == "kind" and part.literal and part.value not in known:
            raise Fault(part.at, f"this stage has no '{part.value}'", suggest(part.value, known))
