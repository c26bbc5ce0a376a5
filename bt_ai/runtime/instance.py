"""One agent's py_trees tree, with what it did in its last tick."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, TypeVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.errors import TickError
from bt_ai.runtime import leaves
from bt_ai.runtime.building import Built, build
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.context import Context, Host
from bt_ai.runtime.forcing import Forced, Forcing, GuardField, Verdict
from bt_ai.runtime.guards import HookedGuard
from bt_ai.runtime.messages import Inbox, Waiting
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.tick_errors import culprit, tick_error
from bt_ai.runtime.trace import Trace
from bt_ai.runtime.values import owned

_Failure = TypeVar("_Failure", bound=BaseException)


class TreeInstance(Context):
    """One agent's own copy of a tree, as py_trees nodes, with its inbox and its last tick."""

    # What each tick reads lies in the object itself, which spares misses of the cache.
    __slots__ = (
        *("_branch", "_trace", "agent", "blackboard", "clock", "drive", "host", "inbox", "log"),
        *("node", "outer", "params", "program", "root", "seconds", "seen", "site", "starting"),
        *("id", "packed", "place", "ticked"),
    )

    def __init__(
        self,
        program: CompiledTree,
        host: Host,
        agent: Any,
        id: int,
        blackboard: MutableMapping[str, Any],
        owner: Any,
    ) -> None:
        super().__init__(host, agent, id, blackboard)
        self.owner = owner
        self.inbox = Inbox()
        self.is_restoring = False
        """While true, stopping a node runs no `on_exit`."""
        self._branch: int | None = -1
        self.seconds: list[float] | None = None
        """If given, each node's own time is added to its item."""
        self.forcing: Forcing | None = None
        self.log: list[Any] = []
        """Nodes and their statuses in turn, from which the Trace is made if it is asked for."""
        self.packed: tuple[list[Any], bytes] = ([], b"")
        """The latest log that was recorded, and its steps as a TraceTable has them."""
        self.ticked = 0
        self._trace: Trace | None = None
        self.drive: Callable[[Any, Any, list[Any]], Status] | None = None
        """What ticks the root in place of its `tick()`; see direct_engine.py."""
        built = build(self, program, {})
        self.build_errors = built.errors
        self.install(built)

    def install(self, built: Built) -> None:
        """Takes nodes that have no state yet."""
        self.program, self.inner, self.outer, calls, _ = built
        self.root: Node = self.outer[0]
        self.seen, self.log, self._trace = {}, [], None
        for index, call in calls.items():
            self.inner[index].attach(call)
        if self.forcing is not None:
            self.forcing.apply_to_new_nodes()
        starting = self.program.spec.locals.items()
        self.locals = {
            key: self.locals[key] if key in self.locals else owned(value) for key, value in starting
        }
        self.inbox.waiting = [
            w for w in self.inbox.waiting if w.message.name in self.program.listeners
        ]

    def tick(self) -> Status:
        self.seen, self._trace, self.ticked = {}, None, self.clock.tick
        log: list[Any] = []
        self.log = log
        program, inbox, at = self.program, self.inbox, None
        try:
            if inbox.unread:
                self.hear()
            for key, evaluate, at in program.remember:  # noqa: B007 - `at` is for the error
                self.blackboard[key] = evaluate(self)
            at = None
            if inbox.waiting:
                self._age_messages()
            if self.drive is not None and self.seconds is None:
                self.drive(self.root, self, log)
            else:
                for node in self.root.tick() if self.seconds is None else self._timed(self.seconds):
                    log.append(node)
                    log.append(node.status)
        except Exception as error:
            failure = tick_error(error, program.spec, culprit(error, self), self, at)
            raise self._recover(failure) from error
        except BaseException as interruption:
            self._recover(interruption)
            raise
        if program.resets:
            self._reset_cooldowns()
        self._branch = None
        if program.observe is not None:
            program.observe(program.spec, self.trace)
        return self.root.status

    def hear(self, are_filed: bool = True) -> None:
        """Files the unread messages, and runs the handlers for each in turn."""
        program, inbox = self.program, self.inbox
        unread, inbox.unread = inbox.unread, []
        inbox.arrived = unread
        if are_filed:
            inbox.file([each for each in unread if each.name in program.listeners], self.clock)
        for message in unread if program.spec.handlers else ():
            for handler in program.spec.handlers:
                if handler.on is not None and handler.on.name.value == message.name:
                    self.outer[handler.index].offered = Waiting(message, 0, 0, 0, 0)
                    self.run_hook(handler.index)

    def _age_messages(self) -> None:
        self.inbox.age(self.clock, self.root.is_held)
        listeners = self.program.listeners
        self.inbox.waiting = [
            each
            for each in self.inbox.waiting
            if any(
                each.is_within(on.keep(self), on.spec.in_ticks)
                for on in listeners[each.message.name]
            )
        ]

    def _reset_cooldowns(self) -> None:
        pairs = zip(self.log[::2], self.log[1::2], strict=True)
        reached = {node.index for node, status in pairs if status is not INVALID}
        for index in self.program.resets:
            if index not in reached:
                self.inner[index].deadline = None

    def run_hook(self, index: int) -> None:
        """Ticks a hook once, and interrupts it if it is left running."""
        hook = self.outer[index]
        for node in hook.tick():
            self.log += (node, node.status)
        if hook.status is RUNNING:
            hook.stop(INVALID)

    def displace(self, code: CompiledNode) -> None:
        """For `exit_first`: interrupts the running branch whose place a node is about to take."""
        for chooser, own in code.choosers:
            for child in self.inner[chooser].children:
                if child.status is RUNNING and child.code.index != own:
                    child.stop(INVALID)

    def _timed(self, seconds: list[float]) -> Iterator[Behaviour]:
        started = time.perf_counter()
        for node in self.root.tick():
            seconds[node.spec.index] += time.perf_counter() - started  # type: ignore[attr-defined]
            yield node
            started = time.perf_counter()

    @property
    def branch(self) -> int:
        """The place of the branch that last ran or succeeded, or -1. Found only when asked for."""
        if self._branch is not None:
            return self._branch
        log, places, counted = self.log, self.program.branch_of, self.program.branch_results
        step = len(log) - 2
        while step >= 0:
            if log[step + 1] in counted and (index := log[step].index) in places:
                return places[index]
            step -= 2
        return -1

    @branch.setter
    def branch(self, place: int) -> None:
        self._branch = place

    def attempt(self, action: Callable[..., object], *arguments: object) -> list[TickError]:
        """Runs clean-up code, and returns what it raised."""
        try:
            action(*arguments)
        except Exception as error:
            return [tick_error(error, self.program.spec, culprit(error, self), self)]
        return []

    def _recover(self, failure: _Failure) -> _Failure:
        """An exception leaves running nodes under idle parents, which `stop` would not reach."""
        self.branch, later = -1, []
        self.host.cut_off(self, self.program.spec.nodes[0])
        for node, guard in zip(self.inner[::-1], self.outer[::-1], strict=True):
            later += self.attempt(node.stop, INVALID)
            if isinstance(node, leaves.Action):
                later += self.attempt(node.call.close)
            if isinstance(guard, HookedGuard):
                later += self.attempt(guard.leave)
        for node in (*self.inner, *self.outer):
            node.status = INVALID
        for error in later:
            failure.add_note(f"And while the tree was being stopped: {error}")
        return failure

    def interrupted(self, node: Node) -> None:
        self.log += (self.outer[node.code.index], INVALID)
        if not node.code.hook:  # a hook's one tick counts, though it is left running
            self.host.cut_off(self, node.spec)

    def stop(self) -> None:
        """Interrupt whatever is running."""
        if self.root.status is RUNNING:
            self.outside_tick(self.root.stop, INVALID)
        self.branch = -1

    def abandon(self) -> None:
        """As `stop`, for a restore: users' generators are closed, but no `on_exit` is run."""
        self.is_restoring = True
        try:
            self.stop()
        finally:
            self.is_restoring = False

    def shut_down(self) -> list[TickError]:
        """Lets go of users' Behaviours, once the tree is stopped for good."""
        actions = (node for node in self.inner if isinstance(node, leaves.Action))
        return [error for node in actions for error in self.attempt(node.shut_down)]

    def outside_tick(self, action: Callable[..., object], *arguments: object) -> None:
        """Runs nodes with a record of their own, and stops the tree if one raises."""
        self.seen, self.log, self._trace, self.ticked = {}, [], None, self.clock.tick
        for failure in self.attempt(action, *arguments):
            raise self._recover(failure)

    @property
    def trace(self) -> Trace:
        if self._trace is None:
            log, order = self.log, (RUNNING, SUCCESS, FAILURE, INVALID)
            pairs = zip(log[::2], log[1::2], strict=True)
            steps = [(node.index, order.index(status)) for node, status in pairs if node.index >= 0]
            self._trace = Trace(self.ticked, steps, self.seen)
        return self._trace

    @trace.setter
    def trace(self, restored: Trace) -> None:
        self._trace = restored

    def shown_root(self) -> Node:
        """The root, for someone who will look at the nodes."""
        return self.root

    def running(self) -> list[int]:
        return [node.index for node in self.outer if node.status is RUNNING]

    def force(self, index: int, result: Forced | None) -> None:
        """Give a node's result from outside, without ticking its guards or children."""
        self.forcing = self.forcing or Forcing(self)
        self.forcing.force(index, result)

    def force_guard(self, index: int, field: GuardField, verdict: Verdict | None) -> None:
        self.forcing = self.forcing or Forcing(self)
        self.forcing.force_guard(index, field, verdict)
