"""The real window, driven with real mouse and keys. Windows are slow, so each test does much."""

import math
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from bt_ai import Simulation
from bt_ai.debugger.widgets import theme
from bt_ai.language.catalogue import scenarios
from bt_ai.render.strokes import BRANCH_COLOURS
from support.big_tree import write_big_scenario
from support.window import open_window

pytestmark = pytest.mark.window

SENTRY = """\
agent: sentry
doc: Сторож at the café
uses: [steering, ./faults.py]
params:
  limit: 50   # above this it runs
blackboard: {fear: 0, glitch: false}
tree:
  selector:
    - name: panic
      while: fear > limit
      seek: (20, 20)
    - name: "rest ## here"
      sequence:
        - fragile: glitch
        - wait: 10 ticks
        - emit: yawn
"""
FAULTS = """\
import bt_ai

@bt_ai.action
def fragile(agent, breaks: bool = False):
    return 1 / (not breaks) > 0
"""
POST = """\
scenario: post
world: {size: [400, 300]}
spawn: [{agent: sentry.yaml, at: [[100, 150], [300, 150]]}]
"""


@pytest.fixture
def post(tmp_path):
    for name, text in {"sentry.yaml": SENTRY, "faults.py": FAULTS, "post.yaml": POST}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def paused_at(window):
    return int(re.search(r"tick (\d+)", window.wait_for("Paused at tick").text)[1])


def test_it_opens_on_rip_off_running_with_a_tank_selected_and_a_player_can_be_played():
    with open_window() as window:
        window.wait_for("Running tick")
        window.wait_for("grab nearby canister", under="TREE")
        player = next(label for label in window.state["entities"] if label.startswith("player"))
        window.click("Play 1")
        window.wait_for(f"You are {player}")

        def position():
            return window.state["entities"][player]["position"]

        def is_still():
            before, tick = position(), window.state["tick"]
            window.until(lambda: window.state["tick"] > tick + 5)
            return position() == before

        window.until(is_still, "a player who waits for keys")
        start = position()
        with window.holding("Up"):
            window.until(lambda: math.dist(position(), start) > 20, "the player's drive")
        assert window.matching("Running tick"), "an arrow steers, and does not step"
        window.press("1", "space")
        assert paused_at(window) > 0


@pytest.mark.soak
def test_a_click_and_1_take_the_queen_whose_fire_key_rallies_the_hive():
    with open_window("hive", "--ticks", 400) as window:
        paused_at(window)
        x, y = window.entity("queen 1")["position"]
        window.click(window.at(x, y - 6))
        window.wait_for("queen 1", under="TREE")
        window.press("1")
        window.wait_for("You are queen 1")
        with window.holding("Left"):
            window.until(lambda: window.entity("queen 1")["position"][0] < x - 10, "her walk")
        assert not window.matching("rally:", under="WORLD")
        with window.holding("Return"):
            window.wait_for("rally:", under="WORLD")


def test_select_step_scrub_and_why_agree_with_the_simulation():
    sim = Simulation.load("ripoff")
    sim.step(200)
    tank = sim.entities("tank")[-1]
    with open_window("ripoff", "--ticks", 200) as window:
        assert paused_at(window) == 200
        label = next(name for name in window.state["entities"] if name.endswith(f" {tank.id}"))
        assert window.state["selected"] != label
        window.click(window.entity(label)["at"])
        window.wait_for(label, under="TREE")
        window.click("attack", under="TREE")
        window.wait_for(tank.why("attack"))
        assert window.faults() == []
        window.click("Step ▸")
        window.wait_for("Paused at tick 201")
        window.press("Left", "Left")
        window.wait_for("Paused at tick 199")
        window.click("◂ Node")
        window.wait_for(", node ")
        ruler = window.wait_for("100", under="TIMELINE").box
        window.drag((ruler.x + 90, ruler.y + 60), (ruler.x - 2, ruler.y + 60))
        tick = paused_at(window)
        assert abs(tick - 100) <= 2
        past = Simulation.load("ripoff")
        past.step(tick)
        window.click("attack", under="TREE")
        window.wait_for(past.entity(tank.id).why("attack"))
        assert window.entity(label)["position"] == pytest.approx(
            past.entity(tank.id).position, abs=0.1
        )


