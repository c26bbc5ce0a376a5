"""The common nodes' ticks as plain calls, for simulations and for the direct engine.

Each step does to a py_trees node what that node's `tick()` would, logs what that would yield, and
returns the status. A step is made once for a tree, and shared by its agents. The node being ticked
is always called `self`, which is how an error is traced to its node.

py_trees also keeps up the statuses of nodes that have ended, which decide nothing and are only
for display. Steps do so if `is_shown`. Otherwise a branch whose condition is false is not touched.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from py_trees.common import Status

from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Test

Step = Callable[[Any, Any, list[Any]], Status]
"""Takes a node, its TreeInstance and the log."""
Halt = Callable[[Any, Any, list[Any]], None]
"""Likewise, and interrupts the node, which is running."""
Entries = tuple[Any, ...]
"""For the log: a node's code, which has its index, and a status; and so on."""


class Opening(NamedTuple):
    """The condition with which a node starts, which a selector can test without the node."""

    test: Test
    node: int
    """The index of the node that has it."""
    refused: Entries
    rest: Step
    """The step for once it has held."""


class Driver(NamedTuple):
    """The functions with which the direct engine ticks and interrupts one node."""

    step: Step
    halt: Halt
    opening: Opening | None = None


def by_own_tick(self: Any, instance: Any, log: list[Any]) -> Status:
    for node in self.tick():
        log += (node, node.status)
    return self.status  # type: ignore[no-any-return]


def by_own_stop(self: Any, instance: Any, log: list[Any]) -> None:
    self.stop(INVALID)


def leaf(self: Any, instance: Any, log: list[Any]) -> Status:
    status: Status = self.update()
    self.status = status
    log += (self, status)
    return status


def check(code: CompiledNode) -> Step:
    test = code.test

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        self.status = status = SUCCESS if test(instance) else FAILURE
        log += (self, status)
        return status

    return step


def action(code: CompiledNode) -> Driver:
    is_function, index, site = code.spec.type == "action", code.index, code.site
    bare, interrupted = code.bare if is_function else None, (code, INVALID)

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        if bare is None or (self.status is RUNNING and self.call.generator is not None):
            instance.starting = self.status is not RUNNING
            status: Status = self.call.step()
        else:
            instance.node, instance.site = index, site
            status = bare(instance.agent)
            if status is not RUNNING and status is not SUCCESS:
                status = self.call.outcome(status)
        self.status = status
        log += (self, status)
        return status

    def halt(self: Any, instance: Any, log: list[Any]) -> None:
        self.status = INVALID
        log += interrupted
        if not is_function or self.call.generator is not None:
            self.call.close()

    return Driver(step, halt)


def decorator(inner: Step) -> Step:
    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        if self.status is not RUNNING:
            self.initialise()
        inner(self.decorated, instance, log)
        status: Status = self.update()
        if status is not RUNNING:
            self.stop(status)
        self.status = status
        log += (self, status)
        return status

    return step


def gate(open_step: Step) -> Step:
    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        status: Status | None = self.result_without_child()
        if status is None:
            return open_step(self, instance, log)
        self.stop(status)
        log += (self, status)
        return status

    return step


def guard(inner: Step) -> Step:
    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        status = inner(self.decorated, instance, log) if self.condition() else FAILURE
        if status is not RUNNING:
            self.stop(status)
        self.status = status
        log += (self, status)
        return status

    return step


def plain_guard(code: CompiledNode, inner: Driver) -> Driver:
    """For `if` and `while`, with no hooks and no commit below."""
    start_if, keep_while, inner_step, inner_halt = code.start_if, code.keep_while, *inner[:2]

    def both(instance: Any) -> bool:
        return start_if(instance) and keep_while(instance)  # type: ignore[misc]

    starts: Test = both if start_if and keep_while else start_if or keep_while or both

    def rest(self: Any, instance: Any, log: list[Any]) -> Status:
        self.status = status = inner_step(self.decorated, instance, log)
        log += (self, status)
        return status

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        is_running = self.status is RUNNING
        if (keep_while is None or keep_while(instance)) if is_running else starts(instance):
            status = inner_step(self.decorated, instance, log)
        else:
            status = FAILURE
            if is_running:
                inner_halt(self.decorated, instance, log)
        self.status = status
        log += (self, status)
        return status

    def halt(self: Any, instance: Any, log: list[Any]) -> None:
        inner_halt(self.decorated, instance, log)
        self.status = INVALID

    return Driver(step, halt, Opening(starts, code.index, (code, FAILURE), rest))


def composite_halt(code: CompiledNode, children: Sequence[Driver]) -> Halt:
    """For a selector or a sequence, of which one child at most is running."""
    halts, interrupted = _halts(code, children), (code, INVALID)

    def halt(self: Any, instance: Any, log: list[Any]) -> None:
        child, self.current_child = self.current_child, None
        if child.status is RUNNING:
            halts[child.index](child, instance, log)
        log += interrupted
        self.status = INVALID

    return halt


