"""Reading messages, states, hooks, subtrees' children and changes: slips, and whose name wins."""

import re

import pytest

import bt_ai
from bt_ai.authoring.lint.checks import lint
from bt_ai.runtime.brain import spec_of
from support.worlds import simulate

BASE = "agent: base\ntree: {selector: [{name: a, fail: }, {name: b, invert: {name: c, idle: }}]}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tree: {states: [{name: calm, idle: , next: [{to: clam}]}]}", "no state 'clam'.*'calm'"),
        ("tree: {states: [{idle: , next: [{if: true}]}]}", "leads nowhere.*to: STATE"),
        ("tree: {states: [{idle: , next: [{to: idle, result: done}]}]}", "cannot be 'done'"),
        ("tree: {selector: [{idle: , next: [{to: idle}]}]}", "a child of 'states'"),
        ("tree: {idle: , on_exit: {sequence: [succeed, {wait: 1s}]}}", "'wait' takes time"),
        ("handlers: [{on: hit, wait: 1s}]\ntree: idle", "a handler is ticked only once"),
        ("handlers: [{emit: x}]\ntree: idle", "needs a message.*on: NAME"),
        ("tree: {check: message.value > 1}", "in or below a node that has 'on'"),
        ("tree: {idle: , keep: 1s}", "nothing without 'on'"),
        ("tree: {on: hit, keep: 1s..2s, idle: }", "the same for every agent"),
        ("tree: {send: {to: self}}", "needs the message's name"),
        ("tree: {send: hi, to: self}", "It is an argument"),
        ("tree: {for_each: [1], do: idle}", "needs a name.*as: NAME"),
        ("tree: {for_each: [1], as: x, do: {set: {x: 2}}}", "'x' is read-only"),
        ("tree: {add: {gold: 1}}", "unknown key 'gold'"),
        ("tree: {any: [idle]}", "Did you mean 'selector'"),
        ("subtrees: {w: {children: [x], tree: x}}\ntree: w", "needs its argument 'x'"),
        ("subtrees: {w: {blackboard: {n: 0}, tree: idle}}\ntree: {if: n, w: }", "unknown name 'n'"),
        ("extends: base.yaml\nchanges: [{remove: bb}]", "no node named 'bb'"),
        ("extends: base.yaml\nchanges: [{after: c, add: idle}]", "not in a list.*replace: c"),
        ("extends: base.yaml\nchanges: [{before: a, with: idle}]", "not a change"),
    ],
)
def test_a_slip_is_told_with_its_line_and_its_fix(tmp_path, text, expected):
    (tmp_path / "base.yaml").write_text(BASE, encoding="utf-8")
    with pytest.raises(bt_ai.LoadError) as raised:
        bt_ai.loads(f"agent: a\n{text}", name=str(tmp_path / "a.yaml"))
    first = raised.value.diagnostics[0]
    assert re.search(expected, f"{first.message}. {first.fix}") and first.at.line > 1


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *((word, word) for word in ("send", "add", "states", "for_each", "next", "on", "reset")),
        ("Send", "send"),
        ("next", "NEXT"),
        ("keep", "{keep: , if: true}"),
    ],
)
def test_a_users_leaf_wins_over_a_newer_word_in_any_case(name, written):
    calls = []
    leaf = bt_ai.action(name=name)(lambda agent: calls.append(name))
    bt_ai.loads(f"agent: a\ntree: {written}", leaves=[leaf]).brain().tick()
    assert calls == [name]


def test_a_users_word_is_the_option_beside_another_node():
    text = "agent: a\nsubtrees: {next: {tree: {emit: own}}}\n"
    tree = "tree: {states: [{name: x, idle: , next: [{to: y}]}, {name: y, next: }]}"
    brain = bt_ai.loads(text + tree).brain()
    brain.tick()
    assert (brain.branch, brain.events[0].name) == ("y", "own")


def test_a_users_key_named_message_wins():
    brain = bt_ai.loads(
        "agent: a\nblackboard: {message: 3}\ntree: {on: x, check: message == 3}"
    ).brain()
    brain.send("x")
    assert brain.tick() is bt_ai.Status.SUCCESS


