"""Reads the position of one of a game's own objects."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

Place = tuple[float, float]
Locate = Callable[[Any], Any]
"""A game's own `position=`: gives (x, y), (x, y, heading) or None for an object."""


def position_of(thing: Any) -> Place | None:
    """Its `position`, `pos`, the centre of its `rect`, or its `x` and `y`."""
    read = dict.get if isinstance(thing, dict) else getattr
    return (
        _pair(read(thing, "position", None))
        or _pair(read(thing, "pos", None))
        or _pair(getattr(read(thing, "rect", None), "center", None))
        or _pair((read(thing, "x", None), read(thing, "y", None)))
    )


def located(thing: Any, locate: Locate | None) -> Place | None:
    """By the game's own function if there is one. Nobody is nowhere."""
    if locate is None or thing is None:
        return position_of(thing)
    return _pair(locate(thing))


def _pair(value: Any) -> Place | None:
    if value is None:
        return None
    try:
        x, y = value[0], value[1]
        return (float(x), float(y)) if math.isfinite(x) and math.isfinite(y) else None
    except (TypeError, LookupError, OverflowError):  # it is something else by the same name
        return None
