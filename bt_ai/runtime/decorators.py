"""The py_trees forms of decorators. All keep its `tick()`, and its `update()` where it has one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from py_trees import decorators
from py_trees.behaviour import Behaviour
from py_trees.common import OneShotPolicy, Status

from bt_ai.plain import show
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.trace import note_slot

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance


class Decorator(Node):
    """A node with one child, and a leaner `stop()` than py_trees'."""

    __slots__ = ("decorated",)

    def __init__(self, instance: TreeInstance, code: CompiledNode, children: list[Any]) -> None:
        super().__init__(instance, code, children)
        self.decorated: Behaviour = children[0]

    def stop(self, new_status: Status) -> None:
        self.terminate(new_status)
        child = self.decorated
        if child.status is RUNNING or (new_status is INVALID and child.status is not INVALID):
            child.stop(INVALID)
        if new_status is INVALID and self.status is RUNNING:
            self.instance.interrupted(self)
        if self.code.fleeting:
            self.forget()
        self.status = new_status

    def note(self, seen: Any) -> None:
        self.instance.seen[note_slot(self.spec.index)] = seen


class Gate(Decorator):
    """A decorator that may end without ticking its child."""

    def result_without_child(self) -> Status | None:
        """Asked once at the start of each tick. None lets the child be ticked."""
        raise NotImplementedError

    def tick(self) -> Iterator[Behaviour]:
        if (result := self.result_without_child()) is None:
            return super().tick()
        self.stop(result)
        return iter((self,))


class Subtree(Decorator, decorators.PassThrough):
    """A call of a subtree, whose tree is its child."""


class SubtreeWithKeys(Subtree):
    """A call of a subtree that has private keys."""

    def initialise(self) -> None:
        self.instance.locals.update(self.code.arguments(self.instance))


class Invert(Decorator, decorators.Inverter):
    """The `invert` node, as py_trees has it: swaps its child's success and failure."""


class ForceSuccess(Decorator, decorators.FailureIsSuccess):
    """The `force_success` node, as py_trees has it: turns its child's failure into success."""


class ForceFailure(Decorator, decorators.SuccessIsFailure):
    """The `force_failure` node, as py_trees has it: turns its child's success into failure."""


class Once(Decorator, decorators.OneShot):
    """The `once` node, a py_trees OneShot: after its child succeeds, it never ticks it again."""

    policy = OneShotPolicy.ON_SUCCESSFUL_COMPLETION
    final_status: Status | None = None
    latched: float | None = None

    def result_without_child(self) -> Status | None:
        """For direct steps. py_trees' own `tick()` asks the same."""
        return self.final_status

    def terminate(self, new_status: Status) -> None:
        if new_status is SUCCESS:
            self.final_status, self.latched = SUCCESS, 1

    def resume(self, marks: list[int]) -> None:
        self.final_status = SUCCESS if self.latched else None


class _Counting(Decorator):
    """The base of the `retry` and `repeat` nodes, which count their child's runs."""

    done: float | None = None
    wanted: float | None = None
    """The count, if it is read at entry."""

    def count(self) -> Any:
        return self.wanted if self.spec.count_at_entry else self.code.count(self.instance)


class Retry(_Counting, decorators.Retry):
    """The `retry` node: runs its child again after a failure, up to a count.

    The count that py_trees makes is kept in our state.
    """

    def update(self) -> Status:
        self.failures, self.num_failures = int(self.done or 0), self.count()
        result = super().update()
        self.done = self.failures
        self.note(self.failures)
        return result


class Repeat(_Counting, decorators.Repeat):
    """The `repeat` node: runs its child again after a success, up to a count.

    The count that py_trees makes is kept in our state.
    """

    def update(self) -> Status:
        self.success, wanted = int(self.done or 0), self.count()
        # py_trees tests for equality, which a count lowered in mid-run would never meet.
        if self.success + 1 < wanted:
            self.num_success = -1 if wanted == math.inf else math.ceil(wanted)
        else:
            self.num_success = self.success + 1
        result = super().update()
        self.done = self.success
        self.note(self.success)
        return result


class _CountedAtEntry(Gate, _Counting):
    """The base of a `retry` or `repeat` whose count is read once, at entry, and may be 0."""

    def result_without_child(self) -> Status | None:
        if self.wanted is None:
            self.wanted = self.code.count(self.instance)
        if not self.wanted > 0:
            return FAILURE if isinstance(self, Retry) else SUCCESS
        return None


