"""Where a game's own objects are, for the world view."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from bt_ai.world.geometry import Array


class Place(NamedTuple):
    x: float
    y: float
    heading: float = 0.0
    radius: float | None = None


@dataclass(frozen=True)
class Scenery:
    """What `serve` was told of the game's world."""

    position: Callable[[Any], Any] | None = None
    size: tuple[float, float] | None = None
    walls: Collection[Any] = ()
    others: Collection[Any] = ()

    def place_of(self, thing: Any) -> Place | None:
        rect = _read(thing, "rect")
        numbers: Any
        if self.position is not None:
            given = self.position(thing)
            if given is None:
                return None
            numbers = [float(number) for number in given]
            if len(numbers) not in (2, 3):
                raise ValueError("position= must give (x, y), (x, y, heading) or None")
        else:
            guesses = (
                _read(thing, "position"),
                _read(thing, "pos"),
                _read(rect, "center"),
                (_read(thing, "x"), _read(thing, "y")),
            )
            numbers = next(filter(None, map(_pair, guesses)), None)
            if numbers is None:
                return None
        x, y, heading = [*numbers, _number(_read(thing, "heading")) or 0.0][:3]
        radius = _number(_read(thing, "radius")) or (_number(_read(rect, "width")) or 0) / 2
        is_somewhere = all(map(math.isfinite, (x, y, heading)))
        return Place(x, y, heading, radius if radius > 0 else None) if is_somewhere else None

    def size_for(self, places: Iterable[Place]) -> tuple[float, float]:
        """If none was given, one that holds all that can be seen now."""
        if self.size is not None:
            return self.size
        points = [(place.x, place.y) for place in places] + self.segments().reshape(-1, 2).tolist()
        reach = 1.25 * np.abs(points).max() or 100.0
        return float(reach), float(reach)

    def segments(self) -> Array:
        """Rows of x1, y1, x2, y2. An edge that two tiles share is inside, so is left out."""
        edges: Counter[tuple[float, ...]] = Counter()
        for wall in self.walls:
            if hasattr(wall, "right"):
                left, top, right, bottom = wall.left, wall.top, wall.right, wall.bottom
                edges.update((x, top, x, bottom) for x in (left, right))
                edges.update((left, y, right, y) for y in (top, bottom))
            else:
                edges.update((a[0], a[1], b[0], b[1]) for a, b in pairwise(wall))
        return np.array([edge for edge, count in edges.items() if count % 2], float).reshape(-1, 4)


def _read(thing: Any, name: str) -> Any:
    return thing.get(name) if isinstance(thing, dict) else getattr(thing, name, None)


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None


def _pair(value: Any) -> tuple[float, float] | None:
    try:
        x, y = _number(value[0]), _number(value[1])
    except (TypeError, LookupError):
        return None
    return None if x is None or y is None else (x, y)
