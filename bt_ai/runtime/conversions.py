"""How the value of an argument becomes what a leaf's annotation promises."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt_ai.declarations.leaves import Param
from bt_ai.declarations.types import EntityRef
from bt_ai.plain import show
from bt_ai.runtime import operations
from bt_ai.runtime.operations import number, truth


def converter(param: Param, for_kernel: bool) -> Callable[[Any], Any] | None:
    if param.type == "point":
        # A kernel's entity stays one until the order is carried out, so that it can be shown.
        return _checked_place if for_kernel else operations.point
    if param.type == "entity":
        return _entity if for_kernel else lambda entity: entity or None
    if param.type == "flag":
        return truth
    if param.type == "number" and for_kernel:
        return number
    if param.whole:
        return lambda value: int(value) if isinstance(value, float) and value % 1 == 0 else value
    return None


def _checked_place(value: Any) -> Any:
    return (value or None) if isinstance(value, EntityRef) else operations.point(value)


def _entity(value: Any) -> Any:
    if value is not None and not isinstance(value, EntityRef):
        raise TypeError(f"{show(value)} is not an entity")
    return value or None
