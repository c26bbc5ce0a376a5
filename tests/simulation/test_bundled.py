"""What holds for every bundled scenario."""

import json
import os
import random
import subprocess
import sys

import pytest

import bt_ai
from bt_ai.language import catalogue
from bt_ai.simulation.simulation import run_of

NAMES = "ripoff tailgunner boids force_field follow_leader central_force fish berzerk hive ants"
NAMES += " heist squad boss"
EVERY = pytest.mark.parametrize("name", NAMES.split())
LENGTHS = pytest.mark.parametrize("ticks", [150, pytest.param(1500, marks=pytest.mark.soak)])


def test_these_are_all_the_bundled_scenarios():
    assert sorted(catalogue.scenarios()) == sorted(NAMES.split())


@pytest.mark.parametrize("left_out", ["hive", "combat"])
def test_any_two_bundled_packs_but_hive_and_combat_can_be_used_together(left_out):
    packs = [name for name in catalogue.pack_names() if name != left_out]
    tree = bt_ai.loads(f"agent: a\nuses: {packs}\ntree: idle")
    assert tree.name == "a"


@EVERY
@LENGTHS
def test_both_engines_agree_on_every_tick_in_any_agent_order(name, ticks):
    reference, crowd = (
        bt_ai.Simulation.load(name, seed=3, engine=e) for e in ("py_trees", "crowd")
    )
    for group in run_of(reference).groups.values():
        group.engine.reorder = random.Random(0).shuffle
    for _ in range(ticks):
        reference.step()
        crowd.step()
        assert reference.digest() == crowd.digest(), f"tick {crowd.tick}"
    assert reference.events == crowd.events


@EVERY
@LENGTHS
def test_a_snapshot_resumes_exactly_on_the_other_engine_and_from_a_later_tick(name, ticks):
    first, second = bt_ai.Simulation.load(name, seed=4, engine="crowd"), bt_ai.Simulation.load(name)
    first.step(ticks)
    saved = json.loads(json.dumps(first.snapshot(), allow_nan=False))
    first.step(ticks // 3)
    expected = (first.digest(), first.metrics, first.events)
    for sim in (second, first):
        sim.restore(saved)
        sim.step(ticks // 3)
        assert (sim.digest(), sim.metrics, sim.events) == expected


def test_a_seed_gives_the_same_digest_in_another_process():
    command = [
        sys.executable,
        "-m",
        "bt_ai",
        "run",
        "ripoff",
        "--seed",
        "9",
        "--ticks",
        "600",
        "--json",
    ]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "123"})
    digests = []
    for seed in (9, 10):
        sim = bt_ai.Simulation.load("ripoff", seed=seed)
        sim.step(600)
        digests.append(sim.digest())
    assert digests[0] == json.loads(printed)["digest"] != digests[1]
