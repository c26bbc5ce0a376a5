"""Every bundled scenario runs, alike on both engines, with any of its kinds missing or added."""

import pytest

import bt_ai
from bt_ai.language import catalogue
from bt_ai.simulation.simulation import run_of


def assert_runs_alike(name, settings, meddle=lambda sim: None):
    digests = []
    for engine in ("py_trees", "crowd"):
        sim = bt_ai.Simulation.load(name, engine=engine, set=settings)
        meddle(sim)
        sim.step(3)
        assert all(entity.position is not None for entity in sim.entities())
        digests.append((sim.digest(), repr(sim.metrics)))
    assert digests[0] == digests[1]


@pytest.mark.parametrize("name", sorted(catalogue.scenarios()))
def test_it_runs_with_any_kind_missing_added_or_removed_and_at_another_size(name):
    spec = run_of(bt_ai.Simulation.load(name)).spec
    spawned = sorted({spec.archetypes[spawn.archetype].kind for spawn in spec.spawns})
    few = {f"{kind}.count": 2 for kind in spawned}

    def add_two_of_each(sim):
        for archetype in 2 * list(spec.archetypes.values()):
            sim.spawn(archetype.variant, at=None if spec.level else (40, 40))

    def remove_all(sim):
        sim.step()
        for entity in sim.entities():
            sim.remove(entity)

    for kind in spawned:
        assert_runs_alike(name, few | {f"{kind}.count": 0})
    larger = {} if spec.level else {"world.size": [2500, 1900]}
    assert_runs_alike(name, few | larger, add_two_of_each)
    assert_runs_alike(name, few, remove_all)
