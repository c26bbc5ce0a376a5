"""The py_trees forms of composites. Those that py_trees has keep its `tick()`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy, Status

from bt_ai.chance import draw
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance


class Composite(Node):
    """A node with a list of children, and a leaner `stop()` than py_trees'."""

    __slots__ = ("current_child", "memory")
    initialise: Any = tuple
    """py_trees calls it at each start, and a builtin is the cheapest way to do nothing."""

    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        super().__init__(instance, code, children)
        self.current_child: Behaviour | None = None
        self.memory = code.spec.memory

    def stop(self, new_status: Status = INVALID) -> None:
        if new_status is INVALID:
            self.current_child = None
            for child in self.children:
                if child.status is not INVALID:
                    child.stop(INVALID)
            if self.status is RUNNING:
                self.instance.interrupted(self)
        self.status = new_status

    def resume(self, marks: list[int]) -> None:
        running = [child for child in self.children if child.status is RUNNING]
        if self.status is RUNNING and self.children:
            self.current_child = running[0] if running else self.children[0]


class Selector(Composite, composites.Selector):
    """The `selector` node, as py_trees has it: tries its children until one does not fail."""


class HoldingSelector(Selector):
    """A selector with a commit below it."""

    def tick(self) -> Iterator[Behaviour]:
        self.memory = self.spec.memory or self.is_held()
        return super().tick()


class Sequence(Composite, composites.Sequence):
    """The `sequence` node, as py_trees has it: ticks its children in order while they succeed."""

    def marks(self) -> list[int]:
        if self.status is RUNNING and self.memory and self.current_child is not None:
            return [self.children.index(self.current_child)]
        return []

    def resume(self, marks: list[int]) -> None:
        super().resume(marks)
        if marks and self.status is RUNNING:
            self.current_child = self.children[marks[0]]


class ResumingSequence(Sequence):
    """A sequence that keeps its place through an interruption."""

    place: Behaviour | None = None

    def return_to_place(self) -> None:
        if self.status is not RUNNING and self.place is not None:
            self.status, self.current_child = RUNNING, self.place

    def tick(self) -> Iterator[Behaviour]:
        self.return_to_place()
        return super().tick()

    def stop(self, new_status: Status = INVALID) -> None:
        if new_status is not INVALID:
            self.place = None
        elif self.status is RUNNING:
            self.place = self.current_child
        super().stop(new_status)

    def marks(self) -> list[int]:
        return super().marks() or ([self.children.index(self.place)] if self.place else [])

    def resume(self, marks: list[int]) -> None:
        super().resume(marks)
        self.place = self.children[marks[0]] if marks else None


class Parallel(Composite, composites.Parallel):
    """The `parallel` node, as py_trees has it: ticks its children side by side."""

    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        super().__init__(instance, code, children)
        until_one = code.spec.until == "one"
        self.policy = ParallelPolicy.SuccessOnOne() if until_one else ParallelPolicy.SuccessOnAll()

    def stop(self, new_status: Status = INVALID) -> None:
        for child in self.children:
            if child.status is RUNNING:
                child.stop(INVALID)
        super().stop(new_status)

    def marks(self) -> list[int]:
        done = [n for n, child in enumerate(self.children) if child.status is SUCCESS]
        return done if self.status is RUNNING else []

    def resume(self, marks: list[int]) -> None:
        super().resume(marks)
        for place in marks:
            self.children[place].status = SUCCESS


class Picker(Composite, composites.Selector):
    """A composite with rules of its own for which children to tick."""

    def turns(self) -> Iterator[int]:
        """One tick: gives the place of each child to be ticked, and then sets its own status."""
        raise NotImplementedError

    def tick(self) -> Iterator[Behaviour]:
        for place in self.turns():
            yield from self.children[place].tick()
        yield self


class _Chooser(Picker):
    """A selector that tries its children in an order of its own."""

    def candidates(self, running: int | None) -> Iterator[int]:
        raise NotImplementedError

    def chose(self, place: int) -> None:
        """Called with the child that has run or succeeded."""

    def turns(self) -> Iterator[int]:
        children = self.children
        running = next((n for n, child in enumerate(children) if child.status is RUNNING), None)
        result = FAILURE
        for place in self.candidates(running):
            child = self.current_child = children[place]
            yield place
            if child.status is not FAILURE:
                result = child.status
                self.chose(place)
                if running not in (None, place) and children[running].status is RUNNING:
                    children[running].stop(INVALID)
                break
        self.status = result


class Random(_Chooser):
    """`random`: draws its children by weight until one does not fail."""

    tried: frozenset[int] = frozenset()
    last: float | None = None
    """With `no_repeat`: the place of the child that last ran or succeeded."""

    def candidates(self, running: int | None) -> Iterator[int]:
        if self.status is not RUNNING:
            self.tried = frozenset()
        place = self._draw() if running is None else running
        while place is not None:
            yield place
            self.tried |= {place}
            place = self._draw()

    def chose(self, place: int) -> None:
        if self.spec.no_repeat:
            self.last = place

    def _draw(self) -> int | None:
        instance, total, reaches = self.instance, 0.0, []
        codes = (child.code for child in self.children)  # type: ignore[attr-defined]
        weights = [(n, code.rank(instance)) for n, code in enumerate(codes) if n not in self.tried]
        weights = [each for each in weights if each[1] > 0]
        for place, weight in weights:
            if place != self.last or len(weights) == 1:
                total += weight
                reaches.append((total, place))
        site = self.code.site + len(self.tried)
        target = draw(instance.clock.seed, instance.id, site, instance.clock.tick) * total
        last = reaches[-1][1] if reaches else None
        return next((place for reach, place in reaches if target < reach), last)

    def marks(self) -> list[int]:
        return sorted(self.tried) if self.status is RUNNING else []

    def resume(self, marks: list[int]) -> None:
        super().resume(marks)
        self.tried = frozenset(marks)


class Utility(_Chooser):
    """`utility`: tries its children in order of score."""

    def candidates(self, running: int | None) -> Iterator[int]:
        instance, ranks = self.instance, []
        for place, child in enumerate(self.children):
            code: CompiledNode = child.code  # type: ignore[attr-defined]
            score = code.rank(instance)
            if place == running and self.spec.inertia:
                score += self.code.inertia(instance)
            if code.spec.score:
                instance.seen[code.spec.score.slot] = score
            ranks.append(math.inf if math.isnan(score) else -score)
        order = sorted(range(len(ranks)), key=ranks.__getitem__)
        if running is not None and self.is_held():
            order.sort(key=lambda place: place != running)
        return iter(order)
