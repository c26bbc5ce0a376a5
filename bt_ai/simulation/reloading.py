"""Hot reload: applies edited files to a running simulation.

What they changed is changed; all else keeps its state.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from bt_ai.errors import TickError, raise_first
from bt_ai.language.agent.spec import Between
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.runtime.state import carry_params, prepared
from bt_ai.simulation import placement, reloading_spawns
from bt_ai.simulation.run import Run
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.motion import keep_inside


def swap(run: Run, spec: ScenarioSpec) -> None:
    """Whole or not at all: a constructor's error is raised first, and clean-up's errors last."""
    run.between_steps("reload")
    world, old, errors = run.world, run.spec, list[TickError]()
    swaps = prepared(
        population.prepare_swap(archetype, archetype.agent)
        for name, population in run.groups.items()
        if (archetype := spec.archetypes.get(name)) and archetype.agent is not None
    )
    for each in swaps:
        errors += each.release()
    errors += run.finish_hooks() if run.has_exits else []
    run.declare(spec)
    for each in swaps:
        each.install()
    for name, archetype in old.archetypes.items():
        new = spec.archetypes.get(archetype.variant)
        if new is None or (new.agent is None) != (archetype.agent is None):
            world.remove(_rows_of(run, name))
            errors += run.settle()
            run.groups.pop(name, None)
    run.adopt(spec)
    for name, before in old.archetypes.items():
        after = spec.archetypes.get(name) or spec.archetypes.get(before.variant, before)
        rows = _rows_of(run, name)
        _change_body(world, rows, before.body, after.body)
        if before.sleep and not after.sleep:
            world["asleep"][rows] = False
    carry_params(world.rules, old.rules, spec.rules)
    if (old.size, old.edges) != (spec.size, spec.edges):
        world.size, world.edges = np.array(spec.size, float), spec.edges
        keep_inside(world)
    if old.walls != spec.walls or old.level or spec.level:
        placement.set_level(world, spec)
    if _layout(old) != _layout(spec):
        for column in world.table.columns.values():
            if column.fitted:
                world[column.name][:] = column.default
    errors += reloading_spawns.follow(run, old)
    raise_first(errors + (run.finish_hooks() if run.has_exits else []))


def _layout(spec: ScenarioSpec) -> tuple[object, ...]:
    """Its walls, and the points that its level marks."""
    return spec.walls, [spawn.points for spawn in spec.spawns if spawn.is_marked]


def _rows_of(run: Run, archetype: str) -> Array:
    return np.flatnonzero(run.world["breed"] == run.number_of(archetype))


def _change_body(
    world: EngineWorld, rows: Array, old: Mapping[str, Any], new: Mapping[str, Any]
) -> None:
    for key in {*old, *new}:
        if old.get(key) != new.get(key):
            value = world.stored(key, new.get(key, world.table.columns[key].default))
            is_range = isinstance(value, Between)
            world[key][rows] = world.between(world.id[rows], key, *value) if is_range else value
