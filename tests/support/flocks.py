"""Helpers for the tests of the flocking and fish packs."""

import math

import numpy as np

from bt_ai.simulation.simulation import run_of


def roam(sim, ticks, window=1000, sample=50):
    """The least that any agent strayed in a window of ticks, checking that all stay in sight.

    Bodies with a minimum speed never stand still, so a stall shows as circling on one spot.
    """
    world, least = run_of(sim).world, np.inf
    for _ in range(ticks // window):
        sim.step()
        ids = world.id[world["thinks"]]
        start, strayed = world.positions_of(ids), np.zeros(len(ids))
        for _ in range(window // sample):
            sim.step(sample)
            assert np.isfinite([world.position, world.velocity]).all()
            assert np.isfinite(world.heading).all()
            assert (np.abs(world.position / world.size - 0.5) < 0.75).all()
            rows = world.rows_of(ids)
            away = np.hypot(*world.offset(rows, start).T)
            strayed = np.maximum(strayed, np.where(rows < 0, np.inf, away))
        least = min(least, strayed.min())
    return least


def stage_for(bt, folder, tree, *, body="{}", pack="flocking", edges="open", more="", **options):
    """An empty world for the kind 'dot', with this tree. It has one obstacle, far from the rest."""
    (folder / "dot.yaml").write_text(
        f"agent: dot\nuses: [steering, {pack}]\nbody: {body}\ntree: {tree}\n", encoding="utf-8"
    )
    scenario = folder / "dots.scenario.yaml"
    scenario.write_text(
        f"scenario: dots\nworld: {{size: [1000, 1000], edges: {edges}}}\n"
        "obstacles: [{at: [800, 800], radius: 40}]\n"
        f"spawn: [{{agent: dot.yaml, count: 0}}, {{kind: rock, count: 0}}]\n{more}\n",
        encoding="utf-8",
    )
    return bt.stage(scenario, **options)


def apart(first, second):
    return math.dist(first.position, second.position)


def off_course(entity, heading):
    """Degrees clockwise of a heading, from -180 to 180."""
    return (entity.heading - heading + 180) % 360 - 180
