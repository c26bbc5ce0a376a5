"""What the editor needs to know of each type of node, read from the grammar's tables."""

from __future__ import annotations

from bt_ai.language.agent.descriptions import Option
from bt_ai.language.agent.grammar import (
    CORE_NODES,
    OPTIONS,
    SEND_KEYS,
    TRANSITION_KEYS,
    options_for,
)

GROUP = "sequence"
"""The node that holds several where only one may stand."""
NOT_EXPRESSIONS = ("name", "text", "words", "choice")
"""The sorts of value that are taken as they are written."""
_EXAMPLES = {"limit": "1", "number": "1", "name": "item"}
"""For an option that must be given, by what it takes."""


def is_option(key: str) -> bool:
    return key.lower() in OPTIONS


def is_of_a_child(option: str) -> bool:
    return is_option(option) and bool(OPTIONS[option.lower()].parents)


def holds_node(option: str) -> bool:
    return is_option(option) and OPTIONS[option.lower()].takes == "child"


def holds_transitions(option: str) -> bool:
    return is_option(option) and OPTIONS[option.lower()].takes == "transitions"


def is_name(key: str, above: str) -> bool:
    """Whether a key's value is taken as written, not as an expression. `above` is the outer key."""
    keys = SEND_KEYS if takes(above) == "message" else OPTIONS
    keys = TRANSITION_KEYS if holds_transitions(above) else keys
    sort = keys[key].takes if key in keys else takes(key)
    return sort in (*NOT_EXPRESSIONS, "message")


def has_children(word: str) -> bool:
    """Whether its value is a list of nodes."""
    return word in CORE_NODES and CORE_NODES[word].takes == "children"


def has_states(word: str) -> bool:
    """Whether transitions tell its children apart by their names."""
    return any(map(holds_transitions, of_child(word)))


def child_key(word: str) -> str | None:
    """The key under which its one child is written, if it has one."""
    if word not in CORE_NODES:
        return None
    own = word if CORE_NODES[word].takes == "child" else None
    return next(filter(holds_node, CORE_NODES[word].options), own)


def is_parent(word: str) -> bool:
    """Whether it has one child or several."""
    return has_children(word) or child_key(word) is not None


def takes(word: str) -> str:
    """What sort of value a core node has besides any children; empty if none."""
    sort = CORE_NODES[word].takes if word in CORE_NODES else ""
    return "" if sort in ("children", "child", "nothing") else sort


def example(word: str) -> str:
    return CORE_NODES[word].example if word in CORE_NODES else ""


def options(word: str, parent: str) -> dict[str, Option]:
    """All the options that a node may have under this parent, but for the one that is its child."""
    found = options_for(word if word in CORE_NODES else "action", parent)
    return {name: option for name, option in found.items() if name != child_key(word)}


def of_child(parent: str) -> list[str]:
    """The options that have a meaning only under this parent."""
    return [name for name, option in OPTIONS.items() if parent in option.parents]


def required(word: str, parent: str) -> dict[str, str]:
    """The options without which a node does not load, each with an example."""
    own = CORE_NODES[word].needs if word in CORE_NODES else ()
    names = [*own, *(name for name in of_child(parent) if name == "score")]
    return {name: _EXAMPLES[OPTIONS[name].takes] for name in names if not holds_node(name)}
