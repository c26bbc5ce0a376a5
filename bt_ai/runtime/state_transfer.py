"""Minds' state in the forms that both engines share, and carrying it over to an edited tree."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Mapping

from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.instance import Marks, TreeInstance
from bt_ai.runtime.leaves import Action
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS
from bt_ai.runtime.state import NodeState, adapt, moved_branches, unchanged_calls
from bt_ai.runtime.trace import TraceTable


def swap(instance: TreeInstance, program: CompiledTree) -> None:
    """Take an edited tree. Unchanged nodes go on; other running ones are interrupted once."""
    old, nodes, states, branch = (
        instance.program,
        program.spec.nodes,
        gather([instance]),
        instance.branch,
    )
    unchanged = unchanged_calls(old.spec, program.spec)
    for action in (node for node in instance.inner if isinstance(node, Action)):
        if action.spec.path in unchanged:
            instance.kept_calls[action.spec.path] = action.call
        else:
            action.stop(INVALID)
    instance.rebuild(program)
    scatter([instance], adapt(states, old.outline, nodes))
    instance.branch = moved_branches(old.spec.nodes, nodes)[branch]


def tabulate(instances: list[TreeInstance]) -> TraceTable:
    logs = [instance.log for instance in instances]
    steps = list(itertools.chain.from_iterable(logs))
    return TraceTable(
        [instance.ticked for instance in instances],
        [len(log) // 2 for log in logs],
        list(map(operator.attrgetter("index"), steps[::2])),
        list(map((RUNNING, SUCCESS, FAILURE, INVALID).index, steps[1::2])),
        [instance.seen for instance in instances],
    )


def gather(instances: list[TreeInstance]) -> dict[str, NodeState]:
    """The NodeStates of minds that share a Program and are in order of id."""
    states: dict[str, NodeState] = {}
    for instance in instances:
        nodes, (running, marked, values) = instance.program.spec.nodes, instance.marks()
        for index in sorted({*running, *marked, *values}):
            state = states.setdefault(nodes[index].path, NodeState())
            if index in running:
                state.running.append(instance.id)
            if index in marked:
                state.marked.append(instance.id)
            if index in values:
                state.valued.append(instance.id)
                state.values.append(values[index])
    return states


def scatter(instances: list[TreeInstance], states: Mapping[str, NodeState]) -> None:
    shares: dict[int, Marks] = {instance.id: (set(), set(), {}) for instance in instances}
    for node in instances[0].program.spec.nodes if instances else ():
        state = states.get(node.path, NodeState())
        for id in state.running:
            shares[id][0].add(node.index)
        for id in state.marked:
            shares[id][1].add(node.index)
        for id, value in zip(state.valued, state.values, strict=True):
            shares[id][2][node.index] = float(value)
    for instance in instances:
        instance.assign(shares[instance.id])
