"""Every table that goes by node type or option has every word, and every tool takes every node."""

import dataclasses
import json
import typing

import jsonschema
import pytest

import bt_ai
from bt_ai.authoring.diagrams.text import as_text, boxes_of
from bt_ai.authoring.lint import outcomes
from bt_ai.authoring.schema.nodes import KNOWN, node_definitions, value_schemas
from bt_ai.crowd import node_classes as crowd_classes
from bt_ai.frames.stored_nodes import plain_node, read_nodes
from bt_ai.language.agent.descriptions import Takes
from bt_ai.language.agent.grammar import CORE_NODES, NODE_TYPES, OPTIONS
from bt_ai.language.agent.node_values import VALUE_READERS
from bt_ai.language.agent.spec import EXPRESSION_FIELDS, NodeSpec
from bt_ai.runtime import node_classes, why
from bt_ai.runtime.brain import spec_of
from support.worlds import simulate

COMPOSITES = {name for name, node in NODE_TYPES.items() if node.category == "composite"}
FIELDS = {field.name: field.type for field in dataclasses.fields(NodeSpec)}


def test_both_engines_have_a_form_of_every_node():
    assert node_classes.CLASSES.keys() == crowd_classes.CLASSES.keys() == NODE_TYPES.keys()


def test_why_and_lint_have_a_rule_for_every_composite():
    assert why.PASSED_OVER.keys() - {"behaviour"} == outcomes.COMPOSITES.keys() == COMPOSITES


def test_the_loader_and_the_schema_have_a_form_of_all_that_a_word_can_take():
    assert value_schemas({}).keys() == set(typing.get_args(Takes))
    taken = {node.takes for node in CORE_NODES.values()}
    assert taken - VALUE_READERS.keys() == {"children", "child", "nothing"}


def test_every_option_has_an_owner_and_its_field():
    owned = {option for node in CORE_NODES.values() for option in node.options}
    assert owned == {name for name, each in OPTIONS.items() if not (each.common or each.parents)}
    assert {each.field for each in OPTIONS.values()} - FIELDS.keys() == {""}
    assert set(EXPRESSION_FIELDS) == {name for name in FIELDS if FIELDS[name] == "Expr | None"}


def test_every_leaf_says_what_it_can_give_and_every_selective_decorator_why_it_did_not_tick():
    leaves = [each for each in NODE_TYPES.values() if each.category in ("leaf", "check")]
    selective = [e for e in NODE_TYPES.values() if e.category == "decorator" and e.selective]
    assert all(each.gives for each in leaves) and all("closed" in each.says for each in selective)


def example_of(word):
    described, child = CORE_NODES[word], {"wait": "1 ticks"}
    children = [child | ({"score": 1} if word == "utility" else {})] * 2
    values = {"children": children, "child": child, "nothing": None}
    values |= {"writes": {"n": 1}, "additions": {"n": 1}}
    needed = {"do": child, "max": 1, "as": "item"}
    value = values.get(described.takes, described.example)
    return {word: value, "name": "it"} | {option: needed[option] for option in described.needs}


@pytest.mark.parametrize("word", CORE_NODES)
def test_every_tool_takes_every_node(tmp_path, word):
    node = example_of(word)
    text = f"blackboard: {{n: 0}}\ntree: {json.dumps(node)}"
    spec = spec_of(bt_ai.loads(f"agent: a\n{text}"))
    definitions = node_definitions([]) | {"allow": {}}
    jsonschema.Draft7Validator(definitions[KNOWN] | {"definitions": definitions}).validate(node)
    assert word in as_text(boxes_of([spec]))
    assert read_nodes(list(map(plain_node, spec.nodes))) == spec.nodes
    possible = outcomes.Outcomes(spec).of(spec.nodes[0])
    sims = [simulate(tmp_path, {"a": text}, engine=engine) for engine in ("py_trees", "crowd")]
    verbs = {"R": "it is running", "S": "it succeeded", "F": ("it failed", "it did not run")}
    for _ in range(5):
        said = []
        for sim in sims:
            sim.restore(sim.snapshot())
            sim.step()
            said.append(sim.entity(1).why("it"))
        assert said[0] == said[1]
        assert any(said[0].startswith(verbs[result]) for result in possible)
