"""The crowd engine: node state in arrays, and one walk of the tree for many agents at once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from bt_ai.batches import ValueBatch
from bt_ai.crowd import leaves
from bt_ai.crowd.blackboards import Blackboard, Blackboards
from bt_ai.crowd.crowd import Crowd
from bt_ai.crowd.expressions import ArrayCompiler
from bt_ai.crowd.host import CrowdHost
from bt_ai.crowd.masks import anyone, without
from bt_ai.crowd.messages import Inboxes, Messages
from bt_ai.crowd.node import Node
from bt_ai.crowd.node_classes import class_of
from bt_ai.crowd.walk import Walk, tabulate
from bt_ai.errors import TickError
from bt_ai.plain import ABSENT
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.forcing import Forced, GuardField, Verdict
from bt_ai.runtime.messages import Waiting
from bt_ai.runtime.state import (
    NodeState,
    Numbers,
    Swap,
    TreeState,
    adapt,
    unchanged_calls,
    unchanged_paths,
)
from bt_ai.runtime.trace import Trace, TraceTable
from bt_ai.world.geometry import Array


class CrowdEngine:
    """Runs one archetype's tree for all its agents at once. See simulation/engine.py."""

    def __init__(self, host: CrowdHost) -> None:
        self._host, self._crowd = host, Crowd(host)
        self._walks: deque[Walk] = deque()
        """The latest walks, in which each agent that is awake has thought at least once."""
        self.seconds: list[float] | None = None
        self._build()

    def _build(self) -> None:
        crowd, self._program = self._crowd, self._host.program
        spec, built = self._program.spec, dict[int, Node]()
        crowd.listeners = []
        for code in reversed(self._program.codes):
            built[code.index] = class_of(code)(crowd, code, [built[n] for n in code.spec.children])
        self._nodes = crowd.nodes = [built[index] for index in range(len(built))]
        self._remember = [
            (key, ArrayCompiler(crowd, (0, e.at)).remembered(e)) for key, e in spec.remember
        ]
        crowd.boards.declare(spec.blackboard)
        crowd.locals = crowd.locals.copy(spec.locals)
        crowd.locals.declare(spec.locals)
        crowd.inboxes.table = crowd.inboxes.table.take(
            crowd.inboxes.table.named(self._program.listeners)
        )
        self._walks.clear()

    def add(self, ids: Array) -> list[TickError]:
        self._crowd.boards.add(ids, self._program.spec.blackboard)
        self._crowd.locals.add(ids, self._program.spec.locals)
        idle, unset = np.zeros(len(ids), bool), np.full(len(ids), np.nan)
        self._resize(lambda old: np.concatenate([old, idle if old.dtype == bool else unset]))
        return []

    def _resize(self, change: Callable[[Array], Array]) -> None:
        for node in self._nodes:
            for name in ("running", "marked", *node.code.state):
                setattr(node, name, change(getattr(node, name)))
            if node.guard is not None:
                node.guard.started = node.running

    def remove(self, ids: Array) -> list[TickError]:
        errors, staying = self._abandon(ids), (~self._mask(ids)).nonzero()[0]
        self._crowd.boards.keep(staying)
        self._crowd.locals.keep(staying)
        self._resize(lambda old: old.take(staying))
        return errors

    def restart(self, ids: Array) -> list[TickError]:
        crowd, spec = self._crowd, self._program.spec
        errors, mask = self._abandon(ids), self._mask(ids)
        for boards, starting in ((crowd.boards, spec.blackboard), (crowd.locals, spec.locals)):
            for key in list(boards.columns):
                boards.write(key, mask.nonzero()[0], ValueBatch("same", starting.get(key, ABSENT)))
        self._resize(lambda old: np.where(mask, False if old.dtype == bool else np.nan, old))
        return errors

    def _abandon(self, ids: Array) -> list[TickError]:
        """Stops their trees with no `on_exit`, and drops their messages and Python state."""
        crowd = self._crowd
        crowd.is_restoring = True
        errors = self.stop(ids, is_recorded=False)
        crowd.is_restoring = False
        if len(table := crowd.inboxes.table):
            crowd.inboxes.table = table.take(~np.isin(table.receiver, ids))
        for node in self._nodes if crowd.calls else ():
            errors += node.shut_down(ids.tolist()) if isinstance(node, leaves.Action) else []
        for by_id in filter(None, (crowd.contexts, *crowd.forced.values())):
            for id in ids.tolist():
                by_id.pop(id, None)  # type: ignore[attr-defined]
        return errors

    def busy(self, ids: Array) -> Array:
        running: Array = ids[self._nodes[0].running[self._crowd.members(ids)]]
        return running

    def stop(self, ids: Array, *, is_recorded: bool = True) -> list[TickError]:
        walk = self._begin(self._mask(ids) & self._nodes[0].running, is_recorded)
        self._nodes[0].interrupt(walk.thinking)
        return self._finish(walk)

    def tell(self, ids: Array, messages: Messages) -> list[TickError]:
        walk = self._begin(self._mask(ids))
        self._run_handlers(messages)
        return self._finish(walk)

    def think(self, arrived: Messages | None) -> tuple[Any, list[TickError]]:
        crowd, host, root = self._crowd, self._host, self._nodes[0]
        walk = self._begin(self._mask(host.ids))
        crowd.seconds = self.seconds
        if arrived is not None:
            crowd.inboxes.file(arrived, self._program.listeners, host.clock)
            self._run_handlers(arrived)
        for key, evaluate in self._remember:
            members = without(walk.thinking, walk.failed).nonzero()[0]
            values = evaluate(members) if len(members) else None
            if values is not None:
                sound = (~walk.failed.take(members)).nonzero()[0]
                crowd.boards.write(key, members[sound], values.take(sound))
        if len(crowd.inboxes.table):
            self._age_messages(without(walk.thinking, walk.failed))
        root.tick(walk.thinking)
        for index in self._program.resets:
            unreached = without(walk.thinking, walk.ticked(index) | walk.failed)
            self._nodes[index].deadline[unreached] = np.nan
        branches = self._branches(walk)
        errors = self._finish(walk)
        if (observe := self._program.observe) is not None:
            for trace in walk.traces(host.ids, host.entity).values():
                observe(self._program.spec, trace)
        return branches, errors

    def _run_handlers(self, messages: Messages) -> None:
        crowd, handlers = self._crowd, self._program.spec.handlers
        names = [handler.on.name.value for handler in handlers if handler.on]
        for turn in messages.in_turns(messages.named(set(names)).nonzero()[0]):
            for name, handler in zip(names, handlers, strict=True):
                node, rows = self._nodes[handler.index], turn[messages.name[turn] == name]
                if len(rows) and node.guard is not None:
                    node.guard.offer = (messages, rows)
                    node.run_as_hook(crowd.walk.mask(crowd.members(messages.receiver[rows])))

    def _age_messages(self, thinking: Array) -> None:
        crowd, clock, table = self._crowd, self._host.clock, self._crowd.inboxes.table
        owners = crowd.members(table.receiver)
        kept = ~thinking[owners]
        if kept.all():
            return
        old = (~kept & (table.times[:, 2] != clock.tick)).nonzero()[0]
        held = self._nodes[0].held(crowd.walk.mask(owners[old]))
        crowd.inboxes.age(old, held[owners[old]], clock)
        for listener in crowd.listeners:
            kept |= listener.fresh(thinking.nonzero()[0])
        crowd.inboxes.table = table.take(kept)

    def _finish(self, walk: Walk) -> list[TickError]:
        crowd, host = self._crowd, self._host
        if walk.errors:
            self._recover(walk)
        for index, masks in crowd.emitted.items():
            ids = np.sort(np.concatenate([walk.ids[mask] for mask in masks]))
            host.emit_all(index, self._nodes[index].spec.word, ids, {})
        crowd.emitted.clear()
        host.thinker = host.anyone
        return [walk.errors[member] for member in sorted(walk.errors)]

    def _mask(self, ids: Array) -> Array:
        members = self._crowd.boards.ids
        mask = np.full(len(members), len(ids) == len(members))
        if len(ids) < len(members):
            mask[members.searchsorted(ids)] = True
        return mask

    def _begin(self, mask: Array, is_recorded: bool = True) -> Walk:
        tick = self._host.clock.tick
        walk = self._crowd.walk = Walk(tick, self._crowd.boards.ids, mask)
        while self._walks and self._walks[0].tick <= tick - self._host.think_every:
            self._walks.popleft()
        if is_recorded and anyone(mask):
            self._walks.append(walk)
        return walk

    def _branches(self, walk: Walk) -> Array:
        branches, branch_of = np.zeros(len(walk.ids), np.int32), self._program.branch_of
        counts_failure = self._program.deciding.counts_failure
        for node, ticked, running, succeeded in walk.steps:
            if node in branch_of and running is not None:
                took = ticked if counts_failure else running | succeeded
                branches += took * (branch_of[node] + 1 - branches)
        if walk.errors:
            branches[walk.failed] = 0
        return (branches if walk.all_think else branches[walk.thinking]) - 1

    def _recover(self, walk: Walk) -> None:
        """An error leaves running nodes under idle parents, which an interruption would miss."""
        failed, errors = walk.failed, walk.errors
        self._host.cut_off_all(self._nodes[0].spec, walk.ids[failed], True)
        for node in reversed(self._nodes):
            with self._apart(walk, errors):
                node.interrupt(failed)
                node.stop_inside(failed, False)
            with self._apart(walk, errors):
                if node.guard is not None:
                    node.guard.leave(failed)
        walk.failed, walk.errors = failed, errors

    @contextmanager
    def _apart(self, walk: Walk, errors: dict[int, TickError]) -> Iterator[None]:
        """Lets clean-up run for those who have failed. What it raises is added to `errors`."""
        walk.failed, walk.errors = walk.nobody, {}
        yield
        for member, error in walk.errors.items():
            if errors.setdefault(member, error) is not error:
                errors[member].add_note(f"And while the tree was being stopped: {error}")

    def blackboard(self, id: int) -> MutableMapping[str, Any]:
        return Blackboard(lambda: self._crowd.boards, id)

    def copy_blackboards(self, ids: Array, keys: Collection[str] | None) -> Blackboards:
        return self._crowd.boards.copy(keys)

    def values(self, key: str, ids: Array | None = None) -> Any:
        boards = self._crowd.boards
        if ids is None:
            return boards.values(key)
        return boards.columns[key].take(boards.ids.searchsorted(ids)).items(len(ids), boards.entity)

    def local_values(self, key: str, ids: Array) -> list[Any]:
        members = self._crowd.boards.ids.searchsorted(ids)
        return self._crowd.locals.read(key, members).items(len(ids), self._host.entity)

    def inboxes(self, ids: Array) -> dict[int, list[Waiting]]:
        own, table = Inboxes(), self._crowd.inboxes.table
        own.table = table.take(np.isin(table.receiver, ids)) if len(table) else table
        return own.save(self._host.entity)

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

    def copy_running(self, ids: Array) -> Callable[[int], list[int] | None]:
        members, masks = self._crowd.boards.ids, [node.running.copy() for node in self._nodes]
        return lambda id: [n for n, mask in enumerate(masks) if mask[members.searchsorted(id)]]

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

    def force_guard(self, id: int, node: int, field: GuardField, verdict: Verdict | None) -> None:
        forced = self._crowd.forced_guards.setdefault((self._nodes[node].spec.path, field), {})
        if verdict is None:
            forced.pop(id, None)
        else:
            forced[id] = verdict

    def save(self) -> TreeState:
        boards = self._crowd.boards
        inboxes = self._crowd.inboxes.save(self._host.entity)
        return TreeState(
            boards.ids, self._states(), boards.save(), self._crowd.locals.save(), inboxes
        )

    def _states(self) -> dict[str, NodeState]:
        ids, states = self._crowd.boards.ids, {}
        for node in self._nodes:
            state = NodeState(ids[node.running], ids[node.marked])
            for name in node.code.state:
                values = getattr(node, name)
                if len(having := (~np.isnan(values)).nonzero()[0]):
                    state.numbers[name] = Numbers(ids[having], values[having])
            if any(map(len, state.ids())):
                states[node.spec.path] = state
        return states

    def load(self, state: TreeState) -> None:
        crowd = self._crowd
        crowd.boards, crowd.locals = Blackboards(self._host.entity), Blackboards(self._host.entity)
        crowd.boards.ids = crowd.locals.ids = np.asarray(state.ids)
        for by_id in (crowd.contexts, crowd.calls, crowd.forced, crowd.forced_guards, self._walks):
            by_id.clear()
        crowd.boards.load(state.blackboards)
        crowd.boards.declare(self._program.spec.blackboard)
        variables = self._program.spec.locals
        crowd.locals.load({key: state.locals[key] for key in variables if key in state.locals})
        crowd.locals.declare(variables)
        crowd.inboxes.load(state.inboxes, self._program.listeners)
        self._assign(state.nodes)

    def _assign(self, states: Mapping[str, NodeState]) -> None:
        ids = self._crowd.boards.ids
        for node in self._nodes:
            state = states.get(node.spec.path, NodeState())
            node.running, node.marked = np.isin(ids, state.running), np.isin(ids, state.marked)
            if node.spec.role != "child":
                node.running[:] = False
            elif node.spec.parent >= 0:
                node.running &= self._nodes[node.spec.parent].running
            if node.guard is not None:
                node.guard.started = node.running
            for name in node.code.state:
                setattr(node, name, np.full(len(ids), np.nan))
                if name in state.numbers:
                    having, values = state.numbers[name]
                    getattr(node, name)[ids.searchsorted(having)] = values
        for node in self._nodes:
            node.resume()

    def prepare_swap(self, program: CompiledTree) -> Swap:
        crowd, old, nodes, states = self._crowd, self._program, program.spec.nodes, self._states()

        def release() -> list[TickError]:
            kept, calls = (
                unchanged_paths(old.outline, nodes),
                unchanged_calls(old.spec, program.spec),
            )
            walk, errors = self._begin(np.ones(len(crowd.boards.ids), bool)), dict[int, TickError]()
            for node in reversed(self._nodes):
                with self._apart(walk, errors):
                    if isinstance(node, leaves.Action) and node.spec.path not in calls:
                        node.forget(node.running)
                with self._apart(walk, errors):
                    if node.guard is not None and node.spec.path not in kept:
                        node.guard.leave(node.running)
            walk.errors = {}
            self._finish(walk)
            actions = (node for node in self._nodes if isinstance(node, leaves.Action))
            late = [e for node in actions if node.spec.path not in calls for e in node.shut_down()]
            return [errors[member] for member in sorted(errors)] + late

        def install() -> None:
            self._build()
            self._assign(adapt(states, old.outline, nodes))

        return Swap(release, install)
