"""The plain Python paths for a handful of agents give the same bits as the array forms."""

import itertools
import random

import numpy as np
import pytest

import bt_ai
from bt_ai.behaviours.berzerk import deaths
from bt_ai.behaviours.flocking import perception
from bt_ai.declarations.leaves import REQUIRED
from bt_ai.simulation import scalar_forms
from bt_ai.simulation.simulation import run_of
from bt_ai.world import few_bodies, neighbours, small_grid, world
from bt_ai.world.barriers import Barriers
from support.worlds import simulate, world_with

LIMITS = [
    (scalar_forms, "FEW_AGENTS"),
    (neighbours, "_FEW_PAIRS"),
    (small_grid, "FEW_PAIRS"),
    (world, "_FEW_DRAWS"),
    (deaths, "_FEW_BODIES"),
    (perception, "_SMALL_WORLD"),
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


GAMES = [("ripoff", "py_trees", 200), ("ripoff", "crowd", 100), ("berzerk", "py_trees", 200)]
GAMES += [("fish", "crowd", 40)]
SOAKED = [
    pytest.param(game, "py_trees", 2000, seed, marks=pytest.mark.soak)
    for game in ("ripoff", "berzerk", "fish")
    for seed in (3, 4, 5)
]


@pytest.mark.parametrize(
    ("game", "engine", "steps", "seed"), [*((*each, 2) for each in GAMES), *SOAKED]
)
def test_games_give_the_same_bits_either_way(monkeypatch, game, engine, steps, seed):
    both_ways(monkeypatch, lambda: bt_ai.Simulation.load(game, seed=seed, engine=engine), steps)


@pytest.mark.parametrize("game", ["berzerk", "ripoff", "fish"])
def test_each_scalar_sense_gives_what_its_array_form_does_for_any_arguments(game):
    chance, sim = random.Random(1), bt_ai.Simulation.load(game, seed=1)
    run, agents = (
        run_of(sim),
        [each for each in sim.entities() if each.variant in run_of(sim).groups],
    )
    width, height = run.world.size.tolist()

    def point():
        spots = [(chance.uniform(-0.1, 1.1) * width, chance.uniform(-0.1, 1.1) * height)] * 4
        return chance.choice([*spots, None, chance.choice(agents), (chance.randint(-1, 1), 1)])

    def argument(param):
        if param.choices or param.type == "kind":
            return chance.choice(list(param.choices or sorted(run.kinds)))
        values = {"point": point, "number": lambda: chance.choice([0, 0.7, 3, 40, 300])}
        return values[param.type]() if param.type in values else param.default

    for _ in range(20):
        agent = chance.choice(agents)
        agent.position = (chance.random() * width, chance.random() * height)
        senses = run.groups[agent.variant].senses
        for leaf in senses.leaves.values():
            given = {param.name: argument(param) for param in leaf.params}
            if leaf.scalar_form and leaf.role == "sense" and REQUIRED not in given.values():
                by_arrays = senses._by_one_row(leaf, given, agent.row)
                by_arrays = getattr(by_arrays, "value", by_arrays)
                assert senses.for_one(leaf.name, agent.id, given) == by_arrays, (leaf.name, given)


@pytest.mark.parametrize("edges", ["wrap", "open"])
@pytest.mark.parametrize("spacing", [None, 0.1, 10])
def test_a_small_crowds_neighbours_come_as_the_grid_gives_them(monkeypatch, edges, spacing):
    """On a lattice, many pairs are exactly at the radius, and many are equally near."""
    chance, unit = np.random.default_rng(1), spacing or 10
    places = chance.integers(0, 20, (90, 2)) * unit if spacing else chance.random((90, 2)) * 200
    headings = chance.integers(0, 8, 90) * 45.0
    dots, rows = world_with(places, edges=edges, size=(20 * unit, 20 * unit), heading=headings)

    def found():
        asked = itertools.product([rows, rows[::7], rows[::-1]], [1, 2.5, 3, 9.9])
        for askers, radius in asked:
            near = dots.neighbours(askers, rows[10:], radius * unit)
            yield [
                part.tolist() for part in (near.who, near.other, near.dx, near.dy, near.distance)
            ]
            yield [
                part.tolist() for part in dots.neighbour_sums(askers, "dot", radius * unit, 200, 9)
            ]
            for view in (90, 200, 360):
                yield perception.nearest_seen(dots, askers, "dot", radius * unit, view).tolist()

    quick = list(found())
    for module, name in LIMITS:
        monkeypatch.setattr(module, name, 0)
    assert quick == list(found())


def test_a_kept_line_of_sight_is_not_given_for_another_target():
    barriers = Barriers(np.empty((0, 4)), obstacles=np.array([[7.0, 50, 0, 10]]))
    for _ in range(2):
        assert [barriers.is_clear(0, 0, 50, 0, target, 1) for target in (7, 8)] == [True, False]
