import pytest

import bt_ai

GUARD = """agent: guard
params: {reach: 140}
blackboard: {gap: 212.44, hp: 80, armed: true}
tree:
  selector:
    - name: flee
      sequence: [{check: hp < 30}, {name: run, idle: }]
    - name: attack
      while: armed and gap < reach
      sequence:
        - {name: reload, cooldown: 2s, do: succeed}
        - {name: aim, wait: 2 ticks}
        - {name: fire, emit: shot}
    - name: patrol
      idle:
"""


def after(*changes):
    brain = bt_ai.loads(GUARD, name="guard.yaml").brain()
    for change in changes:
        brain.blackboard.update(change)
        brain.tick(0.1)
    return brain


NEAR = {"gap": 100}


@pytest.mark.parametrize(
    ("changes", "node", "sentence"),
    [
        ([], "flee", "flee has not been ticked yet"),
        ([{}], "attack", "attack did not run: gap was 212.4, not below reach 140 (guard.yaml:9)"),
        ([{"armed": False}], "attack", "attack did not run: armed was false (guard.yaml:9)"),
        ([{}], "flee", "flee failed: check failed: hp was 80, not below 30 (guard.yaml:7)"),
        ([{}], "run", "run was not reached: check failed: hp was 80, not below 30 (guard.yaml:7)"),
        ([{}], "patrol", "patrol is running: flee, attack did not apply (guard.yaml:14)"),
        ([NEAR], "patrol", "patrol was not reached: attack ran first"),
        ([{}, NEAR], "patrol", "patrol was interrupted: attack ran first"),
        ([NEAR], "fire", "fire was not reached: aim is still running"),
        ([NEAR, {}], "aim", "aim is running: 1 tick of 2 ticks left (guard.yaml:12)"),
        ([NEAR, {}], "reload", "reload was not reached: it had already succeeded"),
        (
            [NEAR, {}, {}, {}],
            "reload",
            "reload failed: it is cooling down, with 1.7 s left (guard.yaml:11)",
        ),
        (
            [NEAR],
            "attack",
            "attack is running: armed was true, and gap was 100, below reach 140 (guard.yaml:9)",
        ),
        (
            [NEAR, {"gap": 140.001}],
            "aim",
            "aim was interrupted: attack was interrupted: gap was 140.001, not below reach 140 "
            "(guard.yaml:9)",
        ),
    ],
)
def test_why_gives_the_reason_with_its_values(changes, node, sentence):
    assert after(*changes).why(node) == sentence


def test_why_tells_what_was_seen_then_not_what_is_so_now():
    brain = after({})
    brain.blackboard["gap"] = 1
    assert "212.4" in brain.why("attack")


def test_why_of_a_misspelt_node_names_the_right_one():
    with pytest.raises(bt_ai.UsageError, match="Did you mean 'attack'"):
        after({}).why("atack")


def test_active_and_branch_name_what_is_running():
    brain = after(NEAR)
    assert (brain.active, brain.branch) == (["selector", "attack", "aim"], "attack")
    assert after().branch is None
