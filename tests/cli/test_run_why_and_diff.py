import json
import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

from bt_ai import Simulation
from bt_ai import record as record_run
from support import manual
from support.sessions import yard_in

RAISING = """
    import bt_ai

    @bt_ai.action
    def divide(agent, by: float):
        return 1 / by < 9
    """


@pytest.fixture
def yard(tmp_path, monkeypatch):
    yield from yard_in(tmp_path, monkeypatch)


def record(yard, name, *options, ticks=70):
    yard.run("run", "yard.yaml", "--ticks", ticks, "--record", name, *options)


@pytest.mark.parametrize("extra", [(), ("--engine", "crowd"), ("--record", "a.btr")])
def test_run_prints_what_the_library_gives(yard, extra):
    options = ("--ticks", 120, "--seed", 2, "--set", "tank.attack_radius=90", "--json")
    result = json.loads(yard.run("run", "ripoff", *options, *extra).stdout)
    simulation = Simulation.load("ripoff", seed=2, set={"tank.attack_radius": 90})
    simulation.step(120)
    assert (result["ticks"], result["over"]) == (120, False)
    assert (result["digest"], result["metrics"]) == (simulation.digest(), simulation.metrics)


def test_run_stops_at_the_scenarios_end_and_tells_the_time_in_each_branch(yard):
    yard.edit("yard.yaml", "shared:", "end: {after: 60 ticks}\nshared:")
    output = " ".join(yard.run("run", "yard.yaml").stdout.split())
    assert output.startswith("yard: game over after 60 ticks")
    assert "alarm 1" in output
    assert "guard chase 15.0%" in output


def test_run_writes_a_gif_that_moves(yard):
    yard.run("run", "yard.yaml", "--ticks", 20, "--gif", "yard.gif")
    with Image.open("yard.gif") as image:
        assert image.n_frames == 6


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("ripof",), "Did you mean 'ripoff'?"),
        (("yard.yaml", "--set", "guard.sihgt=1"), "Did you mean 'guard.sight'?"),
        (("a.btr",), "bt-ai debug a.btr"),
        (("yard.yaml", "--watch", 1), "Add --record"),
        (("yard.yaml", "--record", "no/such.btr"), "cannot write no"),
        (("yard.yaml", "--record", "guard.yaml"), "would be overwritten"),
        (("yard.yaml", "--record", "a.btr", "--gif", "a.btr"), "the same file"),
    ],
)
def test_run_refuses_bad_input_and_harms_no_file(yard, arguments, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in yard.run("run", *arguments, exit_code=1).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_tick_on_which_a_leaf_raises_is_in_the_recording(yard):
    yard.with_leaves("{divide: tick - 7}", RAISING)
    failed = yard.run("run", "yard.yaml", "--record", "a.btr", exit_code=1)
    assert "failed on tick 7: ZeroDivisionError" in failed.stderr
    for source in ("a.btr", "yard.yaml"):
        told = yard.run("why", source, "--tick", 7, "--agent", 1).stdout
        assert told.startswith("divide raised ZeroDivisionError")


@pytest.mark.parametrize("node", [None, "rest", "chase/seek"])
def test_why_gives_the_same_words_from_a_scenario_a_recording_and_the_library(yard, node):
    record(yard, "a.btr", "--set", "guard.sight=60")
    simulation = Simulation.load("yard.yaml", set={"guard.sight": 60})
    simulation.step(42)
    asked = ("--tick", 42, "--agent", 1, *(("--node", node) if node else ()))
    words = simulation.entity(1).why(node) + "\n"
    assert yard.run("why", "a.btr", *asked).stdout == words
    assert yard.run("why", "yard.yaml", *asked, "--set", "guard.sight=60").stdout == words


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--tick", 71, "--agent", 1), "has no tick 71. It has 0 to 70."),
        (("--tick", 5, "--agent", 10**30), "The agents then are guard 1, thief 2."),
        (("--tick", 5, "--agent", 1, "--node", "chaze"), "Did you mean 'chase'?"),
        (("--tick", 5, "--agent", "dog"), "there is no 'dog' at tick 5. Give an id."),
        (("--tick", 5, "--agent", 1, "--seed", 0), "--seed is for a scenario"),
    ],
)
def test_why_says_what_could_be_asked_instead(yard, arguments, words):
    record(yard, "a.btr")
    assert words in yard.run("why", "a.btr", *arguments, exit_code=1).stderr


@pytest.mark.parametrize("source", ["a.btr", "yard.yaml"])
def test_why_takes_a_kind_and_a_time_and_searches_when_no_tick_is_given(yard, source):
    yard.edit("yard.yaml", "shared:", "end: {after: 70 ticks}\nshared:")
    yard.edit(
        "guard.yaml", "  selector:", "  selector:\n    - {name: flee, if: alarms > 5, idle: }"
    )
    yard.edit("guard.yaml", "      idle:", "      idle:\n    - {name: last, idle: }")
    record(yard, "a.btr")
    expected = {
        "--tick 1s --agent guard --node chase": "guard 1, tick 60:\nchase is running",
        "--node chase": "chase first ran for guard 1 at tick 52:\nchase is running",
        "--node idle --agent 2": "idle first ran for thief 2 at tick 1:",
        "--node flee --agent guard": "flee never ran or succeeded in ticks 0 to 70. It first "
        "failed for guard 1 at tick 1:\nflee did not run: alarms was 0",
        "--node last": "last was never reached in ticks 0 to 70.",
    }
    for asked, words in expected.items():
        assert yard.run("why", source, *asked.split()).stdout.startswith(words)
    assert "Did you mean 'flee'?" in yard.run("why", source, "--node", "fleee", exit_code=1).stderr
    assert "--node alone" in yard.run("why", source, "--tick", 3, exit_code=2).stderr


