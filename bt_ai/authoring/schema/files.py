"""One JSON Schema for all of a project's YAML files, made from the loader's own tables.

It is draft 7, which is the newest that both VS Code and PyCharm know in full.
"""

from __future__ import annotations

import re
from pathlib import Path

from bt_ai.authoring.inventory import Inventory
from bt_ai.authoring.lint.findings import CODES, HUNT_CODES, NAMED_CODES
from bt_ai.authoring.schema import parts
from bt_ai.authoring.schema.forms import schema_of
from bt_ai.authoring.schema.nodes import KNOWN, OPEN, node_definitions
from bt_ai.authoring.schema.parts import AMOUNT, EXPRESSION, FLAG, MAPPING, NUMBER, TEXT, Schema
from bt_ai.declarations.columns import Column
from bt_ai.declarations.looks import SHAPES
from bt_ai.language.agent.bodies import body_columns
from bt_ai.language.agent.grammar import AGENT_KEYS, CHANGE_KEYS, LIBRARY_KEYS, SUBTREE_KEYS
from bt_ai.language.scenario.keys import LEGEND_ITEM, SCENARIO, SPAWN_ITEM
from bt_ai.plain import show


def build_schema(inventory: Inventory, other_files: dict[str, Schema]) -> Schema:
    """`other_files` are further kinds of file, each by the top-level key that tells it."""
    shared = {name: parts.reference(name) for name in ("uses", "allow", "body", "look")}
    shared |= dict.fromkeys(("params", "blackboard", "shared"), MAPPING) | {"doc": EXPRESSION}
    files = {"scenario": _scenario(inventory, shared), **other_files}
    schema: Schema = {"if": _has_own_words(inventory), "then": _agent(shared, OPEN)}
    schema["else"] = _agent(shared, KNOWN)
    for key, file in files.items():
        schema = {"if": parts.has(key), "then": file, "else": schema}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "bt-ai",
        "description": "An agent, a scenario, a file of subtrees or a YAML test.",
        "type": "object",
        "properties": {key: {} for key in files},  # so that an empty file is offered them
        **schema,
        "definitions": _definitions(inventory) | node_definitions(inventory.leaves()),
    }


def _has_own_words(inventory: Inventory) -> Schema:
    """Whether a file may have subtrees, or leaves that the schema was not told of."""
    names = {Path(file).name for file in inventory.python_files}
    known = "|".join(sorted(re.sub(r"([^\w-])", r"[\1]", name) for name in names))
    unknown: Schema = {"type": "string", "pattern": r"\.(ya?ml|py)$"}
    unknown |= {"not": {"pattern": rf"(^|[/\\])({known})$"}} if known else {}
    uses = {"anyOf": [unknown, {"type": "array", "contains": unknown}]}
    with_uses = {"required": ["uses"], "properties": {"uses": uses}}
    return {"anyOf": [parts.has("subtrees", "extends"), with_uses]}


def _agent(shared: dict[str, Schema], variety: str) -> Schema:
    node = parts.reference(variety)
    subtree = parts.documented(
        SUBTREE_KEYS, shared | {"tree": node, "children": {"type": ["array", "string"]}}, ["tree"]
    )
    change = parts.documented(
        CHANGE_KEYS, dict.fromkeys(CHANGE_KEYS, TEXT) | {"add": node, "with": node}
    )
    shapes = shared | {
        "agent": TEXT,
        "kind": TEXT,
        "handlers": {"anyOf": [node, {"type": "array", "items": node}]},
        "changes": {"anyOf": [change, {"type": "array", "items": change}]},
        "exit_first": parts.FLAG,
        "extends": {"type": "string"},
        "remember": MAPPING | {"additionalProperties": EXPRESSION},
        "subtrees": MAPPING | {"additionalProperties": subtree},
        "tree": node,
    }
    is_agent = {"required": ["agent"], **parts.has("tree", "extends")}
    is_library = {"required": ["subtrees"], "propertyNames": {"enum": list(LIBRARY_KEYS)}}
    return parts.documented(AGENT_KEYS, shapes) | {"anyOf": [is_agent, is_library]}


def _scenario(inventory: Inventory, shared: dict[str, Schema]) -> Schema:
    rules = {
        name: {"description": f"Of the pack '{pack.name}'. By default {show(default)}."}
        for pack in inventory.packs
        for name, default in pack.rules.items()
    }
    special = shared | {
        "values": MAPPING,
        "rules": MAPPING | {"properties": rules},
        "plan": {"type": ["string", "array"], "items": {"type": "string"}},
        "never": parts.some({"anyOf": [TEXT, {"type": "object"}]}),
        "end": {"anyOf": [parts.record({"after": AMOUNT, "when": TEXT}), {"type": "string"}]},
    }
    spawn, marked = schema_of(SPAWN_ITEM, special), schema_of(LEGEND_ITEM, special)
    kinds = sorted({kind for pack in inventory.packs for kind in pack.kinds})
    for item in (spawn, marked):
        item["properties"]["agent"] = item["properties"]["agent"] | {
            "type": "string",
            "pattern": r"\.",
        }
        item["properties"]["kind"] = item["properties"]["kind"] | {"examples": kinds}
    special["spawn"] = parts.some(spawn | {"oneOf": [parts.has("agent"), parts.has("kind")]})
    special["legend"] = {"anyOf": [{"type": "string", "examples": kinds}, marked]}
    return schema_of(SCENARIO, special) | {"required": ["scenario"]}


def _definitions(inventory: Inventory) -> dict[str, Schema]:
    packs = inventory.packs
    file = {"type": "string", "pattern": r"\.(ya?ml|py)$"}
    named_code = {"type": "string", "pattern": rf"^({'|'.join([*NAMED_CODES, *HUNT_CODES])}) +\S+$"}
    shapes = [*SHAPES, *(name for pack in packs for name in pack.shapes)]
    corners = {"type": "array", "minItems": 2, "items": parts.numbers(2)}
    colour = {
        "type": "string",
        "pattern": "^(#([0-9a-fA-F]{3}){1,2}|[A-Za-z]+)$",
        "examples": ["gold"],
    }
    shape = {"anyOf": [{"enum": list(dict.fromkeys(shapes))}, corners]}
    return {
        "uses": parts.some({"anyOf": [*parts.words({p.name: p.doc for p in packs}), file]}),
        "allow": parts.some({"anyOf": [*parts.words(CODES | HUNT_CODES), named_code]}),
        "body": parts.record({name: _field(it) for name, it in body_columns(packs).items()}),
        "look": parts.record({"shape": shape, "colour": colour, "color": colour}),
    }


def _field(column: Column) -> Schema:
    least = {"minimum": column.minimum} if column.minimum > -(2**53) else {}
    shapes = {
        bool: FLAG,
        int: parts.whole(0) | {"minimum": -(2**53)} | least,
        tuple: parts.numbers(2),
    }
    if column.word:
        return parts.described({"type": ["string", "number", "null"]}, column.doc)
    shape = shapes.get(type(column.default), NUMBER | least)
    return parts.described(shape, f"{column.doc} By default {show(column.default)}.".strip())
