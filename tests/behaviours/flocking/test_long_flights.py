"""Claims that need many seeds or many ticks. Run them with `pytest -m soak`."""

import numpy as np
import pytest

from bt_ai import Simulation
from support.flocks import roam

pytestmark = pytest.mark.soak
SEEDS = range(10)


@pytest.mark.parametrize("prioritised", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_boids_from_random_headings_come_to_agree_with_their_neighbours(seed, prioritised):
    settings = {"boid.prioritised": prioritised}
    sim = Simulation.load("boids", seed=seed, engine="crowd", set=settings)
    assert sim.metrics["local_polarisation"] < 0.7
    sim.step(1500)
    assert sim.metrics["local_polarisation"] > 0.85


@pytest.mark.parametrize("prioritised", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_calm_boids_touch_no_obstacle_in_a_whole_year(seed, prioritised):
    settings = {"boid.prioritised": prioritised, "predator.count": 0}
    sim = Simulation.load("boids", seed=seed, engine="crowd", set=settings)
    boids, avoiders = sim.entities("boid"), set()
    assert not any(boid.solid for boid in boids)
    for _ in range(80):
        sim.step(30)
        avoiders |= {boid.id for boid in boids if boid.branch == "avoid obstacle"}
    assert sim.metrics["obstacle_hit"] == 0
    assert len(avoiders) > len(boids) / 4


@pytest.mark.parametrize("name", ["boids", "force_field", "follow_leader", "central_force"])
def test_a_flock_flies_on_for_20000_ticks(name):
    sim = Simulation.load(name, seed=1, engine="crowd")
    count = len(sim.entities())
    assert roam(sim, ticks=20_000) > 100
    assert len(sim.entities()) == count
    assert np.isfinite(list(sim.metrics.values())).all()
