"""Decorators over masks. Each gives, for every agent, what its py_trees form gives."""

from __future__ import annotations

import numpy as np

from bt_ai.crowd.node import Node, Result, without
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class Decorator(Node):
    def compile(self) -> None:
        (self.child,) = self.children
        if self.spec.value is not None:
            self.amount = self.compiler.number(self.spec.value)

    def run(self, mask: Array) -> Result:
        return self.child.tick(mask)


class Mapping(Decorator):
    """`invert`, `force_success` and `force_failure`."""

    def run(self, mask: Array) -> Result:
        running, succeeded = self.child.tick(mask)
        if self.spec.type == "force_failure":
            return running, self.crowd.walk.nobody
        return running, without(
            mask, running | succeeded if self.spec.type == "invert" else running
        )


class Once(Decorator):
    has_value = keeps_value = True

    def run(self, mask: Array) -> Result:
        latched = mask & (self.value > 0)
        running, succeeded = self.child.tick(without(mask, latched))
        self.value[succeeded] = 1
        return running, succeeded | latched


class Counting(Decorator):
    """`retry` counts its child's failures, and `repeat` its successes."""

    has_value = True

    def run(self, mask: Array) -> Result:
        running, succeeded = self.child.tick(mask)
        is_retry, members = self.spec.type == "retry", mask.nonzero()[0]
        counted = without(mask, running | succeeded) if is_retry else succeeded
        counts = self.value[members] = np.fmax(self.value.take(members), 0) + counted.take(members)
        self.note(members, ValueBatch("number", counts.astype(np.int64)))
        again = counted & self.crowd.walk.mask(members, counts < self.amount(members))
        return running | again, without(succeeded, again)


class Deadline(Decorator):
    """`timeout` and `for`."""

    has_value = True

    def run(self, mask: Array) -> Result:
        self.start_timer(without(mask, self.running), self.amount)
        running, succeeded = self.child.tick(mask)
        late = without(running, self.waiting(running) | self.crowd.walk.failed)
        self.child.interrupt(late, True)
        return without(running, late), succeeded | late if self.spec.type == "for" else succeeded


class Cooldown(Decorator):
    has_value = keeps_value = True

    def run(self, mask: Array) -> Result:
        cooling = self.waiting(mask, note_all=False)
        self.child.interrupt(cooling)
        ready = without(mask, cooling)
        self.value[ready] = np.nan
        running, succeeded = self.child.tick(ready)
        self.start_timer(succeeded, self.amount)
        return running, succeeded


class Commit(Decorator):
    has_value = True

    def compile(self) -> None:
        super().compile()
        self.protected.append(self.child)

    def run(self, mask: Array) -> Result:
        due, due_success = mask & (self.value > 0), mask & (self.value == 1)
        asked = without(mask, due)
        running, succeeded = self.child.tick(asked)
        delayed = without(asked & self.running, running)
        self.value[delayed] = 2 - succeeded[delayed]
        return running | delayed, without(succeeded, delayed) | due_success


class Slot(Decorator):
    def run(self, mask: Array) -> Result:
        host, walk, members = self.crowd.host, self.crowd.walk, mask.nonzero()[0]
        holding = walk.mask(members, host.slot_holders(self.spec).take(walk.places(members)))
        asking, limit = without(mask, holding), float(self.amount(members[:1])[0])
        self.child.interrupt(asking)
        running, succeeded = self.child.tick(holding)
        for wanting, in_use in ((asking, False), (running, True)):
            if wanting.any():
                host.want_slot_all(self.spec, walk.ids[wanting], limit, in_use)
        return running, succeeded
