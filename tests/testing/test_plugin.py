"""The plugin from outside: what a user's own pytest run collects, prints and writes."""

import re
import shlex
import subprocess
import sys

import pytest

from support.project import Project

pytest_plugins = ["pytester"]

FAILING = """
    def test_fight(bt):
        guard = bt.tree("guard.yaml", blackboard={"alarm": True})
        guard.step()
        guard.blackboard["hp"] = 10
        guard.step()
        %s
"""


def recording_in(printed):
    file, tick, agent = re.search(
        r"bt-ai debug (\S+) --ticks (\d+) --agent (\d+)", printed
    ).groups()
    return Project().run("why", *shlex.split(file), "--tick", tick, "--agent", agent).output


def test_loading_the_plugin_imports_nothing_heavy():
    code = "import sys, bt_ai.testing.plugin; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "py_trees", "yaml", "dearpygui", "rich"} & set(modules)


def test_checking_and_saving_tests_need_neither_pytest_nor_a_gui():
    code = "import sys, bt_ai.testing.yaml_cases.from_run; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pytest", "dearpygui"} & set(modules)


@pytest.mark.parametrize("line", ['guard.expect(branch="fight")', 'assert guard.branch == "fight"'])
def test_a_failure_shows_the_tree_the_changes_why_and_a_recording(outside, line):
    outside.write("tests/test_it.py", FAILING % line)
    printed = outside.printed(failed=1)
    assert "flee RUNNING guard.yaml:5 fight INTERRUPTED guard.yaml:8 emit shout -" in printed
    assert "fight was interrupted: flee ran first" in printed
    assert "Last changes of branch: tick 1: fight tick 2: flee" in printed
    assert "--ticks 2 --agent 1" in printed
    assert "hp was 10, below 30" in recording_in(printed)
    assert "assertions.py" not in printed


def test_a_failure_on_a_stage_is_about_the_actor_that_failed(outside):
    outside.write(
        "test_it.py",
        """
        def test_it(bt):
            stage = bt.stage("ripoff/tank.yaml")
            stage.spawn("tank", (100, 100))
            stage.spawn("tank", (500, 500)).eventually(branch="avoid", within="5 ticks")
        """,
    )
    printed = outside.printed(failed=1)
    assert "tank 2 at tick 5 (0.0833 s): expected branch 'avoid' within 0.0833 s, but" in printed
    assert "tank 1 at" not in printed
    assert "avoid did not run: distance(nearest(tank)" in recording_in(printed)


def test_a_leaf_that_raises_is_explained_too(outside):
    outside.write(
        "test_it.py",
        """
        def test_it(bt):
            bt.tree("agent: a\\ntree: {selector: [boom]}", stubs={"boom": lambda _: 1 / 0}).step()
        """,
    )
    printed = outside.printed(failed=1)
    assert "boom raised ZeroDivisionError" in printed
    assert "ZeroDivisionError" in recording_in(printed)


def test_a_recording_that_cannot_be_saved_does_not_hide_the_failure(outside):
    outside.write(".bt-ai", "in the way")
    outside.write("test_it.py", FAILING % "assert False")
    assert "The recording could not be saved" in outside.printed(failed=1)


def test_passing_tests_write_nothing(outside):
    outside.write("test_it.py", FAILING % 'guard.expect(branch="flee")')
    outside.pytest(passed=1)
    assert not (outside.path / ".bt-ai").exists()


def test_an_invariant_that_no_tick_followed_fails_the_test(outside):
    outside.write("test_it.py", FAILING % 'guard.never(branch="patrol")')
    assert "no tick followed, to check: never branch 'patrol'" in outside.printed(failed=1)


def test_the_failing_seed_is_named_and_can_be_run_alone(outside):
    outside.write(
        "test_it.py",
        """
        import pytest

        @pytest.mark.seeds(8)
        def test_it(bt):
            coin = bt.tree("agent: coin\\ntree: {random: [{name: heads, idle: }, idle]}")
            coin.always(branch="heads", during="1 tick")

        @pytest.mark.seeds([3, 70])
        def test_listed(bt):
            assert bt.seed in (3, 70)
        """,
    )
    printed = outside.printed()
    seeds = re.findall(r"_ test_it\[seed=(\d)\] _", printed)
    assert 0 < len(seeds) < 8 and f"{10 - len(seeds)} passed" in printed
    assert f"Seed {seeds[-1]}." in outside.printed(
        f"test_it.py::test_it[seed={seeds[-1]}]", failed=1
    )


def test_no_seeds_at_all_is_an_error_and_not_a_skip(outside):
    outside.write("test_it.py", "import pytest\n@pytest.mark.seeds(0)\ndef test_it(bt): pass")
    assert "write seeds(20) for twenty seeds" in outside.printed(errors=1)


def test_a_flag_puts_every_stage_on_the_crowd_engine(outside):
    outside.write(
        "test_it.py",
        """
        from bt_ai.simulation.simulation import run_of

        def test_it(bt):
            assert run_of(bt.stage("guard.yaml")).engine == "crowd"
        """,
    )
    outside.pytest("--bt-engine=crowd", passed=1)


def test_a_golden_trace_is_written_by_a_flag_and_shows_the_first_difference(outside):
    outside.write("test_it.py", FAILING % "guard.step(5); guard.expect_golden()")
    golden = outside.path / "golden" / "test_it.test_fight.txt"
    assert "Write it with --bt-update-golden" in outside.printed(failed=1)
    outside.pytest("--bt-update-golden", passed=1)
    kept = "# bt-ai golden trace, version 1\ntick 1: guard > fight\ntick 2: guard > flee\n"
    assert golden.read_text(encoding="utf-8") == kept
    golden.write_bytes(kept.replace("\n", "\r\n").encode())
    outside.pytest(passed=1)

    golden.write_text(kept.replace("tick 2", "tick 3"), encoding="utf-8")
    printed = outside.printed(failed=1)
    assert "golden/test_it.test_fight.txt:3: the run first differs" in printed
    assert "expected tick 3: guard > flee E found tick 2: guard > flee" in printed
    assert "--ticks 2 --agent 1" in printed
    assert "tick 3" in golden.read_text(encoding="utf-8")


def test_updating_never_replaces_a_file_that_is_no_golden_trace(outside):
    outside.write("test_it.py", FAILING % "guard.expect_golden('notes')")
    notes = outside.write("golden/notes.txt", "my own")
    assert "does not start with" in outside.printed("--bt-update-golden", failed=1)
    assert notes.read_text(encoding="utf-8") == "my own"
