"""The stated traces of new-nodes.yaml, on a lone Brain and on both engines."""

import json
from pathlib import Path

import pytest
import yaml

import bt_ai
from bt_ai.simulation.simulation import run_of
from support.scripted import Script, at
from support.worlds import simulate


class _Loader(yaml.SafeLoader):
    """Reads the key `on` as the word, as our own reader does."""


_Loader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda loader, node: {"true": True, "false": False}.get(node.value, node.value),
)
CASES = yaml.load(Path(__file__).with_name("new-nodes.yaml").read_text(encoding="utf-8"), _Loader)


def agent_of(case):
    more = case.get("agent", {})
    blackboard = dict.fromkeys(case.get("flags", {}), False) | more.get("blackboard", {})
    parts = more | {"blackboard": blackboard, "tree": case["tree"]}
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in parts.items())


class Lone:
    def __init__(self, case, leaves, folder):
        self.agent = bt_ai.loads("agent: a\n" + agent_of(case), leaves=leaves).brain()

    def tick(self):
        return self.agent.tick(0.1)

    def restore(self):
        self.agent.restore(json.loads(json.dumps(self.agent.snapshot())))


class Simulated:
    def __init__(self, case, leaves, folder, engine):
        options = {"spawn": "[{agent: a.yaml}]", "leaves": leaves, "engine": engine}
        self.sim = simulate(folder, {"a": agent_of(case)}, **options)

    @property
    def agent(self):
        return self.sim.entity(1)

    def tick(self):
        self.sim.step()
        result = run_of(self.sim).groups["a"].engine.trace(1).results[0]
        return (bt_ai.Status.RUNNING, bt_ai.Status.SUCCESS, bt_ai.Status.FAILURE)[result]

    def restore(self):
        self.sim.restore(json.loads(json.dumps(self.sim.snapshot())))


@pytest.mark.parametrize("restoring", [False, True], ids=["straight", "restored each tick"])
@pytest.mark.parametrize("engine", ["brain", "py_trees", "crowd"])
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_a_tree_gives_its_stated_trace(tmp_path, case, engine, restoring):
    script, board, expected = Script(case["results"]), case.get("board", {}), case["expect"]
    given = (case, script.leaves, tmp_path)
    game = Lone(*given) if engine == "brain" else Simulated(*given, engine)
    lines, values = [], {key: [] for key in board}
    for tick in range(1, len(expected) + 1):
        for name, value in case.get("sends", {}).get(tick, ()):
            game.agent.send(name, value)
        if restoring:
            game.restore()
        script.next_tick()
        if case.get("ordered"):
            script.keep_order()
        flags = case.get("flags", {}).items()
        game.agent.blackboard.update({key: at(text, tick) == "T" for key, text in flags})
        lines.append(script.line(game.tick()))
        for key in board:
            values[key].append(game.agent.blackboard[key])
    if restoring:  # a restored generator has not begun, so it is not seen to be interrupted
        lines, expected = (
            [[word for word in line.split() if word[0] != "!"] for line in each]
            for each in (lines, expected)
        )
    assert (lines, values) == (expected, board)
