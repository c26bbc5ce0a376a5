"""Chooses the nodes that get a row (a lane) in the timeline, and turns their results into bars.

Needs no window.
"""

from __future__ import annotations

import numpy as np

from bt_ai.language.agent.spec import NodeSpec, deciding_node
from bt_ai.world.geometry import Array

from ..state import DebuggerState
from .tree_layout import unfolded


def lanes_that_fit(state: DebuggerState, room: int) -> list[NodeSpec]:
    """The nodes that get a lane: every branch, and the insides of as many as fit.

    The chosen branch is opened first, and then the largest.
    """
    nodes = list(unfolded(state.nodes, state.folded))[1:] or list(state.nodes)
    if len(nodes) <= room:
        return nodes
    place = state.chosen.index if state.chosen else -1
    sizes: dict[int, int] = {}
    deciding = deciding_node(state.nodes).index
    above = {-1, 0, *(node.index for node in nodes if node.index <= deciding < node.end)}
    for node in nodes:
        branch = node.index if node.parent in above else next(reversed(sizes))
        sizes[branch] = sizes.get(branch, -1) + 1
    is_chosen = {branch: branch <= place < state.nodes[branch].end for branch in sizes}
    room, shut = room - len(sizes), set(state.folded)
    for branch in sorted(sizes, key=lambda branch: (not is_chosen[branch], -sizes[branch])):
        if is_chosen[branch] or sizes[branch] <= room:
            room -= sizes[branch]
        else:
            shut.add(state.nodes[branch].path)
    return list(unfolded(state.nodes, shut))[1:] or nodes


def runs(lanes: Array) -> tuple[Array, Array, Array, Array]:
    """Each stretch of equal values in each row: its row, start, end and value."""
    changes = np.ones(lanes.shape, bool)
    changes[:, 1:] = lanes[:, 1:] != lanes[:, :-1]
    flat = np.flatnonzero(changes)
    rows, starts = np.divmod(flat, max(lanes.shape[1], 1))
    return rows, starts, starts + np.diff(flat, append=lanes.size), lanes[rows, starts]
