"""Reading a test's expressions, which needs no running world."""

from __future__ import annotations

from collections.abc import Iterable

from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.endings import END_SENSES
from bt_ai.language.expressions import ExpressionReader
from bt_ai.language.scenario_spec import ScenarioSpec
from bt_ai.language.scope import Scope
from bt_ai.language.spec import AgentSpec, Expr
from bt_ai.language.values import Scalar


def read_question(written: Scalar, spec: AgentSpec, names: Iterable[str], report: Report) -> Expr:
    """An expression as the agent's own tree could have it, with `names` for some entities."""
    scope = Scope(report, spec.leaves, spec.params, [*spec.blackboard, *names])
    return ExpressionReader(scope, "test").read(written, "flag", "'check'")


def read_stage_question(written: Scalar, spec: ScenarioSpec, report: Report) -> Expr:
    """An expression as a scenario's `end` could have it."""
    scope = Scope(report, END_SENSES, shared=spec.shared)
    expr = ExpressionReader(scope, "test").read(written, "flag", "'check'")
    for part in expr.walk():
        if part.op == "self":
            raise Fault(part.at, "a stage has no 'self'", "Ask this of one agent.")
    check_kinds(expr, spec)
    return expr


def check_kinds(expr: Expr, spec: ScenarioSpec) -> None:
    """Nobody is ever of a misspelt kind, which would make many a check pass."""
    for part in expr.walk():
        if part.type == "kind" and part.literal and part.value not in spec.kinds():
            fix = suggest(part.value, spec.kinds())
            raise Fault(part.at, f"this stage has no '{part.value}'", fix)
