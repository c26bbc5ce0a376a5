"""The crowd engine's state machine node, `states`.

It gives, for every agent, what runtime/states.py gives.
"""

from __future__ import annotations

import numpy as np

from bt_ai.crowd.masks import Result, anyone, without
from bt_ai.crowd.node import Node
from bt_ai.language.agent.spec import MESSAGE_FIELDS, Transition, local_name
from bt_ai.runtime.environment import TIME_TOLERANCE
from bt_ai.runtime.trace import ENDINGS, STAYED
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class States(Node):
    """The `states` node for many agents: a state machine whose states are its children.

    An agent's present state is the child that has it marked.
    """

    entered_tick: Array
    entered_time: Array
    ended: Array
    transition: Array

    def compile(self) -> None:
        ways, compiler = self.spec.transitions, self.compiler
        self._tests = [[compiler.test(way.test)] if way.test else [] for way in ways]
        self._lengths = {n: compiler.number(w.after) for n, w in enumerate(ways) if w.after}
        self._listeners = {n: self.listen(w.on) for n, w in enumerate(ways) if w.on}

    def run(self, mask: Array) -> Result:
        walk, fresh = self.crowd.walk, mask
        for state in self.children:
            fresh = without(fresh, state.marked)
        self._enter(fresh, 0, ())
        deciding = without(mask, self.held(mask))
        for number, way in enumerate(self.spec.transitions):
            asking = deciding if way.source < 0 else deciding & self.children[way.source].marked
            if anyone(asking := without(asking, walk.failed)):
                deciding = without(deciding, self._follow(number, way, asking))
        moved = (mask & (self.transition >= 0)).nonzero()[0]
        self.note(moved, ValueBatch("number", self.transition[moved].astype(np.int64)))
        for state in self.children:
            if anyone(here := mask & state.marked):
                running, succeeded = state.tick(here)
                self.ended[here] = np.where(running, np.nan, succeeded)[here]
        return mask, walk.nobody

    def _follow(self, number: int, way: Transition, asking: Array) -> Array:
        """Takes a transition for those for whom it holds, and returns them."""
        crowd, walk = self.crowd, self.crowd.walk
        holding = self._timed(number, way, self._ended_so(way, asking))
        if way.on is None:
            taking = holding = self.passing_all(self._tests[number], holding)
            if way.source < 0:
                taking = without(holding, self.children[way.target].marked)
        else:
            table = crowd.inboxes.table
            rows = self._listeners[number].first(holding, self._tests[number])
            taking = holding = walk.mask(crowd.members(table.receiver[rows]))
            crowd.inboxes.table = table.without(rows)
        members, stayed = asking.nonzero()[0], without(holding, taking).nonzero()[0]
        tried = (ValueBatch("flag", taking[members]), ValueBatch("same", way.to.value))
        walk.seen.append((way.to.slot, members, tried))
        walk.seen.append(
            (way.to.slot, stayed, (ValueBatch("same", False), ValueBatch("same", STAYED)))
        )
        if anyone(taking):
            for state in self.children if way.source < 0 else [self.children[way.source]]:
                state.interrupt(taking)
                state.marked = without(state.marked, taking)
            self.transition[taking] = number
            self._enter(taking, way.target, way.on.locals if way.on else ())
        return holding

    def _ended_so(self, way: Transition, mask: Array) -> Array:
        if way.result is None:
            return mask
        members = mask.nonzero()[0]
        codes = np.nan_to_num(self.ended[members], nan=2).astype(np.int64)
        endings = np.array(ENDINGS, object)[codes]
        matches = codes < 2 if way.result.value == "any" else endings == way.result.value
        seen = (ValueBatch("flag", matches), ValueBatch("object", endings))
        self.crowd.walk.seen.append((way.result.slot, members, seen))
        return self.crowd.walk.mask(members, matches)

    def _timed(self, number: int, way: Transition, mask: Array) -> Array:
        crowd, members = self.crowd, mask.nonzero()[0]
        if way.after is None or not len(members):
            return mask
        if way.is_drawn:
            name = way.drawn_local(self.spec.path)
            if len(undrawn := members[crowd.locals.read(name, members).data < 0]):
                drawn = self._lengths[number](undrawn).astype(float)
                crowd.locals.write(name, undrawn, ValueBatch("number", drawn))
            lengths = crowd.locals.read(name, members).data
        else:
            lengths = self._lengths[number](members)
        entered = (self.entered_tick if way.in_ticks else self.entered_time)[members]
        left = np.nan_to_num(entered) + lengths - crowd.host.clock.now(way.in_ticks)
        passed = ~(left > TIME_TOLERANCE)
        seen = (ValueBatch("flag", passed), ValueBatch("number", np.where(passed, 0, left)))
        crowd.walk.seen.append((way.after.slot, members, seen))
        return crowd.walk.mask(members, passed)

    def _enter(self, mask: Array, place: int, handed: tuple[str, ...]) -> None:
        """`handed` are the locals that hold the message which the transition took, if any."""
        if not len(members := mask.nonzero()[0]):
            return
        state, clock, variables = self.children[place], self.crowd.host.clock, self.crowd.locals
        state.marked = state.marked | mask
        self.entered_tick[mask], self.entered_time[mask] = clock.tick, clock.time
        self.ended[mask] = np.nan
        for way in self.code.transitions[place]:
            if way.drawn:
                variables.write(way.drawn, members, ValueBatch("same", -1.0))
        for number, field in enumerate(MESSAGE_FIELDS):
            if (name := local_name(field, state.spec.path)) in variables.columns:
                taken = (
                    variables.read(handed[number], members) if handed else ValueBatch("same", None)
                )
                variables.write(name, members, taken)

    def forget(self, mask: Array) -> None:
        for state in () if self.spec.resume else self.children:
            state.marked = without(state.marked, mask)

    def resume(self) -> None:
        self.forget(~self.running)
