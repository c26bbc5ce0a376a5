"""One agent's py_trees tree, with what it did in its last tick."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple, TypeVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.errors import TickError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Position
from bt_ai.language.gc_pause import collector_paused
from bt_ai.runtime import leaves
from bt_ai.runtime.behaviour_calls import new_call
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.context import Context, Host
from bt_ai.runtime.forced_guards import GuardField, Verdict, with_forced_guard
from bt_ai.runtime.guards import HookedGuard
from bt_ai.runtime.messages import Inbox, Waiting
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.node_classes import class_of, guard_of
from bt_ai.runtime.trace import FORCED, RAISED, Trace, note_slot
from bt_ai.runtime.user_leaves import Call
from bt_ai.runtime.values import owned

_LARGE_TREE = 200
"""From this many nodes, pausing the garbage collector saves more than it costs."""
_ACTIONS = (leaves.Action, leaves.DisplacingAction)
_Failure = TypeVar("_Failure", bound=BaseException)
Forced = Callable[[], Status | None]
"""Gives a node's result each time that it is ticked, or None to let it run."""


class Built(NamedTuple):
    """The nodes of a tree, made but not yet in use. Both lists go by a node's index."""

    program: CompiledTree
    inner: list[Any]
    outer: list[Any]
    """Each node's guard if it has one, and else the node itself."""
    calls: dict[int, Call]
    errors: list[TickError]
    """What users' constructors raised. Each is tried again when its node is ticked."""


def tick_error(
    error: BaseException, spec: AgentSpec, node: int, context: Context, at: Position | None = None
) -> TickError:
    """`at` is given for a `remember`, which is no node."""
    who = f"{spec.name} {context.id}" if context.id else spec.name
    where = "remember" if at else f"'{spec.nodes[node].name}'"
    problem = f"{type(error).__name__}: {error}"
    context.seen[note_slot(node)] = f"{RAISED} {problem}"
    tick = context.clock.tick
    message = f"{at or spec.nodes[node].at}: {where} of {who} failed on tick {tick}: {problem}"
    failure = TickError(message, node=node, entity=context.id, tick=tick)
    failure.__cause__ = error
    return failure


