"""The games that are YAML alone, played to their end."""

import pytest

SIDES = {
    "heist": lambda stage: "thief" if stage.entities("thief") else "guards",
    "squad": lambda stage: "/".join({each.team for each in stage.entities("soldier")}),
    "boss": lambda stage: "hero" if stage.entities("hero") else "ogre",
}


@pytest.mark.soak
@pytest.mark.parametrize("game", SIDES)
def test_either_side_can_win_and_nobody_misbehaves(bt, game):
    winners = set()
    for seed in range(8):
        stage = bt.stage(game, seed=seed)
        stage.never(misbehaves="any", during="150s")
        stage.expect(over=True)
        winners.add(SIDES[game](stage))
    assert len(winners - {""}) == 2
