"""The JSON Schema of a node."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping

from bt_ai.authoring.reference import spelt
from bt_ai.authoring.schema import parts
from bt_ai.authoring.schema.parts import AMOUNT, EXPRESSION, FLAG, TEXT, Schema
from bt_ai.declarations.leaves import REQUIRED, Leaf, Param
from bt_ai.language.agent.descriptions import Option, Takes
from bt_ai.language.agent.grammar import CORE_NODES, OPTIONS, SEND_KEYS, TRANSITION_KEYS
from bt_ai.language.agent.spawn_items import MAPPINGS, SETTINGS

KNOWN, OPEN = "node", "open node"
"""An open node may also be a word that only its own file knows, such as a subtree's name."""
_BUNDLED = "bt_ai.behaviours."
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


def value_schemas(node: Schema) -> dict[Takes, Schema]:
    """The schema of each thing that a word can take."""
    writes = {"type": "object", "additionalProperties": EXPRESSION}
    values: dict[Takes, Schema] = {
        "children": {"type": "array", "items": node},
        "child": {"anyOf": [node, {"type": "array", "items": node, "minItems": 1, "maxItems": 1}]},
        "count": {"type": ["integer", "string"], "minimum": 0, "examples": ["forever"]},
        "limit": AMOUNT,
        "duration": AMOUNT | {"examples": ["2s", "250ms", "3 ticks", "1s..2s"]},
        **dict.fromkeys(("name", "test", "number", "text", "choice"), TEXT),
        "expression": EXPRESSION,
        "list": {"type": ["array", "string"]},
        "writes": writes,
        "additions": writes,
        "words": parts.reference("allow"),
        "flag": FLAG,
        "arguments": {},
        "nothing": {"type": "null"},
    }
    transition = parts.record(_fields(TRANSITION_KEYS, values), ["to"])
    values["transitions"] = {"anyOf": [transition, {"type": "array", "items": transition}]}
    values["message"] = {"anyOf": [TEXT, parts.record(_fields(SEND_KEYS, values), ["message"])]}
    return values


def _fields(options: Mapping[str, Option], values: dict[Takes, Schema]) -> dict[str, Schema]:
    shapes = {
        w: {"enum": list(it.choices)} if it.choices else values[it.takes]
        for w, it in options.items()
    }
    shapes |= {"weight": AMOUNT} if "weight" in shapes else {}
    return {word: parts.described(shapes[word], option.doc) for word, option in options.items()}


def _node(leaves: dict[str, list[Leaf]], variety: str) -> Schema:
    node, is_open = parts.reference(variety), variety == OPEN
    values = value_schemas(node)
    keys = {word: parts.described(values[it.takes], it.doc) for word, it in CORE_NODES.items()}
    bare = {word: it.doc for word, it in CORE_NODES.items() if it.takes == "nothing"}
    if is_open:
        keys |= {word: {"description": it.doc} for word, it in CORE_NODES.items() if it.is_added}
    for name, alike in leaves.items():
        # In a subtree, the name of one of its params may stand where a choice is wanted.
        is_loose = is_open and any(param.choices for leaf in alike for param in leaf.params)
        keys[name] = _either(alike, True) if is_loose else parts.reference(f"leaf {name}")
        if is_open and all(map(_may_be_replaced, alike)):
            keys[name] = {"description": _doc(alike[0]), "anyOf": [keys[name], {}]}
        if not all(leaf.needs_arguments for leaf in alike):
            bare[name] = _doc(alike[0])
    fields = _fields(OPTIONS, values) | {"doc": parts.described(EXPRESSION, OPTIONS["doc"].doc)}
    for name in [name for name in fields if name in keys or (is_open and OPTIONS[name].is_added)]:
        fields[name] = {"description": OPTIONS[name].doc}  # it may be a user's leaf
    mapping: Schema = {
        "type": "object",
        "properties": keys | fields,
        "dependencies": _dependencies(leaves, is_open),
    }
    if is_open:
        return {"anyOf": [*parts.words(bare), {"type": "string"}, mapping | {"minProperties": 1}]}
    mapping |= {"additionalProperties": False, "oneOf": [{"required": [key]} for key in keys]}
    return {"if": {"type": "object"}, "then": mapping, "else": {"anyOf": parts.words(bare)}}


def _may_be_replaced(leaf: Leaf) -> bool:
    """Whether a user's leaf or subtree may have its name. All of bt-ai's packs take in steering."""
    module = f"{leaf.function.__module__}."
    return module.startswith(_BUNDLED) and not module.startswith(f"{_BUNDLED}steering.")


def _dependencies(leaves: Collection[str], is_open: bool) -> Schema:
    """Which keys need which others beside them."""
    needs: Schema = {word: list(core.needs) for word, core in CORE_NODES.items() if core.needs}
    for name, option in OPTIONS.items():
        if owners := [word for word, core in CORE_NODES.items() if name in core.options]:
            needs[name] = parts.has(*owners)
        elif option.beside:
            needs[name] = [option.beside]
    words = CORE_NODES | OPTIONS
    users = [w for w in needs if words[w].is_added and (is_open or w in leaves)]
    return {word: needed for word, needed in needs.items() if word not in users}


def _either(alike: list[Leaf], any_choice: bool) -> Schema:
    """The schema of a leaf's value. Two packs, or a pack and the user, may share its name."""
    forms = [form for leaf in alike for form in _forms(leaf, any_choice)]
    return {"description": _doc(alike[0]), "anyOf": forms}


def _forms(leaf: Leaf, any_choice: bool) -> list[Schema]:
    required = [param.name for param in leaf.params if param.default is REQUIRED]
    arguments = {param.name: _argument(param, any_choice) for param in leaf.params}
    if leaf.takes_item:
        arguments |= {key: {} for key in (*MAPPINGS, *SETTINGS)}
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
