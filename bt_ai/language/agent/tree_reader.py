"""Written nodes to NodeSpecs, with subtrees expanded where they are called."""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from typing import Any

from bt_ai import limits
from bt_ai.language.agent import leaf_calls
from bt_ai.language.agent.grammar import CORE_NODES
from bt_ai.language.agent.node_keys import NodeKeys, Written
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.agent.vocabulary import Subtree, Vocabulary
from bt_ai.language.diagnostics import Fault, Position, suggest
from bt_ai.language.expressions.durations import read_duration
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader, check_shared
from bt_ai.language.expressions.scope import Passed, Scope
from bt_ai.language.yaml.literals import as_flag, plain_characters
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlList,
    YamlMap,
    as_choice,
    as_items,
    as_pairs,
    as_text,
    is_empty,
    written_as,
)

_EXPRESSION_OPTIONS: dict[str, tuple[str, Any]] = {
    "if": ("start_if", "flag"),
    "while": ("keep_while", "flag"),
    "score": ("score", "number"),
    "weight": ("weight", "number"),
    "inertia": ("value", "number"),
}


@dataclasses.dataclass(frozen=True)
class _Place:
    """Where in the tree the next node goes."""

    scope: Scope
    parent: int = -1
    parent_key: str = ""
    path: str = ""
    depth: int = 0
    calls: tuple[str, ...] = ()
    siblings: Counter[str] = dataclasses.field(default_factory=Counter)


