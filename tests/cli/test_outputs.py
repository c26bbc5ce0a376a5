"""No command's output takes the place of a file of another sort."""

import shlex
from pathlib import Path

import pytest

from bt_ai.shell import command_line
from support.project import project  # noqa: F401 - a fixture

AGENT = "agent: a\ntree: {selector: [idle]}\n"
SWEEP = "sweep s.yaml --seeds 1 --ticks 1 --jobs 1"
COMMANDS = {
    "schema -o": "out.json",
    "run s.yaml --ticks 1 --gif": "out.gif",
    "run s.yaml --ticks 1 --record": "out.btr",
    f"{SWEEP} --csv": "out.csv",
    f"{SWEEP} --plot": "out.png",
    **{f"show s.yaml --format {form} -o": "out" for form in ("text", "dot", "mermaid", "svg")},
}


@pytest.fixture
def game(project):  # noqa: F811
    project.write("a.yaml", AGENT)
    project.write("s.yaml", "scenario: s\nspawn: [{agent: a.yaml}]")
    return project


@pytest.mark.parametrize(("command", "name"), COMMANDS.items())
def test_an_output_replaces_its_own_sort_but_no_other_whatever_its_name(game, command, name):
    output = game.write(name, AGENT)
    assert "would be overwritten" in game.run(*command.split(), name, exit_code=1).stderr
    assert output.read_text(encoding="utf-8") == AGENT
    output.write_bytes(b"")
    game.run(*command.split(), name)
    first = output.stat().st_ino
    game.run(*command.split(), name)
    assert output.stat().st_size and output.stat().st_ino != first


def test_an_input_is_safe_behind_a_link(game):
    Path("out.gif").symlink_to("a.yaml")
    game.run("run", "s.yaml", "--ticks", "1", "--gif", "out.gif", exit_code=1)
    assert Path("a.yaml").read_text(encoding="utf-8") == AGENT


def test_python_is_allowed_unless_it_is_refused(game):
    game.write("a.yaml", "agent: a\nuses: [./own.py]\ntree: idle")
    game.write("own.py", "")
    game.run("check", "a.yaml")
    assert "own.py" in game.run("check", "a.yaml", "--no-python", exit_code=1).output


def test_a_warning_on_line_100_keeps_its_position(game):
    game.write("a.yaml", "agent: a\nuses: [steering]" + "\n" * 98 + "tree: {seek: nearest(ghost)}")
    assert "a.yaml:100:" in game.run("run", "s.yaml", "--ticks", "1").stderr


def test_a_command_to_copy_is_quoted_for_the_shell_at_hand():
    words = ["bt-ai", "my game\\", "a.b=[1,2]", "hp>3", 'say "x"', "C:\\ai\\a.yaml", ""]
    assert shlex.split(command_line(words, windows=False)) == words
    assert command_line(words, windows=True) == (
        'bt-ai "my game\\\\" "a.b=[1,2]" "hp>3" "say ""x""" C:\\ai\\a.yaml ""'
    )


def test_a_branch_that_ran_is_not_reported_as_never(game):
    game.write("a.yaml", "agent: a\ntree: {sequence: [{emit: bang}, {wait: 1s}, idle]}")
    printed = " ".join(game.run("run", "s.yaml", "--ticks", "5").stdout.split())
    assert "a emit 0.0% wait 100.0%" in printed and printed.endswith("idle never")
