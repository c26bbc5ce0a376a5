"""The inspector's fields for one node: its value or arguments, its options and its transitions."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bt_ai.authoring.editing import fragments, node_edits, tree_edits, words
from bt_ai.authoring.editing.agent_files import AgentFiles
from bt_ai.authoring.editing.fields import (
    FLAGS,
    FormField,
    Heading,
    HookSlot,
    Prompt,
    Removal,
    Row,
    writer,
)
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.declarations.leaves import REQUIRED, Leaf
from bt_ai.language.agent.descriptions import Option
from bt_ai.language.agent.grammar import CORE_NODES, SEND_KEYS, TRANSITION_KEYS
from bt_ai.plain import show

Write = Callable[[Fragment | None], YamlText]


def describe(node: WrittenNode, files: AgentFiles, leaves: Mapping[str, Leaf]) -> str:
    """The documentation of a node's type: a subtree, a leaf or a core node."""
    if home := files.subtrees.get(node.word):
        return home.written(("subtrees", node.word, "doc")) or "A subtree."
    known = leaves.get(node.word) or CORE_NODES.get(node.word)
    return " ".join(known.doc.split()) if known else ""


def node_rows(node: WrittenNode, files: AgentFiles, leaves: Mapping[str, Leaf]) -> list[Row]:
    rows = list(_value_rows(node, files, leaves)) if node.key else []
    options = words.options(node.word, node.parent_word)
    # One that does not belong is shown too, so that it can be cleared.
    options |= {key: Option("text", "") for key in node.options if key.lower() not in options}
    later: list[Row] = []
    for name, option in options.items():
        is_written = node.syntax.get(name) is not None
        if option.takes == "transitions":
            later += _transition_rows(node, name)
        elif option.takes == "child":
            rows += [] if is_written else [HookSlot(name, option.doc)]
        elif is_written or not option.beside or node.syntax.get(option.beside):
            text = node.document.written((*node.route, name))
            rows.append(_field(name, text, _option_writer(node, name), option))
    return [*sorted(rows, key=lambda row: isinstance(row, HookSlot)), *later]


def _field(label: str, text: str, write: Write, option: Option) -> FormField:
    choices = FLAGS if option.takes == "flag" else option.choices
    return FormField(label, text, write, option.takes, doc=option.doc, choices=choices)


def _option_writer(node: WrittenNode, name: str) -> Write:
    if name == "name":
        return lambda new: tree_edits.rename(node, str(new.content) if new else "").document
    return lambda new: node_edits.set_option(node, name, new).document


def _argument(
    node: WrittenNode, name: str, first: str, holds_node: bool = False, **about: Any
) -> FormField:
    value = node.syntax.get(node.key)
    is_whole = name == first and value is not None and value.form != "map"
    text = node.document.written(node.value_route if is_whole else (*node.value_route, name))
    return FormField(
        name,
        text,
        lambda new: node_edits.set_argument(node, name, first, new, is_whole=holds_node).document,
        **about,
    )


def _value_rows(node: WrittenNode, files: AgentFiles, leaves: Mapping[str, Leaf]) -> Iterator[Row]:
    value, takes = node.syntax.get(node.key), words.takes(node.word)
    given = value.keys if value else []
    if home := files.subtrees.get(node.word):
        section = ("subtrees", node.word, "params")
        names = params.keys if (params := home.get(section)) else []
        first = names[0] if names and not home.get((*section[:2], "children")) else ""
        passed = files.passed(node)
        yield from (HookSlot(name, "") for name, slot in passed.items() if not slot.exists)
        is_whole = any(slot.exists and slot.route == node.value_route for slot in passed.values())
        first = next(iter(passed)) if is_whole else first
        for name in names:
            default = home.written((*section, name))
            yield _argument(
                node, name, first, is_whole, takes="any", default=default, is_required=not default
            )
    elif (leaf := leaves.get(node.word)) and leaf.as_node:
        yield from _leaf_rows(node, leaf, given)
    elif takes in ("writes", "additions"):
        yield from (_argument(node, key, "", takes="expression") for key in given)
        keys = [*files.names("blackboard"), *(f"shared.{key}" for key in files.names("shared"))]
        yield Prompt("a key to write", functools.partial(_with_argument, node), keys)
    elif takes == "message":
        first = next(iter(SEND_KEYS))
        for name, key in SEND_KEYS.items():
            yield _argument(
                node, name, first, takes=key.takes, doc=key.doc, is_required=name == first
            )
    elif takes or (node.inside != node.value_route and value and not value.is_empty):
        text, doc = node.document.written(node.value_route), describe(node, files, leaves)
        yield FormField(
            node.word, text, lambda new: node_edits.set_value(node, new).document, takes,
            doc=doc, is_required=bool(takes),
        )  # fmt: skip


def _leaf_rows(node: WrittenNode, leaf: Leaf, given: list[str]) -> Iterator[Row]:
    names = [param.name for param in leaf.params]
    first = next(iter(names), "value" if leaf.takes_anything and not given else "")
    for param in leaf.params:
        is_required = param.default is REQUIRED
        yield _argument(
            node,
            param.name,
            first,
            takes=param.type,
            default="" if is_required else show(param.default),
            choices=FLAGS if param.type == "flag" else tuple(param.choices),
            is_required=is_required,
        )
    for name in dict.fromkeys(filter(None, (first, *given))):
        if name not in names:
            yield _argument(node, name, first, takes="any")
    if leaf.takes_anything:
        yield Prompt("another argument", functools.partial(_with_argument, node))


def _with_argument(node: WrittenNode, name: str) -> YamlText:
    if node.document.get((*node.value_route, name)):
        return node.document
    return node_edits.set_argument(node, name, "arg0", fragments.from_value(0)).document


def _transition_rows(node: WrittenNode, option: str) -> Iterator[Row]:
    document, route = node.document, (*node.route, option)
    machine = node.parent if words.is_of_a_child(option) and node.parent else node
    states, items = [state.name for state in machine.children], document.items(route)

    def add(state: str) -> YamlText:
        new = fragments.from_yaml(f"{{to: {fragments.from_text(state).flow}, after: 1s}}")
        if items:
            return document.insert(route, None, new)
        return node_edits.set_option(node, option, fragments.from_yaml(f"[{new.text}]")).document

    def remove_all() -> YamlText:
        return node_edits.set_option(node, option, None).document

    yield Heading(f"TRANSITIONS ({option})")
    for item in items:
        remove = functools.partial(document.remove, item) if len(items) > 1 else remove_all
        yield Removal(f"→ {document.written((*item, 'to'))}", remove)
        for name, key in TRANSITION_KEYS.items():
            if not key.beside or document.get((*item, key.beside)) or document.get((*item, name)):
                text, write = document.written((*item, name)), writer(document, (*item, name))
                choices = states if name == "to" else key.choices
                yield FormField(name, text, write, key.takes, doc=key.doc, choices=choices)
    yield Prompt("add one, to the state…", add, states)
