"""Checks on what a user assigns to an entity. numpy alone would spread, cut or cast it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from bt_ai import limits
from bt_ai.declarations.columns import Column
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import suggest
from bt_ai.plain import show

_READ_ONLY = ("id", "breed", "branch")
_ALWAYS_FINITE = ("position", "velocity", "heading")


def column_value(columns: Mapping[str, Column], name: str, value: Any) -> Any:
    """The value as its column holds it."""
    column = columns.get(name)
    if column is None or name in _READ_ONLY:
        writable = [each for each in columns if each not in _READ_ONLY]
        fix = suggest(name, writable, "Keep your own values in its blackboard.")
        raise AttributeError(f"'{name}' of an entity cannot be assigned. {fix}")
    held, wanted = _converted(column, value)
    if held is None:
        raise UsageError(f"'{name}' must be {wanted}, not {show(value)}")
    if name in _ALWAYS_FINITE and not (np.abs(held) <= limits.COORDINATE).all():
        raise UsageError(f"'{name}' cannot be {show(value)}")
    return held


def _converted(column: Column, value: Any) -> tuple[Any, str]:
    """The value, or None if it does not fit; and what would."""
    if isinstance(value, np.generic):
        value = value.item()
    if column.word:
        return (
            "" if value is None else value if isinstance(value, str) else None
        ), "a word or None"
    if column.entity:
        id = 0 if value is None else value.id if isinstance(value, EntityRef) else None
        return id, "an entity or None"
    if isinstance(column.default, tuple):
        return _point(value), "a point (x, y)"
    is_number = isinstance(value, Real)
    if isinstance(column.default, bool):
        return (bool(value) if is_number and value in (0, 1) else None), "True or False"
    fits, wanted = is_number, "a number"
    if isinstance(column.default, int):
        fits, wanted = is_number and abs(value) < 2**63 and value % 1 == 0, "a whole number"
    if column.minimum > -math.inf:
        fits, wanted = fits and value >= column.minimum, f"{wanted} from {column.minimum:g}"
    return (value if fits else None), wanted


def _point(value: Any) -> tuple[float, float] | None:
    """None is nowhere, as it is when such a column is read."""
    try:
        x, y = (math.nan, math.nan) if value is None else value
    except (TypeError, ValueError):
        return None
    return (float(x), float(y)) if isinstance(x, Real) and isinstance(y, Real) else None
