"""Stored snapshots with states, messages and private keys. They are never written again."""

import json
from pathlib import Path

import pytest

import bt_ai
from support.worlds import simulate

BELL = """
blackboard: {heard: []}
subtrees:
  toll:
    blackboard: {n: 0}
    tree:
      for_each: [10, 20, 30]
      as: pitch
      do:
        sequence:
          - set: {n: n + 1}
          - send: {message: ring, to: self, value: pitch + n, after: 3 ticks}
          - wait: 1 ticks
tree:
  states:
    - {name: ringing, toll: , next: [{to: listening, result: success}]}
    - {name: listening, on: ring, set: {heard: "append(heard, message.value)"}}
"""


def sample(name):
    return json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_a_simulations_goes_on_with_its_mail_its_inbox_and_its_loop(tmp_path, engine):
    sim = simulate(tmp_path, {"bell": BELL}, engine=engine)
    sim.restore(sample("simulation-v2.json"))
    sim.step(8)
    assert (sim.tick, sim.entity(1).blackboard["heard"]) == (12, [11, 22, 33])


def test_a_brains_does_too():
    brain = bt_ai.loads("agent: bell" + BELL).brain()
    brain.restore(sample("brain-v2.json"))
    for _ in range(8):
        brain.tick(0.1)
    assert (brain.ticks, brain.blackboard["heard"]) == (12, [11, 22, 33])
