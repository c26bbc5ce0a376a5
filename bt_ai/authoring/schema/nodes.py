"""The JSON Schema of a node."""

from __future__ import annotations

import math
from collections.abc import Iterable

from bt_ai.authoring.reference import spelt
from bt_ai.authoring.schema import parts
from bt_ai.authoring.schema.parts import AMOUNT, EXPRESSION, FLAG, TEXT, Schema
from bt_ai.declarations.leaves import REQUIRED, Leaf, Param
from bt_ai.language.agent.grammar import CORE_NODES, OPTIONS

KNOWN, OPEN = "node", "open node"
"""An open node may also be a word that only its own file knows, such as a subtree's name."""
_ARGUMENT_TYPES = {
    "number": ["number", "string", "boolean"],
    "flag": ["boolean", "string", "number"],
    "text": TEXT["type"],
    "kind": ["string"],
    "point": ["string", "array", "null"],
    "entity": ["string", "null"],
    "list": ["array", "string"],
}


def node_definitions(offered: Iterable[Leaf]) -> dict[str, Schema]:
    leaves: dict[str, list[Leaf]] = {}
    for leaf in offered:
        if leaf.as_node:
            leaves.setdefault(leaf.name, []).append(leaf)
    definitions = {f"leaf {name}": _either(alike, False) for name, alike in leaves.items()}
    return definitions | {KNOWN: _node(leaves, KNOWN), OPEN: _node(leaves, OPEN)}


def _node(leaves: dict[str, list[Leaf]], variety: str) -> Schema:
    node, is_open = parts.reference(variety), variety == OPEN
    values: dict[str, Schema] = {
        "children": {"type": "array", "items": node},
        "child": {"anyOf": [node, {"type": "array", "items": node, "minItems": 1, "maxItems": 1}]},
        "count": {"type": ["integer", "string"], "minimum": 1, "examples": ["forever"]},
        "duration": AMOUNT | {"examples": ["2s", "250ms", "3 ticks", "1s..2s"]},
        "name": TEXT,
        "test": TEXT,
        "writes": {"type": "object", "additionalProperties": EXPRESSION},
        "nothing": {"type": "null"},
    }
    options = dict.fromkeys(("inertia", "score"), TEXT) | {"weight": AMOUNT, "max": AMOUNT}
    options |= {"do": node, "memory": FLAG, "resume": FLAG, "until": {"enum": ["all", "one"]}}
    options |= {"allow": parts.reference("allow"), "doc": EXPRESSION}
    keys = {word: parts.described(values[it.takes], it.doc) for word, it in CORE_NODES.items()}
    bare = {word: it.doc for word, it in CORE_NODES.items() if it.takes == "nothing"}
    for name, alike in leaves.items():
        # In a subtree, the name of one of its params may stand where a choice is wanted.
        is_loose = is_open and any(param.choices for leaf in alike for param in leaf.params)
        keys[name] = _either(alike, True) if is_loose else parts.reference(f"leaf {name}")
        if not all(leaf.needs_arguments for leaf in alike):
            bare[name] = _doc(alike[0])
    fields = {word: parts.described(options.get(word, TEXT), doc) for word, doc in OPTIONS.items()}
    mapping: Schema = {"type": "object", "properties": keys | fields, "dependencies": _company()}
    if is_open:
        return {"anyOf": [*parts.words(bare), {"type": "string"}, mapping | {"minProperties": 1}]}
    mapping |= {"additionalProperties": False, "oneOf": [{"required": [key]} for key in keys]}
    return {"if": {"type": "object"}, "then": mapping, "else": {"anyOf": parts.words(bare)}}


def _company() -> Schema:
    """Which keys need which others beside them."""
    needs: Schema = {}
    for word, core in CORE_NODES.items():
        if required := [option for option in core.options if option in ("do", "max")]:
            needs[word] = required
    for option in OPTIONS:
        if owners := [word for word, core in CORE_NODES.items() if option in core.options]:
            needs[option] = parts.has(*owners)
    return needs


def _either(alike: list[Leaf], any_choice: bool) -> Schema:
    """Two packs, or a pack and the user, may have leaves of one name."""
    forms = [form for leaf in alike for form in _forms(leaf, any_choice)]
    return {"description": _doc(alike[0]), "anyOf": forms}


def _forms(leaf: Leaf, any_choice: bool) -> list[Schema]:
    required = [param.name for param in leaf.params if param.default is REQUIRED]
    arguments = {param.name: _argument(param, any_choice) for param in leaf.params}
    forms = [parts.record(arguments, required) | {"additionalProperties": leaf.takes_anything}]
    if leaf.params and set(required) <= {leaf.params[0].name}:
        forms.append(arguments[leaf.params[0].name] | {"not": {"type": "null"}})
    elif leaf.takes_anything and not required:
        forms.append(EXPRESSION)
    return forms


def _argument(param: Param, any_choice: bool) -> Schema:
    types = _ARGUMENT_TYPES.get(param.type) or EXPRESSION["type"]
    schema: Schema = {"type": list(dict.fromkeys(types + ["null"] * param.accepts_none))}
    if param.choices:
        schema["examples" if any_choice else "enum"] = list(param.choices)
    default = param.default
    if type(default) in (bool, int, str) or (type(default) is float and math.isfinite(default)):
        schema["default"] = default
    return schema


def _doc(leaf: Leaf) -> str:
    return f"{spelt(leaf)}\n\n{leaf.doc}".strip()
