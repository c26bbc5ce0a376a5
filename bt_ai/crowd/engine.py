"""The crowd engine: node state in arrays, and one walk of the tree for many agents at once."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Mapping, MutableMapping
from typing import Any

import numpy as np

from bt_ai.crowd import composites, decorators, leaves
from bt_ai.crowd.blackboards import Blackboard, Blackboards
from bt_ai.crowd.crowd import Crowd
from bt_ai.crowd.expressions import ArrayCompiler
from bt_ai.crowd.host import CrowdHost
from bt_ai.crowd.node import Node, anyone, without
from bt_ai.crowd.walk import Walk, tabulate
from bt_ai.errors import TickError
from bt_ai.runtime.instance import Forced
from bt_ai.runtime.state import NodeState, TreeState, adapt, unchanged_calls
from bt_ai.runtime.trace import Trace, TraceTable
from bt_ai.world.geometry import Array

_CLASSES: dict[str, type[Node]] = {
    "selector": composites.Selector,
    "sequence": composites.Sequence,
    "parallel": composites.Parallel,
    "random": composites.Random,
    "utility": composites.Utility,
    "subtree": decorators.Decorator,
    **dict.fromkeys(("invert", "force_success", "force_failure"), decorators.Mapping),
    "once": decorators.Once,
    "commit": decorators.Commit,
    **dict.fromkeys(("retry", "repeat"), decorators.Counting),
    **dict.fromkeys(("timeout", "for"), decorators.Deadline),
    "cooldown": decorators.Cooldown,
    "slot": decorators.Slot,
    "check": leaves.Check,
    "set": leaves.Set,
    "wait": leaves.Wait,
    "emit": leaves.Emit,
    **dict.fromkeys(("succeed", "fail", "idle"), leaves.Constant),
    "order": leaves.Order,
    **dict.fromkeys(("action", "behaviour"), leaves.Action),
}


class CrowdEngine:
    def __init__(self, host: CrowdHost) -> None:
        self._host, self._crowd = host, Crowd(host)
        self._walks: deque[Walk] = deque()
        """The latest walks, in which each agent that is awake has thought at least once."""
        self.seconds: list[float] | None = None
        self._build()

    def _build(self) -> None:
        crowd, self._program = self._crowd, self._host.program
        spec, built = self._program.spec, dict[int, Node]()
        for code in reversed(self._program.codes):
            has_arrays = code.spec.type == "action" and code.leaf.array_form is not None
            make = leaves.ArrayAction if has_arrays else _CLASSES[code.spec.type]
            built[code.spec.index] = make(crowd, code, [built[n] for n in code.spec.children])
        self._nodes = [built[index] for index in range(len(built))]
        self._remember = [
            (key, ArrayCompiler(crowd, (0, e.at)).stored(e)) for key, e in spec.remember
        ]
        crowd.boards.declare(spec.blackboard)
        self._walks.clear()

    def add(self, ids: Array) -> None:
        self._crowd.boards.add(ids, self._program.spec.blackboard)
        self._crowd.locals.add(ids, {})
        idle, unset = np.zeros(len(ids), bool), np.full(len(ids), np.nan)
        for node in self._nodes:
            node.running, node.marked = (
                np.concatenate([m, idle]) for m in (node.running, node.marked)
            )
            if node.has_value:
                node.value = np.concatenate([node.value, unset])

    def remove(self, ids: Array) -> list[TickError]:
        crowd, errors = self._crowd, self.stop(ids)
        staying = (~self._mask(ids)).nonzero()[0]
        crowd.boards.keep(staying)
        crowd.locals.keep(staying)
        for node in self._nodes:
            node.running, node.marked = node.running.take(staying), node.marked.take(staying)
            if node.has_value:
                node.value = node.value.take(staying)
        for by_id in filter(None, (crowd.contexts, *crowd.calls.values(), *crowd.forced.values())):
            for id in ids.tolist():
                by_id.pop(id, None)  # type: ignore[attr-defined]
        return errors

    def stop(self, ids: Array) -> list[TickError]:
        walk = self._begin(self._mask(ids) & self._nodes[0].running)
        self._nodes[0].interrupt(walk.thinking)
        self._host.thinker = self._host.anyone
        return list(walk.errors.values())

    def think(self) -> tuple[Any, list[TickError]]:
        crowd, host, root = self._crowd, self._host, self._nodes[0]
        walk = self._begin(self._mask(host.ids))
        crowd.seconds = self.seconds
        for key, evaluate in self._remember:
            members = without(walk.thinking, walk.failed).nonzero()[0]
            values = evaluate(members) if len(members) else None
            if values is not None:
                sound = (~walk.failed.take(members)).nonzero()[0]
                crowd.boards.write(key, members[sound], values.take(sound))
        root.tick(walk.thinking)
        for index, mask in crowd.emitted.items():
            host.emit_all(index, self._nodes[index].spec.word, walk.ids[mask], {})
        crowd.emitted.clear()
        branches = self._branches(walk)
        if walk.errors:
            self._recover(walk)
        if (observe := self._program.observe) is not None:
            for trace in walk.traces(host.ids, host.entity).values():
                observe(self._program.spec, trace)
        return branches, [walk.errors[member] for member in sorted(walk.errors)]

    def _mask(self, ids: Array) -> Array:
        members = self._crowd.boards.ids
        mask = np.full(len(members), len(ids) == len(members))
        if len(ids) < len(members):
            mask[members.searchsorted(ids)] = True
        return mask

    def _begin(self, mask: Array) -> Walk:
        tick = self._host.clock.tick
        walk = self._crowd.walk = Walk(tick, self._crowd.boards.ids, mask)
        while self._walks and self._walks[0].tick <= tick - self._host.think_every:
            self._walks.popleft()
        if anyone(mask):
            self._walks.append(walk)
        return walk

    def _branches(self, walk: Walk) -> Array:
        branches, branch_of = np.zeros(len(walk.ids), np.int32), self._program.branch_of
        for node, _, running, succeeded in walk.steps:
            if node in branch_of and running is not None and anyone(took := running | succeeded):
                branches += took * (branch_of[node] + 1 - branches)
        if walk.errors:
            branches[walk.failed] = 0
        return (branches if walk.all_think else branches[walk.thinking]) - 1

    def _recover(self, walk: Walk) -> None:
        """An error leaves running nodes under idle parents, which an interruption would miss."""
        for node in reversed(self._nodes):
            node.interrupt(walk.failed)
            node.stop_inside(walk.failed, False)
        self._host.cut_off_all(self._nodes[0].spec, walk.ids[walk.failed], True)

    def blackboard(self, id: int) -> MutableMapping[str, Any]:
        return Blackboard(lambda: self._crowd.boards, id)

    def copy_blackboards(self, ids: Array, keys: Collection[str] | None) -> Blackboards:
        return self._crowd.boards.copy(keys)

    def values(self, key: str, ids: Array | None = None) -> Any:
        boards = self._crowd.boards
        if ids is None:
            return boards.values(key)
        return boards.columns[key].take(boards.ids.searchsorted(ids)).items(len(ids), boards.entity)

    def outcomes(self, node: int) -> dict[int, Array]:
        walks = [walk for walk in self._walks if walk.tick == self._host.clock.tick]
        found = [
            walk.outcomes(node) for walk in walks or [Walk(0, np.empty(0, int), np.empty(0, bool))]
        ]
        return {
            outcome: np.sort(np.concatenate([each[outcome] for each in found]))
            for outcome in found[0]
        }

    def running(self, id: int) -> list[int]:
        member = self._crowd.boards.ids.searchsorted(id)
        return [index for index, node in enumerate(self._nodes) if node.running[member]]

    def trace(self, id: int) -> Trace:
        return self.traces(np.array([id]))[0]

    def traces(self, ids: Array) -> list[Trace]:
        found: dict[int, Trace] = {}
        for walk in self._walks:
            found |= walk.traces(np.asarray(ids), self._host.entity)
        return [found.get(id) or Trace() for id in np.asarray(ids).tolist()]

    def table(self, ids: Array) -> TraceTable:
        return tabulate(self._walks, ids)

    def force(self, id: int, node: int, result: Forced | None) -> None:
        forced, path = self._crowd.forced, self._nodes[node].spec.path
        if result is not None:
            forced.setdefault(path, {})[id] = result
        elif forced.get(path, {}).pop(id, None) and not forced[path]:
            del forced[path]

    def save(self) -> TreeState:
        boards = self._crowd.boards
        return TreeState(boards.ids, self._states(), boards.save())

    def _states(self) -> dict[str, NodeState]:
        ids, states = self._crowd.boards.ids, {}
        for node in self._nodes:
            valued = (~np.isnan(node.value)).nonzero()[0]
            state = NodeState(ids[node.running], ids[node.marked], ids[valued], node.value[valued])
            if len(state.running) or len(state.marked) or len(valued):
                states[node.spec.path] = state
        return states

    def load(self, state: TreeState) -> None:
        crowd = self._crowd
        crowd.boards, crowd.locals = Blackboards(self._host.entity), Blackboards(self._host.entity)
        crowd.boards.ids = crowd.locals.ids = np.asarray(state.ids)
        for by_id in (crowd.contexts, crowd.calls, crowd.forced, self._walks):
            by_id.clear()
        crowd.boards.load(state.blackboards)
        crowd.boards.declare(self._program.spec.blackboard)
        self._assign(state.nodes)

    def _assign(self, states: Mapping[str, NodeState]) -> None:
        ids = self._crowd.boards.ids
        for node in self._nodes:
            state = states.get(node.spec.path, NodeState())
            node.running, node.marked = np.isin(ids, state.running), np.isin(ids, state.marked)
            if node.spec.parent >= 0:
                node.running &= self._nodes[node.spec.parent].running
            if node.has_value:
                node.value = np.full(len(ids), np.nan)
                node.value[ids.searchsorted(state.valued)] = state.values
        for node in self._nodes:
            node.resume()

    def swap(self) -> None:
        old, nodes = self._program, self._host.program.spec.nodes
        states, unchanged = self._states(), unchanged_calls(old.spec, self._host.program.spec)
        self._begin(np.ones(len(self._crowd.boards.ids), bool))
        for node in self._nodes:
            if isinstance(node, leaves.Action) and node.spec.path not in unchanged:
                node.forget(node.running)
                self._crowd.calls.pop(node.spec.path, None)
        self._build()
        self._assign(adapt(states, old.outline, nodes))
