"""The plain Python paths for a handful of agents give the same bits as the array forms."""

import pytest

import bt_ai
from bt_ai.simulation import scalar_forms
from bt_ai.world import few_bodies, neighbours
from support.worlds import simulate

LIMITS = [
    (scalar_forms, "FEW_AGENTS"),
    (neighbours, "_FEW_PAIRS"),
    *((few_bodies, name) for name in ("FEW_BODIES", "FEW_STEERED", "FEW_PAIRS")),
]
MOVER = """
uses: [steering]
body: {%s}
remember: {gap: distance(nearest(a)), angle: bearing(nearest(a))}
tree:
  random:
    - {for: 0.2s, do: {seek: {target: nearest(a), speed: 0.7, weight: 2}}}
    - {for: 0.2s, do: {flee: nearest(a)}}
    - {for: 0.3s, do: {arrive: [10, 790]}}
    - {for: 0.2s, do: {parallel: [{face: nearest(a)}, {seek: [990, 5]}]}}
    - {for: 0.1s, do: stop}
    - wait: 0.1s
"""


def both_ways(monkeypatch, make, steps):
    def digests():
        sim = make()
        return [(sim.step(10), sim.digest())[1] for _ in range(steps // 10)]

    quick = digests()
    for module, name in LIMITS:
        monkeypatch.setattr(module, name, 0)
    assert quick == digests()


@pytest.mark.parametrize("edges", ["wrap", "bounce"])
@pytest.mark.parametrize(
    "body", ["turn_rate: 200", "acceleration: inf", "coasts: true, mass: 3", "min_speed: 20"]
)
def test_moves_give_the_same_bits_either_way(tmp_path, monkeypatch, body, edges):
    scenario = f"world: {{edges: {edges}}}"
    both_ways(monkeypatch, lambda: simulate(tmp_path, {"a": MOVER % body}, scenario, count=4), 50)


@pytest.mark.parametrize(
    ("game", "engine"), [("ripoff", "py_trees"), ("ripoff", "crowd"), ("berzerk", "py_trees")]
)
def test_games_give_the_same_bits_either_way(monkeypatch, game, engine):
    both_ways(monkeypatch, lambda: bt_ai.Simulation.load(game, seed=2, engine=engine), 200)
