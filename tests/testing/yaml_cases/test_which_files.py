"""pytest and `bt-ai check` take the same YAML files as tests, and leave other tools' alone."""

import json

import pytest

from bt_ai.authoring.case_files import is_test_file
from bt_ai.authoring.file_kinds import find_files, kind_of
from support.outside import GUARD

pytest_plugins = ["pytester"]

OURS = [
    "test: it\ntree: guard.yaml\nexpect: hp > 0",
    "tree: guard.yaml\ntests:\n- {test: it, expect: hp > 0}",
    json.dumps({"test": "it", "tree": "guard.yaml", "golden": True}),
    "  TEST: it\n  Stage:  # the agents\n    - 'guard.yaml'\n  Expect: true",
    "test: it\nstage: |\n  scenario: s\n  spawn: [{kind: x}]\nexpect: count(x)",
    "test: a slip in a key\nstgae: ripoff\nexpect: count(tank)",
    "test: a slip in a name\nstage: ripof\nexpect: count(tank)",
    "test: a slip in a file\ntree: gaurd.yaml\nexpect: hp > 0",
    "test: nothing is named\nexpect: {branch: flee}",
    "test: broken\ntree: guard.yaml\n  expect: [",
]
OTHERS = [
    'tests:\n  - input: "1+1"\n    expect: 2',
    "tests:\n  - {test: add, input: 1+1, tree: (+ 1 1), expect: 2}",
    "test: deploy\ntree: src\nexpect: 200",
    "test:\n  stage: test\n  when: always\n  only: {branches: [main]}",
    "tests: [a, b]\nstage: production",
]


@pytest.mark.parametrize("text", OURS + OTHERS)
def test_both_tell_our_tests_from_other_tools_files(tmp_path, text):
    (tmp_path / "guard.yaml").write_text(GUARD, encoding="utf-8")
    path = tmp_path / "test_it.yaml"
    path.write_text(text, encoding="utf-8")
    assert is_test_file(path) == (path in find_files([tmp_path])) == (text in OURS)
    assert text in OTHERS or kind_of(path) == "test"


def test_a_project_that_does_not_use_bt_ai_runs_as_without_it(outside):
    for number, text in enumerate(OTHERS):
        outside.write(f"test_{number}.yaml", text)
    outside.write("test_sum.py", "def test_sum(): assert 1 + 1 == 2")
    outside.pytest(passed=1)


def test_no_text_of_a_test_can_drive_the_terminal(outside):
    outside.write("bad.py", "import bt_ai\n@bt_ai.sense\ndef bad(agent, x: str): raise OSError(x)")
    text = r"""
        tree: guard.yaml
        leaves: bad.py
        tests:
          - {test: "a\e]0;x\a\0\nb", expect: tick == 9}
          - {test: other, expect: "bad('\e]0;x')"}
    """
    outside.write("test_it.yaml", text)
    printed = outside.pytest("-v", "--color=no", failed=2).stdout.str()
    assert "a?]0;x?? b" in printed and "\x1b" not in printed
