import math

import pytest

import bt_ai

SEEDS = [*range(5), *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(5, 50))]


@pytest.mark.parametrize("seed", SEEDS)
def test_an_undefended_game_ends_with_every_canister_stolen(seed):
    sim = bt_ai.Simulation.load("ripoff", seed=seed, set={"player.count": 0})
    sim.step(7_200)
    assert (sim.over, sim.metrics["stolen"], sim.entities("canister")) == (True, 8, [])


@pytest.mark.parametrize("players", [1, 2])
def test_all_five_branches_occur_in_a_defended_game(players):
    sim = bt_ai.Simulation.load("ripoff", seed=1, set={"player.count": players})
    unseen = {"avoid", "attack", "grab nearby canister", "seek assigned", "exit"}
    while unseen and sim.tick < 6_000:
        sim.step()
        unseen -= {tank.branch for tank in sim.entities("tank")}
    assert not unseen


@pytest.mark.soak
def test_no_tank_stalls_or_gets_lost_in_twenty_thousand_ticks():
    sim, places = bt_ai.Simulation.load("ripoff", seed=5, set={"canister.count": 60}), {}
    while sim.tick < 20_000 and not sim.over:
        sim.step(200)
        now = {tank.id: tank.position for tank in sim.entities("tank")}
        assert all(
            math.dist(at, (500, 375)) < 900 and at != places.get(id) for id, at in now.items()
        )
        places = now
    assert sim.tick == 20_000
