import json
from pathlib import Path

import pytest
import yaml

import bt_ai
from support.scripted import Script, at

CASES = yaml.safe_load(Path(__file__).with_name("semantics.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("restoring", [False, True], ids=["straight", "restored each tick"])
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_a_tree_gives_its_stated_trace(case, restoring):
    script, flags = Script(case["results"]), case.get("flags", {})
    text = yaml.safe_dump(
        {"agent": "a", "blackboard": dict.fromkeys(flags, False), "tree": case["tree"]}
    )
    tree = bt_ai.loads(text, leaves=script.leaves)
    brain, lines, expected = tree.brain(), [], case["expect"]
    for _ in expected:
        if restoring:
            saved = json.loads(json.dumps(brain.snapshot()))
            brain.stop()
            brain = tree.brain()
            brain.restore(saved)
        script.next_tick()
        brain.blackboard.update({k: at(v, script.tick) == "T" for k, v in flags.items()})
        lines.append(script.line(brain.tick(0.1)))
    if restoring:  # a restored generator has not begun, so only the statuses and ticks compare
        lines, expected = ([line.split(" !")[0] for line in each] for each in (lines, expected))
    assert lines == expected
