"""Where a game's own objects are, for the world view."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from numbers import Real
from operator import attrgetter
from typing import Any

import numpy as np

from bt_ai.batches import Array

Place = tuple[float, float, float, float]
"""x, y, heading and radius. A radius of 0 is unknown."""
_NOWHERE = (math.nan,) * 4
_POSITIONS = {
    "position": attrgetter("position"),
    "pos": attrgetter("pos"),
    "rect": attrgetter("rect.center"),
    "x": attrgetter("x", "y"),
}
_PLAIN = (float, int)


@dataclass(frozen=True)
class GameWorld:
    """What `serve` or `record` was told of the game's own world."""

    position: Callable[[Any], Any] | None = None
    size: tuple[float, float] | None = None
    walls: Collection[Any] = ()
    others: Collection[Any] = ()

    def place_of(self, thing: Any) -> Place | None:
        read = dict.get if isinstance(thing, dict) else getattr
        heading = None
        if self.position is not None:
            if (given := self.position(thing)) is None:
                return None
            numbers = [float(number) for number in given]
            if len(numbers) not in (2, 3):
                raise ValueError("position= must give (x, y), (x, y, heading) or None")
            x, y, heading = numbers[0], numbers[1], numbers[2] if len(numbers) == 3 else None
        elif thing is not None and (
            pair := _pair(read(thing, "position", None))
            or _pair(read(thing, "pos", None))
            or _pair(getattr(read(thing, "rect", None), "center", None))
            or _pair((read(thing, "x", None), read(thing, "y", None)))
        ):
            x, y = pair
        else:
            return None
        if heading is None:
            heading = _number(read(thing, "heading", None)) or 0.0
        radius = _number(read(thing, "radius", None))
        if not radius:
            radius = (_number(getattr(read(thing, "rect", None), "width", None)) or 0) / 2
        return (x, y, heading, radius) if math.isfinite(x + y + heading) else None

    def places_of(self, things: Sequence[Any]) -> Array:
        """A Place in each row, with NaN for those that are nowhere."""
        if self.position is None and things and (places := _read_together(things)) is not None:
            return places
        rows = [self.place_of(thing) or _NOWHERE for thing in things]
        return np.fromiter(chain.from_iterable(rows), float, 4 * len(rows)).reshape(-1, 4)

    def size_for(self, places: Array) -> tuple[float, float]:
        """If none was given, one that holds all that can be seen now."""
        if self.size is not None:
            return self.size
        points = np.concatenate([np.nan_to_num(places[:, :2]), self.segments().reshape(-1, 2)])
        reach = 1.25 * np.abs(points).max() or 100.0
        return float(reach), float(reach)

    def segments(self) -> Array:
        """Rows of x1, y1, x2, y2. An edge that two tiles share is inside, so is left out."""
        if not len(self.walls):
            return np.empty((0, 4))
        edges: Counter[tuple[float, ...]] = Counter()
        for wall in self.walls:
            if hasattr(wall, "right"):
                left, top, right, bottom = wall.left, wall.top, wall.right, wall.bottom
                edges.update((x, top, x, bottom) for x in (left, right))
                edges.update((left, y, right, y) for y in (top, bottom))
            else:
                edges.update((a[0], a[1], b[0], b[1]) for a, b in pairwise(wall))
        return np.array([edge for edge, count in edges.items() if count % 2], float).reshape(-1, 4)


def _read_together(things: Sequence[Any]) -> Array | None:
    """What `place_of` gives, with no Python code for each. None unless all of them are alike."""
    count, kinds = len(things), {type(things[0]): things[0]}
    if len(set(map(type, things))) > 1:
        kinds = dict(zip(map(type, things), things, strict=True))
    names = {next((n for n in _POSITIONS if hasattr(each, n)), "") for each in kinds.values()}
    if len(names) > 1 or any(issubclass(kind, dict) for kind in kinds):
        return None
    places, name = np.full((count, 4), np.nan), names.pop()
    try:
        if not name:
            if kinds.keys() == {type(None)}:
                return places
            found = (map(hasattr, things, repeat(each)) for each in _POSITIONS)
            return None if any(chain.from_iterable(found)) else places
        points = list(map(_POSITIONS[name], things))
        if set(map(len, points)) != {2}:
            return None
        # `array` refuses text and None, which numpy would turn into numbers.
        places[:, :2] = np.frombuffer(array("d", [*chain.from_iterable(points)])).reshape(-1, 2)
        places[:, 2] = array("d", [*map(getattr, things, repeat("heading"), repeat(0.0))])
        places[:, 3] = array("d", [*map(getattr, things, repeat("radius"), repeat(0.0))])
        if not places[:, 3].all():
            rects = map(getattr, things, repeat("rect"), repeat(None))
            widths = np.frombuffer(array("d", [*map(getattr, rects, repeat("width"), repeat(0))]))
            places[:, 3] = np.where(places[:, 3] == 0, widths / 2, places[:, 3])
    except (AttributeError, TypeError, OverflowError):  # `place_of` knows what to make of it
        return None
    return places if np.isfinite(places).all() else None


def _number(value: Any) -> float | None:
    if value is None:
        return None
    is_number = type(value) in _PLAIN or isinstance(value, Real)  # the second is slow
    return float(value) if is_number and math.isfinite(value) else None


def _pair(value: Any) -> tuple[float, float] | None:
    if value is None:
        return None
    try:
        x, y = _number(value[0]), _number(value[1])
    except (TypeError, LookupError):  # it is something else by the same name
        return None
    return None if x is None or y is None else (x, y)
