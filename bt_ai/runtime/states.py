"""The py_trees form of `states`, a state machine whose states are its children."""

from __future__ import annotations

from collections.abc import Iterator

from py_trees.common import Status

from bt_ai.language.agent.spec import MESSAGE_FIELDS, local_name
from bt_ai.runtime.composites import Picker
from bt_ai.runtime.messages import Waiting
from bt_ai.runtime.node import INVALID, RUNNING, SUCCESS, CompiledTransition
from bt_ai.runtime.trace import ENDINGS, STAYED, note_slot


class States(Picker):
    """The `states` node: a state machine whose states are its children.

    It takes at most one transition a tick, and then ticks the present state.
    """

    place: int | None = None
    entered_tick: float | None = None
    entered_time: float | None = None
    ended: float | None = None
    """How the state ended when it was last ticked: 1 for success and 0 for failure."""
    transition: float | None = None
    """The one last taken, by its place in the spec's."""

    def turns(self) -> Iterator[int]:
        place = self._enter(0, None) if self.place is None else self.place
        state = self.children[place]
        if not (state.status is RUNNING and self.is_held()):
            place = self._follow(place)
        if self.transition is not None:
            self.instance.seen[note_slot(self.spec.index)] = int(self.transition)
        state = self.current_child = self.children[place]
        yield place
        self.ended = None if state.status is RUNNING else float(state.status is SUCCESS)
        self.status = RUNNING

    def _follow(self, place: int) -> int:
        """Takes the first transition that holds. Returns the state that it is then in."""
        instance = self.instance
        for way in self.code.transitions[place]:
            holds, found = self._holds(way)
            spec = way.spec
            if holds and spec.source < 0 and spec.target == place and not spec.on:
                instance.seen[spec.to.slot] = (False, STAYED)
                return place
            instance.seen[spec.to.slot] = (holds, spec.to.value)
            if holds:
                if found is not None:
                    instance.inbox.waiting.remove(found)
                self.children[place].stop(INVALID)
                self.transition = way.number
                return self._enter(spec.target, found)
        return place

    def _holds(self, way: CompiledTransition) -> tuple[bool, Waiting | None]:
        instance, spec = self.instance, way.spec
        if spec.result is not None:
            ending = ENDINGS[2 if self.ended is None else int(self.ended)]
            matches = self.ended is not None and spec.result.value in ("any", ending)
            instance.seen[spec.result.slot] = (matches, ending)
            if not matches:
                return False, None
        if spec.after is not None:
            entered = (self.entered_tick if spec.in_ticks else self.entered_time) or 0
            left = instance.clock.left(entered + self._length(way), spec.in_ticks)
            instance.seen[spec.after.slot] = (not left, left)
            if left:
                return False, None
        tests = [] if way.test is None else [way.test]
        if way.on is None:
            return all(test(instance) for test in tests), None
        found = way.on.first(instance, tests)
        return found is not None, found

    def _length(self, way: CompiledTransition) -> float:
        instance = self.instance
        if way.drawn and instance.locals[way.drawn] < 0:
            instance.locals[way.drawn] = float(way.after(instance))
        return float(instance.locals[way.drawn] if way.drawn else way.after(instance))

    def _enter(self, place: int, found: Waiting | None) -> int:
        instance, path = self.instance, self.code.tree[self.spec.children[place]].path
        self.place, self.ended = place, None
        self.entered_tick, self.entered_time = instance.clock.tick, instance.clock.time
        instance.locals.update(
            {way.drawn: -1.0 for way in self.code.transitions[place] if way.drawn}
        )
        names = [local_name(name, path) for name in MESSAGE_FIELDS]
        if names[0] in instance.locals:
            instance.locals.update(
                zip(names, found.message[1:] if found else (None,) * 3, strict=True)
            )
        return place

    def stop(self, new_status: Status = INVALID) -> None:
        if not self.spec.resume:
            self.place = None
        self.forget()
        super().stop(new_status)

    def marks(self) -> list[int]:
        return [] if self.place is None else [self.place]

    def resume(self, marks: list[int]) -> None:
        super().resume(marks)
        self.place = marks[0] if marks and (self.status is RUNNING or self.spec.resume) else None
