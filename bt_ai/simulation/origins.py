"""Which spawn item or mark each entity came from, so that a reload can follow edits to them."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from bt_ai.errors import TickError
from bt_ai.language.scenario.spec import ScenarioSpec, Spawn
from bt_ai.world.geometry import Array

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

Origins = dict[str, tuple[int, int]]
"""The first id and the count of those from each origin."""


def _by_origin(spec: ScenarioSpec) -> Iterator[tuple[str, Spawn]]:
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
    for origin, spawn in _by_origin(spec):
        origins[origin], next_id = (next_id, spawn.count), next_id + spawn.count
    return origins


def follow(run: Run, old: ScenarioSpec) -> list[TickError]:
    """After `run` has adopted an edited scenario.

    Those whose item has been given settings of its own, or has lost them, change archetype.
    What has been marked in the level appears, and what is no longer marked goes.
    """
    world, spec = run.world, run.spec
    before, after = dict(_by_origin(old)), dict(_by_origin(spec))
    wanted = world["breed"].copy()
    for name, archetype in old.archetypes.items():
        if name not in spec.archetypes and archetype.variant in spec.archetypes:
            wanted[wanted == run.number_of(name)] = run.number_of(archetype.variant)
    for origin, spawn in after.items():
        if origin in before and before[origin].archetype != spawn.archetype:
            variant = spec.archetypes[spawn.archetype].variant
            wanted[_rows_from(run, origin, variant)] = run.number_of(spawn.archetype)
    errors = _change_archetypes(run, wanted)
    for name in run.groups.keys() - spec.archetypes.keys():
        del run.groups[name]
    for origin, spawn in before.items():
        if spawn.is_marked and origin not in after:
            world.remove(_rows_from(run, origin, old.archetypes[spawn.archetype].variant))
    errors += run.settle()
    for origin, spawn in after.items():
        if spawn.is_marked and origin not in before:
            run.origins = run.origins | {origin: (world.next_id, spawn.count)}
            run.place(spawn)
    return errors


def _rows_from(run: Run, origin: str, variant: str) -> Array:
    first, count = run.origins.get(origin, (0, 0))
    rows = run.world.members(variant)
    ids = run.world.id[rows]
    found: Array = rows[(ids >= first) & (ids < first + count)]
    return found


def _change_archetypes(run: Run, wanted: Array) -> list[TickError]:
    """They keep their blackboards. Their trees, and those of the group they join, start afresh."""
    world, errors = run.world, []
    is_moving = wanted != world["breed"]
    if not is_moving.any():
        return []
    is_restarted = is_moving | np.isin(world["breed"], wanted[is_moving])
    blackboards: dict[int, dict[str, object]] = {}
    for population in run.groups.values():
        if len(ids := world.id[is_restarted & (world["breed"] == population.number)]):
            errors += population.stop(ids)
            blackboards |= {id: dict(population.engine.blackboard(id)) for id in ids.tolist()}
            errors += population.engine.remove(ids)
            population.orders.clear()
    world["breed"][:], world["branch"][is_restarted] = wanted, -1
    world["asleep"][is_moving] = False
    run.reindex()
    for population in run.groups.values():
        if len(ids := world.id[is_restarted & (wanted == population.number)]):
            errors += population.engine.add(ids)
            for id in ids.tolist():
                population.engine.blackboard(id).update(blackboards[id])
    return errors
