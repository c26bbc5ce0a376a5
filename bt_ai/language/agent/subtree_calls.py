"""Matches what a call of a subtree gives to what the subtree takes."""

from __future__ import annotations

import dataclasses

from bt_ai.language.agent.node_keys import NodeParts
from bt_ai.language.agent.spec import MESSAGE_FIELDS, local_name
from bt_ai.language.agent.vocabulary import Subtree
from bt_ai.language.diagnostics import Fault, suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.scope import Passed, Scope
from bt_ai.language.yaml.values import Scalar, Value, YamlMap, is_empty


def given_arguments(subtree: Subtree, call: NodeParts) -> dict[str, Value]:
    """A call's arguments by name, nodes included. Raises Fault if a needed one is missing."""
    given = _named(subtree, call.value)
    for name in subtree.arguments:
        default = subtree.params.get(name)
        is_blank = isinstance(default, Scalar) and not default.text and not default.quoted
        if name not in given and (default is None or is_blank):
            fix = f"Write '{subtree.name}: {{{name}: ...}}'."
            raise Fault(call.key_at, f"'{subtree.name}' needs its argument '{name}'", fix)
    return given


def _named(subtree: Subtree, value: Value) -> dict[str, Value]:
    names = subtree.arguments
    if is_empty(value):
        return {}
    if not isinstance(value, YamlMap):
        if not names:
            raise Fault(value.at, f"'{subtree.name}' takes no arguments", "Remove the value.")
        return {(subtree.children or names)[0]: value}
    if len(subtree.children) == 1 and not any(key.text in names for key, _ in value):
        return {subtree.children[0]: value}
    for key, _ in value:
        if key.text not in names:
            fix = suggest(key.text, names) or "It takes none."
            raise Fault(key.at, f"'{subtree.name}' has no argument '{key.text}'", fix)
    return {key.text: item for key, item in value}


def scope_inside(
    subtree: Subtree, given: dict[str, Value], caller: Scope, agent: Scope, path: str
) -> Scope:
    """The agent's names, the subtree's own, and the message that the caller has taken."""
    local: dict[str, Passed | Expr] = {}
    if "message" not in (*subtree.params, *subtree.blackboard):
        local |= {name: caller.local[name] for name in MESSAGE_FIELDS if name in caller.local}
    for name, default in subtree.params.items():
        local[name] = Passed(given[name], caller) if name in given else Passed(default, agent, True)
    private = {name: local_name(name, path) for name in subtree.blackboard}
    local |= {name: Expr("local", kept, names=(name,)) for name, kept in private.items()}
    return dataclasses.replace(agent, report=caller.report, local=local, private=private.values())
