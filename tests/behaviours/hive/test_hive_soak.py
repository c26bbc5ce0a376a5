"""Claims about long games. Run them with `pytest -m soak`."""

import numpy as np
import pytest

import bt_ai
from bt_ai.packs import length
from support.caves import awake_in_rock, world_of

pytestmark = pytest.mark.soak

ENDLESS = {"shared.marine_lives": np.inf, "shared.queen_lives": np.inf}


@pytest.mark.parametrize("seed", range(10))
def test_no_awake_alien_leaves_the_cave(seed):
    sim = bt_ai.Simulation.load("hive", seed=seed, engine="crowd", set=ENDLESS)
    for _ in range(2400):
        sim.step()
        assert not awake_in_rock(world_of(sim)), f"tick {sim.tick}"
    assert sim.metrics["jumped"] > 50


def test_a_long_game_has_no_nan_and_nobody_stalls_unless_asleep_or_told_to_stand():
    sim = bt_ai.Simulation.load("hive", seed=1, engine="crowd", set=ENDLESS)
    world, marines = world_of(sim), sim.entities("marine")
    anchor, moved_at, kills = world.position.copy(), np.zeros(len(world)), []
    while sim.tick < 20_000:
        sim.step(5)
        assert not sim.over
        assert np.isfinite([world.position, world.velocity]).all()
        assert np.isfinite([world.heading, world["health"]]).all()
        assert not awake_in_rock(world)
        fine = world["asleep"] | ~world["present"] | (length(world.position - anchor) > 20)
        fine[world.members("queen")] = True
        standing = [each.id for each in marines if each.branch in ("open fire", "stand guard")]
        fine[world.rows_of(np.array(standing, int))] = True
        anchor[fine], moved_at[fine] = world.position[fine], sim.time
        assert sim.time - moved_at.min() < 8, f"{world.id[moved_at.argmin()]} at tick {sim.tick}"
        if sim.tick % 4000 == 0:
            kills.append(sim.metrics["alien_killed"])
            x, y = world.position[world.rows("alien")].T
            assert ((x > 950) & (y > 325)).mean() < 0.75, "the cave emptied into her chamber"
    assert (np.diff(kills) > 20).all(), "the fighting died down"
