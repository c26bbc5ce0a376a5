"""Sort a written node into its one node key and its options."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bt_ai.language.agent.grammar import (
    CHILD_OPTIONS,
    COMMON_OPTIONS,
    CORE_NODES,
    OPTIONS,
    OTHER_WORDS,
)
from bt_ai.language.agent.vocabulary import Vocabulary
from bt_ai.language.diagnostics import Fault, MissingLeaf, Position, Report, closest
from bt_ai.language.yaml.values import Scalar, Value, YamlList, is_empty


@dataclass(frozen=True)
class Written:
    at: Position
    key: str
    key_at: Position
    value: Value
    options: dict[str, Value]


class NodeKeys:
    def __init__(self, vocabulary: Vocabulary, report: Report) -> None:
        self._vocabulary, self._report = vocabulary, report
        leaves = [name for name, leaf in vocabulary.leaves.items() if leaf.as_node]
        self._exact = dict.fromkeys([*leaves, *vocabulary.subtrees, *CORE_NODES])
        classes = [name for name, leaf in vocabulary.leaves.items() if leaf.role == "behaviour"]
        self._by_case = {re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", n).casefold(): n for n in classes}
        self._by_case |= {name.casefold(): name for name in self._exact}

    def sort(self, node: Value, parent: str) -> Written:
        if isinstance(node, YamlList):
            fix = "Put the list under 'sequence:', 'selector:' or 'parallel:'."
            raise Fault(node.at, "one node is needed here, not a list", fix)
        if is_empty(node):
            raise Fault(node.at, "a node is missing", "Write it here, or indent it further.")
        pairs = ((node, Scalar(node.at, "")),) if isinstance(node, Scalar) else node.pairs
        nodes: list[tuple[Scalar, str, Value]] = []
        options: dict[str, tuple[Scalar, Value]] = {}
        unknown: list[tuple[Scalar, Value]] = []
        for key, value in pairs:
            word = key.text if key.text in self._exact else self._by_case.get(key.text.casefold())
            if key.text.lower() in options:
                self._report.error(key.at, f"'{key.text}' is given twice", "Remove one of them.")
            elif key.text.lower() in OPTIONS and key.text not in self._exact:
                options[key.text.lower()] = (key, value)
            elif word is not None:
                nodes.append((key, word, value))
            else:
                unknown.append((key, value))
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
        kept = {n: v for n, (k, v) in options.items() if self._fits(k, word, parent)}
        return Written(node.at, word, key.at, value, kept)

    def _fits(self, key: Scalar, word: str, parent: str) -> bool:
        option = key.text.lower()
        own = CORE_NODES[word].options if word in CORE_NODES else ()
        if option in COMMON_OPTIONS or option in own or CHILD_OPTIONS.get(option) == parent:
            return True
        owners = [name for name, core in CORE_NODES.items() if option in core.options]
        fix = f"It belongs to: {', '.join(owners)}."
        if option in CHILD_OPTIONS:
            fix = f"It belongs to a child of '{CHILD_OPTIONS[option]}'."
        elif option == "do" and word in CORE_NODES and CORE_NODES[word].takes.startswith("child"):
            fix = f"Put it straight under '{word}:'."
        fix = self._as_argument(option, word) or fix
        self._report.error(key.at, f"'{word}' has no option '{option}'", fix)
        return False

    def _as_argument(self, name: str, word: str) -> str:
        leaf, subtree = self._vocabulary.leaves.get(word), self._vocabulary.subtrees.get(word)
        names = [*subtree.params] if subtree else [p.name for p in leaf.params] if leaf else []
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
        if meant := meant or closest(text, [*self._exact, *OPTIONS]):
            return message, f"Did you mean '{meant}'?", meant
        if not text.isidentifier():
            return message, f"To test an expression write 'check: {text}'.", ""
        return (
            message,
            "Add the pack or file that defines it to 'uses', or to leaves= or --leaves.",
            "",
        )