def test_in_a_crowd_why_needs_the_scenario_or_a_watched_agent(yard):
    crowd = ("--set", "guard.count=600", "--engine", "crowd")
    record(yard, "a.btr", *crowd, "--watch", 9, ticks=3)
    words = yard.run("why", "yard.yaml", *crowd, "--tick", 3, "--agent", 9).stdout
    assert "distance(nearest(thief)) was 98" in words
    assert yard.run("why", "a.btr", "--tick", 3, "--agent", 9).stdout == words
    assert "not kept" in yard.run("why", "a.btr", "--tick", 3, "--agent", 8, exit_code=1).stderr


def test_diff_finds_nothing_between_the_engines(yard):
    for name, engine, ticks in (("a.btr", "py_trees", 300), ("b.btr", "crowd", 280)):
        yard.run("run", "ripoff", "--ticks", ticks, "--engine", engine, "--record", name)
    output = yard.run("diff", "a.btr", "b.btr").stdout
    assert output == "They agree on ticks 0 to 280.\na.btr has ticks 0 to 300.\n"


@pytest.mark.parametrize("out", ["present", "piloted", "position"])
@pytest.mark.parametrize(("node", "think_every"), [("{for: 2s, do: idle}", 1), ("succeed", 3)])
def test_diff_finds_nothing_while_a_tree_is_stopped(yard, out, node, think_every):
    """Offstage, on the keyboard or asleep, and then back but yet to think."""
    yard.write("idler.yaml", f"agent: idler\ntree: {{selector: [{node}]}}")
    item = f"agent: idler.yaml, think_every: {think_every}, sleep: {{beyond: 50, from: lamp}}"
    spawn = f"[{{{item}, count: 2, at: [9, 9]}}, {{kind: lamp, at: [9, 9]}}]"
    scenario = yard.write("idle.yaml", f"scenario: idle\nspawn: {spawn}")
    values = {"present": (False, True), "piloted": (True, False), "position": ((400, 9), (9, 9))}
    for engine in ("py_trees", "crowd"):
        sim = Simulation.load(scenario, engine=engine)
        with record_run(sim, scenario.with_name(f"{engine}.btr")):
            for value in values[out]:
                sim.step(7)
                setattr(sim.entity(1), out, value)
            sim.step(7)
    assert yard.run("diff", "py_trees.btr", "crowd.btr").stdout == "They agree on ticks 0 to 21.\n"


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (
            ("guard.yaml", "sight: 50", "sight: 60"),
            "42, in the decision of guard 1, at node 'chase'",
        ),
        (("guard.yaml", "alarms + 1", "alarms + 2"), "52, in the blackboard key alarms of guard 1"),
        (
            ("guard.yaml", "speed: 30", "speed: 31"),
            "56, in the position of guard 1, at node 'seek'",
        ),
        (("yard.yaml", "speed: 60", "speed: 60, count: 2"), "0, in the presence of thief 3"),
        (("yard.yaml", "calm", "wild"), "0, in the shared key mood"),
        (("yard.yaml", "shared:", "end: {after: 9 ticks}\nshared:"), "9, in the ending"),
    ],
)
def test_diff_names_where_two_runs_first_part(yard, edit, words):
    record(yard, "a.btr")
    yard.edit(*edit)
    record(yard, "b.btr")
    for pair in (("a.btr", "b.btr"), ("b.btr", "a.btr")):
        assert yard.run("diff", *pair, exit_code=1).stdout.startswith(f"They part at tick {words}")


def test_diff_ignores_a_change_that_changed_nothing(yard):
    record(yard, "a.btr")
    yard.edit("guard.yaml", "idle:", "idle:\n    - fail")
    record(yard, "b.btr", "--set", "guard.sight=49.5")
    assert yard.run("diff", "a.btr", "b.btr").stdout == "They agree on ticks 0 to 70.\n"


def test_diff_tells_trouble_from_a_difference(yard):
    record(yard, "a.btr", ticks=1)
    assert "not a bt-ai recording" in yard.run("diff", "a.btr", "yard.yaml", exit_code=2).stderr


def test_the_page_on_recordings_runs_as_written(yard):
    page = Path(__file__).parents[2] / "docs" / "recordings.md"
    setup, *examples = (block.text.splitlines() for block in manual.blocks(page))
    for line in setup:
        yard.run(*shlex.split(line)[1:])
    for (line, *shown), code in zip(examples, (0, 1), strict=True):
        printed = yard.run(*shlex.split(line)[2:], exit_code=code).stdout
        # The figures move whenever the game is tuned.
        assert (
            re.sub(r"[\d.]+", "", printed).split() == re.sub(r"[\d.]+", "", " ".join(shown)).split()
        )


def test_ctrl_c_finishes_the_tick_and_still_writes_everything(yard):
    code = """
        import signal
        import bt_ai

        @bt_ai.action
        def press(agent, now: bool):
            if now:
                signal.raise_signal(signal.SIGINT)
        """
    yard.with_leaves("{press: tick == 5}", code)
    result = yard.run("run", "yard.yaml", "--record", "a.btr", "--json", exit_code=130)
    assert json.loads(result.stdout)["ticks"] == 5
    assert yard.run("why", "a.btr", "--tick", 5, "--agent", 1).stdout.startswith("press succeeded")
