"""The crowd engine's decorator nodes, each of which ticks many agents at once.

Each gives, for every agent, what its py_trees form gives.
"""

from __future__ import annotations

import numpy as np

from bt_ai.crowd.masks import Result, anyone, without
from bt_ai.crowd.node import Node
from bt_ai.runtime.decorators import as_list
from bt_ai.runtime.environment import TIME_TOLERANCE
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects


class Decorator(Node):
    """The base of the crowd engine's decorators: nodes with one child."""

    @property
    def child(self) -> Node:
        return self.children[0]


class Subtree(Decorator):
    """A call of a subtree, which sets its private keys for those who start it."""

    def compile(self) -> None:
        self._keys = [(key, self.compiler.stored(expr)) for key, expr in self.spec.arguments]

    def run(self, mask: Array) -> Result:
        if self._keys and len(starting := without(mask, self.running).nonzero()[0]):
            for key, value in self._keys:
                self.crowd.locals.write(key, starting, value(starting))
        return self.child.tick(mask)


class Mapping(Decorator):
    """The nodes that change their child's result: `invert`, `force_success` and `force_failure`."""

    def run(self, mask: Array) -> Result:
        running, succeeded = self.child.tick(mask)
        if self.spec.type == "force_failure":
            return running, self.crowd.walk.nobody
        return running, without(
            mask, running | succeeded if self.spec.type == "invert" else running
        )


class Once(Decorator):
    """The `once` node for many agents: after its child succeeds, it succeeds without ticking it."""

    latched: Array

    def run(self, mask: Array) -> Result:
        latched = mask & (self.latched > 0)
        running, succeeded = self.child.tick(without(mask, latched))
        self.latched[succeeded] = 1
        return running, succeeded | latched


class Counting(Decorator):
    """The `retry` and `repeat` nodes for many agents, which run their child several times.

    `retry` counts its child's failures, and `repeat` its successes.
    """

    done: Array
    wanted: Array

    def compile(self) -> None:
        self._count = self.number(self.spec.count)

    def run(self, mask: Array) -> Result:
        walk, is_retry = self.crowd.walk, self.spec.type == "retry"
        spared = walk.nobody
        if self.spec.count_at_entry:
            if len(starting := (mask & np.isnan(self.wanted)).nonzero()[0]):
                self.wanted[starting] = self._count(starting)
            spared, mask = without(mask, self.wanted > 0), mask & (self.wanted > 0)
        running, succeeded = self.child.tick(mask)
        if len(members := mask.nonzero()[0]):
            counted = without(mask, running | succeeded) if is_retry else succeeded
            counts = self.done[members] = np.fmax(self.done.take(members), 0) + counted.take(
                members
            )
            self.note(members, ValueBatch("number", counts.astype(np.int64)))
            wanted = self.wanted[members] if self.spec.count_at_entry else self._count(members)
            again = counted & walk.mask(members, counts < wanted)
            running, succeeded = running | again, without(succeeded, again)
        return running, succeeded if is_retry else succeeded | spared


class ForEach(Decorator):
    """The `for_each` node for many agents: runs its child for each item of a list.

    The lists and the present items are among the agents' locals.
    """

    done: Array

    def compile(self) -> None:
        assert self.spec.items is not None
        self._items = self.compiler.stored(self.spec.items)

    def run(self, mask: Array) -> Result:
        crowd, (item, whole) = self.crowd, self.spec.item_locals
        if len(starting := (mask & np.isnan(self.done)).nonzero()[0]):
            lists = crowd.apply(starting, self.blame, as_list, self._items(starting), spare=[])
            crowd.locals.write(whole, starting, lists)
            self.done[starting] = 0
        members = mask.nonzero()[0]
        listed = crowd.locals.read(whole, members).items(len(members), crowd.host.entity)
        lengths = np.zeros(len(mask))
        lengths[members] = [len(each or ()) for each in listed]
        going = mask & (self.done < lengths)
        places = without(going, self.child.running)[members].nonzero()[0].tolist()
        items = [listed[place][int(self.done[members[place]])] for place in places]
        crowd.locals.write(item, members[places], objects(items))
        running, succeeded = self.child.tick(going)
        self.done[succeeded] += 1
        self.note(going.nonzero()[0], ValueBatch("number", self.done[going].astype(np.int64)))
        again = succeeded & (self.done < lengths)
        return running | again, without(succeeded, again) | without(mask, going)


