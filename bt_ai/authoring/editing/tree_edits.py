"""Edits of a tree's structure. Each returns the node to choose next, in the new text."""

from __future__ import annotations

import dataclasses
import itertools
import re
from typing import Literal

from bt_ai.authoring.editing import fragments, words
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.node_edits import as_mapping, set_option, shortened
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.syntax import EditRefused, Route
from bt_ai.authoring.editing.yaml_text import NOTHING, YamlText

Where = Literal["before", "after", "inside"]


def new_node(word: str) -> Fragment:
    """The text of a new node, with an example of its value if it needs one."""
    key = fragments.from_text(word)
    if value := words.example(word):
        return fragments.from_yaml(f"{key.text}: {value}")
    is_bare = not (words.is_parent(word) or words.takes(word))
    return key if is_bare else fragments.from_yaml(f"{key.text}:")


def copy(node: WrittenNode) -> Fragment:
    return node.document.take(node.route)


def add(target: WrittenNode, where: Where, new: Fragment) -> WrittenNode:
    """Adds a node. Where only one may stand, the two become the steps of a sequence."""
    if where == "inside":
        if target.inside is None:
            raise EditRefused(f"'{target.word}' takes no children")
        if target.children:
            return add(target.children[-1], "after", new)
        return _fitted(_fill(as_mapping(target), new))
    if target.added_by:
        return _add_change(target, where, new)
    if target.place is None:
        target = wrap(target, words.GROUP).children[0]
    assert target.place is not None
    holder, place = target.route[:-1], target.place + (where == "after")
    return _fitted(WrittenNode(target.document.insert(holder, place, new), (*holder, place)))


def _add_change(target: WrittenNode, where: Where, new: Fragment) -> WrittenNode:
    """Adds a node beside one that a variant adds, as another change at the same base node.

    Of two changes at one node, the later lands nearer to it.
    """
    (section, place, key), verb = target.route, target.added_by
    assert isinstance(place, int)
    anchor = target.document.take((section, place, verb)).flow
    place += where != verb
    document = target.document.insert((section,), place, fragments.from_yaml(f"{verb}: {anchor}"))
    return _fitted(WrittenNode(document.put((section, place, key), new), (section, place, key)))


def attach(node: WrittenNode, where: Where, name: str) -> WrittenNode:
    """Moves a node that a variant adds, to before or after the node of this name."""
    change = node.route[:2]
    document = node.document.rename((*change, node.added_by), where)
    return WrittenNode(document.replace((*change, where), fragments.from_text(name)), node.route)


def pass_node(call: WrittenNode, slot: Route, new: Fragment) -> WrittenNode:
    """Gives a call of a subtree one of the nodes that it takes."""
    return _fitted(WrittenNode(as_mapping(call).document.put(slot, new), slot))


def _fill(parent: WrittenNode, child: Fragment) -> WrittenNode:
    assert parent.inside
    if words.has_children(parent.word):
        return WrittenNode(parent.document.insert(parent.inside, 0, child), (*parent.inside, 0))
    return WrittenNode(parent.document.put(parent.inside, child), parent.inside)


def _fitted(node: WrittenNode) -> WrittenNode:
    """The node with the options that its parent needs, less those that only other parents take."""
    parent = node.parent_word
    for option in node.options:
        if words.is_of_a_child(option) and option.lower() not in words.of_child(parent):
            node = set_option(node, option, None)
    for option, value in words.required(node.word, parent).items():
        if node.syntax.get(option) is None:
            node = set_option(node, option, fragments.from_text(value))
    states = node.parent.children if node.parent and words.has_states(parent) else []
    taken = {other.name for other in states if other != node}
    if node.name in taken:
        names = (f"{node.name} {number}" for number in itertools.count(2))
        free = next(name for name in names if name not in taken)
        node = set_option(node, "name", fragments.from_text(free))
    return node


def duplicate(node: WrittenNode) -> WrittenNode:
    return add(node, "after", copy(node))


def rename(node: WrittenNode, name: str) -> WrittenNode:
    """Names a node. If it is a state, the transitions that lead to it follow."""
    old, parent = node.name, node.parent
    node = set_option(node, "name", fragments.from_text(name) if name else None)
    document = node.document
    if parent and words.has_states(parent.word):
        parent = WrittenNode(document, parent.route)
        for holder in (parent, *parent.children):
            for option in (key for key in holder.options if words.holds_transitions(key)):
                is_of_these = words.is_of_a_child(option) == (holder is not parent)
                for route in document.items((*holder.route, option)) if is_of_these else ():
                    if (to := document.get((*route, "to"))) and to.text == old:
                        document = document.replace((*route, "to"), fragments.from_text(node.name))
    return WrittenNode(document, node.route)


