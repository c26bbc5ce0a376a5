"""The blackboards of things that have no tree, such as a store that holds wood."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any

from bt_ai.language.scenario.spec import Archetype
from bt_ai.world.engine_world import EngineWorld


class PassiveBlackboards:
    """The blackboards of entities that have no tree.

    Each is made from its archetype's when it is first asked for.
    """

    def __init__(
        self, world: EngineWorld, archetypes: Callable[[], Mapping[str, Archetype]]
    ) -> None:
        self._world, self._archetypes = world, archetypes
        self.by_id: dict[int, dict[str, Any]] = {}

    def of(self, id: int) -> dict[str, Any]:
        """For an entity that is in the world. If its kind has no keys, what is written is lost."""
        world = self._world
        name = world.templates[world["breed"][world.rows_of(id)]].name
        declared = self._archetypes()[name].blackboard
        if not declared:
            return {}
        blackboard = self.by_id.setdefault(id, {})
        for key in declared:
            if key not in blackboard:
                blackboard[key] = copy.deepcopy(declared[key])
        return blackboard

    def all(self) -> dict[int, dict[str, Any]]:
        """Those of all things whose kind has keys, in order of id."""
        world, archetypes = self._world, self._archetypes()
        ids = [
            id
            for number, template in enumerate(world.templates)
            if template.name in archetypes and archetypes[template.name].blackboard
            for id in world.id[world["breed"] == number].tolist()
        ]
        return {id: self.of(id) for id in sorted(ids)}
