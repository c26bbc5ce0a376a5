"""The figures on the pages of boids, fish, Berzerk, ants and Hive. Run with `pytest -m soak`."""

import numpy as np
import pytest

from bt_ai.misbehaviour.monitor import Monitor
from bt_ai.simulation.simulation import Simulation, run_of
from support.caves import in_air, world_of
from support.tracks import Tracks

pytestmark = pytest.mark.soak
SEEDS = pytest.mark.parametrize("seed", range(2))


def watch(name, seed, seconds, kind, engine="crowd", known=()):
    """Plays under the checks of `bt-ai hunt`, which must find only the faults that are `known`."""
    sim = Simulation.load(name, seed=seed, engine=engine)
    tracks, monitor = Tracks(sim, kind), Monitor(run_of(sim), once=True)
    sim.step(60 * seconds)
    assert [each for each in monitor.findings if each.check not in known] == []
    return sim, tracks


@SEEDS
def test_boids_flow_at_a_good_speed_and_seldom_swing_back(seed):
    sim, boids = watch("boids", seed, 20, "boid", known=["jitter"])
    assert boids.visible_reversals_a_second() < 1
    assert boids["speed"].mean() > 72
    assert sim.metrics["local_polarisation"] > 0.85
    params = sim.entities("boid")[0].params
    assert params["separation"] > params["alignment"] > params["cohesion"]


@SEEDS
def test_fish_seldom_swing_back_and_their_numbers_fall_and_rise(seed):
    _, prey = watch("fish", seed, 70, "prey", known=["jitter"])
    numbers = np.isfinite(prey["x"]).sum(axis=1)
    assert prey.visible_reversals_a_second() < 1
    assert (np.maximum.accumulate(numbers) - numbers).max() >= 4
    assert (numbers - np.minimum.accumulate(numbers)).max() >= 4
    assert numbers.min() > 20 and numbers.max() < 100


@SEEDS
def test_the_berzerk_player_keeps_to_its_steps(seed):
    _, player = watch("berzerk", seed, 25, "player", "py_trees")
    ticks = player.changes_of_step()
    assert len(ticks) / player.seconds_awake() < 2.5
    assert (ticks < 6).sum() / player.seconds_awake() < 0.5


@SEEDS
def test_ants_keep_to_a_branch_and_to_a_line(seed):
    _, ants = watch("ants", seed, 30, "ant", known=["jitter"])
    assert ants.most_switches_in_a_second() <= 6
    assert ants.visible_reversals_a_second() < 1


@pytest.mark.parametrize(("seed", "queens_killed"), [(0, 0), (1, 1)])
def test_either_side_can_win_in_the_hive(seed, queens_killed):
    sim = Simulation.load("hive", seed=seed)
    sim.step(7200)
    assert sim.over and sim.metrics.get("queen_killed", 0) == queens_killed


FLICKER = pytest.mark.xfail(reason="at the edge of sleep, a lurker follows a marine's least move")


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=FLICKER)])
def test_aliens_keep_to_a_branch_keep_apart_and_stay_spread_through_the_cave(seed):
    sim, aliens = watch("hive", seed, 120, "alien")
    assert sim.over
    assert aliens.returns_a_second() < 0.15 and aliens.naps_a_second() < 0.15
    assert aliens.share_nearer_than(12) < 0.55
    places = np.array([alien.position for alien in sim.entities("alien")])
    assert ((places[:, 0] < 1050) | (places[:, 1] < 400)).sum() >= 20
    resting = [each.position for each in sim.entities("alien") if each.asleep and not each.speed]
    assert in_air(world_of(sim).walls, resting).all()
