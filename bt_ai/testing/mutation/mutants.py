"""Lists the mutants of an agent: small wrong versions of it, which some test should notice."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bt_ai.language.agent.grammar import CORE_NODES, OPTIONS, SEND_KEYS, TRANSITION_KEYS
from bt_ai.language.agent.spec import AgentSpec, Listener, NodeSpec, branch_indices, deciding_node
from bt_ai.language.diagnostics import Fault, LoadError, Position, Report
from bt_ai.language.expressions import syntax
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.yaml.reader import read_text
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap, by_key
from bt_ai.testing.coverage.conditions import transition_label, variable_tests
from bt_ai.testing.mutation.expression_changes import (
    changed_conditions,
    changed_queries,
    moved_thresholds,
)

DROPPED_OPTIONS = ("on", "keep", "restart", "per", "from", "reset", "no_repeat")
"""The options that have a mutant without them. Tests, hooks and transitions have their own."""
_VARIABLES = ("tick", "time", "dt", "it", "self")


class Mutant(NamedTuple):
    """One small change to a tree's file, which some test ought to notice."""

    file: str
    line: int
    column: int
    """Where the node, transition or expression that it changes starts."""
    change: str
    detail: str
    name: str
    """It holds no line number, so that a list of equivalent mutants outlives edits."""
    shown_line: int


class _Edit(NamedTuple):
    """A Mutant whose file has not yet been looked up."""

    at: Position
    change: str
    detail: str
    name: str
    shown_at: Position | None = None


def mutants_of(
    spec: AgentSpec, place: Callable[[Position], Position | None] = lambda at: at
) -> Iterator[tuple[Mutant, int]]:
    """An agent's mutants, each with the node that must be ticked for it to matter.

    `place` gives a position its whole path.
    """
    finder, names = _Finder(spec), Counter[str]()
    edits = [(edit, 0) for edit in finder.of_agent()]
    edits += [(edit, node.index) for node in spec.live_nodes for edit in finder.of_node(node)]
    for edit, node in edits:
        if at := place(edit.at):
            names[edit.name] += 1
            name = edit.name + (f" #{names[edit.name]}" if names[edit.name] > 1 else "")
            shown = edit.shown_at if edit.shown_at and edit.shown_at.file == edit.at.file else at
            yield Mutant(*at, edit.change, edit.detail, name, shown.line), node