class TreeInstance(Context):
    """One agent's own copy of a tree, as py_trees nodes, with its inbox and its last tick."""

    # What each tick reads lies in the object itself, which spares misses of the cache.
    __slots__ = (
        *("_branch", "_trace", "agent", "blackboard", "clock", "drive", "host", "inbox", "log"),
        *("node", "outer", "params", "program", "root", "seconds", "seen", "site", "starting"),
        "ticked",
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
        self._forced: dict[str, Forced] = {}
        self._forced_guards: dict[tuple[str, GuardField], Verdict] = {}
        self.log: list[Any] = []
        """Nodes and their statuses in turn, from which the Trace is made if it is asked for."""
        self.ticked = 0
        self._trace: Trace | None = None
        self.drive: Callable[[Any, Any, list[Any]], Status] | None = None
        """On the direct engine, what ticks the root in place of its `tick()`."""
        built = self.build(program, {})
        self.build_errors = built.errors
        self.install(built)

    def build(self, program: CompiledTree, kept: Mapping[str, Call]) -> Built:
        """`kept` are the calls, by path, that go on from the tree before."""
        if len(program.codes) < _LARGE_TREE:
            return self._built(program, kept)
        with collector_paused():
            return self._built(program, kept)

    def _built(self, program: CompiledTree, kept: Mapping[str, Call]) -> Built:
        size = len(program.codes)
        built = Built(program, [None] * size, [None] * size, {}, [])
        _, inner, outer, calls, errors = built
        if not program.classes:
            program.classes = [(class_of(code), guard_of(code)) for code in program.codes]
        for code in reversed(program.codes):
            spec = code.spec
            make, guard = program.classes[spec.index]
            children = [outer[n] for n in spec.children] if spec.children else []
            node = inner[spec.index] = make(self, code, children)
            if make in _ACTIONS:
                try:
                    calls[spec.index] = kept.get(spec.path) or new_call(code, self)
                except Exception as error:
                    calls[spec.index] = _UnmadeCall(code, self)
                    errors.append(tick_error(error, program.spec, spec.index, self))
            if guard is not None:
                node.index = -1
                node = guard(self, code, [node])
            outer[spec.index] = node
        return built

    def install(self, built: Built) -> None:
        """Takes nodes that have no state yet."""
        self.program, self.inner, self.outer, calls, _ = built
        self.root: Node = self.outer[0]
        self.seen, self.log, self._trace = {}, [], None
        for index, call in calls.items():
            self.inner[index].attach(call)
        for spec in self.program.spec.nodes if self._forced else ():
            if spec.path in self._forced:
                self.force(spec.index, self._forced[spec.path])
        for spec in self.program.spec.nodes if self._forced_guards else ():
            self._apply_forced_guards(spec.index)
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
            for key, evaluate, expr in program.remember:
                at = expr.at
                self.blackboard[key] = evaluate(self)
            at = None
            if inbox.waiting:
                self._age_messages()
            if self.drive is not None:
                self.drive(self.root, self, log)
            else:
                for node in self.root.tick() if self.seconds is None else self._timed(self.seconds):
                    log.append(node)
                    log.append(node.status)
        except Exception as error:
            culprit = self._culprit(error)
            raise self._recover(tick_error(error, program.spec, culprit, self, at)) from error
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
        log, deciding = self.log, self.program.deciding
        counted = (RUNNING, SUCCESS, FAILURE)[: 2 + deciding.counts_failure]
        places = self.program.branch_of
        for step in range(len(log) - 2, -1, -2):
            if log[step].index in places and log[step + 1] in counted:
                return places[log[step].index]
        return -1

    @branch.setter
    def branch(self, place: int) -> None:
        self._branch = place

    def _culprit(self, error: Exception) -> int:
        """The deepest node whose code was running. Finding it afterwards costs ticks nothing."""
        owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
        nodes = [owner for owner in owners if isinstance(owner, Node) and owner.instance is self]
        return nodes[-1].spec.index if nodes else 0

    def attempt(self, action: Callable[..., object], *arguments: object) -> list[TickError]:
        """Runs clean-up code, and returns what it raised."""
        try:
            action(*arguments)
        except Exception as error:
            return [tick_error(error, self.program.spec, self._culprit(error), self)]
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
        node, inner = self.outer[index], self.inner[index]
        is_wrapped = "tick" in vars(node)
        if result is None:
            self._forced.pop(node.spec.path, None)
        else:
            self._forced[node.spec.path] = result
        if result is None or is_wrapped:
            return
        own_tick, was_forced = node.tick, False

        def tick() -> Iterator[Behaviour]:
            nonlocal was_forced
            forced = self._forced.get(node.spec.path)
            status = forced() if forced else None
            if was_forced is not (status is not None) and node.status is RUNNING:
                self._restart(inner)
                if isinstance(node, HookedGuard):
                    node.leave()
                node.status = INVALID
            was_forced = status is not None
            if status is None:
                yield from own_tick()
                return
            self.seen[note_slot(index)] = FORCED
            inner.status = node.status = status
            yield node

        node.tick = tick

    def force_guard(self, index: int, field: GuardField, verdict: Verdict | None) -> None:
        key = (self.program.spec.nodes[index].path, field)
        if verdict is None:
            self._forced_guards.pop(key, None)
        else:
            self._forced_guards[key] = verdict
        self._apply_forced_guards(index)

    def _apply_forced_guards(self, index: int) -> None:
        code = self.program.codes[index]
        for (path, field), verdict in self._forced_guards.items():
            if path == code.spec.path:
                code = with_forced_guard(code, field, verdict)
        self.outer[index].code = code

    def _restart(self, node: Node) -> None:
        """Stops what is below a node, which is itself not told of as interrupted."""
        if isinstance(node, leaves.Action):
            node.call.close()
        node.status = SUCCESS
        node.stop(INVALID)
        node.forget()


class _UnmadeCall(Call):
    """Stands for a Behaviour whose constructor or `setup` raised, and tries it again."""

    def step(self) -> Status:
        assert isinstance(self.context, TreeInstance)
        call = new_call(self.code, self.context)
        self.context.inner[self.code.index].attach(call)
        return call.step()
