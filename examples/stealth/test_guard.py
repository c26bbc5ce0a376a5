"""The guard's decisions, with its eyes, ears and legs stubbed."""

from types import SimpleNamespace

import pytest


@pytest.fixture
def guard(bt):
    stubs = {
        "sees_thief": False,
        "hears_thief": False,
        "thief_position": (5, 5),
        "go_to": "running",
        "look_around": "running",
    }
    return bt.tree("guard.yaml", SimpleNamespace(route=[(0, 0), (9, 0)]), stubs=stubs)


def test_a_noise_is_investigated_until_patience_runs_out(guard):
    guard.stub("hears_thief", [True, False])
    guard.always(branch="investigate", during="5.9s")
    guard.eventually(branches=["investigate", "give up", "patrol"], event="gave_up", within="2s")


def test_a_glimpse_raises_no_alarm_but_a_good_look_does(guard):
    guard.stub("sees_thief", True)
    guard.never("shared.alarm", during="0.4s")
    guard.eventually("shared.alarm == (5, 5)", branch="chase", event="alarm", within="0.2s")


def test_an_alarm_outranks_the_patrol_and_a_noise_outranks_the_alarm(guard):
    guard.shared["alarm"] = (7, 7)
    guard.eventually(branch="answer the alarm", within="1 tick")
    guard.stub("hears_thief", True)
    guard.eventually(branch="investigate", interrupted="answer the alarm", within="1 tick")
