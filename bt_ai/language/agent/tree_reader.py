"""Reads written nodes into NodeSpecs, with subtrees expanded where they are called."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bt_ai import limits
from bt_ai.language.agent import leaf_calls
from bt_ai.language.agent.changes import (
    Change,
    Pending,
    changed,
    changed_alone,
    check_applied,
    written_name,
)
from bt_ai.language.agent.grammar import CORE_NODES, OPTIONS
from bt_ai.language.agent.hooks import check_hooks
from bt_ai.language.agent.node_keys import NodeKeys, NodeParts, option_of
from bt_ai.language.agent.node_values import (
    VALUE_READERS,
    SpecFields,
    read_listener,
    read_option,
    with_message,
)
from bt_ai.language.agent.spec import MESSAGE_FIELDS, NodeSpec, Role, escaped, local_name
from bt_ai.language.agent.subtree_calls import given_arguments, scope_inside
from bt_ai.language.agent.transitions import TransitionReader, entered_by_messages
from bt_ai.language.agent.vocabulary import Subtree, Vocabulary
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope, declared_name
from bt_ai.language.yaml.literals import as_flag, literal
from bt_ai.language.yaml.values import Scalar, Value, YamlList, as_text, is_empty, written_as

_MISSING = {
    "do": ("a child", "Put its child under 'do:', lined up with '{key}'."),
    "max": ("a limit", "Add 'max: 1' beside it."),
    "as": ("a name for the item", "Add 'as: NAME' beside it."),
}

_BEING_READ = NodeSpec(-1, "fail", "fail", "", "", Position(""))
"""Holds a node's place while those below it are read."""


@dataclass(frozen=True)
class _Place:
    """Where in the tree the next node goes, and the names that it may use."""

    scope: Scope
    changes: Sequence[Change] = ()
    calls: tuple[str, ...] = ()
    passed: Mapping[str, tuple[Value, _Place]] = field(default_factory=dict)
    """The nodes given to the subtree being read, each with the place at which it was written."""
    parent: int = -1
    parent_type: str = ""
    path: str = ""
    depth: int = 0
    disabled: bool = False
    given_a_message: frozenset[str] = frozenset()
    """Under `states`: the states to which a transition hands its message."""
    siblings: Counter[str] = field(default_factory=Counter)

    def with_names_of(self, caller: _Place) -> _Place:
        return dataclasses.replace(
            self, scope=caller.scope, calls=caller.calls, passed=caller.passed
        )