def toggle_disabled(node: WrittenNode) -> WrittenNode:
    if "disabled" not in words.of_child(node.parent_word):
        raise EditRefused("only a child of a composite can be disabled")
    return set_option(node, "disabled", None if node.is_disabled else fragments.from_value(True))


def add_hook(node: WrittenNode, option: str, new: Fragment) -> WrittenNode:
    return _fitted(WrittenNode(set_option(node, option, new).document, (*node.route, option)))


def add_handler(document: YamlText, message: str, new: Fragment) -> WrittenNode:
    document = document.with_key(("handlers",), before="tree").insert(("handlers",), None, new)
    node = _fitted(WrittenNode(document, document.items(("handlers",))[-1]))
    return set_option(node, "on", fragments.from_text(message))


def delete(node: WrittenNode) -> WrittenNode:
    document, parent = _without(node), node.parent
    if parent is None:
        return WrittenNode(document, ())
    holder = WrittenNode(document, parent.route)
    left = holder.children
    return left[min(parent.children.index(node), len(left) - 1)] if left else holder


def _without(node: WrittenNode) -> YamlText:
    document, route = node.document, node.route
    holder, last = WrittenNode(document, route[:-1]), str(route[-1]).lower()
    if last == "tree" and len(route) in (1, 3):
        raise EditRefused("a tree needs its root. Change its type, or unwrap it.")
    if len(route) == 3 and str(route[0]).lower() == "changes":
        return document.remove(holder.route)
    if isinstance(route[-1], int) or len(route) == 1:
        return document.remove(route)
    if route[-1] == holder.key:
        return document.replace(route, NOTHING, whole=True)
    return set_option(holder, str(route[-1]), None).document


def shift(node: WrittenNode, by: int) -> WrittenNode:
    """Moves a node up or down among its siblings."""
    if node.place is None:
        raise EditRefused(f"'{node.name}' has no siblings here to move among")
    holder, place = node.route[:-1], node.place + by
    if not 0 <= place < len(node.document.at(holder).entries):
        raise EditRefused(f"'{node.name}' is already the {'first' if by < 0 else 'last'}")
    return WrittenNode(node.document.move(node.route, place), (*holder, place))


def move(node: WrittenNode, target: WrittenNode, where: Where) -> WrittenNode:
    """Moves a node before, after or inside another in the same file."""
    if target.route[: len(node.route)] == node.route:
        raise EditRefused(f"'{node.name}' cannot go inside itself")
    if where == "inside" and target.children:
        target, where = target.children[-1], "after"
        if target == node:
            return node
    if where != "inside" and node.place is not None and node.route[:-1] == target.route[:-1]:
        assert target.place is not None
        place = target.place + (where == "after")
        return shift(node, place - (place > node.place) - node.place)
    moved = copy(node)
    if node.place is None and node.parent and node.route[-1] != node.parent.key:
        # Its `do` or its hook's key goes with it, and so must a comment beside that key.
        beside_key = node.document.comments_beside_key(node.route)
        moved = dataclasses.replace(moved, above=beside_key + moved.above)
    target = WrittenNode(_without(node), _after_removal(target.route, node.route))
    return add(target, where, moved)


def _after_removal(route: Route, gone: Route) -> Route:
    depth, place = len(gone) - 1, gone[-1]
    if isinstance(place, int) and route[:depth] == gone[:depth] and len(route) > depth:
        own = route[depth]
        if isinstance(own, int) and own > place:
            return (*route[:depth], own - 1, *route[depth + 1 :])
    return route


def _outer_options(node: WrittenNode, *also: str) -> dict[str, Fragment]:
    """The options that a node's parent reads, which stay in place when it is wrapped."""
    parent = node.parent_word
    outer = {*words.of_child(parent), *also}
    outer |= {"on", "keep", "if"} if node.route[:-1] == ("handlers",) else set()
    kept = {
        key: node.document.take((*node.route, key)) for key in node.options if key.lower() in outer
    }
    is_named = words.has_states(parent) and "name" not in kept
    return kept | ({"name": fragments.from_text(node.name)} if is_named else {})


