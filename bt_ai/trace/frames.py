"""What a viewer gets: a Stage that seldom changes, and a Frame for each tick. Both are data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bt_ai.declarations.looks import Look, Overlay
from bt_ai.simulation.run import Run
from bt_ai.world.geometry import Array

DRAWN_COLUMNS = ("id", "breed", "position", "heading", "radius", "branch", "present", "asleep")


@dataclass(frozen=True)
class Cast:
    """A breed as a viewer knows it."""

    name: str
    kind: str
    look: Look
    branches: tuple[str, ...]
    params: Mapping[str, Any]


@dataclass(frozen=True)
class Stage:
    name: str
    size: tuple[float, float]
    edges: str
    rate: float
    cast: tuple[Cast, ...]
    """By the number in the `breed` column."""
    overlays: tuple[Overlay, ...]


@dataclass(frozen=True)
class Frame:
    tick: int
    columns: Mapping[str, Array]
    """DRAWN_COLUMNS, and those that overlays name."""
    walls: Array
    state: Mapping[str, Array]
    """The parts of the world's state that overlays name."""


def stage_of(run: Run) -> Stage:
    world, cast = run.world, []
    for template in world.templates:
        breed, group = run.spec.breeds.get(template.name), run.groups.get(template.name)
        nodes = group.spec.nodes if group else ()
        branches = tuple(nodes[child].name for child in nodes[0].children) if nodes else ()
        look = breed.look if breed else Look()
        cast.append(Cast(template.name, template.kind, look, branches, dict(template.params)))
    overlays = tuple(overlay for pack in run.spec.packs for overlay in pack.overlays)
    width, height = world.size.tolist()
    return Stage(run.spec.name, (width, height), world.edges, world.rate, tuple(cast), overlays)


def frame_of(run: Run, stage: Stage) -> Frame:
    world = run.world
    named = {name for overlay in stage.overlays for name in (overlay.source, overlay.arc)}
    columns = [*DRAWN_COLUMNS, *(name for name in world.table.columns if name in named)]
    state = {key: value.copy() for key, value in world.state.items() if key in named}
    return Frame(world.tick, {n: world[n].copy() for n in columns}, world.walls.copy(), state)
