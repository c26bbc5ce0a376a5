"""Minds' state in the forms that both engines share, and carrying it over to an edited tree."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Mapping

from bt_ai.runtime.leaves import Action
from bt_ai.runtime.mind import Marks, Mind
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS
from bt_ai.runtime.program import Program
from bt_ai.runtime.state import NodeState, adapt, moved_branches, unchanged_calls
from bt_ai.runtime.trace import TraceTable


def swap(mind: Mind, program: Program) -> None:
    """Take an edited tree. Unchanged nodes go on; other running ones are interrupted once."""
    old, nodes, states, branch = mind.program, program.spec.nodes, gather([mind]), mind.branch
    unchanged = unchanged_calls(old.spec, program.spec)
    for action in (node for node in mind.inner if isinstance(node, Action)):
        if action.spec.path in unchanged:
            mind.kept_calls[action.spec.path] = action.call
        else:
            action.stop(INVALID)
    mind.rebuild(program)
    scatter([mind], adapt(states, old.outline, nodes))
    mind.branch = moved_branches(old.spec.nodes, nodes)[branch]


def tabulate(minds: list[Mind]) -> TraceTable:
    logs = [mind.log for mind in minds]
    steps = list(itertools.chain.from_iterable(logs))
    return TraceTable(
        [mind.ticked for mind in minds],
        [len(log) // 2 for log in logs],
        list(map(operator.attrgetter("index"), steps[::2])),
        list(map((RUNNING, SUCCESS, FAILURE, INVALID).index, steps[1::2])),
        [mind.seen for mind in minds],
    )


def gather(minds: list[Mind]) -> dict[str, NodeState]:
    """The NodeStates of minds that share a Program and are in order of id."""
    states: dict[str, NodeState] = {}
    for mind in minds:
        nodes, (running, marked, values) = mind.program.spec.nodes, mind.marks()
        for index in sorted({*running, *marked, *values}):
            state = states.setdefault(nodes[index].path, NodeState())
            if index in running:
                state.running.append(mind.id)
            if index in marked:
                state.marked.append(mind.id)
            if index in values:
                state.valued.append(mind.id)
                state.values.append(values[index])
    return states


def scatter(minds: list[Mind], states: Mapping[str, NodeState]) -> None:
    shares: dict[int, Marks] = {mind.id: (set(), set(), {}) for mind in minds}
    for node in minds[0].program.spec.nodes if minds else ():
        state = states.get(node.path, NodeState())
        for id in state.running:
            shares[id][0].add(node.index)
        for id in state.marked:
            shares[id][1].add(node.index)
        for id, value in zip(state.valued, state.values, strict=True):
            shares[id][2][node.index] = float(value)
    for mind in minds:
        mind.assign(shares[mind.id])
