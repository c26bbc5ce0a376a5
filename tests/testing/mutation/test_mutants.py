"""A mutant that failed to load, or changed nothing, would say nothing about the tests."""

from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

import bt_ai
from bt_ai import instruments
from bt_ai.language import catalogue
from bt_ai.language.agent.grammar import OPTIONS
from bt_ai.runtime.brain import spec_of
from bt_ai.testing.coverage.conditions import variable_tests
from bt_ai.testing.mutation.edits import mutate
from bt_ai.testing.mutation.mutants import DROPPED_OPTIONS, mutants_of

TREE = """\
agent: a
blackboard: {calm: false}
subtrees:
  say: {params: {word: }, tree: {emit: word}}
tree:
  selector:
    - {name: rest, if: calm, say: rested}
    - name: work
      while: "not calm"
      sequence:
        - check: tick > 0
        - ready
        - {cooldown: 1s, do: {emit: worked}}
        - {until: one, parallel: [idle, succeed]}
        - force_success: [fail]
        - say: done
    - {name: loaf, emit: loafed}
"""
MACHINE = """\
agent: a
remember: {late: tick >= 3 and tick < 7}
handlers: [{on: ping, emit: heard}]
tree:
  states:
    - {name: calm, on_enter: {emit: in}, on_exit: {emit: out}, idle: , next: {to: loud, if: late}}
    - name: loud
      sequence: [{emit: ping}, {send: {message: ping, to: self}}, idle]
      next: {to: resting, on: ping, after: 2 ticks}
    - {name: resting, sequence: [{emit: rest}, idle], next: {to: calm, after: 2 ticks}}
"""
EVERY_WORD = """\
agent: base
uses: [steering]
exit_first: true
params: {sight: 50}
blackboard: {hp: 9, clue: }
shared: {gold: 0}
remember:
  patient: best(base, where=it.hp < sight / 2, lowest=it.hp)
  last: patient if patient else last
handlers:
  - {on: hit, if: message.value > 2, sequence: [{set: {clue: message.sender or clue}}, succeed]}
subtrees:
  twice: {children: [a, b], params: {test: }, tree: {selector: [a, {if: test, b: }, b]}}
tree:
  selector:
    - {on: stun, keep: 2s, restart: true, on_exit: {add: {shared.gold: 1}}, wait: 1s}
    - {disabled: true, idle: }
    - {on: hit, seek: message.position}
    - {commit: {wait: 1s}, unless: 0 < hp < 3}
    - {cooldown: 1s, from: end, reset: true, do: {send: {message: hit, within: 9, after: 1s}}}
    - {slot: bed, max: 1, per: patient, do: {random: [idle, fail], no_repeat: true}}
    - {for_each: "select(base, where=it.hp > 1)", as: x, do: {seek: x}}
    - {for_each: [1, 2], as: x, do: {check: x > 1}}
    - twice: {a: idle, b: {emit: b}, test: hp > 4}
    - name: moods
      any: {to: two, on: hit}
      states:
        - {name: one, idle: , next: [{to: two, result: any}, {to: two, after: 1.5s}]}
        - {name: two, seek: message.position}
"""
VARIANT = (
    "agent: variant\nextends: base.yaml\nchanges: [{before: moods, add: {if: hp > 1, idle: }}]"
)


@bt_ai.condition
def ready(agent):
    return True


@contextmanager
def mutated(mutant):
    def rewrite(path, document):
        return mutate(document, mutant) if str(path) == mutant.file else document

    token = instruments.current.set(instruments.Instruments(rewrite=rewrite))
    try:
        yield
    finally:
        instruments.current.reset(token)


def all_mutants(tree):
    return {each.name: each for each, _ in mutants_of(spec_of(tree))}


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("drop rest", "worked done loafed"),
        ("negate 'if' of rest", "rested rested"),
        ("drop 'if' of rest", "rested rested"),
        ("negate 'while' of work", "loafed loafed"),
        ("drop work", "loafed loafed"),
        ("swap work and loaf", "loafed loafed"),
        ("negate work/check", "loafed loafed"),
        ("negate work/ready", "loafed loafed"),
        ("drop work/cooldown", "done done"),
        ("drop 'cooldown' of work/cooldown", "worked done worked done"),
        ("drop work/parallel/idle", "worked done loafed"),
        ("drop work/parallel/succeed", "worked"),
        ("drop 'force_success' of work/force_success", "worked loafed loafed"),
        ("drop work/say", "worked loafed"),
        ("drop loaf", "worked done"),
    ],
)
def test_a_mutant_does_what_its_name_says(tmp_path, name, events):
    path = tmp_path / "a.yaml"
    path.write_text(TREE, encoding="utf-8")
    with mutated(all_mutants(bt_ai.load(path, leaves=[ready]))[name]):
        brain = bt_ai.load(path, leaves=[ready]).brain()
    brain.tick()
    brain.tick()
    assert " ".join(event.name for event in brain.events) == events


