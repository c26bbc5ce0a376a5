"""What counts as misbehaviour, as a test's `misbehaves` sees it."""

import numpy as np
import pytest

from bt_ai import UsageError
from bt_ai.misbehaviour import signs
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case

PUSHES = "{selector: [{name: push, seek: [300, 100]%s}]}"


@pytest.fixture(params=["py_trees", "crowd"])
def stage(bt, tmp_path, request):
    def stage(tree, agent="", item="", scenario=""):
        text = f"agent: a\nuses: [steering]\n{agent}\ntree: {tree}"
        (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
        spawn = f"spawn: [{{agent: a.yaml, at: [190, 100], {item}}}, {{kind: b, at: [0, 100]}}]"
        text = f"scenario: s\nrate: 20\nwalls: [[200, 0, 200, 800]]\n{spawn}\n{scenario}"
        (tmp_path / "s.yaml").write_text(text, encoding="utf-8")
        return bt.stage(tmp_path / "s.yaml", engine=request.param)

    return stage


def test_pushing_against_a_wall_is_found_after_three_seconds(stage):
    (agent,) = stage(PUSHES % "").entities("a")
    assert agent.eventually(misbehaves="stuck") == pytest.approx(3, abs=1)


@pytest.mark.parametrize(
    "arguments",
    [
        {"tree": "stop"},
        {"tree": "{parallel: [{arrive: [150, 100]}, idle]}"},
        {"tree": "{seek: [0, 700]}", "agent": "body: {acceleration: 0.5}"},
        {"tree": "{sequence: [{wait: 2 ticks}, {wait: 2 ticks}]}"},
        {"tree": "{selector: [{cooldown: 0.15s, do: {emit: shot}}, idle]}"},
        {"tree": PUSHES % ", allow: [stuck]"},
        {"tree": PUSHES % "", "agent": "allow: [stuck]"},
        {"tree": PUSHES % "", "scenario": "allow: [stuck a]"},
    ],
)
def test_what_is_meant_or_allowed_is_no_finding(stage, arguments):
    stage(**arguments).never(misbehaves="any", during="5s")


def test_an_allow_for_another_kind_or_check_silences_nothing(stage):
    stage(PUSHES % ", allow: [jitter]", scenario="allow: [stuck b]").eventually(misbehaves="stuck")


def test_going_in_and_out_of_sleep_is_dithering(stage):
    world = stage("{selector: [idle]}", item="sleep: {beyond: 150, from: b}")
    (agent,), (waker,) = world.entities("a"), world.entities("b")
    agent.never(misbehaves="dither")
    with pytest.raises(AssertionError, match="between 'idle' and sleep"):
        for tick in range(100):
            waker.position = (100 * (tick % 2), 100)
            world.step()


def test_a_run_too_short_to_find_anything_is_an_error(stage):
    with pytest.raises(UsageError, match="too short"):
        stage(PUSHES % "").never(misbehaves="stuck", during="2s")
    with pytest.raises(UsageError, match="Did you mean 'stuck'"):
        stage("idle").never(misbehaves="stuk")


def test_only_swings_large_enough_to_see_are_reversals():
    ticks = np.arange(61)
    across_zero, tiny = (ticks % 2 * 10 - 5) % 360, ticks % 2 * 1.0
    turning_with_noise = ticks * 5 + ticks % 2 * 5.5
    tracks = np.column_stack([across_zero, tiny, turning_with_noise, ticks * 0]).astype(float)
    assert signs.reversals(tracks).tolist() == [59, 0, 0, 0]


@pytest.mark.parametrize("claim", ["never: {check: n == 2", "expect: {check: n < 2"])
def test_every_kind_means_each_of_them(tmp_path, claim):
    (tmp_path / "a.yaml").write_text("agent: a\nblackboard: {n: 0}\ntree: idle", encoding="utf-8")
    given = "given: [{kind: a}, {kind: a, blackboard: {n: 2}}]"
    path = tmp_path / "test_it.yaml"
    path.write_text(f"test: it\nstage: a.yaml\n{given}\n{claim}, who: every a}}", encoding="utf-8")
    with pytest.raises(AssertionError, match="a 2 at tick 1"):
        run_case(*read_cases(path), 0, "py_trees", lambda harness: None)
