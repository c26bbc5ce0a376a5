"""The values that decided a condition, and what made those values, put into words for `why`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.plain import show
from bt_ai.runtime.query_evidence import worded
from bt_ai.runtime.trace import INPUTS, Trace, detail_slot

Remembered = Mapping[str, Expr]
"""An agent's `remember` section, in its order."""
NOTHING_REMEMBERED: Remembered = MappingProxyType({})
_RELATIONS = {
    "<": "below",
    "<=": "at most",
    ">": "above",
    ">=": "at least",
    "==": "equal to",
    "in": "in",
}
_OPPOSITES = {"!=": "==", "not in": "in"}
_PLAINER = {"<=": "above", ">=": "below"}
_MOST_KEYS = 6
"""How many remembered keys one sentence goes on through."""


def evidence(test: Expr, trace: Trace, remembered: Remembered = NOTHING_REMEMBERED) -> str:
    """The parts of a condition that decided it, with their values and their causes."""
    return _Witness(trace, remembered).facts(test)


def causes(expr: Expr, trace: Trace, remembered: Remembered = NOTHING_REMEMBERED) -> str:
    """What follows a statement of an expression's value: "", or a clause with its punctuation."""
    return _Witness(trace, remembered).causes(expr)


class _Witness:
    """Words one sentence, in which each remembered key is explained at most once."""

    def __init__(self, trace: Trace, remembered: Remembered) -> None:
        self._trace, self._remembered = trace, remembered
        self._told: set[str] = set()
        self._ready = list(remembered)
        """The keys that had been written in this tick when the part being worded was evaluated."""

    def facts(self, test: Expr) -> str:
        if test.op == "not":
            return self.facts(test.args[0])
        if test.op in ("and", "or"):
            verdict = self._trace.verdict(test)
            parts = [part for part in test.args if self._trace.verdict(part) is verdict]
            return ", and ".join(filter(None, map(self.facts, parts)))
        seen = self._seen(test)
        if seen is None or test.op == "starting":
            return ""
        if test.op in COMPARISONS:
            return _comparison(test, *seen) + self._where(
                test, dict(zip(test.args, seen[1:], strict=True))
            )
        return f"it is always {test.text}" if test.literal else self._stated(test, seen[1])

    def causes(self, expr: Expr) -> str:
        if expr.op == "key":
            return self._through(expr.value)
        detail = self._detail(expr)
        return f": {detail}" if detail else self._where(expr, {})

    def _seen(self, expr: Expr) -> tuple[Any, ...] | None:
        seen = self._trace.seen.get(expr.slot)
        is_sound = isinstance(seen, tuple) and len(seen) == (3 if expr.op in COMPARISONS else 2)
        return seen if is_sound else None

    def _stated(self, expr: Expr, value: Any) -> str:
        is_overwritten = expr.op == "key" and not self._is_as_remembered(expr.value, value)
        return f"{expr.text} was {show(value)}{'' if is_overwritten else self.causes(expr)}"

    def _detail(self, expr: Expr) -> str:
        detail = self._trace.seen.get(detail_slot(expr))
        if expr.op == "query":
            return worded(expr, detail)
        return detail if expr.op == "call" and isinstance(detail, str) else ""

    def _value_of(self, key: str) -> list[Any]:
        """The value that `remember` gave a key which may still be explained, or nothing."""
        if key not in self._ready or key in self._told or len(self._told) >= _MOST_KEYS:
            return []
        seen = self._seen(self._remembered[key])
        return [] if seen is None else [seen[0 if len(seen) == 3 else 1]]

    def _is_as_remembered(self, key: str, value: Any) -> bool:
        return [show(value)] == list(map(show, self._value_of(key)))

    def _through(self, key: str) -> str:
        if not self._value_of(key):
            return ""
        made, ready = self._remembered[key], self._ready
        self._told.add(key)
        self._ready = ready[: ready.index(key)]
        try:
            return self._making(made)
        finally:
            self._ready = ready

    def _making(self, made: Expr) -> str:
        if made.op in ("not", "and", "or", *COMPARISONS):
            return f": {facts}" if (facts := self.facts(made)) else ""
        if made.op == "if":
            holds = self._trace.verdict(made.args[1])
            taken, facts = made.args[0 if holds else 2], self.facts(made.args[1])
            is_kept = taken.op == "key" and self._remembered.get(taken.value, made) is made
            source = (
                ", unchanged" if is_kept and taken.value in self._told else f", from {taken.text}"
            )
            return f"{source}, as {facts}" if facts and holds is not None else ""
        if made.op == "query" and self._detail(made):
            return self.causes(made)
        if made.op in INPUTS:
            return f", from {made.text}{self.causes(made)}"
        inputs = {part.text: seen[1] for part in _inputs(made) if (seen := self._seen(part))}
        parts = {part.text: part for part in _inputs(made)}
        stated = [self._stated(parts[text], value) for text, value in inputs.items()]
        return "" if made.literal else f", from {made.text}{_clause(stated)}"

    def _where(self, expr: Expr, values: Mapping[Expr, Any]) -> str:
        """The keys, queries and senses inside an expression that have causes of their own."""
        found = []
        for part in _inside(expr):
            if part.op == "key":
                for value in self._value_of(part.value):
                    if part not in values or self._is_as_remembered(part.value, values[part]):
                        found.append(f"{part.text} was {show(value)}{self._through(part.value)}")
            elif detail := self._detail(part):
                found.append(detail if part in values else f"for {part.text}, {detail}")
        return _clause(found)


def _clause(facts: list[str]) -> str:
    return f", where {', and '.join(facts)}" if facts else ""


def _inside(expr: Expr) -> Iterator[Expr]:
    """Its parts, but for those of queries, whose reports speak for them."""
    for arg in () if expr.op in ("query", "kind") else expr.args:
        yield arg
        yield from _inside(arg)


def _inputs(expr: Expr) -> Iterator[Expr]:
    for arg in expr.args:
        if arg.op in INPUTS:
            yield arg
        elif arg.op not in COMPARISONS:
            yield from _inputs(arg)


def _comparison(test: Expr, holds: bool, a: Any, b: Any) -> str:
    left, right = test.args
    a, b = (_none_for_nan(side, value) for side, value in ((left, a), (right, b)))
    relation = _RELATIONS[_OPPOSITES.get(test.op, test.op)]
    negation = "" if holds != (test.op in _OPPOSITES) else "not "
    shown = [show(a), show(b)]
    if negation and test.op in _PLAINER and "nan" not in shown and "none" not in shown:
        negation, relation = "", _PLAINER[test.op]
    if shown[0] == shown[1] and isinstance(a, int | float) and a != b:
        shown = [repr(a), repr(b)]  # rounding would make the sentence contradict itself
    subject = f"{left.text} was" if left.literal else f"{left.text} was {shown[0]},"
    other = f"{right.text} (= {shown[1]})" if right.args else f"{right.text} {shown[1]}"
    other = right.text if right.text == shown[1] or right.literal else other
    return f"{subject} {negation}{relation} {other}"


def _none_for_nan(side: Expr, value: Any) -> Any:
    """The crowd engine holds a number of nobody as NaN."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return None if is_nan and side.may_be_nobodys else value
