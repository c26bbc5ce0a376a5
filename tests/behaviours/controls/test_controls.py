import pytest

import bt_ai
from bt_ai.capture.simulations import scene_of
from bt_ai.packs import DOWN, FIRE, RIGHT
from bt_ai.simulation.simulation import run_of
from support.fights import ENGINES, arena

HERO = """tree:
  selector:
    - name: played
      while: piloted
      parallel: [move_by_keys, {force_success: {if: fire_held, emit: fired}}]
    - idle
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_a_piloted_agents_tree_goes_on_and_reads_the_keys(tmp_path, engine):
    sim = arena(tmp_path, {"hero": HERO}, ["hero"], uses="controls", engine=engine)
    hero = sim.entity(1)
    hero.keys = RIGHT | DOWN | FIRE
    sim.step(5)
    assert hero.speed == 0 and "nobody has taken it over" in hero.why("played")
    hero.piloted = True
    sim.step(5)
    assert (hero.heading, hero.speed) == pytest.approx((45, 100))
    assert sim.metrics["fired"] == 1 and "running" in hero.why("played").lower()


@pytest.mark.parametrize(
    ("game", "player"), [("heist", "thief"), ("squad", "captain"), ("boss", "hero")]
)
def test_the_debugger_is_offered_the_agents_that_use_controls(game, player):
    scene = scene_of(run_of(bt_ai.Simulation.load(game)))
    assert [each.name for each in scene.archetypes if each.playable] == [player]
