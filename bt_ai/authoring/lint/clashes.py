"""Warnings about children of a `parallel` that give conflicting orders."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from bt_ai.authoring.lint.findings import Finding
from bt_ai.authoring.lint.outcomes import RUNNING, SUCCESS, Outcomes, guards_of
from bt_ai.language.agent.spec import AgentSpec, NodeSpec

# Moves are averaged, so they claim nothing. These few plainly undo each other all the same.
_MOVES_PACK = "steering"
_TOWARDS = frozenset(("seek", "arrive", "pursue"))
_AWAY = frozenset(("flee", "evade"))
_MOVES = _TOWARDS | _AWAY | {"wander", "follow_path"}


def clash_findings(outcomes: Outcomes) -> Iterator[Finding]:
    for node in outcomes.spec.live_nodes:
        if node.type != "parallel":
            continue
        given = [list(_orders(outcomes, child, True)) for child in outcomes.children(node)]
        for left, right in combinations(given, 2):
            for (one, one_opens), (other, other_opens) in product(left, right):
                meet = (
                    (one_opens and other_opens)
                    or (one_opens and _lasts(outcomes, one, node))
                    or (other_opens and _lasts(outcomes, other, node))
                )
                if meet and (reason := _clash(outcomes.spec, one, other)):
                    message = f"'{other.key}' and '{one.key}' (line {one.at.line}) {reason}"
                    fix = "Put them in a 'sequence' or a 'selector', or guard one of them."
                    yield Finding("clash", other.at, message, fix, (one.index, other.index))


def _orders(outcomes: Outcomes, node: NodeSpec, opens: bool) -> Iterator[tuple[NodeSpec, bool]]:
    """The orders given with no test before them, and whether each is given on the first tick."""
    if guards_of(node) or node.on or node.description.selective:
        return
    if node.type == "order":
        yield node, opens
    for child in outcomes.children(node)[: 1 if node.type == "selector" else None]:
        yield from _orders(outcomes, child, opens)
        if node.type == "sequence":
            below = outcomes.spec.nodes[child.index : child.end]
            if any(each.test or each.on or guards_of(each) for each in below):
                return
            opens = opens and RUNNING not in outcomes.of(child)


def _lasts(outcomes: Outcomes, order: NodeSpec, parallel: NodeSpec) -> bool:
    """Whether it is given for as long as the parallel runs."""
    node = order
    while node is not parallel:
        if SUCCESS in outcomes.of(node) or node.type == "timeout":
            return False
        node = outcomes.spec.nodes[node.parent]
    return True


def _clash(spec: AgentSpec, one: NodeSpec, other: NodeSpec) -> str:
    leaves = spec.leaves[one.key], spec.leaves[other.key]
    if leaves[0].claims and leaves[0].claims == leaves[1].claims:
        return f"both take the {leaves[0].claims}, and only one can have it"
    moves = next((pack.leaves for pack in spec.packs if pack.name == _MOVES_PACK), {})
    if any(moves.get(leaf.name) is not leaf for leaf in leaves):
        return ""
    keys, first, second = {one.key, other.key}, dict(one.arguments), dict(other.arguments)
    if first.get("weight") != second.get("weight"):
        return ""  # a deliberate blend
    if "stop" in keys and keys & _MOVES:
        return "are averaged, so it neither stops nor gets up to speed"
    is_even = all(first.get(name) == second.get(name) for name in ("target", "speed"))
    return "cancel each other" if keys & _TOWARDS and keys & _AWAY and is_even else ""
