"""The walks of the manual, followed word for word in the real window."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from bt_ai.language.catalogue import scenarios
from support import walks
from support.window import open_window

pytestmark = pytest.mark.window


def run(*words, cwd):
    return subprocess.run([sys.executable, "-m", *words], cwd=cwd, capture_output=True, text=True)


def test_an_empty_folder_becomes_a_guard_who_patrols_and_chases(tmp_path):
    walk = walks.section("editor.md", "From an empty folder to a guard")
    verb, *arguments = walks.command(walk)
    with open_window(*arguments, verb=verb, cwd=tmp_path) as window:
        walks.follow(window, walk)
        if os.environ.get("BT_AI_RETAKE"):
            window.press("space", "Down", "Down", "e")
            walks.retake(window, "images/editor-text.png")
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        "guard.yaml",
        "heist.scenario.yaml",
        "thief.yaml",
    ]
    shown = re.search(r"(?s)```yaml\n(.*?)```", walk)[1]
    assert (tmp_path / "guard.yaml").read_text(encoding="utf-8") == shown
    checked = run("bt_ai", "check", ".", cwd=tmp_path)
    assert checked.returncode == 0 and "warning:" not in checked.stdout, checked.stdout


def test_a_planted_bug_is_found_mended_and_kept_mended(tmp_path):
    walk, tank = (
        walks.section("debugger.md", "Finding a bug and fixing it"),
        tmp_path / "game/tank.yaml",
    )
    shutil.copytree(scenarios()["ripoff"].parent, tank.parent)
    sound = tank.read_text(encoding="utf-8")
    number, old, new = re.search(r"(?s)On line (\d+).*?change `(.*?)` to\s`(.*?)`", walk).groups()
    lines = sound.split("\n")
    lines[int(number) - 1] = lines[int(number) - 1].replace(old, new)
    tank.write_text("\n".join(lines), encoding="utf-8")
    verb, *arguments = walks.command(walk)
    with open_window(*arguments, verb=verb, cwd=tmp_path) as window:
        walks.follow(window, walk)
    assert tank.read_text(encoding="utf-8") == sound
    assert "1 passed" in run("pytest", cwd=tmp_path).stdout
    tank.write_text("\n".join(lines), encoding="utf-8")
    assert "1 failed" in run("pytest", cwd=tmp_path).stdout
