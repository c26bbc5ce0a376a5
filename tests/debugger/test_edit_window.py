"""`bt-ai edit` in the real window: its keys, and the gestures that must lose no work."""

import pytest

from support.window import open_window

pytestmark = pytest.mark.window

GUARD = """\
agent: guard
uses: [steering]
params: {sight: 50}
tree:
  selector:
    # when near
    - name: chase
      while: sight < 9
      seek: (9, 9)
    - name: roam
      wander:
"""
YARD = """\
scenario: yard
world: {size: [400, 300]}
obstacles: [{at: [250, 150], radius: 80}]
spawn: [{agent: guard.yaml, at: [60, 60]}]
"""


@pytest.fixture
def guard(tmp_path):
    (tmp_path / "yard.yaml").write_text(YARD, encoding="utf-8")
    (tmp_path / "guard.yaml").write_text(GUARD, encoding="utf-8")
    return tmp_path / "guard.yaml"


def test_the_keys_edit_the_chosen_node_and_no_gesture_loses_work(guard):
    def becomes(text):
        window.until(lambda: guard.read_text(encoding="utf-8") == text, text)

    lines = GUARD.splitlines(keepends=True)
    head, chase, roam = ("".join(part) for part in (lines[:5], lines[5:9], lines[9:]))
    with open_window("guard.yaml", "--node", "chase", verb="edit", cwd=guard.parent) as window:
        window.press("ctrl+v")
        window.wait_for("The clipboard is empty")
        for chord, text in {
            "alt+Down": head + roam + chase,
            "ctrl+d": head + roam + chase + chase,
            "Delete": head + roam + chase,
            "alt+Up": GUARD,
            "ctrl+z": head + roam + chase,
            "ctrl+y": GUARD,
            "ctrl+x": head + roam,
            "ctrl+v": head + roam + chase,
        }.items():
            window.press(chord)
            becomes(text)
        assert window.state["selected"] in window.state["entities"], "Delete removed no agent"
        window.press("alt+Up")
        window.click(window.beside("if"))
        window.type("sihgt > 1", enter=False)
        window.wait_for("Did you mean 'sight'?")
        window.type("sight > 1", enter=False)
        window.click("roam", under="TREE")
        becomes(GUARD.replace("      seek", "      if: sight > 1\n      seek"))
        window.press("ctrl+z")
        window.click("roam", under="TREE")
        window.press("e")
        window.press("Next", "Up", "Up", "End")
        window.keys(" them")
        window.press("Escape")
        window.wait_for("is not saved")
        window.ask_to_close()
        window.wait_for("what you typed in guard.yaml")
        window.click("Cancel")
        window.press("e")
        window.wait_for("them", under="TEXT")
        assert window.faults() == []
        window.press("ctrl+s")
        becomes(GUARD.replace("roam", "roam them"))
        window.press("Escape", "Right", "Right", "Left")
        obstacle = next(name for name in window.state["entities"] if "obstacle" in name)
        window.drag(window.at(250, 150), window.at(200, 100))
        assert window.entity(obstacle)["position"] == [250, 150]
        window.press("End")
        window.wait_for("Paused at tick 2")
        assert window.state["selected"].startswith("guard")
        window.ask_to_close()
        assert window.wait_for_exit() == 0


@pytest.mark.parametrize("size", [(1280, 720), pytest.param((1920, 1080), marks=pytest.mark.soak)])
def test_no_text_is_cut_off_or_overlaps_in_any_page_of_the_editor(size, tmp_path):
    with open_window("ripoff", "--node", "arrive", verb="edit", size=size, cwd=tmp_path) as window:
        for tab in ("Agent", "Level", "Agents", "All", "Node", "Add…"):
            window.click(tab)
            assert window.faults() == [], tab


def test_a_broken_file_opens_as_text_and_then_a_new_leaf_asks_for_its_argument(guard):
    guard.write_text(GUARD.replace("wander:", "ander:"), encoding="utf-8")
    with open_window("yard.yaml", verb="edit", cwd=guard.parent) as window:
        window.wait_for("Did you mean 'wander'")
        window.press("w")
        window.press("ctrl+s")
        window.wait_for("1 agent")
        assert guard.read_text(encoding="utf-8") == GUARD
        window.press("Escape")
        window.press("a")
        window.type("flee")
        window.wait_for("needs its argument")
        window.type("(5, 5)")
        window.until(lambda: "flee: (5, 5)" in guard.read_text(encoding="utf-8"), "the target")
