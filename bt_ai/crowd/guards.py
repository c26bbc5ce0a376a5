"""The crowd engine's guards for nodes that have `on`, `on_enter` or `on_exit`.

They give what runtime/guards.py gives for each agent.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bt_ai.crowd.expressions import Test
from bt_ai.crowd.masks import Result, anyone, without
from bt_ai.crowd.messages import Messages
from bt_ai.language.agent.spec import Listener
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch

if TYPE_CHECKING:
    from bt_ai.crowd.node import Node

Offer = tuple[Messages, Array]
"""For a handler: the new messages, and the one row of them that each agent is to see."""


class BatchListener:
    """A compiled `on` option, which looks for its message in all the agents' inboxes at once."""

    def __init__(self, node: Node, spec: Listener) -> None:
        self._crowd, self.spec, self._node = node.crowd, spec, node
        self._keep = node.compiler.number(spec.keep)

    def fresh(self, members: Array) -> Array:
        """A mask of the inboxes' rows that it may take. Any of the members can say how old."""
        keep = float(self._keep(members[:1])[0])
        return self._crowd.inboxes.within(self.spec.name.value, keep, self.spec.in_ticks)

    def first(self, mask: Array, tests: Sequence[Test], offer: Offer | None = None) -> Array:
        """The rows of each agent's oldest message for which all tests hold. They are left bound."""
        crowd, askers = self._crowd, mask.nonzero()[0]
        walk, slot, table = crowd.walk, self.spec.name.slot, crowd.inboxes.table
        turns, found = [], [askers[:0]]
        if offer is not None:
            table, turns = offer[0], [offer[1]]
        elif len(table) and len(askers):
            turns = table.in_turns(self.fresh(askers).nonzero()[0])
        refused = np.zeros(len(mask), np.int64)
        for rows in turns:
            rows = rows[mask[crowd.members(table.receiver[rows])]]
            members = crowd.members(table.receiver[rows])
            for name, values in zip(self.spec.locals, table.fields(rows), strict=True):
                crowd.locals.write(name, members, values)
            passed = self._node.passing_all(tests, walk.mask(members))
            holds = passed[members]
            refused[members] += 1
            found.append(rows[holds])
            value = ValueBatch("object", table.value[found[-1]])
            walk.seen.append((slot, members[holds], (ValueBatch("same", True), value)))
            mask = without(mask, passed | walk.failed)
        left = mask.nonzero()[0] if turns else askers
        walk.seen.append(
            (slot, left, (ValueBatch("same", False), ValueBatch("number", refused[left])))
        )
        return np.concatenate(found)


class HookedGuard:
    """The guard of a node that has `on`, `on_enter` or `on_exit`."""

    def __init__(self, node: Node) -> None:
        self._node, self._crowd, self._spec = node, node.crowd, node.spec
        self._on = node.listen(node.spec.on) if node.spec.on else None
        self._tests = [test for test in (node.start_if, node.keep_while) if test is not None]
        self.started: Array = node.running
        """Those who have started the node, and whose `on_exit` has not yet been run."""
        self.offer: Offer | None = None

    def run(self, mask: Array) -> Result:
        node, crowd, walk = self._node, self._crowd, self._crowd.walk
        if self._spec.restart and len(crowd.inboxes.table):
            node.interrupt(self._with_further_message(mask & node.running))
        starting = without(mask, node.running | walk.failed)
        allowed = node.keep_going(mask & node.running)
        if anyone(starting):
            allowed = allowed | self._start(starting)
        if not anyone(allowed := without(allowed, walk.failed)):
            return walk.nobody, walk.nobody
        running, succeeded = node.run(allowed)
        self.leave(without(allowed, running), is_interrupted=False)
        return running, succeeded

    def _start(self, mask: Array) -> Array:
        """Returns those whose guards hold."""
        node, crowd = self._node, self._crowd
        if self._on is None:
            passed = node.passing_all(self._tests, mask)
            begins = without(passed, node.turned_away(passed))
        else:
            rows = self._on.first(mask, self._tests, self.offer)
            table = self.offer[0] if self.offer else crowd.inboxes.table
            members = crowd.members(table.receiver[rows])
            passed = crowd.walk.mask(members)
            begins = without(passed, node.turned_away(passed))
            if self.offer is None:
                crowd.inboxes.table = table.without(rows[begins[members]])
        self.started = self.started | begins
        if self._spec.on_enter >= 0 and anyone(begins):
            node.displace(begins)
            crowd.nodes[self._spec.on_enter].run_as_hook(begins)
        return passed

    def _with_further_message(self, mask: Array) -> Array:
        """Leaves the messages that the node has, and the record for `why`, as they were."""
        node, crowd, walk, members = self._node, self._crowd, self._crowd.walk, mask.nonzero()[0]
        assert self._on is not None
        bound = {name: crowd.locals.read(name, members) for name in self._on.spec.locals}
        record, walk.seen, walk.own_seen = (walk.seen, walk.own_seen), [], {}
        rows = self._on.first(without(mask, node.held(mask)), self._tests)
        found = walk.mask(crowd.members(crowd.inboxes.table.receiver[rows]))
        walk.seen, walk.own_seen = record
        for name, values in bound.items():
            crowd.locals.write(name, members, values)
        return without(found, node.turned_away(found))

    def leave(self, mask: Array, *, is_interrupted: bool = True) -> None:
        """Runs `on_exit`. Those whose tick has failed wait until the tree is stopped for them."""
        crowd, spec = self._crowd, self._spec
        mask = without(mask & self.started, crowd.walk.failed)
        self.started = without(self.started, mask)
        if spec.on_exit >= 0 and not crowd.is_restoring and anyone(mask):
            crowd.nodes[spec.on_exit].run_as_hook(mask)
            if is_interrupted:
                crowd.host.cut_off_all(spec, crowd.walk.ids[mask], True)
