"""A mutant that failed to load, or changed nothing, would say nothing about the tests."""

from contextlib import contextmanager
from pathlib import Path

import pytest

import bt_ai
from bt_ai import instruments
from bt_ai.language import catalogue
from bt_ai.runtime.brain import spec_of
from bt_ai.runtime.state import outline
from bt_ai.testing.coverage.observer import guards_of
from bt_ai.testing.mutation.mutants import mutants_of, mutate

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
    nodes = spec_of(tree).nodes
    return {each.name: each for node in nodes for each in mutants_of(nodes, node, node.at)}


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


def test_every_mutant_of_the_bundled_trees_loads_differs_and_keeps_all_names():
    files = [path for folder in catalogue.folders() for path in folder.glob("*/*.yaml")]
    texts = {path: "\n" + path.read_text(encoding="utf-8") for path in files}
    trees = [path for path, text in texts.items() if "\nagent:" in text and "\ntree:" in text]
    assert len(trees) > 5

    def shape(tree):
        nodes = spec_of(tree).nodes
        return list(outline(nodes).items()), [list(node.expressions()) for node in nodes]

    def names(tree):
        spec = spec_of(tree)
        tests = (test for node in spec.nodes for _, test in guards_of(node))
        senses = {part.value for test in tests for part in test.walk() if part.op == "call"}
        return senses | {node.name for node in spec.nodes}

    for path in trees:
        original = bt_ai.load(path)
        for mutant in all_mutants(original).values():
            with mutated(mutant):
                changed = bt_ai.load(path)
            place = f"{Path(mutant.file).name}: {mutant.name}"
            assert shape(changed) != shape(original), place
            assert names(changed) >= names(original), place
