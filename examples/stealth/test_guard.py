"""The guard's decisions, with its eyes, ears and legs stubbed."""

from types import SimpleNamespace

import pytest


@pytest.fixture
def guards(bt):
    stubs = {
        "sees_thief": False,
        "thief_position": (5, 5),
        "go_to": "running",
        "look_around": "running",
    }
    group = bt.group(stubs=stubs)
    return [group.add("guard.yaml", SimpleNamespace(route=[(0, 0)])) for _ in range(3)]


def test_a_noise_is_investigated_until_patience_runs_out(guards):
    guard = guards[0]
    guard.send("noise", sender=SimpleNamespace(position=(7, 7)))
    guard.always("clue == (7, 7)", branch="investigate", during="5.9s")
    guard.eventually(branches=["investigate", "give up", "patrol"], event="gave_up", within="2s")


def test_a_glimpse_raises_no_alarm_but_a_good_look_does(guards):
    guards[0].stub("sees_thief", True)
    guards[0].never("shared.alarms", during="0.4s")
    guards[0].eventually("shared.alarms == 1", branch="chase", within="0.2s")


def test_one_guard_answers_an_alarm_and_one_keeps_to_its_route(guards):
    guards[0].stub("sees_thief", True)
    guards[1].eventually(branch="answer the alarm", within="1s")
    guards[2].always(branch="patrol", during="3s")
    assert guards[1].orders["go_to"] == {"place": (5, 5), "speed": 125}
