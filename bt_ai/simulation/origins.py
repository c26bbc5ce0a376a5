"""Which spawn item or mark each entity came from, so that a reload can follow edits to them."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterator

from bt_ai.language.scenario.spec import ScenarioSpec, SpawnItem

Origins = dict[str, tuple[int, int]]
"""The first id and the count of those from each origin."""


def by_origin(spec: ScenarioSpec) -> Iterator[tuple[str, SpawnItem]]:
    """In order of spawning. A mark is known by its point, and an item by its place in the list."""
    seen: Counter[str] = Counter()
    for spawn in spec.spawns:
        variant, parts = spec.archetypes[spawn.archetype].variant, [spawn]
        if spawn.is_marked and len(spawn.points) > 1:
            points = (spawn.points[n % len(spawn.points)] for n in range(spawn.count))
            parts = [dataclasses.replace(spawn, points=(point,), count=1) for point in points]
        for part in parts:
            name = f"{variant} at {part.points[0]}" if part.is_marked else variant
            seen[name] += 1
            yield f"{name} {seen[name]}", part


def at_start(spec: ScenarioSpec) -> Origins:
    origins, next_id = {}, 1
    for origin, spawn in by_origin(spec):
        origins[origin], next_id = (next_id, spawn.count), next_id + spawn.count
    return origins