class Deadline(Decorator):
    """The `timeout` and `for` nodes for many agents, which stop their child after a time."""

    def compile(self) -> None:
        self._duration = self.number(self.spec.duration)

    def run(self, mask: Array) -> Result:
        self.start_timer(without(mask, self.running), self._duration)
        running, succeeded = self.child.tick(mask)
        late = without(running, self.waiting(running) | self.crowd.walk.failed)
        self.child.interrupt(late, True)
        return without(running, late), succeeded | late if self.spec.type == "for" else succeeded


class Cooldown(Decorator):
    """The `cooldown` node for many agents: fails for a time after its child has run."""

    def compile(self) -> None:
        self._duration = self.number(self.spec.duration)

    def turned_away(self, mask: Array) -> Array:
        left = self.deadline - self.crowd.host.clock.now(self.spec.in_ticks)
        return mask & (left > TIME_TOLERANCE)

    def run(self, mask: Array) -> Result:
        starting = without(mask, self.running)
        cooling = self.waiting(starting, note_all=False)
        ready = without(mask, cooling)
        self.deadline[without(starting, cooling)] = np.nan
        running, succeeded = self.child.tick(ready)
        begins = succeeded
        if self.spec.counts_from == "start":
            begins = without(starting & (running | succeeded), self.crowd.walk.failed)
        elif self.spec.counts_from == "end":
            begins = succeeded | without(ready & self.running, running)
        self.start_timer(begins, self._duration)
        return running, succeeded

    def after_interruption(self, mask: Array) -> None:
        if self.spec.counts_from == "end" and not self.crowd.is_restoring:
            self.start_timer(mask, self._duration)


class Commit(Decorator):
    """The `commit` node for many agents: keeps its running child from being displaced.

    Nodes above ask it, through `held`, whom it protects.
    """

    ended: Array

    def run(self, mask: Array) -> Result:
        due, due_success = mask & (self.ended >= 0), mask & (self.ended == 1)
        asked = without(mask, due)
        running, succeeded = self.child.tick(asked)
        delayed = without(asked & self.running, running)
        self.ended[delayed] = succeeded[delayed]
        return running | delayed, without(succeeded, delayed) | due_success


class Slot(Decorator):
    """The `slot` node for many agents: runs its child only for those who hold the slot."""

    def compile(self) -> None:
        self._limit = self.number(self.spec.limit)
        self._per = self.compiler.stored(self.spec.per) if self.spec.per else None

    def turned_away(self, mask: Array) -> Array:
        walk, members = self.crowd.walk, mask.nonzero()[0]
        holds = self.crowd.host.slot_holders(self.spec).take(walk.places(members))
        return walk.mask(members, ~holds)

    def run(self, mask: Array) -> Result:
        host, walk, nothing = self.crowd.host, self.crowd.walk, ValueBatch("same", None)
        asking, limit = self.turned_away(mask), float(self._limit(mask.nonzero()[0][:1])[0])
        if anyone(asking):
            per = self._per(asking.nonzero()[0]) if self._per else nothing
            host.want_slot_all(self.spec, walk.ids[asking], limit, False, per)
        self.child.interrupt(asking)
        running, succeeded = self.child.tick(without(mask, asking))
        if anyone(running):
            host.want_slot_all(self.spec, walk.ids[running], limit, True, nothing)
        return running, succeeded
