"""Edits of a tree's structure. Each returns the node to choose next, in the new text."""

from __future__ import annotations

import dataclasses
import re
from typing import Literal

from bt_ai.authoring.editing import fragments, words
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.syntax import EditRefused, Route
from bt_ai.authoring.editing.yaml_text import NOTHING, YamlText

Where = Literal["before", "after", "inside"]


def new_node(word: str) -> Fragment:
    """With an example of its value, if it needs one and there is a sensible one."""
    key = fragments.from_text(word)
    if value := words.example(word):
        return fragments.from_yaml(f"{key.text}: {value}")
    is_bare = not (words.has_children(word) or words.child_key(word) or words.takes(word))
    return key if is_bare else fragments.from_yaml(f"{key.text}:")


def copy(node: WrittenNode) -> Fragment:
    return node.document.take(node.route)


def add(target: WrittenNode, where: Where, new: Fragment) -> WrittenNode:
    """Where only one node may stand, the two become the steps of a sequence."""
    if where == "inside":
        if target.inside is None:
            raise EditRefused(f"'{target.word}' takes no children")
        if target.children:
            return add(target.children[-1], "after", new)
        return _fitted(_fill(as_mapping(target), new))
    if target.place is None:
        target = wrap(target, words.GROUP).children[0]
    assert target.place is not None
    holder, place = target.route[:-1], target.place + (where == "after")
    return _fitted(WrittenNode(target.document.insert(holder, place, new), (*holder, place)))


def _fill(parent: WrittenNode, child: Fragment) -> WrittenNode:
    assert parent.inside
    if words.has_children(parent.word):
        return WrittenNode(parent.document.insert(parent.inside, 0, child), (*parent.inside, 0))
    return WrittenNode(parent.document.put(parent.inside, child), parent.inside)


def _fitted(node: WrittenNode) -> WrittenNode:
    """With the options that its parent needs, and without those that only another would take."""
    parent = node.parent.word if node.parent else ""
    for option in node.options:
        if words.is_of_a_child(option) and option.lower() not in words.of_child(parent):
            node = set_option(node, option, None)
    for option, value in words.required_of_child(parent).items():
        if node.syntax.get(option) is None:
            node = set_option(node, option, fragments.from_text(value or _free_name(node)))
    return node


def _free_name(node: WrittenNode) -> str:
    taken = {other.name for other in (node.parent.children if node.parent else ()) if other != node}
    names = (node.word + f" {number}" * (number > 1) for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def duplicate(node: WrittenNode) -> WrittenNode:
    twin = add(node, "after", copy(node))
    if twin.parent and "name" in words.required_of_child(twin.parent.word):
        twin = _fitted(set_option(twin, "name", None))  # its parent tells children by their names
    return twin


def delete(node: WrittenNode) -> WrittenNode:
    document, parent = _without(node), node.parent
    if parent is None:
        return WrittenNode(document, ())
    holder = WrittenNode(document, parent.route)
    left = holder.children
    return left[min(parent.children.index(node), len(left) - 1)] if left else holder


def _without(node: WrittenNode) -> YamlText:
    parent = node.parent
    if parent and node.route == parent.value_route:
        return node.document.replace(node.route, NOTHING, whole=True)
    if parent is None and str(node.route[-1]).lower() == "tree":
        raise EditRefused("a tree needs its root. Change its type, or unwrap it.")
    return node.document.remove(node.route)


def shift(node: WrittenNode, by: int) -> WrittenNode:
    """Up or down among its siblings."""
    if node.place is None:
        raise EditRefused(f"'{node.name}' has no siblings here to move among")
    holder, place = node.route[:-1], node.place + by
    if not 0 <= place < len(node.document.at(holder).entries):
        raise EditRefused(f"'{node.name}' is already the {'first' if by < 0 else 'last'}")
    return WrittenNode(node.document.move(node.route, place), (*holder, place))


def move(node: WrittenNode, target: WrittenNode, where: Where) -> WrittenNode:
    """Within one file."""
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
    target = WrittenNode(_without(node), _after_removal(target.route, node.route))
    return add(target, where, moved)


def _after_removal(route: Route, gone: Route) -> Route:
    depth, place = len(gone) - 1, gone[-1]
    if isinstance(place, int) and route[:depth] == gone[:depth] and len(route) > depth:
        own = route[depth]
        if isinstance(own, int) and own > place:
            return (*route[:depth], own - 1, *route[depth + 1 :])
    return route


def wrap(node: WrittenNode, word: str) -> WrittenNode:
    """The wrapper takes over the comments above, and the options that speak to the parent."""
    document, route = node.document, node.route
    if not (words.has_children(word) or words.child_key(word)):
        raise EditRefused(f"'{word}' takes no children, so it cannot wrap a node")
    parent = node.parent.word if node.parent else ""
    outer = {*words.of_child(parent), *words.required_of_child(parent)}
    kept = {key: document.take((*route, key)) for key in node.options if key.lower() in outer}
    for key in kept:
        node = set_option(node, key, None)
    child = node.document.take(route, comments=False)
    wrapper = WrittenNode(node.document.replace(route, new_node(word), whole=True), route)
    wrapper = WrittenNode(_fitted(_fill(wrapper, child)).document, route)
    for key, value in kept.items():
        wrapper = set_option(wrapper, key, value)
    return wrapper


def unwrap(node: WrittenNode) -> WrittenNode:
    """Its children take its place. An only child also gets its name and guards."""
    children, document = node.children, node.document
    if not children:
        raise EditRefused(f"'{node.name}' has no children to take its place")
    parent = node.parent.word if node.parent else ""
    general = [key for key in node.options if key.lower() in words.options("", parent)]
    guards = [key for key in general if key.lower() not in ("name", "doc")]
    if len(children) > 1 and node.place is None:
        raise EditRefused(f"only one node can stand where '{node.name}' does")
    shared = [key for key in guards if len(children) > 1 or children[0].syntax.get(key.lower())]
    if shared and not set(shared) <= set(words.of_child(parent)):
        raise EditRefused(f"the '{shared[0]}' of '{node.name}' would be lost. Clear it first.")
    first = WrittenNode(document.replace(node.route, copy(children[0]), whole=True), node.route)
    for key in general if len(children) == 1 else ():
        if first.syntax.get(key.lower()) is None or key in words.required_of_child(parent):
            first = set_option(first, key, document.take((*node.route, key)))
    last = _fitted(first)
    for child in children[1:]:
        last = add(last, "after", copy(child))
    return WrittenNode(last.document, node.route)


def change_type(node: WrittenNode, word: str) -> WrittenNode:
    """It keeps its children, the options that still apply, and a value of the same sort."""
    children, route, old = [copy(child) for child in node.children], node.route, node.word
    if children and not (words.has_children(word) or (words.child_key(word) and len(children) < 2)):
        most = "one child" if words.child_key(word) else "no children"
        raise EditRefused(f"'{word}' takes {most}, and '{node.name}' has {len(children)}")
    if node.syntax.form == "scalar":
        return WrittenNode(node.document.replace(route, new_node(word)), route)
    allowed = words.options(word, node.parent.word if node.parent else "")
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
            (*route, word), fragments.from_text(example) if example else NOTHING
        )
    node = WrittenNode(document, route)
    if children and not stays:
        node = WrittenNode(_fill(node, children[0]).document, route)
    for place in range(len(children)):
        node = WrittenNode(_fitted(node.children[place]).document, route)
    return _shortened(node)


