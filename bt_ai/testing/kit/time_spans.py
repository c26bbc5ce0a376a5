"""Reads the lengths of time in tests, such as `2s` and `3 ticks`."""

from __future__ import annotations

import math
from typing import NamedTuple

from bt_ai.language.diagnostics import Fault, Report
from bt_ai.language.expressions.durations import read_duration
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.yaml.values import Value


class TimeSpan(NamedTuple):
    """A length of time, in ticks or in seconds."""

    length: float
    in_ticks: bool


def read_span(value: Value, report: Report) -> TimeSpan:
    length, in_ticks = read_duration(value, ExpressionReader(Scope(report), "test"))
    if not length.literal or not math.isfinite(length.value):
        raise Fault(value.at, "a test needs a fixed time", "Write one such as 2s or 3 ticks.")
    return TimeSpan(length.value, in_ticks)
