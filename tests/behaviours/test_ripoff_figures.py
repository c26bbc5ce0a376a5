"""The figures of docs/games/ripoff.md."""

import itertools
from collections import Counter

import pytest

from bt_ai import Simulation
from support.tracks import Tracks, play

FIRST_RELEASE = "_0.1/ripoff/ripoff.scenario.yaml"
VARIANTS = ["plodder", "scout", "raider", "lancer", "hunter", "ace"]
APART = 2000
"""Between meetings that share a world."""


def empty_arena(name):
    settings = {"rules.waves": [], "player.count": 0, "canister.count": 1}
    return Simulation.load(name, engine="crowd", set=settings | {"world.size": [90_000, 2000]})


def attacks_on_a_still_player(name):
    """Each type drives past at six distances. Counts how the 36 meetings stand after 6 s."""
    sim, meetings = empty_arena(name), []
    for n, (variant, share) in enumerate(itertools.product(VARIANTS, range(6)), 1):
        player = sim.spawn("player", (n * APART, 1000), 0, piloted=True)
        fuel = sim.spawn("canister", (n * APART + 900, 1000))
        tank = sim.spawn(variant, (0, 0), 0, assigned=fuel)
        reach = tank.params["attack_radius"]
        tank.position = player.position - (reach + 20, reach * share / 7)
        meetings.append((tank, player))
    sim.step(360)
    hit = {event.entity for event in sim.events if event.name == "player_hit"}
    return Counter(
        "ram" if not tank.alive else "beam" if player.id in hit else tank.branch
        for tank, player in meetings
    )


def share_touching_head_on(name):
    """Pairs of each type meet exactly head on, and nearly."""
    sim = empty_arena(name)
    for n, (variant, aside) in enumerate(itertools.product(VARIANTS, (0, 8)), 1):
        for side, y in ((-1, 1000), (1, 1000 + aside)):
            goal = sim.spawn("canister", (n * APART - side * 700, y))
            sim.spawn(variant, (n * APART + side * 150, y), 90 + side * 90, assigned=goal)
    tanks = Tracks(sim, "tank")
    sim.step(180)
    return tanks.share_nearer_than(20, every=1)


@pytest.mark.soak
def test_against_a_still_player_tanks_use_the_beam_or_orbit_and_do_not_ram():
    assert attacks_on_a_still_player("ripoff").keys() == {"beam", "attack"}
    assert attacks_on_a_still_player(FIRST_RELEASE)["ram"] > 18


@pytest.mark.soak
def test_tanks_that_meet_head_on_do_not_touch():
    assert share_touching_head_on("ripoff") == 0 < share_touching_head_on(FIRST_RELEASE)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(3))
def test_players_keep_busy_and_still_lose_and_tanks_keep_to_a_branch(seed):
    sim, players, tanks = play("ripoff", seed, 600, "player", "tank", engine="py_trees")
    assert sim.over and sim.metrics["stolen"] == 8
    assert sim.metrics["tank_destroyed"] > sim.metrics["stolen"]
    assert players.share_at_rest() < 0.3
    assert tanks.returns_a_second() < 0.1


@pytest.mark.soak
def test_the_first_releases_trees_miss_those_figures():
    _, players, tanks = play(FIRST_RELEASE, 0, 600, "player", "tank", engine="py_trees")
    assert players.share_at_rest() > 0.3 and tanks.returns_a_second() > 0.1
