import pytest

from bt_ai import Simulation
from support.flocks import roam


@pytest.mark.soak
def test_the_sea_is_alive_after_20000_ticks():
    sim = Simulation.load("fish", seed=1, engine="crowd")
    assert roam(sim, ticks=20_000) > 60
    assert 40 <= len(sim.entities("prey")) <= 70
    assert min(sim.metrics[name] for name in ("prey_eaten", "plankton_eaten", "born")) >= 10
