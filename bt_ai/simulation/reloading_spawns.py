"""The part of a reload that follows edits to spawn items, and to what a level marks."""

from __future__ import annotations

import numpy as np

from bt_ai.errors import TickError
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.simulation.origins import by_origin
from bt_ai.simulation.run import Run
from bt_ai.world.geometry import Array


def follow(run: Run, old: ScenarioSpec) -> list[TickError]:
    """After `run` has adopted an edited scenario.

    Those whose item has been given settings of its own, or has lost them, change archetype.
    What has been marked in the level appears, and what is no longer marked goes.
    """
    world, spec = run.world, run.spec
    before, after = dict(by_origin(old)), dict(by_origin(spec))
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
            try:
                run.place(spawn)
            except TickError as error:  # the reload must still be finished
                errors.append(error)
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