class RetryCountedAtEntry(_CountedAtEntry, Retry):
    """A `retry` node whose count is the agent's own, read when the node is entered."""


class RepeatCountedAtEntry(_CountedAtEntry, Repeat):
    """A `repeat` node whose count is the agent's own, read when the node is entered."""


def as_list(items: object) -> list[Any]:
    """What `for_each` was given, if it is a list."""
    if not isinstance(items, list | tuple):
        raise TypeError(f"'for_each' needs a list, not {show(items)}")
    return list(items)


class ForEach(Gate, decorators.Decorator):
    """The `for_each` node: runs its child for each item of a list.

    The list and the present item are among the agent's locals.
    """

    done: float | None = None

    def result_without_child(self) -> Status | None:
        variables, (item, whole) = self.instance.locals, self.spec.item_locals
        if self.done is None:
            variables[whole], self.done = as_list(self.code.items(self.instance)), 0
        if self.done >= len(variables[whole] or ()):
            return SUCCESS
        if self.decorated.status is not RUNNING:
            variables[item] = variables[whole][int(self.done)]
        return None

    def update(self) -> Status:
        result = self.decorated.status
        self.done = done = int(self.done or 0) + (result is SUCCESS)
        self.note(done)
        has_more = done < len(self.instance.locals[self.spec.item_locals[1]])
        return RUNNING if result is SUCCESS and has_more else result


class Deadline(Decorator, decorators.Timeout):
    """The `timeout` and `for` nodes, which stop their child after a time.

    They go by the simulation's clock.
    """

    deadline: float | None = None

    def initialise(self) -> None:
        self.deadline = self.code.deadline(self.instance)

    def update(self) -> Status:
        if self.decorated.status is not RUNNING:
            return self.decorated.status
        left = self.instance.clock.left(self.deadline or 0, self.spec.in_ticks)
        self.note(left)
        return RUNNING if left else SUCCESS if self.spec.type == "for" else FAILURE


class Cooldown(Gate, decorators.Decorator):
    """`cooldown`: fails until a deadline that its child's last run has set."""

    deadline: float | None = None

    def turns_away(self) -> bool:
        deadline = self.deadline
        return deadline is not None and self.instance.clock.left(deadline, self.spec.in_ticks) > 0

    def result_without_child(self) -> Status | None:
        if self.deadline is not None and self.status is not RUNNING:
            if left := self.instance.clock.left(self.deadline, self.spec.in_ticks):
                self.note(left)
                return FAILURE
            self.deadline = None
        return None

    def update(self) -> Status:
        result, was_running, moment = (
            self.decorated.status,
            self.status is RUNNING,
            self.spec.counts_from,
        )
        if moment == "start":
            begins = not was_running and result is not FAILURE
        else:
            begins = result is SUCCESS or (moment == "end" and was_running and result is FAILURE)
        if begins:
            self.deadline = self.code.deadline(self.instance)
        return result

    def stop(self, new_status: Status) -> None:
        is_interrupted = new_status is INVALID and self.status is RUNNING
        super().stop(new_status)
        if is_interrupted and self.spec.counts_from == "end" and not self.instance.is_restoring:
            self.deadline = self.code.deadline(self.instance)


class Commit(Gate, decorators.Decorator):
    """The `commit` node: keeps its running child from being displaced.

    Selectors and guards above ask it, through `is_held`, whether to stay.
    """

    ended: float | None = None
    """A result that waits for the next tick: 1 for success and 0 for failure."""

    def result_without_child(self) -> Status | None:
        return None if self.ended is None else SUCCESS if self.ended else FAILURE

    def update(self) -> Status:
        result = self.decorated.status
        if result is RUNNING or self.status is not RUNNING:
            return result
        self.ended = float(result is SUCCESS)
        return RUNNING


class Slot(Gate, decorators.Decorator):
    """`slot`: runs its child only while the host grants the slot."""

    def turns_away(self) -> bool:
        return not self.instance.host.holds_slot(self.instance, self.spec)

    def result_without_child(self) -> Status | None:
        instance, code = self.instance, self.code
        if instance.host.holds_slot(instance, self.spec):
            return None
        per = code.per(instance) if self.spec.per else None
        instance.host.want_slot(instance, self.spec, code.limit(instance), False, per)
        return FAILURE

    def update(self) -> Status:
        instance = self.instance
        if self.decorated.status is RUNNING:
            instance.host.want_slot(instance, self.spec, self.code.limit(instance), True, None)
        return self.decorated.status
