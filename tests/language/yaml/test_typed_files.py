from pathlib import Path

import pytest
import yaml

import bt_ai

CASES = yaml.safe_load(Path(__file__).with_name("typed-files.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", [c for c in CASES if "gives" in c], ids=lambda c: c["name"])
def test_a_typed_file_means_what_its_author_meant(case):
    brain = bt_ai.loads(case["text"]).brain()
    brain.tick(0.1)
    assert brain.blackboard == case["gives"]


@pytest.mark.parametrize("case", [c for c in CASES if "error" in c], ids=lambda c: c["name"])
def test_a_slip_gets_one_located_message_with_the_fix(case):
    with pytest.raises(bt_ai.LoadError) as raised:
        bt_ai.loads(case["text"])
    (fault,) = raised.value.diagnostics
    assert fault.at.line == case["error"]["line"]
    assert any(word in f"{fault.message} {fault.fix}" for word in case["error"]["mentions"])
