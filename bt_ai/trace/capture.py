"""Stages and frames of a running simulation."""

from __future__ import annotations

from bt_ai.declarations.looks import Look
from bt_ai.simulation.run import Run
from bt_ai.trace.frames import DRAWN_COLUMNS, Cast, Frame, Stage


def stage_of(run: Run) -> Stage:
    world, cast = run.world, []
    playable = {kind for pack in run.spec.packs for kind in pack.playable}
    for template in world.templates:
        breed, group = run.spec.breeds.get(template.name), run.groups.get(template.name)
        cast.append(
            Cast(
                template.name,
                template.kind,
                breed.look if breed else Look(),
                group.spec.nodes if group else (),
                dict(breed.params) if breed else {},
                group.spec.doc if group else "",
                not playable.isdisjoint((template.name, template.kind)),
            )
        )
    width, height = world.size.tolist()
    return Stage(
        run.spec.name,
        tuple(cast),
        (width, height),
        world.edges,
        world.rate,
        tuple(overlay for pack in run.spec.packs for overlay in pack.overlays),
        sources=dict(run.spec.sources),
        about={"engine": run.engine, "seed": str(world.seed)},
    )


def frame_of(run: Run, stage: Stage) -> Frame:
    """Only what a picture needs."""
    world = run.world
    named = {name for overlay in stage.overlays for name in (overlay.source, overlay.arc)}
    columns = [*DRAWN_COLUMNS, *(name for name in world.table.columns if name in named)]
    return Frame(
        stage,
        world.tick,
        world.time,
        {name: world[name].copy() for name in columns},
        params={name: dict(group.params) for name, group in run.groups.items()},
        walls=world.walls.copy(),
        state={key: value.copy() for key, value in world.state.items() if key in named},
    )
