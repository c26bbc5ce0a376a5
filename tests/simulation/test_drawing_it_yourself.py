"""What a game needs of a Simulation in order to draw it."""

import pytest

import bt_ai

SCENARIO = """
scenario: range
rate: 10
map: {tile: 50, plan: ["g.......", "D......."], legend: {g: gunner.yaml, D: door}}
places: {mark: [300, 25]}
walls: [[390, 0, 390, 20]]
"""


@pytest.fixture
def sim(tmp_path):
    tree = "{sequence: [{shoot: {target: places.mark, speed: 100}}, idle]}"
    (tmp_path / "gunner.yaml").write_text(f"agent: g\nuses: [combat, navigation]\ntree: {tree}")
    return bt_ai.Simulation.loads(SCENARIO, name=str(tmp_path / "range.yaml"))


def test_it_gives_its_size_rate_walls_and_places(sim):
    assert (sim.size, sim.rate, dict(sim.places)) == ((400, 100), 10, {"mark": (300, 25)})
    assert len(sim.walls) == 5
    assert ((390, 0), (390, 20)) in sim.walls


def test_it_gives_the_lines_that_its_packs_draw(sim):
    assert sim.lines("shot") == sim.lines("blow") == []
    sim.step(5)
    ((_, tip),) = sim.lines("shot")
    assert tip == pytest.approx((75, 25))
    assert len(sim.lines("closed door")) == 4
    with pytest.raises(bt_ai.UsageError, match="Did you mean 'shot'"):
        sim.lines("shots")
