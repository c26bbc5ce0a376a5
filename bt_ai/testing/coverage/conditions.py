"""The conditions of an agent that coverage wants to see go each way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bt_ai.language.agent.grammar import OPTIONS
from bt_ai.language.agent.spec import AgentSpec, NodeSpec, Transition
from bt_ai.language.diagnostics import Position
from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.runtime.trace import Trace

_BOTH_WAYS = {True: "true", False: "false"}


class CoveredCondition(NamedTuple):
    """A guard, a check, a transition or a part of a `remember`, and the ways that it can go."""

    label: str
    expr: Expr
    near: Position
    """Where to report it, if its expression is in no file."""
    ways: dict[bool, str] = _BOTH_WAYS
    is_a_value: bool = False
    """Whether a Trace has only its value, as for the whole of a `remember`."""

    def went(self, trace: Trace) -> bool | None:
        """Which way it went in this tick, or None if it was not tested."""
        if self.is_a_value and (seen := trace.seen.get(self.expr.slot)):
            return bool(seen[1])
        return trace.verdict(self.expr)


def conditions_of(spec: AgentSpec) -> Iterator[CoveredCondition]:
    for key, expr in spec.remember:
        for part in _deciding_parts(expr, is_test=expr.type == "flag"):
            label = f"remembered {key}" if part is expr else f"{part.text} in remembered {key}"
            yield CoveredCondition(
                label, part, expr.at, is_a_value=part is expr and part.op not in COMPARISONS
            )
    for node in spec.live_nodes:
        for word, test in variable_tests(node):
            yield CoveredCondition(
                node.name if word == "check" else f"'{word}' of {node.name}", test, node.at
            )
        if node.on and node.role != "handler":  # a handler is only ever offered its own message
            yield CoveredCondition(f"'on' of {node.name}", node.on.name, node.at)
        for way in node.transitions:
            label = transition_label(spec, node, way)
            yield CoveredCondition(label, way.to, node.at, {True: "taken"})
            if way.test and not way.test.literal:
                yield CoveredCondition(f"'if' of {label}", way.test, node.at)


def variable_tests(node: NodeSpec) -> Iterator[tuple[str, Expr]]:
    """A node's guards and `check`, each with its word, but for those that are constant."""
    fields = {word: option.field for word, option in OPTIONS.items() if option.takes == "test"}
    tests = {word: getattr(node, field) for word, field in fields.items()} | {"check": node.test}
    return ((word, test) for word, test in tests.items() if test and not test.literal)


def transition_label(spec: AgentSpec, node: NodeSpec, way: Transition) -> str:
    source = spec.nodes[node.children[way.source]].name if way.source >= 0 else "any"
    alike = [
        each for each in node.transitions if (each.source, each.target) == (way.source, way.target)
    ]
    number = next(place for place, each in enumerate(alike, 1) if each is way)
    return f"{source} -> {way.to.value}" + (f" #{number}" if number > 1 else "")


def _deciding_parts(expr: Expr, *, is_test: bool) -> Iterator[Expr]:
    """The smallest conditions on which a remembered value depends."""
    if expr.op in ("not", "and", "or"):
        for part in expr.args:
            is_only_a_value = expr.op != "not" and part is expr.args[-1] and part.type != "flag"
            yield from _deciding_parts(part, is_test=is_test or not is_only_a_value)
    elif expr.op == "if":
        for place, part in enumerate(expr.args):
            yield from _deciding_parts(part, is_test=place == 1)
    elif is_test and not expr.literal and expr.op != "param":
        yield expr
