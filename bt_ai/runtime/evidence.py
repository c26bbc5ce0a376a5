"""The values that decided a condition, and what made those values, put into words for `why`."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.plain import show
from bt_ai.runtime.query_evidence import worded
from bt_ai.runtime.trace import INPUTS, Trace, detail_slot, forced_slot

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
    wording = _Wording(trace, remembered)
    return wording.finished(wording.facts(test))


def causes(expr: Expr, trace: Trace, remembered: Remembered = NOTHING_REMEMBERED) -> str:
    """What follows a statement of an expression's value: "", or clauses with their punctuation."""
    wording = _Wording(trace, remembered)
    return wording.finished(wording.causes(expr))


class _Wording:
    """Builds the sentence in which `why` gives the values that decided a condition.

    The causes of causes follow it, each after a semicolon and only once.
    """

    def __init__(self, trace: Trace, remembered: Remembered) -> None:
        self._trace, self._remembered = trace, remembered
        self._key = ""
        """The remembered key whose making is being worded."""
        self._keys: list[str] = []
        """Those that have been explained, or are waiting to be."""
        self._waiting: deque[Callable[[], str]] = deque()

    def finished(self, start: str) -> str:
        clauses = [start]
        while self._waiting:
            clauses.append(self._waiting.popleft()())
        return "; ".join(dict.fromkeys(clauses))

    def facts(self, test: Expr) -> str:
        if forced_slot(test) in self._trace.seen:
            return f"{test.text} is forced to be {show(self._trace.verdict(test))}"
        if test.op == "not":
            return self.facts(test.args[0])
        if test.op in ("and", "or"):
            verdict = self._trace.verdict(test)
            parts = [part for part in test.args if self._trace.verdict(part) is verdict]
            return ", and ".join(filter(None, map(self.facts, parts)))
        seen = self._seen(test)
        if seen is None or test.op == "starting":
            return ""
        if test.op not in COMPARISONS:
            return f"it is always {test.text}" if test.literal else self._stated(test, seen[1])
        for side, value in zip(test.args, seen[1:], strict=True):
            if not self._is_overwritten(side, value):
                self._follow(side)
        return _comparison(test, *seen)

    def causes(self, expr: Expr) -> str:
        if expr.op == "key" and not self._key and self._can_explain(expr.value):
            self._keys.append(expr.value)
            return self._making(expr.value)
        if detail := self._detail(expr):
            for arg in expr.args if expr.op == "call" else ():
                self._follow(arg)
            return f": {detail}"
        self._follow(expr)
        return ""

    def _seen(self, expr: Expr) -> tuple[Any, ...] | None:
        seen = self._trace.seen.get(expr.slot)
        is_sound = isinstance(seen, tuple) and len(seen) == (3 if expr.op in COMPARISONS else 2)
        return seen if is_sound else None

    def _stated(self, expr: Expr, value: Any) -> str:
        cause = "" if self._is_overwritten(expr, value) else self.causes(expr)
        if expr.op == "call" and expr.value.startswith("_") and cause.startswith(": "):
            return cause[2:]  # a pack's private sense, whose name would tell the reader nothing
        return f"{expr.text} was {show(value)}{cause}"

    def _detail(self, expr: Expr) -> str:
        detail = self._trace.seen.get(detail_slot(expr))
        if expr.op == "query":
            return worded(expr, detail)
        return detail if expr.op == "call" and isinstance(detail, str) else ""

    def _shown(self, key: str) -> str:
        """The value that `remember` gave a key in this tick, or "" if it gave none."""
        seen = self._seen(self._remembered[key]) if key in self._remembered else None
        return "" if seen is None else show(seen[0 if len(seen) == 3 else 1])

    def _is_overwritten(self, expr: Expr, value: Any) -> bool:
        return expr.op == "key" and show(value) != self._shown(expr.value)

    def _can_explain(self, key: str) -> bool:
        if not self._shown(key) or key in self._keys or len(self._keys) >= _MOST_KEYS:
            return False
        order = list(self._remembered)  # a later key still had its value of the tick before
        return not self._key or order.index(key) < order.index(self._key)

    def _follow(self, expr: Expr) -> None:
        """Queues the keys, queries and senses in it that have causes of their own."""
        for part in (expr, *_inside(expr)):
            if part.op == "key" and self._can_explain(part.value):
                self._keys.append(part.value)
                self._waiting.append(partial(self._told, part.value))
            elif detail := self._detail(part):
                self._waiting.append(partial(str, detail))

    def _told(self, key: str) -> str:
        return f"{key} was {self._shown(key)}{self._making(key)}"

    def _making(self, key: str) -> str:
        self._key = key
        try:
            return self._made_by(self._remembered[key])
        finally:
            self._key = ""

    def _made_by(self, made: Expr) -> str:
        if made.op in ("not", "and", "or", *COMPARISONS):
            return f": {facts}" if (facts := self.facts(made)) else ""
        if made.op == "if":
            holds = self._trace.verdict(made.args[1])
            taken, facts = made.args[0 if holds else 2], self.facts(made.args[1])
            self._follow(taken)
            is_kept = (taken.op, taken.value) == ("key", self._key)
            source = ", unchanged" if is_kept else "" if taken.literal else f", from {taken.text}"
            return f"{source}, as {facts}" if facts else source
        if made.op == "query" and self._detail(made):
            return self.causes(made)
        if made.op in INPUTS:
            return f", from {made.text}{self.causes(made)}"
        stated = {
            part.text: self._stated(part, seen[1])
            for part in _inputs(made)
            if (seen := self._seen(part))
        }
        inputs = f", where {', and '.join(stated.values())}" if stated else ""
        return "" if made.literal else f", from {made.text}{inputs}"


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