class TreeReader:
    def __init__(self, vocabulary: Vocabulary, scope: Scope) -> None:
        self._vocabulary, self._scope, self._report = vocabulary, scope, scope.report
        self._keys = NodeKeys(vocabulary, scope.report)
        self._nodes: list[NodeSpec] = []
        self.called: set[str] = set()

    def read(self, root: Value) -> tuple[NodeSpec, ...]:
        self._node(root, _Place(self._scope))
        return tuple(self._nodes)

    def _node(self, value: Value, place: _Place) -> int:
        index = len(self._nodes)
        if index >= limits.TREE_NODES or place.depth >= limits.TREE_DEPTH:
            size = f"{limits.TREE_NODES:,} nodes or {limits.TREE_DEPTH} levels"
            raise self._report.abort(value.at, f"the tree has more than {size}", "Simplify it.")
        self._nodes.append(NodeSpec(index, "fail", "fail", "", "", value.at))
        with self._report.recovering():
            self._nodes[index] = self._build(index, self._keys.sort(value, place.parent_key), place)
        return index

    def _build(self, index: int, node: Written, place: _Place) -> NodeSpec:
        name = node.key
        with self._report.recovering():
            name = as_text(node.options["name"], "'name'") if "name" in node.options else name
        place.siblings[name] += 1
        step = name.replace("%", "%25").replace("/", "%2F").replace("#", "%23")
        step += f"#{place.siblings[name]}" if place.siblings[name] > 1 else ""
        path = f"{place.path}/{step}" if place.path else step
        below = _Place(place.scope, index, node.key, path, place.depth + 1, place.calls)
        found: dict[str, Any] = {"type": node.key, "detail": ""}
        for option, value in node.options.items():
            with self._report.recovering():
                found |= self._option(option, value, ExpressionReader(place.scope, path + option))
        if place.parent_key == "utility" and "score" not in node.options:
            self._report.error(node.at, "a child of 'utility' needs a score", "Add 'score: 1'.")
        with self._report.recovering():
            found |= self._value(node, below, ExpressionReader(place.scope, path))
        if node.key in CORE_NODES and "do" in CORE_NODES[node.key].options:
            if "do" not in node.options:
                fix = f"Put its child under 'do:', lined up with '{node.key}'."
                raise Fault(node.key_at, f"'{node.key}' needs a child", fix)
            found["children"] = (self._node(node.options["do"], below),)
        found.setdefault("memory", node.key == "sequence")
        if found.get("resume") and not found["memory"]:
            raise Fault(node.options["resume"].at, "'resume' needs memory", "Remove 'memory'.")
        found |= {"key": node.key, "name": name, "path": path, "at": node.at}
        return NodeSpec(index, parent=place.parent, end=len(self._nodes), **found)

    def _option(self, option: str, value: Value, reader: ExpressionReader) -> dict[str, Any]:
        what = f"'{option}'"
        if option in _EXPRESSION_OPTIONS:
            field, wanted = _EXPRESSION_OPTIONS[option]
            expr = reader.read(value, wanted, what)
            if wanted == "flag" and expr.op in ("list", "point"):
                raise Fault(value.at, f"{what} takes one expression", "Join them with 'and'.")
            if option == "weight" and expr.literal and expr.value < 0:
                raise Fault(value.at, "a weight cannot be negative", "Write 0 for never.")
            return {field: expr}
        if option in ("memory", "resume"):
            return {option: as_flag(value, what)}
        if option == "until":
            return {"word": as_choice(value, what, ("all", "one"))}
        if option == "max":
            return {"value": self._count(value, reader, what, least=0)}
        if option == "allow":
            return {"allow": tuple(as_text(item, what) for item in as_items(value))}
        return {"doc": as_text(value, what)} if option == "doc" and not is_empty(value) else {}

    def _value(self, node: Written, below: _Place, reader: ExpressionReader) -> dict[str, Any]:
        key, value, what = node.key, node.value, f"'{node.key}'"
        detail = {"detail": written_as(value)}
        if key in self._vocabulary.subtrees:
            return detail | self._call(self._vocabulary.subtrees[key], node, below)
        if key not in CORE_NODES:
            return detail | leaf_calls.read(self._vocabulary.leaves[key], node, reader)
        takes = CORE_NODES[key].takes
        if takes == "nothing":
            if not is_empty(value):
                raise Fault(value.at, f"{what} takes no value", f"Write just '{key}'.")
            return {}
        if is_empty(value):
            raise Fault(node.key_at, f"{what} is empty", "Write its value, or indent what follows.")
        if takes == "children":
            if not isinstance(value, YamlList):
                fix = "Start each child with a dash, or write [a, b]."
                raise Fault(value.at, f"{what} takes a list of nodes", fix)
            return {"children": tuple(self._node(item, below) for item in value.items)}
        if takes == "child":
            only = (
                value.items[0] if isinstance(value, YamlList) and len(value.items) == 1 else value
            )
            return {"children": (self._node(only, below),)}
        if takes == "count":
            return detail | {"value": self._count(value, reader, what, least=1)}
        if takes == "duration":
            length, in_ticks = read_duration(value, reader)
            return detail | {"value": length, "in_ticks": in_ticks}
        if takes == "name":
            if key == "slot" and "max" not in node.options:
                raise Fault(node.key_at, "'slot' needs a limit", "Add 'max: 1' beside it.")
            return detail | {"word": reader.word(value, f"the name of {what}").value}
        if takes == "test":
            return detail | {"value": self._option("if", value, reader)["start_if"]}
        return detail | {"arguments": self._writes(value, reader)}

    def _count(self, value: Value, reader: ExpressionReader, what: str, least: int) -> Expr:
        if isinstance(value, Scalar) and value.text.lower() == "forever":
            return reader.make("const", value.at, math.inf)
        fix = f"Write a whole number from {least} up, a param, or 'forever'; a child goes in 'do:'."
        if not isinstance(value, Scalar):
            raise Fault(value.at, f"{what} takes a count", fix)
        count = reader.read(value, "number", what)
        known = reader.scope.params[count.value] if count.op == "param" else count.value
        is_bad = count.op in ("const", "param") and (not known or known < least or known % 1 > 0)
        if not count.uniform or (is_bad and known != least):
            raise Fault(value.at, f"{what} cannot be {value.text}", fix)
        return count

    def _writes(self, value: Value, reader: ExpressionReader) -> tuple[tuple[str, Expr], ...]:
        writes = []
        for key, item in as_pairs(value, "'set'"):
            with self._report.recovering():
                name = self._writable(plain_characters(key.text), key.at, reader.scope)
                writes.append((name, reader.read(item)))
        return tuple(writes)

    def _writable(self, name: str, at: Position, scope: Scope) -> str:
        passed = scope.local.get(name)
        if isinstance(passed, Passed):
            return self._writable(as_text(passed.value, "a key"), passed.value.at, passed.scope)
        if name.startswith("shared."):
            check_shared(name.removeprefix("shared."), scope, at)
        elif name in scope.params:
            raise Fault(at, f"'{name}' is a param, which is constant", "Move it to 'blackboard'.")
        elif name not in scope.keys:
            fix = suggest(name, scope.keys, "Declare it under 'blackboard', with a starting value.")
            raise Fault(at, f"unknown key '{name}'", fix)
        return name

    def _call(self, subtree: Subtree, node: Written, below: _Place) -> dict[str, Any]:
        if subtree.name in below.calls:
            cycle = " -> ".join([*below.calls[below.calls.index(subtree.name) :], subtree.name])
            raise Fault(node.key_at, f"a subtree calls itself: {cycle}", "To loop, use 'repeat'.")
        self.called.add(subtree.name)
        given = self._subtree_arguments(subtree, node)
        local: dict[str, Passed | Expr] = {}
        for name, default in subtree.params.items():
            if name in given:
                local[name] = Passed(given[name], below.scope)
            elif isinstance(default, Scalar) and not default.text and not default.quoted:
                fix = f"Write '{subtree.name}: {{{name}: ...}}'."
                raise Fault(node.key_at, f"'{subtree.name}' needs its argument '{name}'", fix)
            else:
                local[name] = Passed(default, self._scope, is_default=True)
        scope = dataclasses.replace(self._scope, local=local)
        inside = dataclasses.replace(below, scope=scope, calls=(*below.calls, subtree.name))
        return {"type": "subtree", "children": (self._node(subtree.tree, inside),)}

    def _subtree_arguments(self, subtree: Subtree, node: Written) -> dict[str, Value]:
        if is_empty(node.value):
            return {}
        if not subtree.params and not isinstance(node.value, YamlMap):
            raise Fault(node.value.at, f"'{subtree.name}' takes no arguments", "Remove the value.")
        if not isinstance(node.value, YamlMap):
            return {next(iter(subtree.params)): node.value}
        for key, _ in node.value:
            if key.text not in subtree.params:
                fix = suggest(key.text, subtree.params) or "It takes none."
                raise Fault(key.at, f"'{subtree.name}' has no argument '{key.text}'", fix)
        return {key.text: value for key, value in node.value}
