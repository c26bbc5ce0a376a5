"""Sorts a written node into its one node key and its options."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from bt_ai.language.agent.grammar import CORE_NODES, OPTIONS, OTHER_WORDS, SEND_KEYS, options_for
from bt_ai.language.agent.vocabulary import Vocabulary
from bt_ai.language.diagnostics import Fault, MissingLeaf, Position, Report, closest
from bt_ai.language.yaml.misindented import report_misindented
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap, is_empty


@dataclass(frozen=True)
class NodeParts:
    """A node as written, with its options separated from its one node key."""

    at: Position
    key: str
    key_at: Position
    value: Value
    options: dict[str, Value]
    is_core: bool = False
    """False for a leaf, a subtree or a subtree's child, even one named like a core node."""


class NodeKeys:
    """Finds which key of a YAML mapping gives the node's type, and reports unknown keys."""

    def __init__(
        self, vocabulary: Vocabulary, report: Report, children: Collection[str] = ()
    ) -> None:
        """`children` are the names of the nodes that were passed to the subtree being read."""
        self._vocabulary, self._report = vocabulary, report
        leaves = [name for name, leaf in vocabulary.leaves.items() if leaf.as_node]
        self._own = dict.fromkeys([*leaves, *vocabulary.subtrees, *children])
        classes = [name for name, leaf in vocabulary.leaves.items() if leaf.role == "behaviour"]
        # Later entries win: a user's word over an added one, and a word of 0.1 over all.
        self._by_case = {name: name for name in CORE_NODES}
        self._by_case |= {re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", n).casefold(): n for n in classes}
        self._by_case |= {name.casefold(): name for name in self._own}
        self._by_case |= {name: name for name, core in CORE_NODES.items() if not core.is_added}

    def _word(self, text: str) -> str | None:
        return text if text in self._own else self._by_case.get(text.casefold())

    def sort(self, node: Value, parent: str) -> NodeParts:
        """`parent` is the type of the node whose child it is."""
        if isinstance(node, YamlList):
            fix = "Put the list under 'sequence:', 'selector:' or 'parallel:'."
            raise Fault(node.at, "one node is needed here, not a list", fix)
        if is_empty(node):
            raise Fault(node.at, "a node is missing", "Write it here, or indent it further.")
        report_misindented(node, OPTIONS, self._report, self._by_case.values())
        pairs = ((node, Scalar(node.at, "")),) if isinstance(node, Scalar) else node.pairs
        nodes: list[tuple[Scalar, str, Value]] = []
        options: dict[str, tuple[Scalar, Value]] = {}
        unknown: list[tuple[Scalar, Value]] = []
        for key, value in pairs:
            word, option = self._word(key.text), OPTIONS.get(key.text.lower())
            if key.text.lower() in options:
                self._report.error(key.at, f"'{key.text}' is given twice", "Remove one of them.")
            elif option and (option.is_added or key.text not in self._own):
                options[key.text.lower()] = (key, value)
            elif word is not None:
                nodes.append((key, word, value))
            else:
                unknown.append((key, value))
        # An added option is one only beside a node.
        for name in [] if nodes else [name for name in options if OPTIONS[name].is_added]:
            key, value = options[name]
            if not nodes and (word := self._word(key.text)) is not None:
                nodes.append((key, word, options.pop(name)[1]))
            elif not unknown and (isinstance(node, Scalar) or name in OTHER_WORDS):
                unknown.append(options.pop(name))
        for key, value in unknown:
            message, fix, meant = self._explain_unknown(key, nodes[0][1] if nodes else "")
            missing = None if key.text in self._vocabulary.leaves else MissingLeaf(key.text, False)
            if not nodes and meant not in CORE_NODES and key is unknown[-1][0]:
                raise Fault(key.at, message, fix, missing)
            self._report.error(key.at, message, fix, missing)
            if not nodes and meant in CORE_NODES:
                nodes.append((key, meant, value))  # read on, to find the faults below it too
        if not nodes:
            fix = (
                "Add one such as 'sequence:' or a leaf, lined up with these keys and with no dash."
            )
            raise Fault(node.at, "this has options but no node", fix)
        (key, word, value), *others = nodes
        for other, _, _ in others:
            fix = f"Start a new item with a dash: '- {other.text}'."
            self._report.error(other.at, f"'{word}' and '{other.text}' are in one node", fix)
        is_core = word not in self._own
        allowed = options_for(word if is_core else "action", parent)
        kept = {}
        for name, (written, given) in options.items():
            if name not in allowed:
                fix = self._as_argument(name, word) or _where_it_belongs(name, word)
                self._report.error(written.at, f"'{word}' has no option '{name}'", fix)
            elif (beside := allowed[name].beside) and beside not in options:
                fix = self._as_argument(name, word) or f"Add '{beside}: NAME', or remove it."
                self._report.error(written.at, f"'{name}' means nothing without '{beside}'", fix)
            else:
                kept[name] = given
        return NodeParts(node.at, word, key.at, value, kept, is_core)

    def _as_argument(self, name: str, word: str) -> str:
        leaf, subtree = self._vocabulary.leaves.get(word), self._vocabulary.subtrees.get(word)
        names = [*subtree.arguments] if subtree else [p.name for p in leaf.params] if leaf else []
        names = names or ([*SEND_KEYS] if word == "send" else [])
        if name not in names:
            return ""
        shown = ", ".join(f"{each}: ..." for each in dict.fromkeys((names[0], name)))
        return f"It is an argument: write '{word}: {{{shown}}}'."

    def _explain_unknown(self, key: Scalar, beside: str) -> tuple[str, str, str]:
        text = key.text[:100]
        message = f"'{beside}' has no option '{text}'" if beside else f"unknown node '{text}'"
        if fix := self._as_argument(text, beside):
            return message, fix, ""
        if text in self._vocabulary.leaves:
            return f"'{text}' is a sense, not a node", f"Test it: 'check: {text}'.", ""
        for separator in ":( ":
            head, found, rest = text.partition(separator)
            if found and head.casefold() in self._by_case:
                return message, f"Write '{head}: {rest.removesuffix(')').strip()}'.", ""
        if text.startswith("-"):
            return message, "Put a space after the dash.", ""
        if text.lower() in ("type", "children", "action"):
            return message, "The node's type is its key: 'sequence: [a, b]', or '- my_leaf'.", ""
        if not beside and (fix := self._vocabulary.where_else(text)):
            return message, fix, ""
        meant = OTHER_WORDS.get(text.lower().replace("_", ""))
        if meant := meant or closest(
            text, [*self._own, *CORE_NODES, *(o for o in OPTIONS if o != text)]
        ):
            return message, f"Did you mean '{meant}'?", meant
        if not text.isidentifier():
            return message, f"To test an expression write 'check: {text}'.", ""
        return (
            message,
            "Add the pack or file that defines it to 'uses', or to leaves= or --leaves.",
            "",
        )


def _where_it_belongs(option: str, word: str) -> str:
    if parents := OPTIONS[option].parents:
        return f"It belongs to a child of {' or '.join(map(repr, parents))}."
    if option == "do" and word in CORE_NODES and CORE_NODES[word].takes in ("child", "children"):
        return f"Put it straight under '{word}:'."
    owners = [name for name, core in CORE_NODES.items() if option in core.options]
    return f"It belongs to: {', '.join(owners)}."


def option_of(node: Value, name: str) -> Value | None:
    """An option of a node that has not been sorted yet."""
    if not isinstance(node, YamlMap) or len(node.pairs) < 2:
        return None
    return next((value for key, value in node if key.text.lower() == name), None)
