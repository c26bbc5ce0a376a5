"""The two engines against each other, on random agents that use the whole language."""

import json
import random

import pytest

import bt_ai
from bt_ai import limits
from bt_ai.simulation.simulation import run_of
from support import random_agents
from support.both_engines import on_both_engines


@bt_ai.action
def dither(agent):
    return bt_ai.Status.RUNNING if agent.random() < 0.6 else agent.random() < 0.5


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """A handler that sends makes a storm, in which the engines must drop the same messages."""
    monkeypatch.setattr(limits, "MESSAGES_ON_THEIR_WAY", 60)
    monkeypatch.setattr(limits, "UNREAD_MESSAGES", 6)
    monkeypatch.setattr(limits, "INBOX_MESSAGES", 4)


def both(folder, parts, seed, **item):
    return on_both_engines(folder, random_agents.text(parts), seed, dither, **{"count": 6, **item})


def step_alike(sims, chance):
    for sim in sims:
        sim.step()
    populations = [run_of(sim).groups["dot"] for sim in sims]
    reference, crowd = ([t.steps for t in p.engine.traces(p.ids)] for p in populations)
    assert crowd == reference
    assert sims[1].events == sims[0].events
    assert sims[1].digest() == sims[0].digest()
    asked = chance.choice(populations[0].spec.nodes).path
    for id in populations[0].ids[:1].tolist():
        assert sims[1].entity(id).why(asked) == sims[0].entity(id).why(asked)


SOAKED = [pytest.param(seed, marks=pytest.mark.soak) for seed in range(1000, 1200)]


@pytest.mark.parametrize("seed", [*range(12), *SOAKED])
def test_they_stay_alike_through_mail_sleep_removals_reloads_and_swapped_snapshots(tmp_path, seed):
    chance = random.Random(seed)
    parts = random_agents.agent(chance)
    item = {"think_every": chance.choice([1, 1, 2]), "sleep": {"beyond": 110, "from": "lamp"}}
    sims = both(tmp_path, parts, seed, **item)
    for _ in range(30):
        roll, id = chance.random(), chance.choice(sims[0].entities("dot")).id
        if roll < 0.05:
            for sim in sims:
                sim.remove(id)
                sim.spawn("dot")
        elif roll < 0.15:
            for sim in sims:
                sim.entity(id).send("ping", 3)
        elif roll < 0.2:
            parts["tree"]["selector"][chance.choice([2, 3])] = random_agents.node(chance)
            text = "agent: dot\n" + random_agents.text(parts)
            (tmp_path / "dot.yaml").write_text(text, encoding="utf-8")
            for sim in sims:
                sim.reload()
        elif roll < 0.3:
            before = sims[0].digest()
            saved = [json.loads(json.dumps(sim.snapshot(), allow_nan=False)) for sim in sims]
            for sim, other in zip(sims, reversed(saved), strict=True):
                sim.restore(other)
            assert sims[0].digest() == before
        step_alike(sims, chance)


@pytest.mark.parametrize("seed", range(100, 104))
def test_a_run_restored_on_every_tick_is_the_uninterrupted_run(tmp_path, seed):
    chance = random.Random(seed)
    sims = both(tmp_path, random_agents.agent(chance), seed)
    restored = sims[seed % 2]
    for _ in range(20):
        restored.restore(json.loads(json.dumps(restored.snapshot())))
        step_alike(sims, chance)
