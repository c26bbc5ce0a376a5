"""The blackboards of things that have no tree, such as a store that holds wood."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run


class PassiveBlackboards:
    """A thing's blackboard is made from its archetype's when it is first asked for."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.by_id: dict[int, dict[str, Any]] = {}

    def of(self, id: int) -> dict[str, Any]:
        """For an entity that is in the world. If its kind has no keys, what is written is lost."""
        world = self._run.world
        name = world.templates[world["breed"][world.rows_of(id)]].name
        declared = self._run.spec.archetypes[name].blackboard
        if not declared:
            return {}
        blackboard = self.by_id.setdefault(id, {})
        for key in declared:
            if key not in blackboard:
                blackboard[key] = copy.deepcopy(declared[key])
        return blackboard

    def all(self) -> dict[int, dict[str, Any]]:
        """Those of all things whose kind has keys, in order of id."""
        run, world = self._run, self._run.world
        ids = [
            id
            for name, archetype in run.spec.archetypes.items()
            if archetype.blackboard
            for id in world.id[world["breed"] == run.number_of(name)].tolist()
        ]
        return {id: self.of(id) for id in sorted(ids)}
