"""Claims about long games. Run them with `pytest -m soak`."""

import numpy as np
import pytest

import bt_ai
from bt_ai.packs import length
from bt_ai.simulation.simulation import run_of

pytestmark = pytest.mark.soak


def gathered(seed, **changes):
    sim = bt_ai.Simulation.load("ants", seed=seed, engine="crowd", set=changes)
    sim.step(3600)
    return sim.metrics["gathered"]


@pytest.mark.parametrize("seed", range(10))
def test_ants_with_trails_gather_over_three_times_as_much(seed, record_property):
    with_trails, without = gathered(seed), gathered(seed, **{"ant.trail_strength": 0})
    record_property("gathered", (with_trails, without))
    assert with_trails > 3 * without > 0


def test_a_long_game_has_no_nan_no_stalled_ant_and_no_end_of_food():
    sim = bt_ai.Simulation.load("ants", seed=1, engine="crowd")
    world = run_of(sim).world
    anchor, moved_at, totals = world.position[world.rows("ant")], np.zeros(80), []
    while sim.tick < 20_000:
        sim.step(10)
        assert not sim.over
        assert np.isfinite([world.position, world.velocity]).all()
        assert np.isfinite(world.state["scent"]).all()
        places = world.position[world.rows("ant")]
        moved = length(places - anchor) > 40
        anchor[moved], moved_at[moved] = places[moved], sim.time
        assert sim.time - moved_at.min() < 10, f"tick {sim.tick}"
        if sim.tick % 4000 == 0:
            totals.append(sim.metrics["gathered"])
    assert (np.diff(totals) > 100).all()
    assert sim.metrics["pile_emptied"] > 3