@pytest.mark.parametrize(
    ("name", "events"),
    [
        (None, "in1 out3 ping3 heard4 rest5 in7"),
        ("move 3 to 6 in remembered late", "in1 out6 ping6 heard7 rest8"),
        ("move 3 to 1 in remembered late", "ping1 heard2 rest3 in5 out6 ping6 heard7 rest8"),
        ("drop tick < 7 in remembered late", "in1 out3 ping3 heard4 rest5 in7 out8 ping8 heard9"),
        ("drop calm/on_exit:emit", "in1 ping3 heard4 rest5 in7"),
        ("drop handler:emit", "in1 out3 ping3 rest5 in7"),
        ("drop calm -> loud", "in1"),
        ("negate 'if' of calm -> loud", "ping1 heard2 rest3 in5 out7 ping7 heard8 rest9"),
        ("double 'after' of resting -> calm", "in1 out3 ping3 heard4 rest5 in9"),
        ("drop 'after' of loud -> resting", "in1 out3 ping3 heard4 rest4 in6"),
        ("drop loud/send", "in1 out3 ping3"),
        ("swap calm and loud", "ping1 heard2 rest3 in5 out6 ping6 heard7 rest8"),
    ],
)
def test_a_mutant_of_the_newer_words_does_what_its_name_says(tmp_path, name, events):
    path = tmp_path / "a.yaml"
    path.write_text(MACHINE, encoding="utf-8")
    with mutated(all_mutants(bt_ai.load(path))[name]) if name else nullcontext():
        brain = bt_ai.load(path).brain(object())
    for _ in range(9):
        brain.tick()
    assert " ".join(f"{event.name}{event.tick}" for event in brain.events) == events


def test_each_option_that_is_new_has_mutants_or_means_nothing_at_run_time():
    own_ways = {"on_enter", "on_exit", "next", "any", "unless", "as", "disabled"}
    assert {word for word, it in OPTIONS.items() if it.is_added} == {*DROPPED_OPTIONS, *own_ways}


def test_every_mutant_loads_differs_and_keeps_all_names(tmp_path):
    files = [path for folder in catalogue.folders() for path in folder.glob("*/*.yaml")]
    texts = {path: "\n" + path.read_text(encoding="utf-8") for path in files}
    trees = [path for path, text in texts.items() if "\nagent:" in text and "\ntree:" in text]
    assert len(trees) > 5
    for name, text in {"machine": MACHINE, "base": EVERY_WORD, "variant": VARIANT}.items():
        trees.append(tmp_path / f"{name}.yaml")
        trees[-1].write_text(text, encoding="utf-8")

    def names(spec):
        tests = [test for node in spec.nodes for _, test in variable_tests(node)]
        tests += dict(spec.remember).values()
        senses = {part.value for test in tests for part in test.walk() if part.op == "call"}
        return senses | {node.name for node in spec.nodes}

    for path in trees:
        original = spec_of(bt_ai.load(path))
        mutants = [mutant for mutant, _ in mutants_of(original)]
        # Of the games' many, one of each sort is enough.
        for mutant in (
            mutants if path.parent == tmp_path else {m.change: m for m in mutants}.values()
        ):
            with mutated(mutant):
                changed = spec_of(bt_ai.load(path))
            place = f"{Path(mutant.file).name}: {mutant.name}"
            shapes = [(each.nodes, each.remember, each.exit_first) for each in (changed, original)]
            assert shapes[0] != shapes[1], place
            assert names(changed) >= names(original), place


def test_a_mutant_of_what_wraps_the_branches_keeps_their_names(tmp_path):
    path = tmp_path / "a.yaml"
    tree = "{timeout: 9s, do: {commit: {selector: [{name: rest, idle: }]}}}"
    path.write_text(f"agent: a\ntree: {tree}", encoding="utf-8")
    with mutated(all_mutants(bt_ai.load(path))["drop 'commit' of commit"]):
        brain = bt_ai.load(path).brain()
    brain.tick()
    assert brain.branch == "rest"
