"""The real debugger, with real clicks, attached from one process to a program in another."""

from pathlib import Path

import pytest

from bt_ai.link import tokens
from support.link import port_of, program
from support.window import open_window, run_debug

pytestmark = pytest.mark.window
HERE = Path(__file__).parent


def test_a_handwritten_tree_is_stepped_halted_and_explained_and_outlives_its_debugger():
    with program(HERE / "robot.py") as robot, open_window("--attach", port_of(robot)) as window:
        window.wait_for("Paused at tick 1")
        window.click("Step ▸")
        window.wait_for('"98% left"')
        window.click("find dock", under="TREE", button=3)
        window.click("entry")
        window.press("space")
        window.wait_for("Paused at tick 12")
        assert window.wait_for("Run on from here").is_grey
        window.kill()
        assert [int(robot.stdout.readline()) for _ in range(20)] == list(range(1, 21))


def test_the_example_game_is_shown_with_its_world_and_its_debugger_outlives_it(tmp_path):
    play = HERE.parents[1] / "examples/stealth/play.py"
    with program(play, cwd=tmp_path) as game, open_window("--attach", port_of(game)) as window:
        window.press("space")
        window.wait_for("Paused at tick")
        window.click(window.entity("guard 2")["at"])
        window.wait_for("guard 2", under="TREE")
        window.wait_for("no alarm had come")
        window.click("Step ▸")
        game.kill()
        window.wait_for("The game has gone")
        last = window.state["tick"]
        window.click("◂ Back")
        window.until(lambda: window.state["tick"] < last)


def test_the_command_says_when_its_token_is_refused(host):
    port = host([], lambda: None, hold=False).link.port
    tokens.path_of(port).write_text("wrong", encoding="ascii")
    result = run_debug("--attach", port, env=None)
    assert result.returncode == 1
    assert result.stderr == f"error: cannot attach to port {port}: it refused the token\n"
