"""One agent's py_trees tree, with what it did in its last tick."""

from __future__ import annotations

import itertools
import operator
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.errors import TickError
from bt_ai.language.diagnostics import Position
from bt_ai.language.spec import AgentSpec
from bt_ai.runtime import composites, decorators, leaves
from bt_ai.runtime.context import Context, Host
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, Node
from bt_ai.runtime.program import Program
from bt_ai.runtime.state import NodeState, adapt, unchanged_paths
from bt_ai.runtime.trace import FORCED, RAISED, Trace, TraceTable, note_slot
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


class Mind(Context):
    def __init__(
        self,
        program: Program,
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
        self._log: list[Any] = []
        self._ticked = 0
        self._trace: Trace | None = None
        self._build(program)

    def _build(self, program: Program) -> None:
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
        self.seen, self._trace, self._ticked = {}, None, self.clock.tick
        log: list[Any] = []
        self._log = log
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
        log, root = self._log, self.inner[0]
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
        nodes = [owner for owner in owners if isinstance(owner, Node) and owner.mind is self]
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
        self._log += (self.outer[node.code.index], INVALID)
        self.host.cut_off(self, node.spec)

    def stop(self) -> None:
        """Interrupt whatever is running."""
        if self.root.status is RUNNING:
            self.seen, self._log, self._trace, self._ticked = {}, [], None, self.clock.tick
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
            log, order = self._log, (RUNNING, SUCCESS, FAILURE, INVALID)
            pairs = zip(log[::2], log[1::2], strict=True)
            steps = [(node.index, order.index(status)) for node, status in pairs if node.index >= 0]
            self._trace = Trace(self._ticked, steps, self.seen)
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

    def swap(self, program: Program) -> None:
        """Take an edited tree. Unchanged nodes go on; other running ones are interrupted once."""
        old, states = self.program, gather([self])
        unchanged = unchanged_paths(old.outline, program.spec.nodes)
        for node in self.inner:
            path = node.spec.path
            if isinstance(node, leaves.Action):
                if path in unchanged:
                    self.kept_calls[path] = node.call
                else:
                    node.stop(INVALID)
        branch = (
            old.spec.nodes[old.spec.nodes[0].children[self.branch]] if self.branch >= 0 else None
        )
        self._build(program)
        scatter([self], adapt(states, old.outline, program.spec.nodes))
        paths = [program.spec.nodes[child].path for child in program.spec.nodes[0].children]
        self.branch = paths.index(branch.path) if branch and branch.path in paths else -1
        self.seen, self._log, self._trace = {}, [], None


def tabulate(minds: list[Mind]) -> TraceTable:
    logs = [mind._log for mind in minds]
    steps = list(itertools.chain.from_iterable(logs))
    return TraceTable(
        [mind._ticked for mind in minds],
        [len(log) // 2 for log in logs],
        list(map(operator.attrgetter("index"), steps[::2])),
        list(map((RUNNING, SUCCESS, FAILURE, INVALID).index, steps[1::2])),
        [mind.seen for mind in minds],
    )


def gather(minds: list[Mind]) -> dict[str, NodeState]:
    """The NodeStates of minds that share a Program and are in order of id."""
    states: dict[str, NodeState] = {}
    for mind in minds:
        nodes, (running, marked, values) = mind.program.spec.nodes, mind.marks()
        for index in sorted({*running, *marked, *values}):
            state = states.setdefault(nodes[index].path, NodeState())
            if index in running:
                state.running.append(mind.id)
            if index in marked:
                state.marked.append(mind.id)
            if index in values:
                state.valued.append(mind.id)
                state.values.append(values[index])
    return states


def scatter(minds: list[Mind], states: Mapping[str, NodeState]) -> None:
    shares: dict[int, Marks] = {mind.id: (set(), set(), {}) for mind in minds}
    for node in minds[0].program.spec.nodes if minds else ():
        state = states.get(node.path, NodeState())
        for id in state.running:
            shares[id][0].add(node.index)
        for id in state.marked:
            shares[id][1].add(node.index)
        for id, value in zip(state.valued, state.values, strict=True):
            shares[id][2][node.index] = float(value)
    for mind in minds:
        mind.assign(shares[mind.id])
