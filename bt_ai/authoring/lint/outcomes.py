"""The results that each node can give. It may name too many, never too few."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from bt_ai.authoring.lint import logic
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.expressions.expr import Expr

SUCCESS, FAILURE, RUNNING = "S", "F", "R"


def guards_of(node: NodeSpec) -> list[Expr]:
    return [guard for guard in (node.start_if, node.keep_while) if guard is not None]


def tests_of(node: NodeSpec) -> list[tuple[str, Expr]]:
    """All its conditions, each with the word under which it is written."""
    own = [
        ("if", node.start_if),
        ("while", node.keep_while),
        ("check", node.test),
        ("unless", node.unless),
    ]
    return [
        (word, test) for word, test in (*own, *(("if", w.test) for w in node.transitions)) if test
    ]


class Outcomes:
    """Works out which results each node of a tree can give, without running it.

    With `latched`, as once every `once` has succeeded.
    """

    def __init__(self, spec: AgentSpec, *, latched: bool = False) -> None:
        self.spec, self._latched = spec, latched
        self._inner: dict[int, set[str]] = {}
        self._whole: dict[int, set[str]] = {}
        for node in reversed(spec.nodes):
            inner = self._inner[node.index] = self._unguarded(node)
            truths = {self.truth(guard) for guard in guards_of(node)}
            guarded = inner | {FAILURE} if None in truths or node.on else inner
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
        """Whether a subtree's argument went into it, which another call may give differently."""
        return any(part.is_passed for part in expr.walk())

    def _unguarded(self, node: NodeSpec) -> set[str]:
        described = node.description
        if described.category == "composite":
            return COMPOSITES[node.type](self, node)
        if node.test is not None:
            return set({True: "S", False: "F", None: "SF"}[self.truth(node.test)])
        if node.type == "order":
            return self._order(node)
        if described.category != "decorator":
            is_sure = described.takes in ("message", "additions")
            is_sure &= node.target is None or node.target.op == "word"
            return {SUCCESS} if is_sure else set(described.gives)
        below = self._whole[node.children[0]] if node.children else set("SFR")
        if node.type == "once" and self._latched and SUCCESS in below:
            return {SUCCESS}
        is_endless = described.endless and logic.value_of(node.count) == math.inf
        turns = described.endless if described.endless and is_endless else described.turns
        results = {result for each in below for result in turns.get(each, each)}
        return results | {SUCCESS, FAILURE} if node.count_at_entry else results

    def _in_order(self, node: NodeSpec) -> set[str]:
        goes_on = FAILURE if node.type == "selector" else SUCCESS
        results = [self.of(child) for child in self.reached(node)] or [{goes_on}]
        return (set[str]().union(*results) - {goes_on}) | results[-1]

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
            needs_all = RUNNING if node.until == "one" else SUCCESS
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


COMPOSITES: dict[str, Callable[[Outcomes, NodeSpec], set[str]]] = {
    **dict.fromkeys(("selector", "sequence"), Outcomes._in_order),
    **dict.fromkeys(("parallel", "random", "utility"), Outcomes._together),
    "states": lambda outcomes, node: {RUNNING},
}
"""How each composite's results follow from its children's. Other nodes' descriptions say."""


def _is_somewhere(target: Expr) -> bool:
    numbers = map(logic.value_of, target.args)
    is_pair = target.op in ("point", "list")
    return is_pair and all(each is not None and math.isfinite(each) for each in numbers)
