"""A simulation drives its nodes by plain calls, which must do what py_trees' own `tick()` does."""

import json
import random
from contextlib import suppress

import py_trees
import pytest

import bt_ai
from bt_ai.runtime.instance import TreeInstance
from bt_ai.simulation import py_trees_engine
from bt_ai.simulation.simulation import run_of
from support import random_agents, random_queries
from support.random_trees import SCENARIO, lucky, nudge
from support.worlds import simulate

SOAKED = [pytest.param(seed, marks=pytest.mark.soak) for seed in range(100, 500)]


@bt_ai.action
def dither(agent):
    try:
        while agent.random() < 0.7:
            yield
        if agent.random() < 0.1:
            raise ValueError("stumbled")
        return agent.random() < 0.5
    finally:
        with suppress(bt_ai.UsageError):  # as when it is collected after the test
            agent.order("seek", (5, 5))  # which must be dropped if this is an interruption


def ticks_of(folder, seed):
    """All that can be seen of each tick of a random agent's run, through a restore."""
    sim = simulate(
        folder,
        {"dot": random_agents.text(random_agents.agent(random.Random(seed)))},
        SCENARIO,
        spawn=json.dumps([{"agent": "dot.yaml", "count": 3}, {"kind": "lamp"}]),
        seed=seed,
        leaves=[lucky, dither, nudge, *random_queries.LEAVES],
    )
    ticks = []
    for tick in range(20):
        try:
            sim.restore(sim.snapshot()) if tick == 12 else sim.step()
        except bt_ai.TickError as error:
            ticks.append(str(error))
        dots = run_of(sim).groups["dot"]
        traces = [(trace.steps, repr(trace.seen)) for trace in dots.engine.traces(dots.ids)]
        ticks.append((sim.digest(), traces, len(sim.events)))
    return ticks


@pytest.mark.filterwarnings("ignore:.*messages")
@pytest.mark.parametrize("seed", [*range(8), *SOAKED])
def test_a_random_agent_runs_as_it_does_by_py_trees_own_ticks(tmp_path, monkeypatch, seed):
    by_plain_calls = ticks_of(tmp_path, seed)
    monkeypatch.setattr(py_trees_engine, "SimulatedInstance", TreeInstance)
    assert by_plain_calls == ticks_of(tmp_path, seed)


def test_a_users_behaviour_sees_the_statuses_that_py_trees_would_give(tmp_path):
    seen = []

    class Look(py_trees.behaviour.Behaviour):
        def update(self):
            seen.append([child.status.name for child in self.parent.parent.children])
            return bt_ai.Status.RUNNING

    tree = "tree: {selector: [{if: tick < 0, idle: }, Look]}"
    simulate(tmp_path, {"a": tree}, leaves=[Look]).step(2)
    assert seen[-1] == ["FAILURE", "RUNNING"]
