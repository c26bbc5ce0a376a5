"""Each fault is told once, on its line, with the fix."""

import pytest

import bt_ai

HEAD = "agent: a\nuses: [steering]\nparams: {speed: 2}\nblackboard: {hp: 1}\n"


def faults(text, **options):
    with pytest.raises(bt_ai.LoadError) as raised:
        bt_ai.loads(text, name="a.yaml", **options)
    return raised.value.diagnostics


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("check: hp > 1 && speed", "Write 'and'"),
        ("check: hp || speed", "Write 'or'"),
        ("check: hp and !speed", "not speed"),
        ("check: !hp", "not hp"),
        ("check: hp = 1", "=="),
        ("check: hp ^ 2", "**"),
        ("check: hp AND speed", "lower case"),
        ("check: time > 2s", "seconds"),
        ("check: hp < 50%", "fraction"),
        ("check: hp < 1,5", "1.5"),
        ("check: hp, speed", "'and'"),
        ("check: >3", "whole comparison"),
        ("check: [hp] > 1", "quotes"),
        ("check: {hp} > 1", "quotes"),
        ("check: hp == 'full' == 1", "never be equal"),
        ("check: \"'hp < 3'\"", "remove its quotes"),
        ("check: nearest(wolf) < 5", "distance(nearest(wolf))"),
        ("check: nearest", "needs its argument 'kind'"),
        ("check: wander", "is an action"),
        ("check: yes", "true or false"),
        ("check:", "is empty"),
        ("set: {speed: 3}", "is a param"),
        ("set: {friend.hp: 3}", "add: {to: friend, hp: ...}"),
        ("add: {friend.hp: 3}", "add: {to: friend, hp: ...}"),
        ("set: {to: nearest(wolf), owner: self}", "'send' a message"),
        ("set: {self.hp: 3}", "Write 'hp'"),
        ("check: self.mood == angry", "write it in quotes: 'angry'."),
        ("set: {hp: angry}", "write \"'angry'\"."),
        ("set: {hpp: 3}", "'hp'"),
        ("set: {hp: attack}", "\"'attack'\""),
        ("set: {hp:1}", "'hp: 1'"),
        ("set: hp = 1", "name: value"),
        ("wait: 2 sek", "unknown unit"),
        ("wait: -1s", "negative"),
        ("wait: 1-2s", "two dots"),
        ("wait: 3s..1s", "backwards"),
        ("wait: 1 tick..2s", "one unit"),
        ("wait: 1,5s", "1.5"),
        ("wait 2s", "'wait: 2s'"),
        ("wait:2s", "'wait: 2s'"),
        ("wait(2s)", "'wait: 2s'"),
        ("hp < 3", "check: hp < 3"),
        ("idle: 3", "takes no value"),
        ("{retry: -1, do: idle}", "from 0 up"),
        ("{slot: a, max: hp, do: idle}", "a param"),
        ("retry: 3", "under 'do:'"),
        ("{timeout: 1s, do: [idle, fail]}", "sequence"),
        ("{slot: door, do: idle}", "max"),
        ("sequence: idle", "list of nodes"),
        ("{parallel: [idle], until: any}", "all, one"),
        ("{parallel: [idle], memory: true}", "selector, sequence"),
        ("{sequence: [idle], resume: true, memory: false}", "needs memory"),
        ("utility: [idle]", "score"),
        ("{name: lonely, if: hp}", "no node"),
        ("{idle: , whlie: hp}", "'while'"),
        ("{seek: [1, 2], weight: 2}", "seek: {target: ..., weight: ...}"),
        ("seek: {target: [1, 2], sped: 2}", "'speed'"),
        ("seek: [1, 2, 3]", "[x, y]"),
        ("seek: pen", "nearest(pen)"),
        ("seek: position_of(nearest(pen)).position", ".x or .y"),
        ("wander: {for: 2s}", "do: {wander"),
        ("wander: {while: hp}", "beside"),
        ("check: self.bag._picks", "public"),
        ("check: self.is_tired()", "@bt_ai.condition"),
        ("seek: 5", "must be a point"),
        ("seek", "needs its argument 'target'"),
        ("nearest: wolf", "a sense, not a node"),
        ("fire_beam", "pack 'ripoff'"),
    ],
)
def test_a_slip_in_a_node(node, words):
    (fault,) = faults(f"{HEAD}tree:\n  sequence:\n    - idle\n    - {node}\n")
    assert fault.at.line == 8
    assert words in f"{fault.message}. {fault.fix}"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "not an agent file"),
        ("scenario: s\n", 1, "a scenario, not an agent"),
        ("tree: idle\n", 1, "no name"),
        ("agent: a\n", 1, "no tree"),
        ("agent: a\ntree:\n  - idle\n", 3, "not a list"),
        ("agent: a\nparms: {}\ntree: idle\n", 2, "'params'"),
        ("agent: a\nuses: [stering]\ntree: wander\n", 2, "'steering'"),
        ("agent: a\nuses: combat, perception\ntree: idle\n", 2, "[combat, perception]"),
        ("agent: a\nbody: {team: red}\ntree: idle\n", 2, "in the pack 'combat'"),
        ("agent: a\nshared: {red: 0}\ntree: {check: self.team == red}\n", 3, "quotes: 'red'"),
        ("agent: a\nuses: [./gone.py]\ntree: idle\n", 2, "gone.py"),
        ("agent: a\nparams: {x: 1}\nblackboard: {x: 1}\ntree: idle\n", 3, "defined twice"),
        ("agent: a\nuses: steering\nparams: {at_rest: 1}\ntree: idle\n", 3, "defined twice"),
        ("agent: a\nparams: {max-speed: 1}\ntree: idle\n", 2, "underscores"),
        ("agent: a\nparams: {time: 1}\ntree: idle\n", 2, "another name"),
        ("agent: a\nparams: {armed: no}\ntree: idle\n", 2, "Write false"),
        ("agent: a\nparams: {x: 2 * 3}\ntree: idle\n", 2, "not a literal"),
        ("agent: a\nparams: {x: 1:30}\ntree: idle\n", 2, "not a literal"),
        ("agent: a\nparams:\n  day: 2024-13-45\ntree: idle\n", 3, "not a literal"),
        ("agent: a\nparams:\n  tint: #ff0000\ntree: idle\n", 3, "comment"),
        ("agent: a\nparams: {x: !!int abc}\ntree: idle\n", 2, "tags"),
        ("agent: a\nparams: {x: '30'}\ntree: {check: x < 5}\n", 3, "remove its quotes"),
        ("agent: a\nbody: {radius: -1}\ntree: idle\n", 2, "at least 0"),
        ("agent: a\nbody: {speed: 1}\ntree: idle\n", 2, "_speed"),
        ("agent: a\nshared: {alarm: 0}\ntree: {check: shared.alram}\n", 3, "'alarm'"),
        ("agent: a\ntree:\n  sequence:\n    - idle\n      - fail\n", 5, "too far"),
        ("agent: a\ntree:\n  sequence:\n    - idle\n   - fail\n", 5, "indentation"),
        ("agent: a\ntree:\n  sequence:\n    - wait\n      name: x\n", 5, "colon"),
        ("agent: a\ndoc: 'open\ntree: idle\n", 2, "never closed"),
        ("agent: a\ndoc: note: this\ntree: idle\n", 2, "quotes"),
        ("agent: a\ntree: {sequence: [idle}\n", 2, "bracket"),
        ("agent: a\ntree: idle\n---\nagent: b\n", 4, "second document"),
        ("agent: a\ntree: &loop {invert: *loop}\n", 2, "anchor"),
        ("agent: a\ntree: idle\x07\n", 2, "control character"),
    ],
)
def test_a_slip_in_a_file(text, line, words):
    (fault,) = faults(text)
    assert fault.at.line == line
    assert words in f"{fault.message}. {fault.fix}"


def test_all_of_a_files_errors_come_at_once_with_their_source_lines():
    text = (
        "agent: a\nparams: {x: 1.2.3}\nblackboard: {health: 1}\ntree:\n  selecter:\n"
        "    - check: 1 + helth < 5\n    - wait: 2 sek\n"
    )
    found = faults(text)
    assert [fault.at.line for fault in found] == [2, 5, 6, 7]
    assert str(found[2]) == (
        "a.yaml:6:18: error: unknown name 'helth'. Did you mean 'health'?\n"
        "    6 |     - check: 1 + helth < 5\n"
        "      |                  ^"
    )


def test_a_file_that_would_run_python_can_be_refused(tmp_path):
    (tmp_path / "trap.py").write_text("raise SystemError", encoding="utf-8")
    text = f"agent: a\nuses: ['{tmp_path}/trap.py']\ntree: idle"
    assert "would run the Python" in faults(text, allow_python=False)[0].message
    assert "trap.py, line 1: SystemError" in faults(text)[0].message
