"""`bt-ai mutate` and `bt-ai new`, in a folder outside the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bt_ai import LoadError
from bt_ai.language import catalogue
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case
from support.project import Project

TREE = """
    agent: a
    blackboard: {hp: 100}
    tree:
      selector:
        - {name: flee, while: hp < 30, idle: }
        - {name: patrol, idle: }
        - {name: unreachable, idle: }
"""
PATROL = "{test: patrols, tree: a.yaml, expect: {branch: patrol}}"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")
    return Project()


def own_files():
    paths = (path for path in Path().rglob("*") if "__pycache__" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}


def test_survivors_are_listed_by_line_and_no_file_is_touched(project):
    project.write("a.yaml", TREE)
    project.write("tests/test_a.yaml", PATROL)
    options = "-n 2 --bt-cov-lcov=a.lcov --junitxml=a.xml"
    project.write("pytest.ini", f"[pytest]\nfilterwarnings = error\naddopts = {options}")
    project.write(
        "tests/bt-ai.equivalent.yaml",
        """
        equivalent:
          a.yaml:
            drop unreachable: patrol never fails
            drop patrol: wrongly listed
        """,
    )
    before = own_files()
    assert project.run("mutate", exit_code=1).stdout.splitlines() == [
        "a.yaml:5: survived: drop flee",
        "a.yaml:5: survived: move 30 to 15 in 'while' of flee",
        "a.yaml:5: survived: move 30 to 60 in 'while' of flee",
        "a.yaml:5: survived: swap flee and patrol",
        "a.yaml:6: not equivalent: drop patrol "
        "(tests/test_a.yaml::patrols kills it; take it off the list)",
        "a.yaml:7: equivalent: drop unreachable (patrol never fails)",
        "9 mutants: 4 killed, 1 equivalent, 4 survived",
        "Add a test that fails for each survivor, or list it in bt-ai.equivalent.yaml.",
    ]
    assert own_files() == before


def test_a_tree_loaded_on_import_is_mutated_and_a_hang_is_cut_short(project):
    project.write("a.yaml", "agent: a\ntree: {check: tick != 0}")
    project.write(
        "test_a.py",
        """
        import time, bt_ai
        brain = bt_ai.load("a.yaml").brain()

        def test_it():
            while brain.tick().name != "SUCCESS":
                time.sleep(0.1)
        """,
    )
    (mutant,) = json.loads(project.run("mutate", "--json", "--timeout", "3").stdout)["mutants"]
    assert (mutant["mutant"], mutant["line"], mutant["fate"]) == ("negate check", 2, "timed out")


def test_a_users_module_named_like_one_of_pythons_breaks_nothing(project):
    project.write("a.yaml", "agent: a\ntree: {check: tick != 0}")
    project.write(
        "tests/test_a.py", "def test_it(bt): assert bt.tree('a.yaml').tick().name[0] == 'S'"
    )
    project.write("pytest.ini", "[pytest]")
    project.write("select.py", "raise SystemExit('this is not the real one')")
    done = subprocess.run([sys.executable, "-P", "-m", "bt_ai", "mutate"], capture_output=True)
    assert done.stdout.split() == b"1 mutants: 1 killed, 0 survived".split()


def test_a_test_that_needs_another_before_it_is_not_taken_for_a_killer(project):
    project.write("a.yaml", "agent: a\ntree: {check: tick != 0}")
    tests = (
        "ran = []\ndef test_a(): ran.append(1)\ndef test_b(bt): bt.tree('a.yaml').step(); ran[0]"
    )
    project.write("test_a.py", tests)
    assert "test_b fails with no mutant too" in project.run("mutate", exit_code=1).output


@pytest.mark.parametrize(
    ("test", "arguments", "error"),
    [
        (PATROL.replace("patrol}", "flee}"), [], "the tests must pass before any mutant"),
        (PATROL, ["--", "-k", "nothing"], "there are no tests"),
        (PATROL, ["b.yaml"], "there is no file or folder 'b.yaml'"),
        (PATROL, ["ripoff/tank.yaml"], "no test ticks a tree in"),
        (PATROL, [], 'equivalent.yaml:1:23: error: there is no mutant "drop fle". Did you mean'),
    ],
)
def test_what_would_make_the_result_meaningless_is_an_error(project, test, arguments, error):
    project.write("a.yaml", TREE)
    project.write("test_a.yaml", test)
    project.write("bt-ai.equivalent.yaml", "equivalent: {a.yaml: {drop fle: a reason}}")
    assert error in project.run("mutate", *arguments, exit_code=1).output


def test_a_new_project_checks_runs_is_covered_and_kills_its_mutants(project, monkeypatch):
    project.run("new", "my game")
    monkeypatch.chdir("my game")
    for path in Path().rglob("*.yaml"):
        schema = path.read_text(encoding="utf-8").splitlines()[0].partition("$schema=")[2]
        assert "tire" in (path.parent / schema).read_text(encoding="utf-8")
    project.run("check", "--strict", ".")
    project.run("run", "game.scenario.yaml", "--ticks", 60)
    subprocess.run([sys.executable, "-m", "pytest", "--bt-cov-fail-under=100"], check=True)
    assert project.run("mutate").stdout == "16 mutants: 16 killed, 0 survived\n"


def test_a_new_project_replaces_nothing(project):
    project.write("game/leaves.py", "mine")
    before = own_files()
    assert "already has leaves.py" in project.run("new", "game", exit_code=1).output
    assert own_files() == before


@pytest.mark.parametrize("name", catalogue.scenarios())
def test_a_copy_of_a_bundled_game_passes_its_test(project, name):
    project.run("new", "copy", "--from", name)
    cases = read_cases(Path("copy", "tests", f"test_{name}.yaml").resolve())
    assert cases
    harnesses = []
    run_case(cases[0], 0, "crowd", harnesses.append)
    assert all(Path(file).parent.name == "copy" for file in harnesses[0].run.spec.sources)


def test_a_bundled_name_means_the_projects_own_copy(project):
    project.run("new", "ripoff", "--from", "ripoff")
    path = project.write(
        "test_it.yaml", "{test: it, stage: ripoff, expect: {who: tank, branch: x}}"
    )
    with pytest.raises(LoadError, match=re.escape(f"{Path('ripoff/tank.yaml').resolve()} has no")):
        run_case(*read_cases(path.resolve()), 0, "py_trees", lambda harness: None)


def test_a_copy_of_a_game_that_ships_tests_has_them_and_they_run_on_the_copy(project):
    project.run("new", "copy", "--from", "heist")
    project.run("check", "copy/tests/test_heist.yaml")
    guard = Path("copy/guard.yaml")
    guard.write_text(guard.read_text("utf-8").replace("name: search", "name: seek"), "utf-8")
    assert "'search'" in project.run("check", "copy/tests/test_heist.yaml", exit_code=1).output
