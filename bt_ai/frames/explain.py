"""Explains an agent's decisions from a frame, in the same words as a live agent's `why`."""

from __future__ import annotations

from bt_ai.batches import Array
from bt_ai.errors import UsageError
from bt_ai.frames.frame import DETAILED_AGENTS, Frame
from bt_ai.frames.packing import reading
from bt_ai.language.agent.spec import find_nodes
from bt_ai.runtime.why import why, why_named

_LISTED = 12


def why_at(frame: Frame, id: int, node: str | int | None = None) -> str:
    """For a node by its name or index, or each branch. Raises UsageError if it cannot tell."""
    archetype, row = frame.archetype_of(id), frame.row(id)
    if archetype is None:
        raise UsageError(
            f"there is no entity {id} at tick {frame.tick}. {list_agents(frame, frame.agents())}"
        )
    if not archetype.nodes:
        raise UsageError(f"{frame.label(id)} has no tree. {list_agents(frame, frame.agents())}")
    if isinstance(node, str):
        find_nodes(archetype.nodes, node)
    elif node is not None and not 0 <= node < len(archetype.nodes):
        raise UsageError(f"{frame.label(id)} has no node number {node}")
    if state := idle_state(frame, row):
        name = archetype.nodes[node].name if isinstance(node, int) else node or "the tree"
        return f"{name} was not ticked: {archetype.kind} {id} is {state}"
    if id not in frame.records:
        raise UsageError(
            f"the values that {frame.label(id)} saw at tick {frame.tick} were not kept: with over "
            f"{DETAILED_AGENTS} agents they are kept only for those watched."
        )
    trace = frame.records[id].trace
    with reading("the trace"):
        if isinstance(node, int):
            return why(archetype.nodes, trace, node)
        return why_named(archetype.nodes, trace, node)


def idle_state(frame: Frame, row: int) -> str:
    """Why an agent ticks no tree, or "" if it does."""
    columns = frame.columns
    if not columns["present"][row]:
        return "offstage"
    if columns["piloted"][row] and columns["branch"][row] < 0:  # a tree may itself read the keys
        return "driven by the keyboard"
    return "asleep" if columns["asleep"][row] else ""


def list_agents(frame: Frame, ids: Array) -> str:
    listed = ", ".join(map(frame.label, ids[:_LISTED].tolist()))
    more = f" and {len(ids) - _LISTED:,} more" if len(ids) > _LISTED else ""
    return f"The agents then are {listed}{more}." if listed else "There are no agents then."
