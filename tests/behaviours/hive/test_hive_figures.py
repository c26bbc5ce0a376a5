"""The figures that docs/games/hive.md gives for whole games. Release 0.1's files miss each."""

import functools

import numpy as np
import pytest

import bt_ai
from bt_ai.simulation.simulation import run_of
from support.caves import in_air, world_of
from support.tracks import Tracks

pytestmark = pytest.mark.soak

TODAY, RELEASED = "hive", "_0.1/hive/hive.scenario.yaml"
SEEDS, LONGEST = range(8), 4200


@functools.cache
def game(scenario, seed):
    sim = bt_ai.Simulation.load(scenario, seed=seed)
    aliens = Tracks(sim, "alien")
    sim.step(LONGEST)
    return sim, aliens


def branch_number(sim, name):
    root = run_of(sim).groups["alien"].spec.nodes
    names = [root[index].name for index in root[0].children]
    return names.index(name) if name in names else -2


def returns_a_second(sim, aliens):
    return aliens.returns_a_second()


def naps_a_second(sim, aliens):
    return aliens.naps_a_second()


def share_overlapping(sim, aliens):
    return aliens.share_nearer_than(2 * sim.entities("alien")[0].radius)


def share_of_charges_given_up(sim, aliens):
    branches = aliens["branch"]
    ends = (branches[:-1] == branch_number(sim, "charge")) & (branches[1:] != branches[:-1])
    timid = [branch_number(sim, name) for name in ("flee", "seek company")]
    return np.isin(branches[1:][ends], timid).mean()


def share_in_the_queens_chamber(sim, aliens):
    """At its fullest, once a second."""
    x, y = aliens["x"][::60], aliens["y"][::60]
    return ((x > 950) & (y > 325)).mean(axis=1).max()


def sleepers_in_rock(sim, aliens):
    """Counted six times a second."""
    x, y, asleep = (aliens[name][::10] for name in ("x", "y", "asleep"))
    return (~in_air(world_of(sim).walls, np.c_[x[asleep == 1], y[asleep == 1]])).sum()


LIMITS = {
    returns_a_second: 0.15,
    naps_a_second: 0.01,
    share_overlapping: 0.1,
    share_of_charges_given_up: 0.1,
    share_in_the_queens_chamber: 0.75,
    sleepers_in_rock: 1,
}


@pytest.mark.parametrize("figure", LIMITS)
def test_each_figure_is_under_its_limit_in_every_game(figure):
    assert max(figure(*game(TODAY, seed)) for seed in SEEDS) < LIMITS[figure]


@pytest.mark.parametrize("figure", LIMITS)
def test_the_released_files_miss_each_limit(figure):
    assert figure(*game(RELEASED, 0)) >= LIMITS[figure]


def test_some_games_end_each_way():
    sims = [game(TODAY, seed)[0] for seed in SEEDS]
    assert all(sim.over for sim in sims)
    assert {sim.metrics.get("queen_killed", 0) for sim in sims} == {0, 1}


def test_timid_aliens_seek_company_and_then_attack():
    sim, aliens = game(TODAY, 0)
    branches = aliens["branch"]
    was_seeking = branches[:-1] == branch_number(sim, "seek company")
    assert (was_seeking & (branches[1:] == branch_number(sim, "charge"))).sum() >= 10