def wrap(node: WrittenNode, word: str) -> WrittenNode:
    """Puts a node under a new one, which takes its comments and the options for its parent."""
    route = node.route
    if not words.is_parent(word):
        raise EditRefused(f"'{word}' takes no children, so it cannot wrap a node")
    kept = _outer_options(node)
    for key in kept:
        node = set_option(node, key, None)
    child = node.document.take(route, comments=False)
    wrapper = WrittenNode(node.document.replace(route, new_node(word), whole=True), route)
    wrapper = WrittenNode(_fitted(_fill(wrapper, child)).document, route)
    for key, value in kept.items():
        wrapper = set_option(wrapper, key, value)
    return _fitted(wrapper)


def unwrap(node: WrittenNode) -> WrittenNode:
    """Replaces a node with its children. An only child also gets its name and guards."""
    children, document = node.children, node.document
    if not children:
        raise EditRefused(f"'{node.name}' has no children to take its place")
    parent = node.parent_word
    general = [key for key in node.options if key.lower() in words.options("", parent)]
    guards = [key for key in general if key.lower() not in ("name", "doc")]
    if len(children) > 1 and node.place is None:
        raise EditRefused(f"only one node can stand where '{node.name}' does")
    shared = [key for key in guards if len(children) > 1 or children[0].syntax.get(key.lower())]
    if shared and not set(shared) <= set(words.of_child(parent)):
        raise EditRefused(f"the '{shared[0]}' of '{node.name}' would be lost. Clear it first.")
    first = WrittenNode(document.replace(node.route, copy(children[0]), whole=True), node.route)
    for key in general if len(children) == 1 else ():
        if first.syntax.get(key.lower()) is None or words.has_states(parent):
            first = set_option(first, key, document.take((*node.route, key)))
    last = _fitted(first)
    for child in children[1:]:
        last = add(last, "after", copy(child))
    return WrittenNode(last.document, node.route)


def change_type(node: WrittenNode, word: str) -> WrittenNode:
    """Changes a node's type, keeping its children and the options and value that still fit."""
    children, route, old = [copy(child) for child in node.children], node.route, node.word
    if children and not (words.has_children(word) or (words.child_key(word) and len(children) < 2)):
        most = "one child" if words.child_key(word) else "no children"
        raise EditRefused(f"'{word}' takes {most}, and '{node.name}' has {len(children)}")
    if node.syntax.form == "scalar":
        return _fitted(WrittenNode(node.document.replace(route, new_node(word)), route))
    allowed = words.options(word, node.parent_word)
    for option in node.options:
        if words.is_option(option) and option.lower() not in allowed:
            node = set_option(node, option, None)
    node = as_mapping(node)
    stays = _layout(old) == _layout(word)
    document = node.document
    if not stays and node.inside not in (None, node.value_route) and children:
        document = document.remove((*route, "do"))
    document = document.rename(node.value_route, word)
    if words.takes(old) != words.takes(word) or (not stays and node.inside == node.value_route):
        example = words.example(word)
        document = document.replace(
            (*route, word), fragments.from_yaml(example) if example else NOTHING
        )
    node = WrittenNode(document, route)
    if children and not stays:
        node = WrittenNode(_fill(node, children[0]).document, route)
    for place in range(len(children)):
        node = WrittenNode(_fitted(node.children[place]).document, route)
    return shortened(_fitted(node))


def _layout(word: str) -> tuple[bool, bool, bool]:
    return words.has_children(word), words.child_key(word) == word, words.child_key(word) == "do"


def extract(node: WrittenNode, name: str) -> WrittenNode:
    """Makes it a subtree of its file, and returns the call that takes its place."""
    document, route = node.document, node.route
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise EditRefused("a subtree's name is one word, such as keep_watch")
    if document.get(("subtrees", name)):
        raise EditRefused(f"there is a subtree '{name}' already")
    kept = _outer_options(node, "name")
    for key in kept:
        node = set_option(node, key, None)
    body = node.document.take(route, comments=False)
    # Inside another subtree, the arguments that it mentions have to be passed on.
    own = document.get((*route[:2], "params")) if str(route[0]).lower() == "subtrees" else None
    passed = [key for key in (own.keys if own else ()) if key in re.findall(r"\w+", body.flow)]
    arguments = ", ".join(f"{key}: {key}" for key in passed)
    call = fragments.from_yaml(f"{name}: {{{arguments}}}" if passed else name)
    document = node.document.replace(route, call, whole=True)
    for key in passed:
        document = document.with_key(("subtrees", name, "params", key), before="tree")
    node = WrittenNode(
        document.with_key(("subtrees",), before="tree").put(("subtrees", name, "tree"), body), route
    )
    for key, value in kept.items():
        node = set_option(node, key, value)
    return node
