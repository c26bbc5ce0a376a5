"""`bt.group`."""

from types import SimpleNamespace

import pytest

import bt_ai

GUARD = """
    agent: guard
    shared: {alarms: 0}
    tree:
      selector:
        - {name: shout, if: sees, sequence: [{send: alarm}, {add: {shared.alarms: 1}}, idle]}
        - {name: come, on: alarm, sequence: [{emit: heard}, walk]}
        - {name: rest, idle: }
"""


@pytest.mark.parametrize("make", [SimpleNamespace, lambda: None])
def test_one_brains_stub_sets_off_the_others(bt, make):
    group = bt.group(stubs={"sees": False, "walk": "running"})
    first, second = group.add(GUARD, make()), group.add(GUARD, make())
    second.always(branch="rest", during="1s")
    first.stub("sees", True)
    assert second.eventually(branch="come", event="heard", order="walk") == pytest.approx(2 / 60)
    group.expect("shared.alarms == 1 and len(select(guard)) == 2", event="heard")
    assert (first.branches, second.interruptions) == (["rest", "shout"], ["rest"])


def test_a_failure_names_the_brain_and_says_why(bt):
    group = bt.group(stubs={"sees": False, "walk": True})
    with pytest.raises(AssertionError, match=r"Ada at tick 6 (?s:.*)no alarm had come"):
        group.add(GUARD, name="Ada").eventually(branch="come", within="0.1s")


def test_a_node_can_be_stubbed_for_brains_that_come_later(bt):
    group = bt.group(stubs={"sees": False, "walk": True, "shout": "running"})
    group.add(GUARD).always(branch="shout", during="2 ticks")


def test_a_stub_that_no_tree_has_is_refused(bt):
    group = bt.group(stubs={"sees": False, "walk": True, "wlak": True})
    group.add(GUARD)
    with pytest.raises(bt_ai.UsageError, match="wlak"):
        group.step()


def test_a_message_that_nothing_listens_for_is_refused(bt):
    group = bt.group(stubs={"sees": False, "walk": "running"})
    guard = group.add(GUARD)
    for receiver in (group, guard):
        with pytest.raises(bt_ai.UsageError, match="Did you mean 'alarm'"):
            receiver.send("alram")
    group.send("alarm", to="guard")
    guard.eventually(branch="come", within="1 tick")
