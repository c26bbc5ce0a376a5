"""The py_trees nodes that stand for a node's `if`, `while`, `on` and hooks."""

from __future__ import annotations

from py_trees import decorators
from py_trees.common import Status

from bt_ai.runtime.decorators import Decorator
from bt_ai.runtime.messages import Waiting
from bt_ai.runtime.node import INVALID, RUNNING, Node


class Guard(Decorator, decorators.EternalGuard):
    """A node's `if` and `while`. It stands for that node, whose own result is not recorded."""

    def condition(self) -> bool:  # type: ignore[override]
        code, instance = self.code, self.instance
        if self.status is not RUNNING:
            if code.start_if is not None and not code.start_if(instance):
                return False
        elif code.commits and code.keep_while is not None and self.is_held():
            return True
        return code.keep_while is None or code.keep_while(instance)

    def stop(self, new_status: Status) -> None:
        child = self.decorated
        if child.status is RUNNING or (new_status is INVALID and child.status is not INVALID):
            child.stop(INVALID)
        self.status = new_status


class HookedGuard(Guard):
    """The guard of a node that also has `on`, `on_enter` or `on_exit`."""

    decorated: Node
    has_started = False
    """From the node's start until its `on_exit` has been run."""
    offered: Waiting | None = None
    """For a handler: the new message, which it sees in place of the inbox."""

    def condition(self) -> bool:  # type: ignore[override]
        instance, spec = self.instance, self.spec
        if self.status is RUNNING:
            if not (spec.restart and self._has_further_message()):
                return super().condition()
            self.stop(INVALID)
        found = self._message() if spec.on else None
        if (found is None) if spec.on else not super().condition():
            return False
        if not self.decorated.turns_away():
            if found is not None and self.offered is None:
                instance.inbox.waiting.remove(found)
            self.has_started = True
            if spec.on_enter >= 0:
                instance.displace(self.code)
                instance.run_hook(spec.on_enter)
        return True

    def _message(self) -> Waiting | None:
        code, instance = self.code, self.instance
        assert code.on is not None
        tests = [test for test in (code.start_if, code.keep_while) if test is not None]
        return code.on.first(instance, tests, self.offered)

    def _has_further_message(self) -> bool:
        """Leaves the message that the node has, and the record for `why`, as they were."""
        instance, listener = self.instance, self.spec.on
        assert listener is not None
        if not instance.inbox.waiting:
            return False
        bound, seen = {name: instance.locals[name] for name in listener.locals}, instance.seen
        instance.seen = {}
        try:
            return not (self.is_held() or self._message() is None or self.decorated.turns_away())
        finally:
            instance.locals.update(bound)
            instance.seen = seen

    def stop(self, new_status: Status) -> None:
        is_interrupted = self.decorated.status is RUNNING
        super().stop(new_status)
        self.leave(is_interrupted)

    def leave(self, is_interrupted: bool = True) -> None:
        """Runs `on_exit`, if the node has started since that was last run."""
        instance, spec = self.instance, self.spec
        had_started, self.has_started = self.has_started, False
        if had_started and spec.on_exit >= 0 and not instance.is_restoring:
            instance.run_hook(spec.on_exit)
            if is_interrupted:
                instance.host.cut_off(instance, spec)
