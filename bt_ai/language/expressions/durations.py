"""Durations: `2s`, `250ms`, `3 ticks`, seconds, an expression, or a range drawn at entry."""

from __future__ import annotations

import re

from bt_ai import limits
from bt_ai.language.diagnostics import Fault
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Passed
from bt_ai.language.expressions.syntax import shifted
from bt_ai.language.yaml.literals import SECONDS_PER_UNIT, parse_number, refuse_decimal_comma
from bt_ai.language.yaml.values import Scalar, Value, is_empty

_EXAMPLES = "Write one such as 2s, 250ms, 3 ticks or 1s..2s."
_UNITS = "|".join([*SECONDS_PER_UNIT, "ticks", "tick"])
_SPACED_UNIT = re.compile(rf"(.*[\w)\]])\s+({_UNITS})", re.IGNORECASE)
_NUMBER_AND_WORD = re.compile(r"([-+]?[\d._]+(?:e[-+]?\d+)?)\s*([^\W\d]+)", re.IGNORECASE)


def read_duration(value: Value, reader: ExpressionReader) -> tuple[Expr, bool]:
    """The length as an expression, and whether it counts ticks rather than seconds."""
    if not isinstance(value, Scalar) or is_empty(value):
        raise Fault(value.at, "a duration is needed here", _EXAMPLES)
    passed = reader.scope.local.get(value.text)
    if isinstance(passed, Passed):
        return read_duration(passed.value, reader.within(passed.scope, value.at))
    first, dots, second = value.text[: limits.EXPRESSION_CHARACTERS + 1].partition("..")
    low_text, low_unit = _split(Scalar(value.at, first))
    if not dots:
        return _amount(low_text, low_unit, reader), _counts_ticks(low_unit)
    high_text, high_unit = _split(Scalar(shifted(value.at, len(first) + 2), second))
    low_unit, high_unit = low_unit or high_unit, high_unit or low_unit
    in_ticks = _counts_ticks(low_unit)
    if in_ticks != _counts_ticks(high_unit):
        raise Fault(value.at, "a range cannot mix ticks and seconds", "Use one unit at both ends.")
    low, high = _amount(low_text, low_unit, reader), _amount(high_text, high_unit, reader)
    if low.literal and high.literal and low.value > high.value:
        raise Fault(value.at, "this range runs backwards", "Write the shorter time first.")
    if not in_ticks:
        return reader.random(value.at, (low, high)), False
    one = reader.make("const", value.at, 1)
    drawn = reader.random(value.at, (low, reader.make("+", value.at, args=(high, one))))
    return reader.make("//", value.at, args=(drawn, one)), True


def _counts_ticks(unit: str) -> bool:
    return unit.startswith("tick")


def _split(part: Scalar) -> tuple[Scalar, str]:
    refuse_decimal_comma(part)
    text = part.text.strip()
    if re.fullmatch(r"[\d.]+[a-z]*[-–][\d.]+ ?[a-z]*", text):
        raise Fault(part.at, f"'{text}' is not a duration", "For a range write two dots: 1s..2s.")
    found = _NUMBER_AND_WORD.fullmatch(text) or _SPACED_UNIT.fullmatch(text)
    if found is None or re.search(r"\b(else|if|and|or|not)$", found[1]):
        return Scalar(part.at, text), ""
    unit = found[2].lower()
    if not re.fullmatch(_UNITS, unit):
        raise Fault(part.at, f"unknown unit '{found[2]}'", _EXAMPLES)
    return Scalar(part.at, found[1]), unit


def _amount(text: Scalar, unit: str, reader: ExpressionReader) -> Expr:
    scale = SECONDS_PER_UNIT.get(unit, 1)
    number = parse_number(text.text)
    if number is None:
        expr = reader.read(text, "number", "a duration")
        factor = reader.make("const", text.at, scale)
        return expr if scale == 1 else reader.make("*", text.at, args=(expr, factor))
    if number < 0:
        raise Fault(text.at, "a duration cannot be negative", _EXAMPLES)
    if _counts_ticks(unit) and number % 1:
        raise Fault(text.at, "ticks are whole", "Write a whole number, or use seconds.")
    return reader.make("const", text.at, round(number * scale, 12))
