"""What the editor needs to know of a node's word, read from the grammar's tables."""

from __future__ import annotations

from bt_ai.language.agent.grammar import CHILD_OPTIONS, COMMON_OPTIONS, CORE_NODES, OPTIONS

GROUP = "sequence"
"""The node that holds several where only one may stand."""
_EXAMPLES = {"count": "3", "duration": "1s", "test": "true"}


def is_option(key: str) -> bool:
    return key.lower() in OPTIONS


def has_children(word: str) -> bool:
    """Whether its value is a list of nodes."""
    return word in CORE_NODES and CORE_NODES[word].takes == "children"


def child_key(word: str) -> str | None:
    """The key under which its one child is written, if it has one."""
    if word not in CORE_NODES:
        return None
    return (
        "do"
        if "do" in CORE_NODES[word].options
        else word
        if CORE_NODES[word].takes == "child"
        else None
    )


def takes(word: str) -> str:
    """What sort of value a core node has besides any children; empty if none."""
    sort = CORE_NODES[word].takes if word in CORE_NODES else ""
    return "" if sort in ("children", "child", "nothing") else sort


def example(word: str) -> str:
    return _EXAMPLES.get(takes(word), "")


def options(word: str, parent: str) -> list[str]:
    """All that a node may have under this parent, but for its child."""
    own = CORE_NODES[word].options if word in CORE_NODES else ()
    return [name for name in (*COMMON_OPTIONS, *own, *of_child(parent)) if name != "do"]


def of_child(parent: str) -> list[str]:
    """The options that have a meaning only under this parent."""
    return [option for option, owner in CHILD_OPTIONS.items() if owner == parent]


def required_of_child(parent: str) -> dict[str, str]:
    return {"score": "1"} if parent == "utility" else {}


def holds_node(option: str) -> bool:
    return False


def is_of_a_child(option: str) -> bool:
    return option.lower() in CHILD_OPTIONS


def is_name(key: str) -> bool:
    """Whether its value is taken as it is written, and is no expression."""
    return key in ("name", "doc", "allow", "until") or takes(key) == "name"
