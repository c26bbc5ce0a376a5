import pytest
from PIL import Image, ImageSequence

from bt_ai import Simulation
from bt_ai.capture.animating import animating
from bt_ai.simulation.simulation import run_of


@pytest.mark.parametrize(("rate", "ticks"), [(60, 56), (25, 28)])
def test_a_gif_lasts_as_long_as_the_run(tmp_path, rate, ticks):
    (tmp_path / "a.yaml").write_text("{agent: a, tree: idle}", encoding="utf-8")
    text = f"scenario: s\nrate: {rate}\nworld: {{size: [900, 100]}}\nspawn: [{{agent: a.yaml}}]"
    simulation = Simulation.loads(text, name=str(tmp_path / "s.yaml"))
    with animating(run_of(simulation), tmp_path / "a.gif"):
        simulation.step(ticks)
    with Image.open(tmp_path / "a.gif") as gif:
        durations = [picture.info["duration"] for picture in ImageSequence.Iterator(gif)]
    assert sum(durations[:-1]) == pytest.approx(1000 * ticks / rate, abs=5)