def _layout(word: str) -> tuple[bool, bool, bool]:
    return words.has_children(word), words.child_key(word) == word, words.child_key(word) == "do"


def extract(node: WrittenNode, name: str) -> WrittenNode:
    """Makes it a subtree of its file, and returns the call that takes its place."""
    document, route = node.document, node.route
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise EditRefused("a subtree's name is one word, such as keep_watch")
    if document.get(("subtrees", name)):
        raise EditRefused(f"there is a subtree '{name}' already")
    parent = node.parent.word if node.parent else ""
    outer = ("name", *words.of_child(parent))
    kept = {key: document.take((*route, key)) for key in node.options if key.lower() in outer}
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


def as_mapping(node: WrittenNode) -> WrittenNode:
    """A bare word becomes a key, so that it can have a value or options."""
    if node.syntax.form != "scalar":
        return node
    keyed = fragments.from_yaml(f"{fragments.from_text(node.key).text}:")
    return WrittenNode(node.document.replace(node.route, keyed), node.route)


def _shortened(node: WrittenNode) -> WrittenNode:
    """A key with no value and no options becomes a bare word again."""
    value = node.syntax.get(node.key)
    if len(node.syntax.entries) != 1 or not value or not value.is_empty or node.inside:
        return node
    inner = node.document.take(node.route, comments=False).inner
    bare = dataclasses.replace(fragments.from_text(node.key), above=inner)
    return WrittenNode(node.document.replace(node.route, bare), node.route)


def set_option(node: WrittenNode, option: str, value: Fragment | None) -> WrittenNode:
    """None removes it. A new name goes first, and any other option just before the node key."""
    route = (*node.route, option)
    if value is None:
        if node.document.get(route) is None:
            return node
        return _shortened(WrittenNode(node.document.remove(route), node.route))
    node = as_mapping(node)
    document = node.document.put(route, value, 0 if option == "name" else node.key)
    return WrittenNode(document, node.route)


def set_value(node: WrittenNode, value: Fragment | None) -> WrittenNode:
    node = as_mapping(node)
    document = node.document.replace(node.value_route, value or NOTHING)
    return _shortened(WrittenNode(document, node.route))


def set_argument(node: WrittenNode, name: str, first: str, value: Fragment | None) -> WrittenNode:
    """`first` names the argument that may be written as the node's whole value."""
    node = as_mapping(node)
    document, route = node.document, node.value_route
    old = document.at(route)
    if old.form != "map":
        if name == first and (value is None or not value.flow.startswith("{")):
            return set_value(node, value)
        given = "" if old.is_empty else f"{first}: {document.take(route).flow}"
        document = document.replace(route, fragments.from_yaml(f"{{{given}}}"))
    if value is not None:
        return WrittenNode(document.put((*route, name), value), node.route)
    if old.get(name) is None:
        return _shortened(node)
    node = WrittenNode(document.remove((*route, name)), node.route)
    return set_value(node, None) if len(old.entries) == 1 else node
