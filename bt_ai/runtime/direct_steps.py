"""The common nodes' ticks as plain calls, for the direct engine.

Each step does to a py_trees node what that node's `tick()` would, appends to the log what that
would yield, and returns the status. A step is made once for a tree, and shared by its agents.
The node being ticked is always called `self`, which is how an error is traced to its node.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from py_trees.common import Status

from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Test

Step = Callable[[Any, Any, list[Any]], Status]
"""Takes a node, its TreeInstance and the log."""


def by_own_tick(self: Any, instance: Any, log: list[Any]) -> Status:
    was_driven, instance.is_driven = instance.is_driven, True
    try:
        for node in self.tick():
            log.append(node)
            log.append(node.status)
    finally:
        instance.is_driven = was_driven
    return self.status  # type: ignore[no-any-return]


def leaf(self: Any, instance: Any, log: list[Any]) -> Status:
    status: Status = self.update()
    self.status = status
    log.append(self)
    log.append(status)
    return status


def check(code: CompiledNode) -> Step:
    test = code.test

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        self.status = status = SUCCESS if test(instance) else FAILURE
        log.append(self)
        log.append(status)
        return status

    return step


def action(code: CompiledNode) -> Step:
    bare, index, site = code.bare if code.spec.type == "action" else None, code.index, code.site

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        call = self.call
        instance.starting = self.status is not RUNNING
        if bare is None or call.generator is not None:
            status: Status = call.step()
        else:
            instance.node, instance.site = index, site
            status = bare(instance.agent)
            if status is not RUNNING and status is not SUCCESS:
                status = call.outcome(status)
        self.status = status
        log.append(self)
        log.append(status)
        return status

    return step


def decorator(inner: Step) -> Step:
    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        if self.status is not RUNNING:
            self.initialise()
        inner(self.decorated, instance, log)
        status: Status = self.update()
        if status is not RUNNING:
            self.stop(status)
        self.status = status
        log.append(self)
        log.append(status)
        return status

    return step


def guard(inner: Step) -> Step:
    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        status = inner(self.decorated, instance, log) if self.condition() else FAILURE
        if status is not RUNNING:
            self.stop(status)
        self.status = status
        log.append(self)
        log.append(status)
        return status

    return step


def selector(code: CompiledNode, steps: Sequence[Step]) -> Step:
    """It has at least one child."""
    places, has_memory, has_commits = range(len(steps)), code.spec.memory, bool(code.commits)

    def step(self: Any, instance: Any, log: list[Any]) -> Status:
        children, untried = self.children, places
        if has_commits:
            self.memory = has_memory or self.is_held()
        if self.status is not RUNNING:
            self.current_child = children[0]
        elif self.memory:
            untried = places[children.index(self.current_child) :]
            _invalidate(children[: untried[0]])
        previous = self.current_child
        for place in untried:
            child = children[place]
            status = steps[place](child, instance, log)
            if status is not FAILURE:
                break
        self.current_child = child
        if child is not previous:
            for child in children[place + 1 :]:
                if child.status is not INVALID:
                    child.stop(INVALID)
        self.status = status
        log.append(self)
        log.append(status)
        return status

    return step


def sequence(code: CompiledNode, steps: Sequence[Step], tests: Sequence[Test | None]) -> Step:
    """It has at least one child. `tests` has that of each plain `check`, which needs no step."""
    places, has_memory = range(len(steps)), code.spec.memory
    plan = tuple(zip(places, steps, tests, strict=True))

    def step(sequence: Any, instance: Any, log: list[Any]) -> Status:
        children, left, was_running = sequence.children, plan, sequence.status is RUNNING
        if not was_running:
            for self in children:
                if self.status is not INVALID:
                    if self.children:
                        self.stop(INVALID)
                    else:  # all that `stop` does to a leaf that has ended
                        self.status = INVALID
        elif has_memory and sequence.current_child is not None:
            left = plan[children.index(sequence.current_child) :]
        for place, child_step, test in left:
            self = sequence.current_child = children[place]
            if test is None:
                status = child_step(self, instance, log)
            else:
                self.status = status = SUCCESS if test(instance) else FAILURE
                log.append(self)
                log.append(status)
            if status is not SUCCESS:
                if was_running and not has_memory:
                    _invalidate(children[place + 1 :])
                break
        sequence.status = status
        log.append(sequence)
        log.append(status)
        return status

    return step


def _invalidate(nodes: Sequence[Any]) -> None:
    for node in nodes:
        if node.status is not INVALID:
            node.stop(INVALID)
