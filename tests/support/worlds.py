"""Small worlds and scenarios for tests of the core."""

import json

import numpy as np

import bt_ai
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.rows import Template


def world_with(points, *, edges="open", size=(100, 100), **columns):
    world = EngineWorld(size, edges, rate=10, seed=0)
    world.templates.append(Template("dot", "dot", {}, {}, {}))
    world.spawn("dot", points, **columns)
    world.settle()
    return world, np.arange(len(world))


def simulate(folder, agents, scenario="", *, count=1, spawn=None, rate=10, **options):
    """`agents` maps a name to the rest of its file. `scenario` is more lines for the scenario."""
    for name, text in agents.items():
        (folder / f"{name}.yaml").write_text(f"agent: {name}\n{text}", encoding="utf-8")
    spawn = spawn or json.dumps([{"agent": f"{name}.yaml", "count": count} for name in agents])
    path = folder / "test.scenario.yaml"
    path.write_text(f"scenario: test\nrate: {rate}\n{scenario}\nspawn: {spawn}\n", encoding="utf-8")
    return bt_ai.Simulation.load(path, **options)
