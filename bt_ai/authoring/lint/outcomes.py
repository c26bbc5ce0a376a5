"""The results that each node can give. It may name too many, never too few."""

from __future__ import annotations

import math
from collections.abc import Iterator

from bt_ai.authoring.lint import logic
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.expressions.expr import Expr

SUCCESS, FAILURE, RUNNING = "S", "F", "R"
_LEAVES = {"succeed": "S", "set": "S", "emit": "S", "fail": "F", "idle": "R", "wait": "SR"}
_DECORATORS = {
    "invert": {"S": "F", "F": "S"},
    "force_success": {"F": "S"},
    "force_failure": {"S": "F"},
    "retry": {"F": "FR"},
    "retry forever": {"F": "R"},
    "repeat": {"S": "SR"},
    "repeat forever": {"S": "R"},
    "timeout": {"R": "RF"},
    "for": {"R": "RS"},
    "cooldown": {"S": "SF"},
    "slot": {"S": "SF", "R": "RF"},
}
"""What each can make of each of its child's results. Any other is passed on."""


def guards_of(node: NodeSpec) -> list[Expr]:
    return [guard for guard in (node.start_if, node.keep_while) if guard is not None]


class Outcomes:
    """With `latched`, they are as they will be once every `once` has succeeded."""

    def __init__(self, spec: AgentSpec, *, latched: bool = False) -> None:
        self.spec, self._latched = spec, latched
        self._lines = {file: text.split("\n") for file, text in spec.sources.items()}
        self._inner: dict[int, set[str]] = {}
        self._whole: dict[int, set[str]] = {}
        for node in reversed(spec.nodes):
            inner = self._inner[node.index] = self._unguarded(node)
            truths = {self.truth(guard) for guard in guards_of(node)}
            guarded = inner | {FAILURE} if None in truths else inner
            self._whole[node.index] = {FAILURE} if False in truths else guarded

    def of(self, node: NodeSpec) -> set[str]:
        return self._whole[node.index]

    def past_guards(self, node: NodeSpec) -> set[str]:
        """What it can give while its `if` and `while` hold."""
        return self._inner[node.index]

    def children(self, node: NodeSpec) -> list[NodeSpec]:
        return [self.spec.nodes[index] for index in node.children]

    def reached(self, node: NodeSpec) -> Iterator[NodeSpec]:
        """The children of a selector or a sequence, as far as the first that lets none after it."""
        goes_on = FAILURE if node.type == "selector" else SUCCESS
        for child in self.children(node):
            yield child
            if goes_on not in self.of(child):
                return

    def truth(self, expr: Expr) -> bool | None:
        truth = logic.truth_of(expr)
        return None if truth is None or self.is_passed(expr) else truth

    def is_passed(self, expr: Expr) -> bool:
        lines = self._lines.get(expr.at.file, [])
        return logic.has_passed_parts(expr, "".join(lines[expr.at.line - 1 : expr.at.line]))

    def _unguarded(self, node: NodeSpec) -> set[str]:
        if node.type in _LEAVES:
            return set(_LEAVES[node.type])
        if node.type == "check" and node.value is not None:
            return set({True: "S", False: "F", None: "SF"}[self.truth(node.value)])
        if node.type == "order":
            return self._order(node)
        if node.type in ("action", "behaviour"):
            return set("SFR")
        if node.type in ("selector", "sequence"):
            goes_on = FAILURE if node.type == "selector" else SUCCESS
            results = [self.of(child) for child in self.reached(node)] or [{goes_on}]
            return (set[str]().union(*results) - {goes_on}) | results[-1]
        if node.type in ("parallel", "random", "utility"):
            return self._together(node)
        below = self._whole[node.children[0]]
        if node.type == "once" and self._latched and SUCCESS in below:
            return {SUCCESS}
        is_endless = node.type in ("retry", "repeat") and logic.value_of(node.value) == math.inf
        changes = _DECORATORS.get(f"{node.type} forever" if is_endless else node.type, {})
        return {result for each in below for result in changes.get(each, each)}

    def _together(self, node: NodeSpec) -> set[str]:
        results = [self.of(child) for child in self.children(node)]
        if not results:
            return set("SFR")
        if node.type == "random":
            for place, child in enumerate(self.children(node)):
                if child.weight is not None and not logic.value_of(child.weight):
                    results[place] = results[place] | {FAILURE}
        needs_all = FAILURE
        if node.type == "parallel":
            needs_all = RUNNING if node.word == "one" else SUCCESS
        possible = set[str]().union(*results)
        if all(needs_all in each for each in results):
            return possible
        return possible - {needs_all}

    def _order(self, node: NodeSpec) -> set[str]:
        leaf, given = self.spec.leaves[node.key], dict(node.arguments)
        results = {SUCCESS if leaf.instant else RUNNING}
        aims = [given[param.name] for param in leaf.params if param.aims and param.name in given]
        if node.succeeds is not None:
            results.add(SUCCESS)
        if (node.fails is not None and not leaf.seldom_fails) or not all(map(_is_somewhere, aims)):
            results.add(FAILURE)
        return results


def _is_somewhere(target: Expr) -> bool:
    numbers = map(logic.value_of, target.args)
    is_pair = target.op in ("point", "list")
    return is_pair and all(each is not None and math.isfinite(each) for each in numbers)
