"""A scenario's named places and paths, and values that name one, such as `places.exit`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from bt_ai.language.diagnostics import Fault, Position, suggest
from bt_ai.language.yaml.literals import plain_name
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap

_REFERENCE = re.compile(r"(places|paths)\.(\w+)")


@dataclass(frozen=True)
class Landmarks:
    """Places and paths by name. In a scenario that has none, `places.exit` is only text."""

    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    paths: Mapping[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)

    def resolve(self, value: Value) -> Value:
        """The value, with points written out wherever it names a place or a path."""
        if not self.places and not self.paths:
            return value
        if isinstance(value, YamlList):
            return YamlList(value.at, tuple(map(self.resolve, value.items)))
        if isinstance(value, YamlMap):
            return YamlMap(value.at, tuple((key, self.resolve(item)) for key, item in value))
        if not (found := reference_in(value)):
            return value
        table, name = found[1], plain_name(found[2])
        if table == "places" and name in self.places:
            return written_point(self.places[name], value.at)
        if table == "paths" and name in self.paths:
            return YamlList(value.at, tuple(written_point(p, value.at) for p in self.paths[name]))
        known = [*(f"places.{n}" for n in self.places), *(f"paths.{n}" for n in self.paths)]
        raise Fault(value.at, f"the scenario has no '{value.text}'", suggest(value.text, known))


def reference_in(value: Value) -> re.Match[str] | None:
    if not isinstance(value, Scalar) or value.quoted:
        return None
    return _REFERENCE.fullmatch(value.text)


def written_point(point: tuple[float, ...], at: Position) -> Scalar:
    return Scalar(at, f"({point[0]!r}, {point[1]!r})")
