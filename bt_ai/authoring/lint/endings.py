"""Warnings about nodes that end sooner than seems meant, and what then follows."""

from __future__ import annotations

import math
from collections.abc import Iterator

from bt_ai.authoring.lint import logic
from bt_ai.authoring.lint.findings import Finding
from bt_ai.authoring.lint.outcomes import RUNNING, SUCCESS, Outcomes
from bt_ai.language.agent.spec import NodeSpec


def ending_findings(outcomes: Outcomes) -> Iterator[Finding]:
    for node in outcomes.spec.live_nodes:
        if node.type == "parallel" and node.until != "one":
            yield from _left_waiting(outcomes, node)
            yield from _cooling(outcomes, node)
        elif node.type == "states":
            yield from _restarting(outcomes, node)


def _left_waiting(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    """Priorities that are meant to be weighed for ever, beside a child that never succeeds."""
    children = [(child, outcomes.of(child)) for child in outcomes.children(node)]
    endless = next((c for c, gives in children if RUNNING in gives and SUCCESS not in gives), None)
    for child, gives in children:
        if endless and child.type in ("selector", "utility") and {SUCCESS, RUNNING} <= gives:
            message = (
                f"once '{child.name}' succeeds it is not ticked again, since the parallel waits "
                f"for '{endless.name}' (line {endless.at.line}), which never succeeds"
            )
            fix = "Put it under 'repeat: forever', or give the parallel 'until: one'."
            yield Finding("ends-early", child.at, message, fix, (child.index,))


def _cooling(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    for loop in outcomes.children(node):
        is_endless = loop.type == "repeat" and logic.value_of(loop.count) == math.inf
        for child in outcomes.children(loop) if is_endless else ():
            if child.type == "cooldown":
                message = "a cooldown fails while it waits, which fails its repeat and the parallel"
                fix = "Put it under 'force_success:'."
                yield Finding("ends-early", child.at, message, fix, (child.index,))


def _restarting(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    """A state that ends in its first tick starts again in the next, and so do its hooks."""
    nodes = outcomes.spec.nodes
    for place, state in enumerate(outcomes.children(node)):
        hooks = [nodes[n].role for n in state.below if nodes[n].role in ("on_enter", "on_exit")]
        ways = [way for way in node.transitions if way.source in (place, -1)]
        is_left = any(way.result or not (way.test or way.on or way.after) for way in ways)
        if hooks and not is_left and RUNNING not in outcomes.of(state):
            message = f"the state '{state.name}' ends at once, so its {hooks[0]} runs on every tick"
            fix = "Keep it running with 'repeat: forever', or in a sequence that ends in 'idle'."
            yield Finding("ends-early", state.at, message, fix, (state.index,))
