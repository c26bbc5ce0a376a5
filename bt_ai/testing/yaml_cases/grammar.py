"""The words of a YAML test, each described once for the reader, the schema and the manual."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bt_ai.testing.kit.condition_words import CONDITIONS

SETTING_KEYS = {
    "doc": "A note for readers.",
    "stage": "A scenario's name or file, or a list of agent files for an open world.",
    "tree": "Instead of a stage: an agent file, which runs with no world.",
    "leaves": "Python files of leaves that the agent's own `uses` does not name.",
    "seeds": "How many seeds to run, or a list of them. Only seed 0 by default.",
    "stub": "Results for leaves, senses and nodes, by name. A list gives one for each tick.",
    "kinds": "With agent files: kinds of thing that have no tree, and that no tree names.",
    "empty": "Start the stage with nobody on it, and no `end`. True if there is a `given`.",
    "set": "Changes to the scenario, as for `--set`.",
    "walls": "A list of [x1, y1, x2, y2], in place of the scenario's.",
    "snapshot": "A JSON file of `Simulation.snapshot()`, from which the stage starts.",
    "params": "For a tree: changes to its params.",
    "rate": "For a tree: ticks a second. 60 by default.",
}
STEP_KEYS = {
    "doc": SETTING_KEYS["doc"],
    "given": "Entities to add, or by `name` alone to change.",
    "remove": "The names or ids of entities to take out.",
    "self": "For a tree: attributes of its agent.",
    "blackboard": "For a tree: values of its blackboard keys.",
    "shared": "Values of shared keys.",
    "stub": SETTING_KEYS["stub"],
    "send": "Messages to put into inboxes, for the first tick of this step.",
    "always": "What must hold after each tick of this step.",
    "never": "What must hold after no tick of this step.",
    "after": "How long to run. One tick by default, and none before an `eventually`.",
    "eventually": "What to run until.",
    "within": "How long `eventually` may take. 10s by default.",
    "expect": "What must hold at the end of this step.",
}
TEST_KEYS = {
    "test": "The test's name: the rule that it proves.",
    **SETTING_KEYS,
    **STEP_KEYS,
    "then": "Further steps.",
    "golden": "Whether to compare all changes of branch with this test's golden file.",
}
FILE_KEYS = {**SETTING_KEYS, "tests": "Several tests, which share the keys beside this one."}
ENTITY_KEYS = {
    "kind": "A kind or a variant.",
    "name": "What the rest of the test calls it, in expressions and values too.",
    "at": "A point, a list of them for several, `places.NAME` or `paths.NAME`. Random by default.",
    "count": "How many. 1 by default, or one for each point of `at`.",
    "heading": "Degrees. Random by default.",
    "speed": "Along its heading.",
    "with": "Values of its columns, such as `radius` or `velocity`.",
    "blackboard": "Values of its blackboard keys.",
    "stub": "As the test's `stub`, for this agent alone.",
}
SEND_KEYS = {
    "message": "Its name. An item may be just this.",
    "to": "On a stage: a name, a kind or an id. The first agent given by default.",
    "value": "What the receiver reads as `message.value`.",
    "sender": "Its `message.sender`: on a stage a name or an id, and for a tree any value.",
}
CONDITION_KEYS = {
    "who": "A name, a kind's first, `every KIND`, an id or `stage`. The first given by default.",
    **CONDITIONS,
}
CLAIMS = ("always", "never", "eventually", "expect")
ONLY_FOR = {
    "stage": ("kinds", "empty", "set", "walls", "snapshot", "given", "remove"),
    "tree": ("params", "rate", "self", "blackboard"),
}


def keys_of(claim: str) -> dict[str, str]:
    return CONDITION_KEYS | ({"within": STEP_KEYS["within"]} if claim == "eventually" else {})


def case_schema() -> dict[str, Any]:
    """A JSON Schema, draft 7 with no references, of a file of tests."""
    table, scalar = {"type": ["object", "null"]}, {"type": ["string", "number", "boolean"]}
    shapes: dict[str, Any] = dict.fromkeys(("stub", "set", "params", "self", "with"), table)
    shapes |= {"blackboard": table, "shared": table, "walls": {"type": "array"}}
    shapes |= dict.fromkeys(("after", "within", "tree", "kind", "name", "test"), scalar)
    for claim in CLAIMS:
        shapes[claim] = _one_or_more({"anyOf": [scalar, _mapping(keys_of(claim), {})]})
    shapes["given"] = _one_or_more(_mapping(ENTITY_KEYS, shapes))
    shapes["send"] = _one_or_more({"anyOf": [scalar, _mapping(SEND_KEYS, {})]})
    shapes["then"] = _one_or_more(_mapping(STEP_KEYS, shapes))
    test = _mapping(TEST_KEYS, shapes) | {"required": ["test"]}
    several = _mapping(FILE_KEYS, shapes | {"tests": _one_or_more(test)})
    return {"if": {"required": ["tests"]}, "then": several, "else": test}


def _mapping(keys: Mapping[str, str], shapes: Mapping[str, Any]) -> dict[str, Any]:
    properties = {key: {"description": doc, **shapes.get(key, {})} for key, doc in keys.items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _one_or_more(item: dict[str, Any]) -> dict[str, Any]:
    return {"if": {"type": "array"}, "then": {"items": item}, "else": item}
