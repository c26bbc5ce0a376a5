"""Putting a scenario's first entities into the world."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from bt_ai.language.agent.spec import Between
from bt_ai.language.scenario.spec import Archetype, Spawn
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array, direction
from bt_ai.world.world import Template


def template_of(archetype: Archetype, params: Mapping[str, Any]) -> Template:
    ranges = {name: value for name, value in archetype.body.items() if isinstance(value, Between)}
    fixed = {name: value for name, value in archetype.body.items() if name not in ranges}
    return Template(archetype.name, archetype.kind, fixed, ranges, params, archetype.think_every)


def place(world: EngineWorld, spawn: Spawn, archetype: Archetype) -> Array:
    """Returns the ids, which join the world when it next settles."""
    ids = np.arange(world.next_id, world.next_id + spawn.count)

    def drawn(purpose: str) -> Array:
        return world.between(ids, f"placement {purpose}", 0, 1)

    if spawn.points or spawn.ring or spawn.spread:
        points = np.resize(np.array(spawn.points or world.size / 2), (spawn.count, 2))
        points += direction(np.arange(spawn.count) * 360 / max(spawn.count, 1)) * spawn.ring
        points += (
            direction(drawn("angle") * 360) * (spawn.spread * np.sqrt(drawn("reach")))[:, None]
        )
    else:
        area = np.array(spawn.area or (0, 0, *world.size))
        points = area[:2] + np.stack([drawn("x"), drawn("y")], axis=1) * (area[2:] - area[:2])
    heading = drawn("heading") * 360 if spawn.heading is None else np.full(len(ids), spawn.heading)
    body = {
        name: world.between(ids, name, *value) if isinstance(value, Between) else value
        for name, value in {**archetype.body, **spawn.body}.items()
    }
    speed = body.get("min_speed", 0) if spawn.speed is None else spawn.speed
    velocity = direction(heading) * np.reshape(speed, (-1, 1))
    return world.spawn(archetype.name, points, heading=heading % 360, velocity=velocity, **body)
