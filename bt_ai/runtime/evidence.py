"""The values that decided a condition, put into words for `why`."""

from __future__ import annotations

from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.plain import show
from bt_ai.runtime.trace import Trace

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


def evidence(test: Expr, trace: Trace) -> str:
    """The parts of a condition that decided it, with their values."""
    if test.op == "not":
        return evidence(test.args[0], trace)
    if test.op in ("and", "or"):
        verdict = trace.verdict(test)
        parts = [part for part in test.args if trace.verdict(part) is verdict]
        return ", and ".join(filter(None, (evidence(part, trace) for part in parts)))
    seen = trace.seen.get(test.slot)
    if seen is None or test.op == "starting":
        return ""
    if test.op not in COMPARISONS:
        return f"it is always {test.text}" if test.literal else f"{test.text} was {show(seen[1])}"
    (left, right), (holds, a, b) = test.args, seen
    relation = _RELATIONS[_OPPOSITES.get(test.op, test.op)]
    negation = "" if holds != (test.op in _OPPOSITES) else "not "
    shown = [show(a), show(b)]
    if negation and test.op in _PLAINER and "nan" not in shown:
        negation, relation = "", _PLAINER[test.op]
    if shown[0] == shown[1] and isinstance(a, int | float) and a != b:
        shown = [repr(a), repr(b)]  # rounding would make the sentence contradict itself
    subject = f"{left.text} was" if left.literal else f"{left.text} was {shown[0]},"
    other = f"{right.text} (= {shown[1]})" if right.args else f"{right.text} {shown[1]}"
    other = right.text if right.text == shown[1] or right.literal else other
    return f"{subject} {negation}{relation} {other}"
