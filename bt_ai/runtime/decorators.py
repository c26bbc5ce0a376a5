"""Decorators. All keep py_trees' `tick()`, and those that it has keep their `update()` too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from py_trees import decorators
from py_trees.behaviour import Behaviour
from py_trees.common import OneShotPolicy, Status

from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.trace import note_slot

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance


class Decorator(Node):
    keeps_value = False
    """Whether its value outlives a run."""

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
        if not self.keeps_value:
            self.value = None
        self.status = new_status

    def note(self, seen: Any) -> None:
        self.instance.seen[note_slot(self.spec.index)] = seen

    def end_without_child(self, result: Status) -> Iterator[Behaviour]:
        self.stop(result)
        yield self


class Guard(Decorator, decorators.EternalGuard):
    """A node's `if` and `while`. It stands for that node, whose own result is not recorded."""

    def condition(self) -> bool:  # type: ignore[override]
        code, instance = self.code, self.instance
        if self.status is not RUNNING:
            if code.start_if is not None and not code.start_if(instance):
                return False
        elif code.commits and self.is_held():
            return True
        return code.keep_while is None or code.keep_while(instance)

    def stop(self, new_status: Status) -> None:
        child = self.decorated
        if child.status is RUNNING or (new_status is INVALID and child.status is not INVALID):
            child.stop(INVALID)
        self.status = new_status


class Subtree(Decorator, decorators.PassThrough):
    pass


class Invert(Decorator, decorators.Inverter):
    pass


class ForceSuccess(Decorator, decorators.FailureIsSuccess):
    pass


class ForceFailure(Decorator, decorators.SuccessIsFailure):
    pass


class Once(Decorator, decorators.OneShot):
    policy = OneShotPolicy.ON_SUCCESSFUL_COMPLETION
    final_status: Status | None = None
    keeps_value = True

    def terminate(self, new_status: Status) -> None:
        if new_status is SUCCESS:
            self.final_status, self.value = SUCCESS, 1

    def resume(self, marks: list[int]) -> None:
        self.final_status = SUCCESS if self.value else None


class Retry(Decorator, decorators.Retry):
    def update(self) -> Status:
        self.failures, self.num_failures = int(self.value or 0), self.code.value(self.instance)
        result = super().update()
        self.value = self.failures
        self.note(self.failures)
        return result


class Repeat(Decorator, decorators.Repeat):
    def update(self) -> Status:
        self.success, wanted = int(self.value or 0), self.code.value(self.instance)
        # py_trees tests for equality, which a count lowered in mid-run would never meet.
        self.num_success = -1 if self.success + 1 < wanted else self.success + 1
        result = super().update()
        self.value = self.success
        self.note(self.success)
        return result


class Deadline(Decorator, decorators.Timeout):
    """`timeout` and `for`, on the simulation's clock."""

    def initialise(self) -> None:
        self.value = self.instance.clock.now(self.spec.in_ticks) + self.code.value(self.instance)

    def update(self) -> Status:
        if self.decorated.status is not RUNNING:
            return self.decorated.status
        left = self.instance.clock.left(self.value or 0, self.spec.in_ticks)
        self.note(left)
        return RUNNING if left else SUCCESS if self.spec.type == "for" else FAILURE


class Cooldown(Decorator, decorators.Decorator):
    keeps_value = True

    def tick(self) -> Iterator[Behaviour]:
        if self.value is not None:
            if left := self.instance.clock.left(self.value, self.spec.in_ticks):
                self.note(left)
                return self.end_without_child(FAILURE)
            self.value = None
        return super().tick()

    def update(self) -> Status:
        if self.decorated.status is SUCCESS:
            self.value = self.instance.clock.now(self.spec.in_ticks) + self.code.value(
                self.instance
            )
        return self.decorated.status


class Commit(Decorator, decorators.Decorator):
    """Its value is a result that waits for the next tick: 1 for success, 2 for failure."""

    def tick(self) -> Iterator[Behaviour]:
        if self.value:
            return self.end_without_child(SUCCESS if self.value == 1 else FAILURE)
        return super().tick()

    def update(self) -> Status:
        result = self.decorated.status
        if result is RUNNING or self.status is not RUNNING:
            return result
        self.value = 1 if result is SUCCESS else 2
        return RUNNING


class Slot(Decorator, decorators.Decorator):
    def tick(self) -> Iterator[Behaviour]:
        instance = self.instance
        if instance.host.holds_slot(instance, self.spec):
            return super().tick()
        instance.host.want_slot(instance, self.spec, self.code.value(instance), False)
        return self.end_without_child(FAILURE)

    def update(self) -> Status:
        instance = self.instance
        if self.decorated.status is RUNNING:
            instance.host.want_slot(instance, self.spec, self.code.value(instance), True)
        return self.decorated.status
