"""The run state of many agents' trees, in a form that both engines share."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import unwrap
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from bt_ai.errors import SnapshotError, TickError
from bt_ai.language.agent.node_types import CORE_NODES
from bt_ai.language.agent.spec import AgentSpec, NodeSpec, branch_indices
from bt_ai.plain import plain_values
from bt_ai.runtime.messages import Message, Waiting

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


Ids: TypeAlias = "Sequence[int] | NDArray[np.int64]"
"""In rising order. The crowd engine gives arrays."""
Floats: TypeAlias = "Sequence[float] | NDArray[np.float64]"


class Numbers(NamedTuple):
    """One field of a node's state, for the agents in which it is set."""

    ids: Ids
    values: Floats


@dataclass
class NodeState:
    """One node's state in many agents."""

    running: Ids = ()
    marked: Ids = ()
    """Where its parent has marked it: a sequence's or a state machine's place, a parallel's
    finished children, or those that a random has tried."""
    numbers: dict[str, Numbers] = field(default_factory=dict)
    """By the names that its type's description lists under `state`."""

    def ids(self) -> Iterator[Ids]:
        yield from (self.running, self.marked, *(each.ids for each in self.numbers.values()))


@dataclass
class TreeState:
    """All that the trees of one archetype's agents remember between ticks."""

    ids: Ids
    nodes: dict[str, NodeState]
    """By path, for the nodes that have any state."""
    blackboards: dict[str, Any]
    """By key, a list or an array with a value for each of `ids`."""
    locals: dict[str, Any] = field(default_factory=dict)
    """Likewise, for private keys, `for_each` lists and the messages that nodes have taken."""
    inboxes: dict[int, list[Waiting]] = field(default_factory=dict)
    """By id, for those that are not empty."""


class Swap(NamedTuple):
    """A prepared hot reload, as two steps that can no longer fail."""

    release: Callable[[], list[TickError]]
    """Interrupts the running nodes that the edit drops. Returns what their clean-up raised."""
    install: Callable[[], None]
    discard: Callable[[], None] = lambda: None
    """In place of both, if the reload is abandoned: shuts down the Behaviours made for it."""


def prepared(swaps: Iterable[Swap]) -> list[Swap]:
    """All of them. If preparing one raises, those before it are discarded."""
    ready: list[Swap] = []
    try:
        ready.extend(swaps)
    except BaseException:
        for swap in ready:
            swap.discard()
        raise
    return ready


def outline(nodes: Sequence[NodeSpec]) -> dict[str, str]:
    """As much of a tree as is needed to tell whether a state fits another."""
    live = (node for node in nodes if not node.disabled)
    return {node.path: node.identity + (" ticks" if node.in_ticks else "") for node in live}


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
        if under_kept and node.path in saved and saved[node.path] == present.get(node.path):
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
        elif node.parent >= 0 and parent.path in kept and "resume" in parent.description.options:
            adapted[node.path] = NodeState(marked=states[node.path].marked)
    return adapted


def moved_branches(old: Sequence[NodeSpec], new: Sequence[NodeSpec]) -> list[int]:
    """Each old branch's place in an edited tree, or -1. A last item serves for no branch."""
    places = {new[child].path: place for place, child in enumerate(branch_indices(new))}
    return [*(places.get(old[child].path, -1) for child in branch_indices(old)), -1]


Convert = Callable[[Any, type], Any]
"""Makes a list or an array of ints or floats from another."""


def _listed(items: Any, kind: type) -> list[Any]:
    return [kind(item) if math.isfinite(item) else repr(float(item)) for item in items]


def _read(items: Any, kind: type) -> list[Any]:
    return [kind(item) for item in items]


def nodes_to_plain(states: Mapping[str, NodeState], convert: Convert = _listed) -> dict[str, Any]:
    def plain(state: NodeState) -> dict[str, Any]:
        lists = {"running": state.running, "marked": state.marked}
        return {name: convert(ids, int) for name, ids in lists.items() if len(ids)} | {
            name: {"ids": convert(ids, int), "values": convert(values, float)}
            for name, (ids, values) in state.numbers.items()
        }

    return {path: plain(state) for path, state in states.items()}


def nodes_from_plain(
    data: Mapping[str, Any], saved: Mapping[str, str], convert: Convert = _read
) -> dict[str, NodeState]:
    """`saved` is the outline of the tree in which they were taken."""
    states = {}
    for path, parts in data.items():
        parts = dict(parts)
        if "valued" in parts or "values" in parts:
            parts |= _named_field(parts.pop("valued"), parts.pop("values"), saved[path])
        running, marked = (convert(parts.pop(name, ()), int) for name in ("running", "marked"))
        numbers = {
            name: Numbers(convert(part["ids"], int), convert(part["values"], float))
            for name, part in parts.items()
        }
        if any(len(ids) != len(values) for ids, values in numbers.values()):
            raise ValueError(f"the state of '{path}' is incomplete")
        states[path] = NodeState(running, marked, numbers)
    return states


def _named_field(ids: Any, values: Any, identity: str) -> dict[str, Any]:
    """Version 1 kept one unnamed number for each node, and a commit's failure as 2."""
    key = identity.split()[0]
    values = [float(value == 1) for value in values] if key == "commit" else values
    return {CORE_NODES[key].state[0]: {"ids": ids, "values": values}}


def inbox_to_plain(waiting: list[Waiting], plain: Callable[[Any], Any]) -> list[Any]:
    return [[plain(list(each.message)), *each.times] for each in waiting]


def inbox_from_plain(data: Any, read: Callable[[Any], Any]) -> list[Waiting]:
    return [Waiting(Message(*read(message)), *map(float, ages)) for message, *ages in data]


def carry_params(live: dict[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """After a reload, a param that was edited in the file changes; others keep their live value."""
    for name in live.keys() - new.keys():
        del live[name]
    for name, value in new.items():
        if name not in old or old[name] != value:
            live[name] = copy.deepcopy(value)


def file_params(in_file: Mapping[str, Any], overridden: Collection[str]) -> dict[str, Any]:
    """For a snapshot: the file's values of the params that the game has not given its own."""
    return plain_values({name: value for name, value in in_file.items() if name not in overridden})


def following_params(saved: Mapping[str, Any]) -> set[str]:
    """Those that were still the file's when a snapshot was taken, and so follow an edited file."""
    then = saved.get("file_params", {})
    return {name for name, value in saved["params"].items() if name in then and then[name] == value}


def restored_params(
    saved: Mapping[str, Any], following: Collection[str], in_file: Mapping[str, Any]
) -> dict[str, Any]:
    return {
        name: copy.deepcopy(in_file[name]) if name in following else value
        for name, value in saved.items()
        if name in in_file
    }


@contextmanager
def trying_params(
    live: dict[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[None]:
    """The params as they will be after a reload, for constructors that run before it is certain."""
    before = dict(live)
    carry_params(live, old, new)
    try:
        yield
    finally:
        live.clear()
        live.update(before)
