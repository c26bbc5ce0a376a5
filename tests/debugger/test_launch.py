"""The command, and what it says where no window can open."""

import sys
from importlib.util import find_spec

import pytest
from click.testing import CliRunner
from PIL import Image

from bt_ai.cli.main import main
from support.window import display, run_debug

on_x11 = pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")


def debug(*arguments, screen=None):
    return CliRunner().invoke(main, ["debug", *arguments], env={"DISPLAY": screen})


@on_x11
def test_with_no_display_it_names_the_headless_command_and_exits_with_3():
    result = debug()
    assert result.exit_code == 3
    reason = "no display" if find_spec("dearpygui") else "Dear PyGui is not installed"
    assert reason in result.stderr and "bt-ai run ripoff" in result.stderr


def test_without_dear_pygui_it_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "dearpygui", None)
    result = debug()
    assert result.exit_code == 3
    assert "Dear PyGui is not installed" in result.stderr


def test_a_load_error_comes_before_any_word_of_the_display(tmp_path):
    (tmp_path / "bad.yaml").write_text("scenario: bad\nspwn: []\n", encoding="utf-8")
    result = debug(str(tmp_path / "bad.yaml"))
    assert result.exit_code == 1
    assert "bad.yaml:2:1: error" in result.stderr and "display" not in result.stderr


@on_x11
def test_leaves_can_be_named_on_the_command_line(tmp_path, monkeypatch):
    files = {
        "hops.py": "import bt_ai\n@bt_ai.action\ndef hop(agent): ...\n",
        "frog.yaml": "agent: frog\ntree: hop\n",
        "pond.yaml": "scenario: pond\nspawn: [{agent: frog.yaml}]\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert debug("pond.yaml").exit_code == 1
    assert debug("pond.yaml", "--leaves", "hops.py").exit_code == 3


@pytest.mark.parametrize("size", ["1280", "10x10", "wide x tall", "99999x720"])
def test_a_size_that_cannot_be_used_is_refused(size):
    result = debug("--size", size)
    assert result.exit_code == 2 and "1280x720" in result.stderr


def test_a_scenario_and_attach_exclude_each_other():
    result = debug("ripoff", "--attach", "1")
    assert result.exit_code == 2 and "give no scenario" in result.stderr


@pytest.mark.window
def test_a_display_with_no_opengl_is_reported_and_does_not_abort():
    with display((640, 400), "-extension", "GLX") as env:
        result = run_debug(env=env)
    assert result.returncode == 3
    assert "OpenGL" in result.stderr and "bt-ai run ripoff" in result.stderr


@pytest.mark.window
def test_a_screenshot_is_the_window_at_the_size_asked_for(tmp_path):
    with display((1000, 640)) as env:
        arguments = ("--ticks", 150, "--size", "1000x640", "--screenshot", "my shot.png")
        result = run_debug(*arguments, env=env, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert [path.name for path in tmp_path.iterdir()] == ["my shot.png"]
    with Image.open(tmp_path / "my shot.png") as picture:
        assert picture.size == (1000, 640)
        amber = sum(n for n, colour in picture.getcolors(10**6) if colour == (255, 194, 61))
    assert amber > 300, "a running branch is lit"
