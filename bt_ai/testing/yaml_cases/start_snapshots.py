"""Snapshots from which tests start. They leave out what the files say, so a test sees edits."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt_ai.simulation import saving
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import Simulation, run_of

_FROM_FILES = "from_files"


def snapshot_for_a_test(run: Run) -> dict[str, Any]:
    """Without rules and params. It also lists the walls and body fields that are as loaded."""
    data: dict[str, Any] = saving.listed(saving.checkpoint(run))
    world, bodies = run.world, {}
    for saved in data["agents"].values():
        saved["params"] = {}
    for number, template in enumerate(world.templates):
        rows = np.flatnonzero(world["breed"] == number)
        bodies[template.name] = [
            name
            for name, value in world.body_of(template.name).items()
            if name not in template.ranges and (world[name][rows] == value).all()
        ]
    has_its_walls = np.array_equal(world.walls, np.reshape(run.spec.walls, (-1, 4)))
    unchanged = {"walls": has_its_walls, "bodies": bodies}
    return data | {"over": False, "rules": {}, _FROM_FILES: unchanged}


def start_from(simulation: Simulation, data: Any) -> None:
    """Restores any snapshot as far as it fits the files. Raises SnapshotError."""
    run = run_of(simulation)
    unchanged = data.get(_FROM_FILES) if isinstance(data, dict) else None
    unchanged = unchanged if isinstance(unchanged, dict) else {}
    walls = {"walls": list(run.spec.walls)} if unchanged.get("walls") else {}
    simulation.restore(data | walls if walls else data, strict=False)
    world, bodies = run.world, unchanged.get("bodies")
    for number, template in enumerate(world.templates if isinstance(bodies, dict) else ()):
        names = bodies.get(template.name) if isinstance(bodies, dict) else None
        for name, value in world.body_of(template.name).items():
            if isinstance(names, list) and name in names and name not in template.ranges:
                world[name][world["breed"] == number] = value
    world.changed()
