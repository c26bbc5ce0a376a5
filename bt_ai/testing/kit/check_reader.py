"""Reads and checks the expressions and names in a test, which needs no running world."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any

from bt_ai import instruments
from bt_ai.authoring.mentions import metrics_in
from bt_ai.authoring.world_expressions import read_world_expression
from bt_ai.declarations.leaves import Leaf, describe
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import AgentSpec, branch_indices, branch_wrappers, find_nodes
from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.values import Scalar
from bt_ai.misbehaviour.findings import CHECKS


def _metric(agent: Any, name: str) -> Any:
    """The present value of a metric, or 0 if it has none yet."""
    return agent._run.metric(name)


def senses_of(spec: AgentSpec, has_world: bool) -> dict[str, Leaf]:
    extra = {"metric": describe(_metric, "sense", "metric")} if has_world else {}
    return {**extra, **spec.leaves}


def read_check(
    written: Scalar, spec: AgentSpec, names: Iterable[str], report: Report, has_world: bool
) -> Expr:
    """An expression as the agent's own tree could have it, with `names` for some entities."""
    scope = Scope(report, senses_of(spec, has_world), spec.params, [*spec.blackboard, *names])
    expr = ExpressionReader(scope, "test").read(written, "flag", "'check'")
    _check_can_fail(expr, is_whole=True)
    return expr


def read_group_check(written: Scalar, report: Report) -> Expr:
    """An expression that is about no one brain of a Group: shared keys, and queries of kinds."""
    expr = ExpressionReader(Scope(report), "test").read(written, "flag", "'check'")
    _check_can_fail(expr, is_whole=True)
    return expr


def read_stage_check(written: Scalar, spec: ScenarioSpec, report: Report) -> Expr:
    """An expression as a scenario's `end` could have it."""
    expr = read_world_expression(written, spec, report, "flag", "'check'")
    _check_can_fail(expr, is_whole=True)
    return expr


def _check_can_fail(expr: Expr, *, is_whole: bool = False) -> None:
    """Refuses a part that is tested for truth, but is true whatever happens."""
    if expr.op in ("point", "list") and expr.args:
        fix = "Join conditions with 'and', not with a comma."
        raise Fault(expr.at, f"{expr.text} is a list, so it always holds", fix)
    if expr.literal and expr.value and expr.value is not True:
        fix = "Compare it with something" + ("." if is_whole else ", as in 'a == 1 or a == 2'.")
        raise Fault(expr.at, f"{expr.text} always holds", fix)
    for part in expr.args if expr.op in ("and", "or", "not") else ():
        _check_can_fail(part)


def metrics_read(expr: Expr, agent: AgentSpec | None) -> list[Expr]:
    """The names given to `metric`, unless that is a sense of the agent's own."""
    return [] if agent and "metric" in agent.leaves else list(metrics_in(expr))


def check_heard(agents: Iterable[AgentSpec], name: str) -> None:
    """Refuses a message that none of these agents listens for, as it would make a `never` pass."""
    heard = sorted({each for agent in agents for each in agent.heard})
    # A mutant may have lost its `on`, and must not be caught merely for that.
    if name not in heard and instruments.current.get().rewrite is None:
        fix = suggest(name, heard, f"Add 'on: {name}' to a node.")
        raise UsageError(f"nothing listens for the message '{name}'", fix=fix)


def set_keys(blackboard: MutableMapping[str, Any], values: Mapping[str, Any], owner: str) -> None:
    """Writes a test's starting values. A misspelt key is refused, since nothing would read it."""
    for key, value in values.items():
        if key not in blackboard:
            fix = suggest(key, blackboard)
            raise UsageError(f"'{owner}' has no blackboard key '{key}'", fix=fix)
        blackboard[key] = value


def checks_named(wanted: object) -> set[str]:
    """The value of `misbehaves`: one of hunt's checks, a list of them, or any."""
    names = [
        str(each).lower() for each in (wanted if isinstance(wanted, list | tuple) else [wanted])
    ]
    for name in set(names) - {*CHECKS, "any", "true"}:
        raise UsageError(f"there is no check '{name}'", fix=suggest(name, [*CHECKS, "any"]))
    return set(CHECKS if {"any", "true"} & set(names) else names)


def check_names(spec: AgentSpec, word: str, value: Any) -> None:
    """Refuses a branch, node or order that the agent lacks, as it would make a `never` pass."""
    names = list(value) if isinstance(value, list | tuple) else [value]
    if word == "branches" and not (names and isinstance(value, list | tuple)):
        raise UsageError("'branches' takes a list of names")
    for name in names:
        if name is None and word == "branch":
            continue
        if not isinstance(name, str):
            raise UsageError(f"'{word}' takes a name, not {name!r}")
        if word in ("branch", "branches"):
            known = [spec.nodes[child].name for child in branch_indices(spec.nodes)]
            if name not in known and name not in branch_wrappers(spec.nodes):
                is_deeper = any(node.name == name for node in spec.nodes)
                fix = "It is not a child of the root: use 'running'." if is_deeper else ""
                lack = f"'{spec.name}' of {spec.nodes[0].at.file} has no branch '{name}'"
                raise UsageError(lack, fix=fix or suggest(name, known))
        elif word == "order":
            leaf = spec.leaves.get(name)
            if leaf is None or leaf.in_expressions:
                known = [n for n, each in spec.leaves.items() if not each.in_expressions]
                raise UsageError(f"'{spec.name}' has no order '{name}'", fix=suggest(name, known))
        else:
            find_nodes(spec.nodes, name)