class _Finder:
    """Finds the edits that can be made to one agent's files."""

    def __init__(self, spec: AgentSpec) -> None:
        self._spec = spec

    def of_agent(self) -> Iterator[_Edit]:
        for key, expr in self._spec.remember:
            yield from self._of_expression(expr, f"remembered {key}", is_value=True)
            if (
                expr.type != "flag"
                and not expr.literal
                and isinstance(it := self._written(expr.at, Scalar), Scalar)
            ):
                kept = f"{key} if true else ({it.text})"
                yield _Edit(expr.at, "rewrite", kept, f"drop remembered {key}")
        for file in self._spec.sources if self._spec.exit_first else ():
            top = next(iter(_values_in(file, self._spec.sources[file]).values()), None)
            if isinstance(top, YamlMap) and "exit_first" in by_key(top):
                yield _Edit(top.at, "without", "exit_first", "drop 'exit_first'")

    def of_node(self, node: NodeSpec) -> Iterator[_Edit]:
        label = self._label(node)
        guards = dict(variable_tests(node))
        for word, test in guards.items():
            if word != "check":
                yield _Edit(node.at, "negate", word, f"negate '{word}' of {label}", test.at)
                yield _Edit(node.at, "unguard", word, f"drop '{word}' of {label}", test.at)
            yield from self._of_expression(
                test, label if word == "check" else f"'{word}' of {label}"
            )
        values = (node.score, node.weight, node.items, node.target, node.per)
        for expr in (*filter(None, values), *(expr for _, expr in node.arguments)):
            yield from self._of_expression(expr, label, is_value=True)
        yield from self._of_its_own_key(node, label)
        yield from self._of_options(node, label)
        yield from self._of_transitions(node)
        yield from self._of_its_place(node, label)

    def _of_its_own_key(self, node: NodeSpec, label: str) -> Iterator[_Edit]:
        described = node.description
        if described.category == "check":
            yield _Edit(node.at, "invert", node.name, f"negate {label}")
        elif described.takes == "list":  # its child needs the item, so cannot do without it
            yield _Edit(node.at, "first item", node.key, f"drop all but the first item of {label}")
        elif described.category == "decorator" and node.type in CORE_NODES:
            # A name on a node that wraps the branches would make it the only branch.
            is_wrapper = (
                node.index and node.index <= deciding_node(self._spec.nodes).index < node.end
            )
            yield _Edit(
                node.at, "unwrap", "" if is_wrapper else node.name, f"drop '{node.key}' of {label}"
            )
        elif described.takes == "message":
            message = by_key(self._written(node.at, YamlMap)).get(node.key)
            for word in (word for word in SEND_KEYS if word in by_key(message)):
                if message and word != "message":
                    yield _Edit(message.at, "without", word, f"drop '{word}' of {label}")

    def _of_options(self, node: NodeSpec, label: str) -> Iterator[_Edit]:
        written = by_key(self._written(node.at, YamlMap))
        for word in (word for word in DROPPED_OPTIONS if word in written and word != node.key):
            field = OPTIONS[word].field
            if field and getattr(node, field) == getattr(NodeSpec, field):
                continue  # it only states the default
            if word != "on" or (node.role != "handler" and not self._reads_message(node.on)):
                yield _Edit(node.at, "without", word, f"drop '{word}' of {label}", written[word].at)

    def _of_transitions(self, node: NodeSpec) -> Iterator[_Edit]:
        for transition in node.transitions:
            at, label = transition.to.at, transition_label(self._spec, node, transition)
            written = by_key(self._written(at, YamlMap))
            yield _Edit(at, "bar", "", f"drop {label}")
            if transition.test:
                yield _Edit(at, "negate", "if", f"negate 'if' of {label}")
                yield from self._of_expression(transition.test, f"'if' of {label}")
            state = self._spec.nodes[node.children[transition.target]]
            for word in (word for word in TRANSITION_KEYS if word in written and word != "to"):
                if word != "on" or not self._reads_message(transition.on, state):
                    change = "unguard" if word == "if" else "without"
                    yield _Edit(at, change, word, f"drop '{word}' of {label}")
            if (
                transition.after
                and transition.after.literal
                and transition.after.value >= 2 * transition.in_ticks
            ):
                unit = " ticks" if transition.in_ticks else "s"
                half = (
                    transition.after.value // 2
                    if transition.in_ticks
                    else transition.after.value / 2
                )
                for verb, length in (
                    (("double", transition.after.value * 2), ("halve", half)) if half else ()
                ):
                    text = f"{length:f}".rstrip("0").rstrip(".") + unit
                    yield _Edit(written["after"].at, "rewrite", text, f"{verb} 'after' of {label}")

    def _of_its_place(self, node: NodeSpec, label: str) -> Iterator[_Edit]:
        """The edits that drop a node, and that swap it with the next."""
        nodes = self._spec.nodes
        if node.role != "child":
            yield _Edit(node.at, "bar", "", f"drop {label}")
            return
        parent = nodes[node.parent]
        if node.parent < 0 or len(parent.children) < 2:
            return
        if stand_in := parent.description.stand_in:
            # Tests look branches up by name.
            name = node.name if node.index in branch_indices(nodes) else ""
            yield _Edit(
                node.at, "idle" if parent.until == "one" else stand_in, name, f"drop {label}"
            )
        elif node.description.gives != "F":
            yield _Edit(node.at, "bar", "", f"drop {label}")
        place = parent.children.index(node.index)
        is_the_start = bool(parent.transitions) and place == 0
        if (parent.description.is_ranked or is_the_start) and node.index != parent.children[-1]:
            below = nodes[parent.children[place + 1]]
            if self._are_in_one_list(node.at, below.at):
                other = f"{below.at.line}:{below.at.column}"
                yield _Edit(node.at, "swap", other, f"swap {label} and {below.name}")

    def _of_expression(self, expr: Expr, owner: str, *, is_value: bool = False) -> Iterator[_Edit]:
        """The edits of an expression, whose parts may be written in several places."""
        parts = list(expr.walk())
        variables = {*_VARIABLES, *self._spec.blackboard, *self._spec.leaves}
        variables |= {name for part in parts if part.op == "local" for name in part.names}
        params = self._spec.params

        def is_setting(name: str) -> bool:
            return bool(params[name]) if name in params else name not in variables

        for at in dict.fromkeys(part.at for part in parts if not part.literal):
            written = self._written(at, Scalar)
            try:
                tree = syntax.parse(written) if isinstance(written, Scalar) else None
            except Fault:  # it is a duration, or a word
                continue
            if tree is None:
                continue
            changes = list(moved_thresholds(tree, is_setting))
            if any(part.op == "query" for part in parts):
                changes += changed_queries(tree)
            if is_value and at == expr.at:
                changes += changed_conditions(tree, expr.type == "flag")
            for words, text in changes:
                yield _Edit(at, "rewrite", text, f"{words} in {owner}")

    def _reads_message(self, listener: Listener | None, state: NodeSpec | None = None) -> bool:
        paths = [each.path for each in (listener, state) if each]
        read = (part.value for part in self._spec.expressions() if part.op == "local")
        return any(
            name.partition(" of ")[2] in paths for name in read if name.startswith("message.")
        )

    def _are_in_one_list(self, one: Position, other: Position) -> bool:
        """Whether two siblings are written in one list, as a variant's may not be."""
        values = _values_in(one.file, self._spec.sources.get(one.file, "")).values()
        lists = (value for value in values if isinstance(value, YamlList))
        return any({one, other} <= {item.at for item in each.items} for each in lists)

    def _written(self, at: Position, form: type) -> Value | None:
        return _values_in(at.file, self._spec.sources.get(at.file, "")).get((at, form))

    def _label(self, node: NodeSpec) -> str:
        """Its path, less the root's name."""
        top, _, rest = node.path.partition("/")
        return rest if rest and top == self._spec.nodes[0].path else node.path


@functools.lru_cache(maxsize=64)
def _values_in(file: str, text: str) -> dict[tuple[Position, type], Value]:
    """Every value in a file but the keys, the whole document first, by its place and form."""
    try:
        found, unread = {}, [read_text(text, file, Report())]
    except LoadError:  # a pack's own expressions are in no file
        return {}
    while unread:
        value = unread.pop()
        if (value.at, type(value)) not in found:
            found[value.at, type(value)] = value
            unread += value.items if isinstance(value, YamlList) else ()
            unread += (item for _, item in value) if isinstance(value, YamlMap) else ()
    return found
