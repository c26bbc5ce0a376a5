"""What all the crowd's nodes do: guards, forced results, interruption and the record."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from py_trees.common import Status

from bt_ai.crowd.crowd import Crowd
from bt_ai.crowd.expressions import ArrayCompiler, Test
from bt_ai.runtime.environment import TIME_TOLERANCE
from bt_ai.runtime.node import CompiledNode
from bt_ai.runtime.trace import FORCED, note_slot
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch

Result = tuple[Array, Array]
"""Masks of those who keep running and those who succeeded. The others that were ticked failed."""


def without(mask: Array, others: Array) -> Array:
    result: Array = mask > others  # one pass, where `mask & ~others` takes two
    return result


anyone = np.count_nonzero
"""Whether a mask holds anyone, several times quicker than `any()`."""


class Node:
    has_value = False
    keeps_value = False
    """Whether its value outlives a run."""

    def __init__(self, crowd: Crowd, code: CompiledNode, children: list[Node]) -> None:
        self.crowd, self.code, self.spec, self.children = crowd, code, code.spec, children
        self.blame = (self.spec.index, None)
        self.compiler = ArrayCompiler(crowd, self.blame, lambda: self.running)
        self.running: Array = np.empty(0, bool)
        self.marked: Array = self.running
        self.value: Array = np.empty(0)
        """NaN where it has none. These three are as in a NodeState."""
        self.protected: list[Node] = [node for child in children for node in child.protected]
        """The children of the commits at or below it."""
        self._was_forced: set[int] = set()
        spec, compiler = self.spec, self.compiler
        self._start_if = compiler.test(spec.start_if) if spec.start_if else None
        self._keep_while = compiler.test(spec.keep_while) if spec.keep_while else None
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
        if self.has_value and not self.keeps_value:
            self.value[without(mask, running)] = np.nan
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
        if self._start_if is None and self._keep_while is None:
            return self.run(mask)
        walk, allowed = self.crowd.walk, mask
        if self._start_if is not None:
            allowed = (mask & self.running) | self.passing(
                self._start_if, without(mask, self.running)
            )
        if self._keep_while is not None:
            if self.protected or walk.errors:
                held = allowed & self.held()
                allowed = held | self.passing(
                    self._keep_while, without(allowed, held | walk.failed)
                )
            else:
                allowed = self.passing(self._keep_while, allowed)
            self.interrupt(without(mask, allowed | walk.failed))
        if walk.errors:
            allowed = without(allowed, walk.failed)
        return self.run(allowed) if anyone(allowed) else (walk.nobody, walk.nobody)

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
            crowd.host.cut_off_all(self.spec, crowd.walk.ids[mask], were_ticked)

    def stop_inside(self, mask: Array, were_ticked: bool) -> None:
        for child in self.children:
            child.interrupt(mask, were_ticked)
        self.forget(mask)
        if self.has_value and not self.keeps_value:
            self.value[mask] = np.nan

    def held(self) -> Array:
        """Those for whom a commit at or below it has a running child."""
        held = self.crowd.walk.nobody
        for child in self.protected:
            held = held | child.running
        return held

    def passing(self, test: Test, mask: Array) -> Array:
        members = mask.nonzero()[0]
        return self.crowd.walk.mask(members, test(members)) if len(members) else mask

    def note(self, members: Array, seen: ValueBatch) -> None:
        self.crowd.walk.seen.append((note_slot(self.spec.index), members, seen))

    def start_timer(self, mask: Array, duration: Any) -> None:
        if len(members := mask.nonzero()[0]):
            now = self.crowd.host.clock.now(self.spec.in_ticks)
            self.value[members] = now + duration(members)

    def waiting(self, mask: Array, *, note_all: bool = True) -> Array:
        """Those of them whose deadline is still to come."""
        members = mask.nonzero()[0]
        left = self.value.take(members) - self.crowd.host.clock.now(self.spec.in_ticks)
        waits = left > TIME_TOLERANCE
        if note_all:
            self.note(members, ValueBatch("number", np.where(waits, left, 0)))
        else:
            self.note(members[waits], ValueBatch("number", left[waits]))
        return self.crowd.walk.mask(members, waits)
