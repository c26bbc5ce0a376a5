"""The figures of docs/games/berzerk.md."""

import pytest

from support.tracks import SOON, play

pytestmark = pytest.mark.soak


def changes_and_twitches_a_second(name, seed):
    """A twitch is a step that is over too soon to be seen as one."""
    sim, player = play(name, seed, 60, "player", engine="py_trees")
    assert sim.metrics["escaped"] >= 2, "standing still would be smooth too"
    ticks = player.changes_of_step()
    return len(ticks) / player.seconds_awake(), (ticks < SOON).sum() / player.seconds_awake()


@pytest.mark.parametrize("seed", range(3))
def test_the_player_does_not_jitter(seed):
    changes, twitches = changes_and_twitches_a_second("berzerk", seed)
    assert changes < 2.5 and twitches < 0.25


def test_the_first_releases_player_does():
    changes, twitches = changes_and_twitches_a_second("_0.1/berzerk/berzerk.scenario.yaml", 0)
    assert changes > 2.5 and twitches > 0.25
