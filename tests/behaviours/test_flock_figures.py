"""How steadily boids, fish and ants move. Run with `pytest -m soak`.

Each measure is also taken of the files of release 0.1, which must fail it.
"""

import functools

import numpy as np
import pytest

from support.tracks import play

pytestmark = [pytest.mark.soak, pytest.mark.parametrize("is_current", [True, False])]
GAMES = {"boid": "flocking/boids", "prey": "fish/fish", "ant": "ants/ants"}


@functools.cache
def tracks_of(kind, is_current):
    """Of 45 seconds, which take in the boids' migration."""
    name = f"{'' if is_current else '_0.1/'}{GAMES[kind]}.scenario.yaml"
    return play(name, 0, 45, kind)[1]


@pytest.mark.parametrize("kind", GAMES)
def test_turning_reverses_under_once_a_second(kind, is_current, record_property):
    rate = tracks_of(kind, is_current).reversals_a_second()
    record_property("reversals", rate)
    assert (rate < 1) == is_current


def test_boids_fly_nearer_the_middle_of_their_speeds_than_the_least(is_current, record_property):
    speed = tracks_of("boid", is_current)["speed"].mean()
    record_property("speed", speed)
    assert (speed > 55 + (110 - 55) / 4) == is_current


def test_boids_change_places_and_keep_no_lattice(is_current, record_property):
    """Fewer than one in three have the same nearest neighbour three seconds on."""
    boids = tracks_of("boid", is_current)
    x, y = (boids[axis][600::60] for axis in "xy")
    across, down = ((axis[:, :, None] - axis[:, None]) for axis in (x, y))
    gaps = np.hypot((across + 500) % 1000 - 500, (down + 375) % 750 - 375)
    nearest = gaps.argsort(axis=2)[..., 1]
    kept = (nearest[3:] == nearest[:-3]).mean()
    record_property("kept", kept)
    assert (kept < 1 / 3) == is_current


def test_no_ant_changes_branch_in_bursts(is_current, record_property):
    """Six switches are the fewest that `bt-ai hunt` calls dithering."""
    most = tracks_of("ant", is_current).most_switches_in_a_second()
    record_property("switches", most)
    assert (most < 6) == is_current
