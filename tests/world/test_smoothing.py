"""The body field `turn_smoothing`."""

import numpy as np
import pytest

import bt_ai
from bt_ai.misbehaviour import signs
from support.flocks import off_course, stage_for

BODIES = pytest.mark.parametrize("body", ["", "turn_rate: 300"])
FLICKER = '{seek: "(100000, 30000 if tick % 8 < 4 else -30000)"}'


def dot(bt, folder, tree, body, seconds=0.25, **options):
    stage = stage_for(bt, folder, tree, body=f"{{turn_smoothing: {seconds}, {body}}}", **options)
    return stage, stage.spawn("dot", (100, 100), 0, speed=100)


def headings(stage, agent, ticks):
    return np.array([(stage.step(), off_course(agent, 0))[1] for _ in range(ticks)])


@BODIES
@pytest.mark.parametrize(("seconds", "twitches"), [(0, True), (0.25, False)])
def test_steering_that_flickers_does_not_show(bt, tmp_path, body, seconds, twitches):
    track = headings(*dot(bt, tmp_path, FLICKER, body, seconds), 60)
    assert (signs.reversals(track[:, None]).item() > 4) == twitches


@BODIES
def test_a_turn_starts_gently_and_does_not_swing_past(bt, tmp_path, body):
    track = headings(*dot(bt, tmp_path, "{seek: [100100, 100100]}", body), 60)
    assert 0 < track[0] < 1
    assert 20 < track[15] < 35
    assert track[-1] == pytest.approx(45, abs=1) and track.max() < 46


@pytest.mark.parametrize("body", ["", "turn_rate: 300", "min_speed: 60", "acceleration: inf"])
@pytest.mark.parametrize("target", [(100, 120), (60, 100), (130, 110)])
def test_it_arrives_and_does_not_orbit(bt, tmp_path, body, target):
    _, agent = dot(bt, tmp_path, f"{{arrive: {list(target)}}}", body, seconds=0.4)
    agent.eventually(f"distance({target}) <= 5", within="10s")


@pytest.mark.parametrize("tree", ["stop", "{face: [100, 500]}"])
@BODIES
def test_braking_and_facing_are_as_quick_as_without(bt, tmp_path, body, tree):
    def state(seconds):
        stage, agent = dot(bt, tmp_path, tree, body, seconds)
        stage.step(10)
        return [agent.heading, *agent.velocity]

    assert state(0.25) == pytest.approx(state(0))


@BODIES
def test_others_in_its_world_move_as_they_would_without_it(bt, tmp_path, body):
    def place(seconds):
        stage, _ = dot(bt, tmp_path, FLICKER, body, seconds)
        other = stage.spawn("dot", (300, 300), 90, turn_smoothing=0)
        stage.step(20)
        return other.position

    assert place(0.25) == place(0)


def test_a_snapshot_keeps_a_turn_that_is_under_way(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "agent: a\nuses: [steering]\nbody: {turn_smoothing: 0.3}\ntree: meander", encoding="utf-8"
    )
    text, name = "scenario: s\nspawn: [{agent: a.yaml}]", str(tmp_path / "s.yaml")
    first, second = (bt_ai.Simulation.loads(text, name=name) for _ in range(2))
    first.step(20)
    second.restore(first.snapshot())
    first.step(5)
    second.step(5)
    assert first.digest() == second.digest()


def test_a_packs_own_column_of_that_name_wins(tmp_path):
    (tmp_path / "own.py").write_text(
        "from bt_ai.packs import Column, Pack\n"
        "pack = Pack('own', columns=[Column('turn_smoothing', 5, body=True)])\n",
        encoding="utf-8",
    )
    (tmp_path / "a.yaml").write_text(
        "agent: a\nuses: [steering, ./own.py]\nbody: {turn_rate: 600}\ntree: {seek: [0, 500]}",
        encoding="utf-8",
    )
    text = "scenario: s\nspawn: [{agent: a.yaml, at: [0, 200], heading: 0}]"
    sim = bt_ai.Simulation.loads(text, name=str(tmp_path / "s.yaml"))
    sim.step()
    (agent,) = sim.entities("a")
    assert (agent.turn_smoothing, agent.heading) == (5, 10)
