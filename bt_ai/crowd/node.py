"""The base of the crowd's nodes: guards, forced results, interruption and the record."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

import numpy as np
from py_trees.common import Status

from bt_ai.crowd.crowd import Crowd
from bt_ai.crowd.expressions import ArrayCompiler, Test
from bt_ai.crowd.guards import BatchListener, HookedGuard
from bt_ai.crowd.masks import Result, anyone, without
from bt_ai.language.agent.spec import Listener
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.environment import TIME_TOLERANCE
from bt_ai.runtime.forcing import GuardField
from bt_ai.runtime.node import CompiledNode
from bt_ai.runtime.trace import FORCED, forced_slot, note_slot
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class Node:
    """One node of the tree, for all the agents of an archetype at once."""

    deadline: Array
    """Like every field that its description lists under `state`, NaN for those who have none."""

    def __init__(self, crowd: Crowd, code: CompiledNode, children: list[Node]) -> None:
        self.crowd, self.code, self.spec, self.children = crowd, code, code.spec, children
        self.blame = (self.spec.index, None)
        self.compiler = ArrayCompiler(crowd, self.blame, lambda: self.running)
        self.running: Array = np.empty(0, bool)
        self.marked: Array = self.running
        """These two are as in a NodeState."""
        for name in code.state:
            setattr(self, name, np.empty(0))
        self._was_forced: set[int] = set()
        self.guard: HookedGuard | None = None
        spec, compiler = self.spec, self.compiler
        if not spec.disabled:
            self.start_if = compiler.test(spec.start_if) if spec.start_if else None
            self.keep_while = compiler.test(spec.keep_while) if spec.keep_while else None
            self.unless = compiler.test(spec.unless) if spec.unless else None
            self.guard = HookedGuard(self) if spec.on or spec.hooks else None
            self.compile()

    def compile(self) -> None:
        """Compile its own expressions."""

    def run(self, mask: Array) -> Result:
        """Tick those whose guards hold. `running` is still as it was before this tick."""
        raise NotImplementedError

    def forget(self, mask: Array) -> None:
        """Clear its marks for those who are interrupted."""

    def resume(self) -> None:
        """Called once its own and its children's state has been restored."""

    def turned_away(self, mask: Array) -> Array:
        """Those who would fail without starting, which counts as a guard for `on` and hooks."""
        return self.crowd.walk.nobody

    def number(self, expr: Expr | None) -> Callable[[Array], Array]:
        assert expr is not None
        return self.compiler.number(expr)

    def listen(self, spec: Listener) -> BatchListener:
        listener = BatchListener(self, spec)
        if self.spec.role != "handler":
            self.crowd.listeners.append(listener)
        return listener

    def tick(self, mask: Array) -> Result:
        crowd = self.crowd
        walk, seconds = crowd.walk, crowd.seconds
        if walk.errors:
            mask, stalled = without(mask, walk.failed), mask & walk.failed
            if not anyone(mask):
                return stalled, walk.nobody
        elif mask is walk.nobody or not anyone(mask):
            return walk.nobody, walk.nobody
        else:
            stalled = walk.nobody
        started = time.perf_counter() if seconds else 0
        is_forced = self._was_forced or self.spec.path in crowd.forced
        running, succeeded = self._run_forced(mask) if is_forced else self._run_guarded(mask)
        if self.code.fleeting:
            self.clear(without(mask, running))
        if walk.errors:  # as if running, which changes nothing above; they are reset afterwards
            stalled, mask = stalled | (mask & walk.failed), without(mask, walk.failed)
            running, succeeded = running & mask, succeeded & mask
        self.running = without(self.running, mask) | running
        walk.steps.append((self.spec.index, mask, running, succeeded))
        if seconds:
            spent = time.perf_counter() - started
            seconds[self.spec.index] += spent
            if self.spec.parent >= 0:
                seconds[self.spec.parent] -= spent
        return (running | stalled if walk.errors else running), succeeded

    def _run_guarded(self, mask: Array) -> Result:
        if self.guard is not None:
            return self.guard.run(mask)
        if self.start_if is None and self.keep_while is None:
            return self.run(mask)
        walk, allowed = self.crowd.walk, mask
        if self.start_if is not None:
            starting = without(mask, self.running)
            allowed = (mask & self.running) | self.passing(self.start_if, starting)
        allowed = self.keep_going(allowed)
        if walk.errors:
            allowed = without(allowed, walk.failed)
        return self.run(allowed) if anyone(allowed) else (walk.nobody, walk.nobody)

    def keep_going(self, mask: Array) -> Array:
        """Those whose `while` holds, or whom a commit protects. The others are interrupted."""
        if self.keep_while is None:
            return mask
        walk = self.crowd.walk
        if self.code.commits or walk.errors:
            held = self.held(mask)
            allowed = held | self.passing(self.keep_while, without(mask, held | walk.failed))
        else:
            allowed = self.passing(self.keep_while, mask)
        self.interrupt(without(mask, allowed | walk.failed))
        return allowed

    def _run_forced(self, mask: Array) -> Result:
        walk, results = self.crowd.walk, self.crowd.forced.get(self.spec.path, {})
        forced, running, succeeded, changed = (walk.nobody.copy() for _ in range(4))
        for id in sorted({*results, *self._was_forced}):
            member = walk.member(id)
            if member is None or not mask[member]:
                continue
            status = results[id]() if id in results else None
            changed[member] = (status is not None) != (id in self._was_forced)
            (self._was_forced.discard if status is None else self._was_forced.add)(id)
            forced[member] = status is not None
            running[member], succeeded[member] = status is Status.RUNNING, status is Status.SUCCESS
        self.stop_inside(changed & self.running, False)
        self.running = without(self.running, changed)
        if self.guard is not None:
            self.guard.leave(changed)
        self.note(forced.nonzero()[0], ValueBatch("same", FORCED))
        if (free := without(mask, forced)).any():
            own = self._run_guarded(free)
            running, succeeded = running | own[0], succeeded | own[1]
        return running, succeeded

    def interrupt(self, mask: Array, were_ticked: bool = False) -> None:
        """`were_ticked` tells whether they may have given orders here in this tick."""
        if anyone(self.running) and anyone(mask := mask & self.running):
            crowd = self.crowd
            self.stop_inside(mask, were_ticked)
            self.running = without(self.running, mask)
            crowd.walk.steps.append((self.spec.index, mask, None, None))
            # A hook's one tick counts, though it is left running.
            if not self.code.hook and (were_ticked or crowd.host.has_single_orders):
                crowd.host.cut_off_all(self.spec, crowd.walk.ids[mask], were_ticked)
            self.after_interruption(mask)
            if self.guard is not None:
                self.guard.leave(mask)

    def after_interruption(self, mask: Array) -> None:
        """Called for those who were running it, before their `on_exit`."""

    def stop_inside(self, mask: Array, were_ticked: bool) -> None:
        for child in self.children:
            child.interrupt(mask, were_ticked)
        self.forget(mask)
        self.clear(mask)

    def clear(self, mask: Array) -> None:
        """Clears the state that lasts for one run."""
        for name in self.code.fleeting:
            getattr(self, name)[mask] = np.nan

    def run_as_hook(self, mask: Array) -> None:
        """Ticks it once, and interrupts those whom that leaves running."""
        running, _ = self.tick(mask)
        self.interrupt(without(running, self.crowd.walk.failed))

    def displace(self, mask: Array) -> None:
        """For `exit_first`: interrupts the running branch whose place this is about to take."""
        for chooser, own in self.code.choosers:
            for child in self.crowd.nodes[chooser].children:
                if child.spec.index != own:
                    child.interrupt(mask)

    def held(self, mask: Array) -> Array:
        """Those of them for whom a commit at or below it protects a running child."""
        held = self.crowd.walk.nobody
        for index in self.code.commits:
            commit = self.crowd.nodes[index]
            protected = mask & commit.children[0].running
            if commit.unless is not None:
                protected = without(protected, held)
                protected = without(protected, self.passing(commit.unless, protected))
            held = held | protected
        return held

    def passing_all(self, tests: Sequence[Test], mask: Array) -> Array:
        for test in tests:
            mask = without(self.passing(test, mask), self.crowd.walk.failed)
        return mask

    def passing(self, test: Test, mask: Array) -> Array:
        if self.crowd.forced_guards and test in (self.start_if, self.keep_while):
            return self._passing_forced(test, mask)
        members = mask.nonzero()[0]
        return self.crowd.walk.mask(members, test(members)) if len(members) else mask

    def _passing_forced(self, test: Test, mask: Array) -> Array:
        field: GuardField = "start_if" if test is self.start_if else "keep_while"
        walk, free, held = self.crowd.walk, mask.copy(), np.zeros(len(mask), bool)
        for id, verdict in self.crowd.forced_guards.get((self.spec.path, field), {}).items():
            own = (mask & (walk.ids == id)).nonzero()[0]
            if len(own) and (forced := verdict()) is not None:
                free[own], held[own] = False, forced
                slot = forced_slot(getattr(self.spec, field))
                walk.seen.append((slot, own, ValueBatch("same", forced)))
        members = free.nonzero()[0]
        return held | walk.mask(members, test(members)) if len(members) else held

    def note(self, members: Array, seen: ValueBatch) -> None:
        self.crowd.walk.seen.append((note_slot(self.spec.index), members, seen))

    def start_timer(self, mask: Array, duration: Callable[[Array], Array]) -> None:
        if len(members := mask.nonzero()[0]):
            now = self.crowd.host.clock.now(self.spec.in_ticks)
            self.deadline[members] = now + duration(members)

    def waiting(self, mask: Array, *, note_all: bool = True) -> Array:
        """Those of them whose deadline is still to come."""
        members = mask.nonzero()[0]
        left = self.deadline.take(members) - self.crowd.host.clock.now(self.spec.in_ticks)
        waits = left > TIME_TOLERANCE
        if note_all:
            self.note(members, ValueBatch("number", np.where(waits, left, 0)))
        else:
            self.note(members[waits], ValueBatch("number", left[waits]))
        return self.crowd.walk.mask(members, waits)
