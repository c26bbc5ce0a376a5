"""The sheep of docs/games/flocking.md, which mixes the urges with steering moves."""

from pathlib import Path

import numpy as np

from support.manual import blocks

PAGE = Path(__file__).parents[3] / "docs" / "games" / "flocking.md"


def test_the_manuals_sheep_bunch_up_and_run_from_a_dog(bt, tmp_path):
    (sheep,) = (block.text for block in blocks(PAGE) if block.language == "yaml")
    (tmp_path / "sheep.yaml").write_text(sheep, encoding="utf-8")
    stage = bt.stage(tmp_path / "sheep.yaml")
    flock = [stage.spawn("sheep", (x, y)) for x in (500, 530) for y in (340, 380, 420, 460)]
    stage.spawn("dog", (440, 400), velocity=(35, 0))
    stage.run("3s")
    x, y = np.array([each.position for each in flock]).T
    assert x.min() > 440 + 3 * 35 + 30
    assert np.ptp(y) < 120
    assert stage.metrics["nearest_neighbour_distance"] > 10
