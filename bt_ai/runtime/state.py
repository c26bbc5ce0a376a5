"""The run state of many agents' trees, in a form that both engines share."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import unwrap
from typing import Any

from bt_ai.errors import SnapshotError
from bt_ai.language.agent.spec import AgentSpec, NodeSpec


@dataclass
class NodeState:
    """One node's state in many agents, as sequences of ids in rising order."""

    running: Any = field(default_factory=list)
    marked: Any = field(default_factory=list)
    """Where its parent has marked it: a sequence's place, a parallel's finished children, or
    those that a random has tried."""
    valued: Any = field(default_factory=list)
    values: Any = field(default_factory=list)
    """One for each of `valued`: a deadline, a count, a latch, or a commit's waiting result."""


@dataclass
class TreeState:
    ids: Any
    nodes: dict[str, NodeState]
    """By path, for the nodes that have any state."""
    blackboards: dict[str, Any]
    """By key, a sequence with a value for each of `ids`."""


def outline(nodes: Sequence[NodeSpec]) -> dict[str, str]:
    """As much of a tree as is needed to tell whether a state fits another."""
    return {node.path: node.identity + (" ticks" if node.in_ticks else "") for node in nodes}


def check_fit(saved: Mapping[str, str], nodes: Sequence[NodeSpec], agent: str) -> None:
    present = outline(nodes)
    for path in [*saved, *present]:
        if saved.get(path, "").split()[:1] != present.get(path, "").split()[:1]:
            raise SnapshotError(
                f"the snapshot is of another tree: '{agent}' differs at '{path}'. "
                "To restore what still fits, pass strict=False."
            )


def unchanged_paths(saved: Mapping[str, str], nodes: Sequence[NodeSpec]) -> set[str]:
    """The nodes that go on after an edit. A changed node, and all below it, start afresh."""
    present, kept = outline(nodes), set()
    for node in nodes:
        under_kept = node.parent < 0 or nodes[node.parent].path in kept
        if under_kept and saved.get(node.path) == present[node.path]:
            kept.add(node.path)
    return kept


def unchanged_calls(old: AgentSpec, new: AgentSpec) -> set[str]:
    """The paths at which a user's leaf goes on: neither its node nor its code has changed."""
    kept = unchanged_paths(outline(old.nodes), new.nodes)
    return {
        node.path
        for node in new.nodes
        if node.path in kept and node.key in old.leaves and node.key in new.leaves
        if unwrap(old.leaves[node.key].function) == unwrap(new.leaves[node.key].function)
    }


def adapt(
    states: Mapping[str, NodeState], saved: Mapping[str, str], nodes: Sequence[NodeSpec]
) -> dict[str, NodeState]:
    """The state that carries over to an edited tree. A sequence goes on at a changed step."""
    kept, adapted = unchanged_paths(saved, nodes), {}
    for node in (node for node in nodes if node.path in states):
        parent = nodes[node.parent]
        if node.path in kept:
            adapted[node.path] = states[node.path]
        elif node.parent >= 0 and parent.path in kept and parent.type == "sequence":
            adapted[node.path] = NodeState(marked=states[node.path].marked)
    return adapted


def moved_branches(old: Sequence[NodeSpec], new: Sequence[NodeSpec]) -> list[int]:
    """Each old branch's place in an edited tree, or -1. A last item serves for no branch."""
    places = {new[child].path: place for place, child in enumerate(new[0].children)}
    return [*(places.get(old[child].path, -1) for child in old[0].children), -1]


def nodes_to_plain(states: Mapping[str, NodeState]) -> dict[str, Any]:
    def listed(name: str, items: Any) -> list[Any]:
        if name != "values":
            return [int(item) for item in items]
        return [float(item) if math.isfinite(item) else repr(float(item)) for item in items]

    return {
        path: {name: listed(name, items) for name, items in vars(state).items() if len(items)}
        for path, state in states.items()
    }


def nodes_from_plain(data: Mapping[str, Any]) -> dict[str, NodeState]:
    states = {}
    for path, saved in data.items():
        lists = {k: [(float if k == "values" else int)(i) for i in v] for k, v in saved.items()}
        states[path] = NodeState(**lists)
        if len(states[path].valued) != len(states[path].values):
            raise ValueError(f"the state of '{path}' is incomplete")
    return states


def carry_params(live: dict[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """After a reload, a param that was edited in the file changes; others keep their live value."""
    for name in live.keys() - new.keys():
        del live[name]
    for name, value in new.items():
        if name not in old or old[name] != value:
            live[name] = copy.deepcopy(value)