def test_breakpoints_forcing_and_a_leafs_exception(post):
    with open_window("post.yaml", "--ticks", 2, cwd=post) as window:
        window.wait_for("rest ## here", under="TREE")
        window.click("emit", under="TREE", button=3)
        window.click("entry")
        window.press("space")
        window.wait_for("Paused at tick 11")
        window.click("Breaks")
        window.click("×")
        window.click("break when an expression holds")
        window.type("tick == 30")
        window.click("▶ Run")
        window.wait_for("Paused at tick 30")
        window.click("Why")
        window.click("wait", under="TREE", button=3)
        window.click("force failure")
        window.press("Right")
        window.wait_for("wait failed: its result is forced")
        window.click("Values")
        window.click(window.beside("glitch"))
        window.type("true")
        window.press("space")
        assert "faults.py" in window.wait_for("Traceback").text
        window.wait_for("Raised at faults.py:5, in fragile: return 1 / (not breaks) > 0")
        window.wait_for("raised", under="TREE")
        assert paused_at(window) == 32


def test_the_past_can_be_edited_and_run_on_from(post):
    with open_window("post.yaml", "--ticks", 60, cwd=post) as window:
        window.press("Home", "Right", "Right")
        window.wait_for("Paused at tick 2")
        window.click(window.beside("fear"))
        window.type("99")
        window.press("Right")
        window.wait_for("is running: fear was 99, above limit 50")
        window.press("End")
        assert paused_at(window) == 3
        x, y = window.entity("sentry 2")["at"]
        window.drag((x, y), (x, y + 60))
        window.until(lambda: window.entity("sentry 2")["at"][1] == pytest.approx(y + 60, abs=2))
        window.click((x, y - 60), button=3)
        window.click("Spawn sentry here")
        window.click(window.entity("sentry 3")["at"])
        window.press("Delete")
        window.until(lambda: "sentry 3" not in window.state["entities"])
        window.click("Values")
        window.click(window.entity("sentry 1")["at"])
        window.click("watch an expression")
        window.type("fear + 1")
        window.wait_for("fear + 1 = 100")
        window.wait_for("fear + 1", under="TIMELINE")
        assert window.faults() == []


def test_reloads_good_and_broken_and_a_saved_param(post):
    agent = post / "sentry.yaml"
    with open_window("post.yaml", "--ticks", 5, cwd=post) as window:
        agent.write_text(SENTRY.replace("name: panic", "name: bolt"), encoding="utf-8")
        window.wait_for("bolt", under="TREE")
        agent.write_text(SENTRY.replace("fear > limit", "feer > limit"), encoding="utf-8")
        window.wait_for("feer", under="Source")
        assert window.matching("bolt", under="TREE"), "the old tree stays"
        window.double_click(window.matching("> limit", under="Source")[-1].box.centre)
        window.type("while: fear > limit")
        window.wait_for("panic", under="TREE")
        assert agent.read_text(encoding="utf-8") == SENTRY
        window.press("e")
        window.keys("#")
        agent.write_text(SENTRY.replace("name: panic", "name: newer"), encoding="utf-8")
        window.wait_for("newer", under="TREE")  # or the reload's notice could replace the refusal
        window.press("ctrl+s")
        window.wait_for("nothing was saved")
        window.click("Revert")
        window.click("Close")
        agent.write_text(SENTRY, encoding="utf-8")
        window.press("F5")
        window.click("Params")
        slider = window.wait_for("slider", kind="mvSliderDouble").box
        window.drag(slider.centre, (slider.right + 5, slider.centre[1]))
        window.wait_for("200", kind="mvInputText")
        window.click("Save to YAML")
        window.until(lambda: agent.read_text(encoding="utf-8") != SENTRY)
        assert agent.read_text(encoding="utf-8") == SENTRY.replace("limit: 50", "limit: 200")