def _halts(code: CompiledNode, children: Sequence[Driver]) -> dict[int, Halt]:
    return {index: each.halt for index, each in zip(code.spec.children, children, strict=True)}


def selector(code: CompiledNode, drivers: Sequence[Driver], is_shown: bool) -> Step:
    """It has at least one child."""
    indices, has_memory, has_commits = code.spec.children, code.spec.memory, bool(code.commits)
    halts, may_stay = _halts(code, drivers), has_memory or has_commits
    plan = tuple(
        (
            place,
            indices[place],
            step,
            opening and opening.test,
            opening and opening.refused,
            opening,
        )
        for place, (step, _, opening) in enumerate(drivers)
    )

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        untried, previous, running = plan, None, -1
        if self.status is RUNNING:
            previous = self.current_child
            running = previous.index
        if may_stay and previous and (has_memory or self.is_held()):
            untried = plan[indices.index(running) :]
            _invalidate(self.children[: untried[0][0]])
        for place, index, child_step, test, refused, opening in untried:
            if test is not None and index != running:
                try:
                    if not test(instance):
                        log += refused  # type: ignore[arg-type]
                        continue
                except Exception:
                    self = instance.outer[opening.node]  # type: ignore[union-attr]
                    raise
                child_step = opening.rest  # type: ignore[union-attr]
            child = self.children[place]
            status = child_step(child, instance, log)
            if status is not FAILURE:
                self.current_child = child
                if is_shown and child is not previous:
                    _invalidate(self.children[place + 1 :] if previous or place else ())
                elif index < running and previous.status is RUNNING:  # type: ignore[union-attr]
                    halts[running](previous, instance, log)
                break
        else:
            status, self.current_child = FAILURE, self.children[-1]
        self.status = status
        log += (self, status)
        return status

    return step


def sequence(
    code: CompiledNode,
    drivers: Sequence[Driver],
    tests: Sequence[Test | None],
    is_shown: bool,
    passed: Entries = (),
) -> Step:
    """`tests` has that of each plain `check`. With `passed`, the first has just been tested."""
    indices, has_memory, halts = code.spec.children, code.spec.memory, _halts(code, drivers)
    plan = tuple((place, each.step, tests[place]) for place, each in enumerate(drivers))
    from_start = plan[1:] if passed else plan

    def step(sequence: Any, instance: Any, log: list[Any]) -> Status:
        children, left, previous, status = sequence.children, from_start, None, SUCCESS
        if sequence.status is not RUNNING:
            log += passed
            if is_shown:
                _invalidate(children)
        elif has_memory:
            left = plan[indices.index(sequence.current_child.index) :]
        else:
            previous = sequence.current_child
        for place, child_step, test in left:
            self = sequence.current_child = children[place]
            if test is None:
                status = child_step(self, instance, log)
            else:
                self.status = status = SUCCESS if test(instance) else FAILURE
                log += (self, status)
            if status is not SUCCESS:
                if previous is not self and previous is not None:
                    if is_shown:
                        _invalidate(children[place + 1 :])
                    elif previous.status is RUNNING:
                        halts[previous.index](previous, instance, log)
                break
        sequence.status = status
        log += (sequence, status)
        return status

    return step


def resuming(plain: Step) -> Step:
    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        if self.place is not None:
            self.return_to_place()
        status = plain(self, instance, log)
        if status is not RUNNING:
            self.place = None
        return status

    return step


def parallel(code: CompiledNode, drivers: Sequence[Driver]) -> Step:
    plan = tuple(enumerate(each.step for each in drivers))
    needs_all = code.spec.until != "one"
    enough = len(drivers) if needs_all else 1

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        children, successes, status = self.children, 0, RUNNING
        if self.status is not RUNNING:
            _invalidate(children)
        for place, child_step in plan:
            child = children[place]
            is_done = child.status is SUCCESS and needs_all
            result = SUCCESS if is_done else child_step(child, instance, log)
            if result is SUCCESS:
                successes += 1
            elif result is FAILURE:
                status = FAILURE
        if status is RUNNING and successes < enough:
            self.current_child, self.status = child, RUNNING
        else:
            status = FAILURE if status is FAILURE else SUCCESS
            ended = [each for each in children if each.status is status]
            self.current_child = ended[0 if status is FAILURE else -1]
            self.stop(status)
        log += (self, status)
        return status

    return step


def picker(drivers: Sequence[Driver]) -> Step:
    steps = [each.step for each in drivers]

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        for place in self.turns():
            steps[place](self.children[place], instance, log)
        log += (self, self.status)
        return self.status  # type: ignore[no-any-return]

    return step


def _invalidate(nodes: Sequence[Any]) -> None:
    for node in nodes:
        if node.status is not INVALID:
            node.stop(INVALID)
