"""Claims about long runs of the fish. Run them with `pytest -m soak`."""

import numpy as np
import pytest

from bt_ai import Simulation
from bt_ai.simulation.simulation import run_of
from support.flocks import roam

pytestmark = pytest.mark.soak


@pytest.mark.parametrize(
    ("scenario", "swings"), [("fish", True), ("_0.1/fish/fish.scenario.yaml", False)]
)
def test_the_prey_rise_and_fall_and_neither_die_out_nor_reach_their_cap(
    scenario, swings, record_property
):
    sim, numbers = Simulation.load(scenario, seed=1, engine="crowd"), []
    for _ in range(20):
        assert roam(sim, ticks=1000) > 60
        numbers.append(len(sim.entities("prey")))
    record_property("prey", numbers)
    later = np.array(numbers[4:])  # once the first plankton has been eaten
    fall = (1 - later / np.maximum.accumulate(later)).max()
    rise = (later / np.minimum.accumulate(later) - 1).max()
    cap = run_of(sim).world.rules["most_of_a_kind"]
    assert (min(fall, rise) > 0.1 and cap / 5 < later.min() and later.max() < cap) == swings
    assert min(sim.metrics[name] for name in ("prey_eaten", "plankton_eaten", "born")) >= 10