def test_changes_are_made_in_order_and_a_variant_may_have_its_own_kind(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE, encoding="utf-8")
    changes = "[{after: a, add: {name: d, fail: }}, {before: d, add: {emit: e}}, {remove: a}, {replace: c, with: fail}]"  # noqa: E501
    text = f"agent: v\nextends: base.yaml\nkind: other\nchanges: {changes}"
    spec = spec_of(bt_ai.loads(text, name=str(tmp_path / "v.yaml")))
    found = [(node.name, node.key) for node in spec.nodes[1:]]
    assert found == [("emit", "emit"), ("d", "fail"), ("b", "invert"), ("c", "fail")]
    assert spec.kind == "other"


def test_a_passed_node_is_in_its_callers_names_and_may_call_the_same_subtree():
    subtrees = "subtrees: {w: {children: [x], blackboard: {n: 50}, tree: {sequence: [x, x]}}}"
    tree = "tree: {w: {x: {w: {set: {n: n + 1}}}}}"
    brain = bt_ai.loads(f"agent: a\nblackboard: {{n: 0}}\n{subtrees}\n{tree}").brain()
    brain.tick()
    assert dict(brain.blackboard) == {"n": 4}


def test_a_disabled_branch_may_be_unfinished_and_changes_no_draw():
    def picks(extra):
        brain = bt_ai.loads(
            f"agent: a\ntree: {{random: [{extra}{{emit: a}}, {{emit: b}}]}}"
        ).brain()
        for _ in range(20):
            brain.tick()
        return [event.name for event in brain.events]

    assert picks("{disabled: true, emit: }, {disabled: true, not_written: 3}, ") == picks("")


def test_branch_looks_through_a_wrapper_whose_name_count_still_takes(tmp_path):
    agent = "subtrees: {main: {tree: {selector: [{name: flee, idle: }]}}}\ntree: main"
    sim = simulate(tmp_path, {"a": agent}, "end: count(a, branch=selector) == 2", count=2)
    sim.step(5)
    assert (sim.entity(1).branch, sim.tick) == ("flee", 1)


def test_quotes_that_make_an_argument_text_stay_out_of_a_name():
    subtrees = "subtrees: {s: {params: {id: }, tree: {sequence: [{set: {k: id}}, {emit: id}]}}}"
    brain = bt_ai.loads(f"agent: a\nblackboard: {{k: 0}}\n{subtrees}\ntree: {{s: \"'x'\"}}").brain()
    brain.tick()
    assert (brain.blackboard["k"], brain.events[0].name) == ("x", "x")


POSES = """blackboard: {pose: 0}
tree:
  selector:
    - {while: self.alarm, on_enter: {set: {pose: 2}}, idle: }
    - {on_exit: {set: {pose: 0}}, idle: }
"""


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("tree: {sequence: [{send: alarn}, {on: alarm, idle: }]}", ["unheard"]),
        ("allow: [unheard alarm]\ntree: {send: alarm}", []),
        ("tree: {states: [idle, {name: lost, idle: }]}", ["unreachable"]),
        (POSES, ["late-exit"]),
        ("exit_first: true\n" + POSES, []),
    ],
)
def test_what_loads_but_cannot_be_meant_gets_a_warning(tmp_path, text, codes):
    tree = bt_ai.loads(f"agent: a\n{text}", name=str(tmp_path / "a.yaml"))
    assert [warning.code for warning in lint(spec_of(tree))] == codes


def test_why_tells_of_states_and_of_what_their_transitions_wait_for():
    tree = """agent: a
blackboard: {hp: 90}
tree:
  name: mood
  states:
    - {name: calm, idle: , next: [{to: angry, if: hp < 50}]}
    - {name: angry, idle: , next: [{to: calm, after: 2s}]}
"""
    brain, said = bt_ai.loads(tree).brain(), []
    for hp in (90, 40, 40):
        brain.blackboard["hp"] = hp
        brain.tick(0.5)
        said += re.sub(r" \(<string>:\d\)", "", brain.why()).splitlines()
    assert said == [
        "calm is running: it is the present state",
        "angry was not reached: mood is in calm, and hp was 90, not below 50",
        "calm was interrupted: mood went to angry: hp was 40, below 50",
        "angry is running: it was entered because hp was 40, below 50",
        "calm was not reached: mood is in angry, and 1.5 s of its time there were left",
        "angry is running: it is the present state, entered by 'to angry if hp < 50'",
    ]
