"""Edits of one node's value, arguments and options. Each returns the node in the new text."""

from __future__ import annotations

import dataclasses

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.yaml_text import NOTHING


def as_mapping(node: WrittenNode) -> WrittenNode:
    """A bare word becomes a key, so that it can have a value or options."""
    if node.syntax.form != "scalar":
        return node
    keyed = fragments.from_yaml(f"{fragments.from_text(node.key).text}:")
    return WrittenNode(node.document.replace(node.route, keyed), node.route)


def shortened(node: WrittenNode) -> WrittenNode:
    """A key with no value and no options becomes a bare word again."""
    value = node.syntax.get(node.key)
    if len(node.syntax.entries) != 1 or not value or not value.is_empty or node.inside:
        return node
    inner = node.document.take(node.route, comments=False).inner
    bare = dataclasses.replace(fragments.from_text(node.key), above=inner)
    return WrittenNode(node.document.replace(node.route, bare), node.route)


def set_option(node: WrittenNode, option: str, value: Fragment | None) -> WrittenNode:
    """Sets an option, or with None removes it. A name goes first, others before the node key."""
    route = (*node.route, option)
    if value is None:
        if node.document.get(route) is None:
            return node
        return shortened(WrittenNode(node.document.remove(route), node.route))
    node = as_mapping(node)
    document = node.document.put(route, value, 0 if option == "name" else node.key)
    return WrittenNode(document, node.route)


def set_value(node: WrittenNode, value: Fragment | None) -> WrittenNode:
    node = as_mapping(node)
    document = node.document.replace(node.value_route, value or NOTHING)
    return shortened(WrittenNode(document, node.route))


def set_argument(
    node: WrittenNode, name: str, first: str, value: Fragment | None, *, is_whole: bool = False
) -> WrittenNode:
    """Sets one argument, or with None removes it.

    The `first` argument may be written as the node's whole value. `is_whole` says that it is, even
    though that value is a mapping.
    """
    node = as_mapping(node)
    document, route = node.document, node.value_route
    old = document.at(route)
    if old.form != "map" or is_whole:
        if name == first and (value is None or not value.flow.startswith("{")):
            return set_value(node, value)
        given = "" if old.is_empty else f"{first}: {document.take(route).flow}"
        document = document.replace(route, fragments.from_yaml(f"{{{given}}}"))
    if value is not None:
        return WrittenNode(document.put((*route, name), value), node.route)
    if old.get(name) is None:
        return shortened(node)
    node = WrittenNode(document.remove((*route, name)), node.route)
    return set_value(node, None) if len(old.entries) == 1 else node