class TreeReader:
    """Reads one agent's tree and handlers. Faults go to the scope's report."""

    def __init__(self, vocabulary: Vocabulary, scope: Scope) -> None:
        self._vocabulary, self._scope = vocabulary, scope
        self._keys: dict[tuple[Report, tuple[str, ...]], NodeKeys] = {}
        self._nodes: list[NodeSpec] = []
        self._below: dict[int, list[int]] = {}
        self._named: set[int] = set()
        self._exits: dict[int, tuple[Value | None, Scope]] = {}
        """Each state's `next`, which is read once all the states are known."""
        self.called: set[str] = set()
        self.locals: dict[str, Any] = {}

    def read(
        self, root: Value, handlers: Sequence[Value] = (), changes: Sequence[Change] = ()
    ) -> tuple[NodeSpec, ...]:
        report, top = self._scope.report, _Place(self._scope, changes)
        with report.recovering():
            self._only_child(root, top)
        for item, later in changed(handlers, changes):
            if option_of(item, "on") is None:
                report.error(
                    item.at, "a handler needs a message", "Add 'on: NAME' beside its node."
                )
            else:
                self._node(item, dataclasses.replace(top, changes=later), "handler")
        if not report.error_count:
            check_applied(changes, [node.name for node in self._nodes], report)
            check_hooks(self._nodes, report)
            self._mark_branches()
        return tuple(self._nodes)

    def _mark_branches(self) -> None:
        node = self._nodes[0]
        while len(node.children) == 1 and node.children[0] not in self._named:
            node = self._nodes[node.children[0]]
        if node.index and node.children:
            self._nodes[node.index] = dataclasses.replace(node, has_branches=True)

    def _only_child(self, value: Value, place: _Place, role: Role = "child") -> int:
        value, later = changed_alone(value, place.changes)
        return self._node(value, dataclasses.replace(place, changes=later), role)

    def _node(self, value: Value, place: _Place, role: Role = "child") -> int:
        while isinstance(value, Scalar) and value.text in place.passed:
            value, caller = place.passed[value.text]
            place = place.with_names_of(caller)
        index, report = len(self._nodes), self._scope.report
        if index >= limits.TREE_NODES or place.depth >= limits.TREE_DEPTH:
            size = f"{limits.TREE_NODES:,} nodes or {limits.TREE_DEPTH} levels"
            raise report.abort(value.at, f"the tree has more than {size}", "Simplify it.")
        if place.parent_type in OPTIONS["disabled"].parents and _is_disabled(value, place.scope):
            # It is as if it were not there, so its faults go to a report that nobody reads.
            scope = dataclasses.replace(place.scope, report=Report())
            place, role = dataclasses.replace(place, scope=scope, disabled=True), "disabled"
        self._below.setdefault(place.parent, []).append(index)
        self._nodes.append(_BEING_READ)
        found: SpecFields = {
            "type": "fail",
            "key": "fail",
            "name": written_name(value),
            "path": f"{place.path}/{index}",
        }
        with place.scope.report.recovering():
            found = self._fields(index, self._sort(value, place), place, role)
        below = self._below.get(index, ())
        self._nodes[index] = NodeSpec(
            index,
            **found,
            at=value.at,
            parent=place.parent,
            children=tuple(each for each in below if self._nodes[each].role == "child"),
            below=tuple(below),
            end=len(self._nodes),
            role=role,
            disabled=place.disabled,
        )
        return index

    def _sort(self, value: Value, place: _Place) -> NodeParts:
        words = (place.scope.report, tuple(place.passed))
        if words not in self._keys:
            self._keys[words] = NodeKeys(self._vocabulary, *words)
        return self._keys[words].sort(value, place.parent_type)

    def _fields(self, index: int, node: NodeParts, place: _Place, role: Role) -> SpecFields:
        name, report, options = node.key, place.scope.report, node.options
        if "name" in options:
            self._named.add(index)
            with report.recovering():
                name = as_text(options["name"], "'name'")
        path = _path(place, name if role == "child" else f"{role}:{name}")
        scope = place.scope
        if "on" in options or name in place.given_a_message:
            scope = with_message(scope, path)
            self.locals |= dict.fromkeys(local_name(each, path) for each in MESSAGE_FIELDS)
        self._exits[index] = options.get("next"), scope
        found: SpecFields = {"type": node.key, "key": node.key, "name": name, "path": path}
        for option in (option for option in options if OPTIONS[option].field):
            # A parent reads a score or a weight before any message is taken.
            reader = ExpressionReader(
                place.scope if OPTIONS[option].parents else scope, path + option
            )
            with report.recovering():
                found |= read_option(option, options[option], reader)
        if "on" in options:
            with report.recovering():
                found["on"] = read_listener(options, ExpressionReader(place.scope, path), path)
        if place.parent_type == "utility" and "score" not in options:
            report.error(node.at, "a child of 'utility' needs a score", "Add 'score: 1'.")
        inside = _Place(
            scope, place.changes, place.calls, place.passed, index, "", path, place.depth + 1,
            place.disabled,
        )  # fmt: skip
        if "on_enter" in options:
            found["on_enter"] = self._only_child(options["on_enter"], inside, "on_enter")
        found |= self._core(node, inside) if node.is_core else self._call(node, inside)
        if "on_exit" in options:
            found["on_exit"] = self._only_child(options["on_exit"], inside, "on_exit")
        found.setdefault("memory", found["type"] == "sequence")
        if found.get("resume") and found["type"] == "sequence" and not found["memory"]:
            raise Fault(options["resume"].at, "'resume' needs memory", "Remove 'memory'.")
        return found

    def _core(self, node: NodeParts, inside: _Place) -> SpecFields:
        found: SpecFields = {}
        with inside.scope.report.recovering():
            found = self._value(node, inside)
        for option in (each for each in CORE_NODES[node.key].needs if each not in node.options):
            what, fix = _MISSING.get(option, (f"'{option}'", f"Add '{option}:' beside it."))
            raise Fault(node.key_at, f"'{node.key}' needs {what}", fix.format(key=node.key))
        if "as" in node.options:
            item = node.options["as"]
            word = found["word"] = declared_name(Scalar(item.at, as_text(item, "'as'")))
            local = {
                **inside.scope.local,
                word: Expr("local", local_name(word, inside.path), names=(word,)),
            }
            self.locals |= dict.fromkeys(
                local_name(each, inside.path) for each in (word, "all items")
            )
            inside = dataclasses.replace(
                inside, scope=dataclasses.replace(inside.scope, local=local)
            )
        if "do" in node.options:
            self._only_child(node.options["do"], inside)
        return found

    def _value(self, node: NodeParts, inside: _Place) -> SpecFields:
        value, what, takes = node.value, f"'{node.key}'", CORE_NODES[node.key].takes
        if takes == "nothing":
            if not is_empty(value):
                raise Fault(value.at, f"{what} takes no value", f"Write just '{node.key}'.")
            return {}
        if is_empty(value):
            raise Fault(node.key_at, f"{what} is empty", "Write its value, or indent what follows.")
        if takes == "children":
            if not isinstance(value, YamlList):
                fix = "Start each child with a dash, or write [a, b]."
                raise Fault(value.at, f"{what} takes a list of nodes", fix)
            return self._children(node, changed(value.items, inside.changes), inside)
        if takes == "child":
            is_listed = isinstance(value, YamlList) and len(value.items) == 1
            self._only_child(value.items[0] if is_listed else value, inside)  # type: ignore[union-attr]
            return {}
        reader = ExpressionReader(inside.scope, inside.path)
        return {"detail": written_as(value)} | VALUE_READERS[takes](value, reader, what)

    def _children(self, node: NodeParts, items: list[Pending], inside: _Place) -> SpecFields:
        has_states = "any" in CORE_NODES[node.key].options
        exits = [node.options.get("any"), *(option_of(item, "next") for item, _ in items)]
        given_a_message = frozenset(entered_by_messages(exits) if has_states else ())
        place = dataclasses.replace(inside, parent_type=node.key, given_a_message=given_a_message)
        made = [
            self._nodes[self._node(item, dataclasses.replace(place, changes=later))]
            for item, later in items
        ]
        return self._transitions(node, made, inside) if has_states else {}

    def _transitions(self, node: NodeParts, made: list[NodeSpec], inside: _Place) -> SpecFields:
        states = [each for each in made if each.role == "child"]
        if not states:
            raise Fault(node.key_at, f"'{node.key}' has no state", "List its states below it.")
        disabled = [each.name for each in made if each.role == "disabled"]
        reader = TransitionReader(inside.path, [each.name for each in states], disabled)
        found = list(reader.read(node.options.get("any"), -1, inside.scope))
        for place, state in enumerate(states):
            section, scope = self._exits.get(state.index, (None, inside.scope))
            found += reader.read(section, place, scope)
        self.locals |= dict.fromkeys(name for way in found if way.on for name in way.on.locals)
        drawn = (way for way in found if way.is_drawn)
        self.locals |= {way.drawn_local(inside.path): -1.0 for way in drawn}
        return {"transitions": tuple(found)}

    def _call(self, node: NodeParts, inside: _Place) -> SpecFields:
        """A leaf, a subtree, or a subtree's child that has options of its own here."""
        found: SpecFields = {"detail": written_as(node.value), "type": "fail"}
        with inside.scope.report.recovering():
            if node.key in inside.passed:
                if not is_empty(node.value):
                    raise Fault(node.value.at, f"'{node.key}' takes no value", "Remove it.")
                self._node(Scalar(node.at, node.key), inside)
                found["type"] = "subtree"
            elif node.key in self._vocabulary.subtrees:
                found |= self._subtree(self._vocabulary.subtrees[node.key], node, inside)
            else:
                reader = ExpressionReader(inside.scope, inside.path)
                found |= leaf_calls.read(self._vocabulary.leaves[node.key], node, reader)
        return found

    def _subtree(self, subtree: Subtree, node: NodeParts, caller: _Place) -> SpecFields:
        if subtree.name in caller.calls:
            cycle = " -> ".join([*caller.calls[caller.calls.index(subtree.name) :], subtree.name])
            raise Fault(node.key_at, f"a subtree calls itself: {cycle}", "To loop, use 'repeat'.")
        self.called.add(subtree.name)
        given = given_arguments(subtree, node)
        inside = dataclasses.replace(
            caller,
            scope=scope_inside(subtree, given, caller.scope, self._scope, caller.path),
            calls=(*caller.calls, subtree.name),
            passed={name: (given[name], caller) for name in subtree.children},
        )
        reader, private = ExpressionReader(inside.scope, caller.path), []
        for name, value in subtree.blackboard.items():
            kept = local_name(name, caller.path)
            self.locals[kept] = literal(value)
            private.append((kept, reader.constant(self.locals[kept], value.at)))
        self._only_child(subtree.tree, inside)
        shown = {key: value for key, value in given.items() if key not in subtree.children}
        detail = ", ".join(f"{key}: {written_as(value, 1)}" for key, value in shown.items())
        return {"type": "subtree", "arguments": tuple(private)} | (
            {"detail": detail} if subtree.children else {}
        )


def _path(place: _Place, name: str) -> str:
    place.siblings[name] += 1
    step = escaped(name) + (f"#{place.siblings[name]}" if place.siblings[name] > 1 else "")
    return f"{place.path}/{step}" if place.path else step


def _is_disabled(node: Value, scope: Scope) -> bool:
    written = option_of(node, "disabled")
    with scope.report.recovering():
        return written is not None and as_flag(written, "'disabled'")
    return False
