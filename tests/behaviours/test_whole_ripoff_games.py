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
