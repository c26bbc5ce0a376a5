"""The plain Python paths of navigation, perception and combat give the array forms' bits."""

import numpy as np
import pytest

import bt_ai
from bt_ai.behaviours.combat import projectiles
from bt_ai.behaviours.navigation import crowding, doors, walking, ways
from bt_ai.behaviours.perception import memory
from bt_ai.simulation import scalar_forms
from bt_ai.world import barriers, collision, groups
from bt_ai.world.routes import finder
from support.worlds import simulate

LIMITS = [
    *((module, "FEW_WALKERS") for module in (doors, walking, ways)),
    (projectiles, "FEW_PAIRS"),
    (crowding, "FEW_COLLIDERS"),
    (memory, "FEW_ENTITIES"),
    (groups, "FEW_ENTITIES"),
    (scalar_forms, "FEW_AGENTS"),
    (barriers, "FEW_BARRIERS"),
    (collision, "FEW_SOLIDS"),
    (finder, "FEW_ROUTES"),
]
ROAMER = """
uses: [navigation, perception, combat]
body: {radius: 6..14, max_speed: 200, collides: true, view: 200, sight: 150, lose_sight: 220,
       forget_after: 0.5, acceleration: 900}
remember: {other: seen(a), known: last_known(a), age: time_since_sensed(a)}
tree:
  random:
    - {for: 1s, do: {go_to: nearest(a)}}
    - {for: 0.5s, do: {go_to: [150, 150]}}
    - {for: 1s, do: {patrol: [[30, 30], [100, 20], [280, 280]]}}
    - {if: sees(nearest(a)), shoot: nearest(a)}
    - {for: 0.3s, do: {keep_away: nearest(a)}}
"""


def both_ways(monkeypatch, make, steps):
    """The array side is the crowd engine, which never asks a sense for one agent."""

    def states(engine):
        sim = make(engine)
        for _ in range(steps // 10):
            sim.step(10)
            tables = {key: np.asarray(each).tolist() for key, each in sim._run.world.state.items()}
            yield sim.digest(), repr(sorted(tables.items()))

    quick = list(states("py_trees"))
    for module, name in LIMITS:
        monkeypatch.setattr(module, name, -1)
    assert quick == list(states("crowd"))


def roamers(folder, edges, seed):
    scenario = f"""
world: {{size: [300, 300], edges: {edges}}}
walls: [[60, 60, 240, 90], [240, 90, 200, 250], [20, 200, 120, 200]]
"""
    return lambda engine: simulate(
        folder, {"a": ROAMER}, scenario, count=5, seed=seed, engine=engine
    )


@pytest.mark.parametrize("game", ["heist", "squad", "boss"])
def test_games_give_the_same_bits_either_way(monkeypatch, game):
    both_ways(monkeypatch, lambda engine: bt_ai.Simulation.load(game, seed=2, engine=engine), 50)


@pytest.mark.parametrize("edges", ["wrap", "bounce"])
def test_slanting_walls_give_the_same_bits_either_way(tmp_path, monkeypatch, edges):
    both_ways(monkeypatch, roamers(tmp_path, edges, 1), 40)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("game", ["heist", "squad", "boss", "wrap", "bounce", "open"])
def test_long_runs_give_the_same_bits_either_way(tmp_path, monkeypatch, game, seed):
    def load(engine):
        return bt_ai.Simulation.load(game, seed=seed, engine=engine)

    is_game = game in ("heist", "squad", "boss")
    both_ways(monkeypatch, load if is_game else roamers(tmp_path, game, seed), 900)


@pytest.mark.parametrize("period", [None, np.array([100.0, 100.0])])
@pytest.mark.parametrize("radius", [0, 5])
def test_one_ray_meets_what_it_would_among_many(period, radius):
    random = np.random.default_rng(1)
    # On a coarse lattice, so that many rays graze an end, or run along a wall.
    walls, circles = random.integers(0, 21, (12, 4)) * 5.0, random.integers(1, 10, (3, 4)) * 1.0
    index = barriers.Barriers(walls, None, circles * (1, 10, 10, 1), period)
    origins = random.integers(0, 21, (600, 2)) * 5.0 + random.random((600, 1)).round() / 3
    rays, ignored = random.integers(-10, 11, (600, 2)) * 5.0, random.integers(0, 10, 600)
    together = index.cast(origins, rays, radius, ignore=[ignored])
    alone = [
        index.cast_one(*origin, *ray, radius, ignore=[id])
        for origin, ray, id in zip(origins.tolist(), rays.tolist(), ignored.tolist(), strict=True)
    ]
    assert alone == list(zip(*together, strict=True))
    assert 50 < (together[1] >= 0).sum() < 590
