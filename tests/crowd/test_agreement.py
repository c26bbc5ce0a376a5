"""The crowd engine against the py_trees engine, which is the reference."""

import json
import random

import pytest

import bt_ai
from bt_ai.simulation.simulation import run_of
from support import random_queries, random_trees
from support.both_engines import on_both_engines


@bt_ai.action
def dither(agent):
    """Stateless, since a running generator restarts after a restore."""
    while agent.random() < 0.7:
        yield
    return agent.random() < 0.5


def agent_file(root):
    return f"{random_trees.HEAD}{random_queries.REMEMBER}\ntree: {json.dumps(root)}\n"


def both(folder, root, seed, **item):
    return on_both_engines(folder, agent_file(root), seed, dither, **{"count": 7, **item})


def assert_alike(reference, crowd):
    assert crowd.digest() == reference.digest()
    assert crowd.events == reference.events
    pairs = zip(reference.entities("dot"), crowd.entities("dot"), strict=True)
    assert all((a.active, a.branch) == (b.active, b.branch) for a, b in pairs)
    for agent in crowd.entities("dot") + reference.entities("dot"):
        assert set(agent.blackboard["hoarded"]) <= {agent.id}
        assert agent.params["prey"] == "dot"


def seeds(first, soak_from, end):
    return [pytest.param(n, marks=[pytest.mark.soak] * (n >= soak_from)) for n in range(first, end)]


@pytest.mark.parametrize("seed", seeds(0, 30, 60))
def test_random_trees_run_and_explain_themselves_alike(tmp_path, seed):
    chance = random.Random(seed)
    sims = both(tmp_path, random_trees.node(chance), seed)
    names = sorted({node.path for node in run_of(sims[0]).groups["dot"].spec.nodes})
    for _ in range(25):
        asked = chance.choice(names)
        for sim in sims:
            sim.step()
        assert_alike(*sims)
        steps = [
            [t.steps for t in run_of(s).groups["dot"].engine.traces(range(1, 8))] for s in sims
        ]
        assert steps[0] == steps[1]
        assert sims[0].entity(3).why(asked) == sims[1].entity(3).why(asked)


@pytest.mark.parametrize("seed", seeds(100, 120, 140))
def test_they_stay_alike_through_spawns_sleep_reloads_and_swapped_snapshots(tmp_path, seed):
    chance = random.Random(seed)
    root = {"selector": [random_trees.node(chance, 3) for _ in range(3)]}
    sleep = {"beyond": 80, "from": "lamp", "margin": 15 * (seed % 2)}
    item = {"think_every": chance.choice([1, 1, 3]), "sleep": sleep}
    sims = both(tmp_path, root, seed, **item)
    for _ in range(40):
        roll = chance.random()
        if roll < 0.1:
            for sim in sims:
                sim.spawn("dot")
        elif roll < 0.2 and sims[0].entities("dot"):
            id = chance.choice(sims[0].entities("dot")).id
            for sim in sims:
                sim.remove(id)
        elif roll < 0.3:
            root["selector"][chance.randrange(3)] = random_trees.node(chance, 3)
            (tmp_path / "dot.yaml").write_text("agent: dot\n" + agent_file(root), encoding="utf-8")
            for sim in sims:
                sim.reload()
        elif roll < 0.4:
            before = sims[0].digest()
            saved = [json.loads(json.dumps(sim.snapshot(), allow_nan=False)) for sim in sims]
            for sim, other in zip(sims, reversed(saved), strict=True):
                sim.restore(other)
            assert sims[0].digest() == before
        for sim in sims:
            sim.step()
        assert_alike(*sims)


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
@pytest.mark.parametrize("seed", seeds(200, 208, 215))
def test_a_run_resumed_from_a_snapshot_is_the_uninterrupted_run(tmp_path, engine, seed):
    root = random_trees.node(random.Random(seed))
    straight, resumed = (both(tmp_path, root, n)[engine == "crowd"] for n in (seed, 0))
    straight.step(seed % 9 + 2)
    resumed.restore(json.loads(json.dumps(straight.snapshot())))
    for _ in range(15):
        straight.step()
        resumed.step()
        assert_alike(straight, resumed)