def test_a_saved_recording_opens_without_the_files_and_greys_out_what_it_cannot_do(post):
    with open_window("post.yaml", "--ticks", 40, cwd=post) as window:
        assert not window.wait_for("Run on from here").is_grey
        window.press("ctrl+s")
        window.type("kept")
        window.until((post / "kept.btr").exists)
        for name in ("sentry.yaml", "faults.py", "post.yaml"):
            (post / name).unlink()
        window.press("ctrl+o")
        window.click("kept.btr")
        window.until(lambda: window.wait_for("Run on from here").is_grey)
    with open_window("kept.btr", "--ticks", 17, "--agent", 2, cwd=post) as window:
        assert paused_at(window) == 17
        window.wait_for("sentry 2", under="TREE")
        window.wait_for("did not run: fear was 0, not above limit 50 (sentry.yaml:10)")
        window.move("Run on from here")
        window.press("r")
        assert "recording" in window.text and paused_at(window) == 17


def test_a_moment_saved_as_a_test_passes_and_the_panes_can_be_resized_and_scaled(post):
    with open_window("post.yaml", "--ticks", 4, cwd=post) as window:
        window.press("ctrl+t")
        window.type("test_resting")
        window.wait_for("Saved test_resting.yaml")
        pane = window.wait_for("TREE").pane
        window.drag((pane.x - 3, 200), (pane.x - 153, 200))
        window.until(lambda: window.wait_for("TREE").pane.width > pane.width + 140, "a wider tree")
        height = window.wait_for("Step").box.height
        window.click("☰")
        window.click("150%")
        window.until(lambda: window.wait_for("Step").box.height > height * 1.4, "larger buttons")
    command = [sys.executable, "-m", "pytest", "test_resting.yaml"]
    result = subprocess.run(command, cwd=post, capture_output=True, encoding="utf-8")
    assert "1 passed" in result.stdout


def test_a_crowd_is_drawn_as_dots_where_it_is_and_any_one_of_it_is_explained(post):
    crowd = "scenario: crowd\nworld: {size: [4000, 3000]}\nspawn:\n"
    crowd += "  - {agent: mob.yaml, count: 4000, ring: 400, at: [[1000, 750]]}\n"
    (post / "crowd.yaml").write_text(crowd, encoding="utf-8")
    mob = "agent: mob\ntree: {selector: [{name: mill, while: tick < 99, do: idle, timeout: 9s}]}"
    (post / "mob.yaml").write_text(mob, encoding="utf-8")
    with open_window("crowd.yaml", "--engine", "crowd", "--ticks", 3, cwd=post) as window:
        pane = window.wait_for("WORLD").pane
        inside = (pane.x, pane.y + 60, pane.right, pane.bottom - 30)
        pixels = np.asarray(window.picture().crop(tuple(map(int, inside))))
        ys, xs = np.nonzero((pixels == theme.parse(BRANCH_COLOURS[0])[:3]).all(axis=2))
        assert len(xs) > 200
        assert xs.max() < pane.width / 2 and ys.max() < pixels.shape[0] / 2, "the top left quarter"
        first = window.state["selected"]
        window.click((inside[0] + xs[0], inside[1] + ys[0]))
        window.until(lambda: window.state["selected"] != first, "another agent")
        window.wait_for("tick was 3, below 99")


def test_a_tree_of_200_nodes_can_be_searched_folded_and_read(tmp_path):
    with open_window(write_big_scenario(tmp_path), "--ticks", 250) as window:
        assert window.wait_for("job 12", under="TREE").box.height >= 11
        window.press("slash")
        window.type("work 21")
        window.until(lambda: window.matching("work 21", under="TREE", kind="drawn"))
        window.wait_for("work 21 was not reached")
        window.click("Running")
        window.wait_for("work 12", under="TREE")
        window.click("Fold")
        window.wait_for("8 folded", under="TREE")


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_no_text_is_cut_off_or_overlaps_in_any_pane(size, tmp_path):
    shutil.copytree(scenarios()["ripoff"].parent, tmp_path / "game")
    with open_window(
        "game/ripoff.scenario.yaml", "--ticks", 200, size=size, cwd=tmp_path
    ) as window:
        for tab in ("Why", "Values", "Profile", "Params", "Log", "Breaks"):
            window.click(tab)
            assert window.faults() == [], tab
        window.press("F1")
        window.wait_for("Next change of branch")
        window.look(3)
        assert window.faults() == []


def test_opening_and_rescaling_leave_no_items_behind():
    with open_window("ants", "--ticks", 1) as window:

        def items_after_a_round():
            for scale in ("125%", "100%"):
                window.click("☰")
                window.click(scale)
            return window.look(9)["items"]

        assert items_after_a_round() == items_after_a_round()
