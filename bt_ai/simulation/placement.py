"""Putting a scenario's level, and the entities of its spawn items, into the world."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bt_ai.language.agent.spec import AgentSpec, Between
from bt_ai.language.scenario.spec import Archetype, ScenarioSpec, SpawnItem
from bt_ai.level.layout import Layout
from bt_ai.level.scatter import nearest_floor, scatter
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array, direction
from bt_ai.world.rows import Template


def set_level(world: EngineWorld, spec: ScenarioSpec) -> None:
    """Gives the world its walls. Solid bodies that are now inside one go to the nearest floor."""
    world.level = spec.level
    world.walls = np.array(spec.walls, float).reshape(-1, 4)
    if spec.level is not None:
        rows = np.flatnonzero(world["solid"] & world["present"])
        world.position[rows] = nearest_floor(spec.level, world.position[rows])
    world.changed()


def template_of(archetype: Archetype, params: Mapping[str, Any]) -> Template:
    ranges = {name: value for name, value in archetype.body.items() if isinstance(value, Between)}
    fixed = {name: value for name, value in archetype.body.items() if name not in ranges}
    template = Template(archetype.name, archetype.kind, fixed, ranges, params, archetype.variant)
    if (agent := archetype.agent) is None:
        return template
    return template._replace(
        think_every=archetype.think_every,
        has_tree=True,
        packs=tuple(pack.name for pack in agent.packs),
        kinds_named=_kinds_named(agent),
    )


def _kinds_named(agent: AgentSpec) -> tuple[str, ...]:
    """None at all if it has a Python leaf or a kind in a variable, and so may ask about any."""
    parts = [part for part in agent.expressions() if part.type == "kind" or part.op == "kind"]
    has_python = not all(leaf.kernel for leaf in agent.leaves.values())
    if has_python or any(part.op != "word" for part in parts):
        return ()
    return tuple(sorted({part.value for part in parts}))


def place(
    world: EngineWorld,
    spawn: SpawnItem,
    archetype: Archetype,
    level: Layout | None,
    adjusted: Callable[[Array, Array], Array] = lambda points, radius: points,
) -> Array:
    """Returns the ids, which join the world when it next settles."""
    ids = np.arange(world.next_id, world.next_id + spawn.count)

    template = next(each for each in world.templates if each.name == archetype.name)

    def drawn(who: Array, purpose: str) -> Array:
        return world.between(ids[who], f"placement {purpose}", 0, 1)

    body = {
        name: world.between(ids, name, *value) if isinstance(value, Between) else value
        for name, value in {**template.body, **template.ranges, **spawn.body}.items()
    }
    radius = np.broadcast_to(body.get("radius", world.table.columns["radius"].default), len(ids))
    points = adjusted(scatter(spawn, world.size, level, radius, drawn), radius)
    if spawn.heading is None:
        heading = drawn(np.arange(len(ids)), "heading") * 360
    else:
        heading = np.full(len(ids), spawn.heading)
    speed = body.get("min_speed", 0) if spawn.speed is None else spawn.speed
    velocity = direction(heading) * np.reshape(speed, (-1, 1))
    return world.spawn(archetype.name, points, heading=heading % 360, velocity=velocity, **body)
