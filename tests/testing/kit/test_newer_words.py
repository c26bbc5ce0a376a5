"""Messages, states, fields and queries in tests."""

from types import SimpleNamespace

import pytest

from bt_ai import LoadError, UsageError
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case

MEDIC = """\
agent: medic
blackboard: {hp: 100, caller: }
remember:
  patient: best(medic, where=it.hp < 50, lowest=it.hp)
handlers: [{on: hit, set: {hp: hp - message.value, caller: message.sender}}]
tree:
  states:
    - {name: calm, idle: , next: [{to: alert, on: alarm}, {to: helping, if: patient}]}
    - {name: alert, idle: }
    - {name: helping, idle: }
"""
LONE = """\
agent: lone
blackboard: {caller: }
handlers: [{on: call, set: {caller: message.sender}}]
tree:
  selector:
    - {name: echo, on: ping, emit: echoed}
    - {name: help, if: "best(friends, lowest=it.hp).hp < 50", idle: }
    - {name: finish, if: target.hp < 10, idle: }
    - {name: talk, send: {message: ping, to: self}}
"""
STAGE = "stage: medic.yaml\ngiven: [{kind: medic, name: ann}, {kind: medic, name: bob}]\n"
TREE = "tree: lone.yaml\nstub: {friends: [[{hp: 70}]], target: {hp: 99}}\n"


@pytest.fixture
def play(tmp_path):
    def play(text, engine="py_trees"):
        for name, content in {"medic": MEDIC, "lone": LONE, "test_it": f"test: it\n{text}"}.items():
            (tmp_path / f"{name}.yaml").write_text(content, encoding="utf-8")
        run_case(*read_cases(tmp_path / "test_it.yaml"), 0, engine, lambda harness: None)

    return play


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
@pytest.mark.parametrize(
    "step",
    [
        "send: alarm\nexpect: [{branch: alert}, {who: bob, branch: calm}]",
        "send: {message: alarm, to: medic}\nexpect: {who: every medic, branch: alert}",
        "send: {message: hit, to: bob, value: 60, sender: ann}\nafter: 2 ticks\n"
        "expect: [patient == bob and bob.hp == 40 and bob.caller == ann, {branch: helping},\n"
        "  {who: stage, check: 'count(medic, where=it.hp < 50) == 1'}]",
    ],
)
def test_a_yaml_step_sends_to_an_agent_or_a_kind(play, step, engine):
    play(STAGE + step, engine)


@pytest.mark.parametrize(
    "step",
    [
        "send: {message: call, sender: ann}\nexpect: caller == 'ann'",
        "after: 2 ticks\nexpect: {branches: [talk, echo]}",
        "then: {stub: {target: {hp: 5}}, after: 2 ticks, expect: {branch: finish}}",
        "then: {stub: {friends: [[{hp: 70}, {hp: 5}]]}, after: 2 ticks, expect: {branch: help}}",
    ],
)
def test_a_lone_tree_takes_messages_and_stubs_with_fields(play, step):
    play(TREE + step)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (STAGE + "send: alram", "4:7: .*listens for the message 'alram'. Did you mean 'alarm'"),
        (STAGE + "send: {message: alarm, to: bbo}", "this stage has no 'bbo'"),
        (STAGE + "send: {message: alarm, sender: bbo}", "unknown name 'bbo'"),
        (STAGE + "send: {to: bob}", "needs the message's name"),
        (STAGE + "never: bob.hpp < 5", "hpp"),
        (STAGE + "never: {who: stage, check: 'count(medic, where=it.hpp < 5)'}", "hpp"),
        ("stage: medic.yaml\nsend: alarm", "needs an agent to go to"),
        (TREE + "send: {message: ping, to: bob}", "only its own agent"),
    ],
)
def test_a_slip_in_a_message_or_a_field_is_an_error(play, text, error):
    with pytest.raises(LoadError, match=error):
        play(f"{text}\nexpect: tick > 0")


def test_python_tests_send_and_stub_with_objects(bt, tmp_path):
    stubs = {"friends": [[SimpleNamespace(hp=70)]], "target": SimpleNamespace(hp=5)}
    lone = bt.tree(LONE, stubs=stubs)
    lone.send("ping")
    lone.step(2)
    assert lone.branches == ["echo", "finish"]
    (tmp_path / "medic.yaml").write_text(MEDIC, encoding="utf-8")
    medic = bt.stage(tmp_path / "medic.yaml").spawn("medic")
    medic.send("alarm")
    medic.eventually(branch="alert", within="1 tick")
    for agent, name in ((lone, "pign"), (medic, "alram")):
        with pytest.raises(UsageError, match="Did you mean"):
            agent.send(name)


@pytest.mark.parametrize(
    ("node", "name", "arguments"),
    [
        ("{check: pick(3)}", "pick", {"arg0": 3}),
        ("{check: 'ring(1)'}", "ring", {"arg0": 1}),
        ("{check: dt}", "dt", {}),
        ("{send: {message: 1}}", "send", {"message": 1}),
        ("{add: {n: 2}}", "add", {"n": 2}),
        ("next", "next", {}),
    ],
)
def test_a_stub_of_an_unwritten_leaf_wins_over_a_word_that_came_later(bt, node, name, arguments):
    tree = bt.tree(f"agent: a\ntree: {node}", stubs={name: False})
    assert (tree.tick().name, tree.calls(name)) == ("FAILURE", [arguments])
