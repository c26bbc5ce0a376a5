"""Expressions need only an Environment: no tree, host or world."""

from bt_ai.language.diagnostics import Position, Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.yaml.values import Scalar
from bt_ai.runtime.environment import Clock, Environment
from bt_ai.runtime.scalar import ScalarCompiler


def test_a_local_is_read_by_its_stored_name_and_shown_by_its_written_one():
    local = {"message.value": Expr("local", "3:value", names=("message.value",))}
    scope = Scope(Report(), params={"bonus": 0}, local=local)
    expr = ExpressionReader(scope, "").read(Scalar(Position(""), "(message.value or 1) + bonus"))
    evaluate, env = ScalarCompiler({}).value(expr), Environment(Clock(0), {"bonus": 10}, {})
    assert expr.text == "(message.value or 1) + bonus"
    assert evaluate(env) == 11
    env.locals["3:value"] = 5
    assert evaluate(env) == 15
