"""The figures of docs/games/ripoff.md."""

import itertools
from collections import Counter

import pytest

from bt_ai import Simulation
from support.tracks import Tracks, play

VARIANTS = ["plodder", "scout", "raider", "lancer", "hunter", "ace"]
APART = 2000
"""Between duels that share a world."""


def empty_arena(name="ripoff"):
    settings = {"rules.waves": [], "player.count": 0, "canister.count": 1}
    return Simulation.load(name, engine="crowd", set=settings | {"world.size": [90_000, 2000]})


def attacks_on_a_still_player(name="ripoff"):
    """Each type drives past at six distances. Counts how the 36 meetings stand after 6 s."""
    sim, duels = empty_arena(name), []
    for n, (variant, share) in enumerate(itertools.product(VARIANTS, range(6)), 1):
        player = sim.spawn("player", (n * APART, 1000), 0, piloted=True)
        tank = sim.spawn(
            variant, (0, 0), 0, assigned=sim.spawn("canister", (n * APART + 900, 1000))
        )
        reach = tank.params["attack_radius"]
        tank.position = player.position - (reach + 20, reach * share / 7)
        duels.append((tank, player))
    sim.step(360)
    hit = {event.entity for event in sim.events if event.name == "player_hit"}
    return Counter(
        "ram" if not tank.alive else "beam" if player.id in hit else tank.branch
        for tank, player in duels
    )


def head_on(name="ripoff"):
    """The tracks of pairs of each type that meet exactly head on, and nearly."""
    sim = empty_arena(name)
    for n, (variant, aside) in enumerate(itertools.product(VARIANTS, (0, 8)), 1):
        for side, y in ((-1, 1000), (1, 1000 + aside)):
            goal = sim.spawn("canister", (n * APART - side * 700, y))
            sim.spawn(variant, (n * APART + side * 150, y), 90 + side * 90, assigned=goal)
    tanks = Tracks(sim, "tank")
    sim.step(180)
    return tanks


def test_against_a_still_player_tanks_use_the_beam_or_orbit_and_do_not_ram():
    assert attacks_on_a_still_player() == {"beam": 24, "attack": 12}


def test_tanks_that_meet_head_on_do_not_touch():
    assert head_on().share_nearer_than(20, every=1) == 0


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(3))
def test_players_keep_busy_and_still_lose_and_tanks_keep_to_a_branch(seed):
    sim, players, tanks = play("ripoff", seed, 600, "player", "tank")
    assert sim.over and sim.metrics["stolen"] == 8
    assert sim.metrics["tank_destroyed"] > 8
    assert players.share_at_rest() < 0.3
    assert tanks.returns_a_second() < 0.1
