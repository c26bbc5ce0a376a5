"""One agent's py_trees tree, with what it did in its last tick."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import suppress
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.errors import TickError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Position
from bt_ai.language.gc_pause import collector_paused
from bt_ai.runtime import composites, decorators, leaves
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.context import Context, Host
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, Node
from bt_ai.runtime.trace import FORCED, RAISED, Trace, note_slot
from bt_ai.runtime.user_leaves import Call

_CLASSES: dict[str, Callable[..., Node]] = {
    "selector": composites.Selector,
    "sequence": composites.Sequence,
    "parallel": composites.Parallel,
    "random": composites.Random,
    "utility": composites.Utility,
    "subtree": decorators.Subtree,
    "invert": decorators.Invert,
    "force_success": decorators.ForceSuccess,
    "force_failure": decorators.ForceFailure,
    "once": decorators.Once,
    "commit": decorators.Commit,
    "retry": decorators.Retry,
    "repeat": decorators.Repeat,
    "timeout": decorators.Deadline,
    "for": decorators.Deadline,
    "cooldown": decorators.Cooldown,
    "slot": decorators.Slot,
    "check": leaves.Check,
    "set": leaves.Set,
    "wait": leaves.Wait,
    "emit": leaves.Emit,
    "succeed": leaves.Constant,
    "fail": leaves.Constant,
    "idle": leaves.Constant,
    "order": leaves.Order,
    "action": leaves.Action,
    "behaviour": leaves.Action,
}
Forced = Callable[[], Status | None]
"""Gives a node's result each time that it is ticked, or None to let it run."""
Marks = tuple[set[int], set[int], dict[int, float]]
"""One agent's share of the NodeStates: the nodes that run, those marked, and the values."""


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
        self.kept_calls: dict[str, Call] = {}
        self._branch: int | None = -1
        self.seconds: list[float] | None = None
        """If given, each node's own time is added to its item."""
        self._forced: dict[str, Forced] = {}
        self.log: list[Any] = []
        """Nodes and their statuses in turn, from which the Trace is made if it is asked for."""
        self.ticked = 0
        self._trace: Trace | None = None
        self._build(program)

    @collector_paused()
    def _build(self, program: CompiledTree) -> None:
        self.program = program
        size = len(program.codes)
        self.inner: list[Any] = [None] * size
        self.outer: list[Any] = [None] * size
        """By index, each node's guard if it has one, and else the node itself."""
        for code in reversed(program.codes):
            spec, make = code.spec, _CLASSES[code.spec.type]
            if spec.resume:
                make = composites.ResumingSequence
            elif spec.type == "selector" and code.commits:
                make = composites.HoldingSelector
            try:
                node = make(self, code, [self.outer[child] for child in spec.children])
            except Exception as error:
                raise tick_error(error, program.spec, spec.index, self) from error
            self.inner[spec.index] = node
            if spec.start_if or spec.keep_while:
                node.index = -1
                node = decorators.Guard(self, code, [node])
            self.outer[spec.index] = node
            if spec.path in self._forced:
                self.force(spec.index, self._forced[spec.path])
        self.root: Node = self.outer[0]

    def tick(self) -> Status:
        self.seen, self._trace, self.ticked = {}, None, self.clock.tick
        log: list[Any] = []
        self.log = log
        program, at = self.program, None
        try:
            for key, evaluate, expr in program.remember:
                at = expr.at
                self.blackboard[key] = evaluate(self)
            at = None
            for node in self.root.tick() if self.seconds is None else self._timed(self.seconds):
                log.append(node)
                log.append(node.status)
        except Exception as error:
            culprit = self._culprit(error)
            failure = tick_error(error, program.spec, culprit, self, at)
            self._recover()
            raise failure from error
        except BaseException:
            self._recover()
            raise
        self._branch = None
        if program.observe is not None:
            program.observe(program.spec, self.trace)
        return self.root.status

    def _timed(self, seconds: list[float]) -> Iterator[Behaviour]:
        started = time.perf_counter()
        for node in self.root.tick():
            seconds[node.spec.index] += time.perf_counter() - started  # type: ignore[attr-defined]
            yield node
            started = time.perf_counter()

    @property
    def branch(self) -> int:
        """Which of the root's children last ran or succeeded, or -1. Found only when asked for."""
        if self._branch is not None:
            return self._branch
        log, root = self.log, self.inner[0]
        for place in range(len(log) - 2, -1, -2):
            if log[place].parent is root and log[place + 1] in (RUNNING, SUCCESS):
                return self.program.branch_of[log[place].index]
        return -1

    @branch.setter
    def branch(self, place: int) -> None:
        self._branch = place

    def _culprit(self, error: Exception) -> int:
        """The deepest node whose code was running. Finding it afterwards costs ticks nothing."""
        owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
        nodes = [owner for owner in owners if isinstance(owner, Node) and owner.instance is self]
        return nodes[-1].spec.index if nodes else 0

    def _recover(self) -> None:
        """An exception leaves running nodes under idle parents, which `stop` would not reach."""
        self.branch = -1
        self.host.cut_off(self, self.program.spec.nodes[0])
        for node in reversed(self.inner):
            with suppress(Exception):  # the first error is the one to report
                node.stop(INVALID)
                if isinstance(node, leaves.Action):
                    node.call.close()
        for node in self.outer:
            node.status = INVALID

    def interrupted(self, node: Node) -> None:
        self.log += (self.outer[node.code.index], INVALID)
        self.host.cut_off(self, node.spec)

    def stop(self) -> None:
        """Interrupt whatever is running."""
        if self.root.status is RUNNING:
            self.seen, self.log, self._trace, self.ticked = {}, [], None, self.clock.tick
            try:
                self.root.stop(INVALID)
            except Exception as error:
                failure = tick_error(error, self.program.spec, self._culprit(error), self)
                self._recover()
                raise failure from error
        self.branch = -1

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
                node.status = INVALID
            was_forced = status is not None
            if status is None:
                yield from own_tick()
                return
            self.seen[note_slot(index)] = FORCED
            inner.status = node.status = status
            yield node

        node.tick = tick

    def _restart(self, node: Node) -> None:
        """Stops what is below a node, which is itself not told of as interrupted."""
        if isinstance(node, leaves.Action):
            node.call.close()
        node.status = SUCCESS
        node.stop(INVALID)
        if isinstance(node, leaves.Wait):
            node.value = None

    def marks(self) -> Marks:
        marked = {node.spec.children[place] for node in self.inner for place in node.marks()}
        values = {n: node.value for n, node in enumerate(self.inner) if node.value is not None}
        return set(self.running()), marked, values

    def assign(self, marks: Marks) -> None:
        """Set every node's state. No callbacks run, so the tree must be new or stopped."""
        running, marked, values = marks
        for node, guard in zip(self.inner, self.outer, strict=True):
            spec = node.spec
            under_running = spec.parent < 0 or self.outer[spec.parent].status is RUNNING
            is_running = spec.index in running and under_running
            node.status = guard.status = RUNNING if is_running else INVALID
            node.value = values.get(spec.index)
        for node in self.inner:
            node.resume([n for n, child in enumerate(node.spec.children) if child in marked])

    def rebuild(self, program: CompiledTree) -> None:
        """New nodes with no state, which take over the `kept_calls`."""
        self._build(program)
        self.seen, self.log, self._trace = {}, [], None
