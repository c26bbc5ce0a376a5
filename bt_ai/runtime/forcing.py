"""Gives one agent's nodes their results, or its guards their verdicts, as a debugger does."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.runtime.environment import Environment
from bt_ai.runtime.guards import HookedGuard
from bt_ai.runtime.leaves import Action
from bt_ai.runtime.node import INVALID, RUNNING, SUCCESS, CompiledNode, Node
from bt_ai.runtime.trace import FORCED, forced_slot, note_slot

if TYPE_CHECKING:
    from bt_ai.runtime.instance import TreeInstance

Forced = Callable[[], Status | None]
"""Gives a node's result each time that it is ticked, or None to let it run."""
GuardField = Literal["start_if", "keep_while"]
Verdict = Callable[[], bool | None]
"""Gives a guard's verdict each time that it is tested, or None to let it be worked out."""


class Forcing:
    """What has been forced in one agent's tree. It goes by paths, and so outlasts a reload."""

    def __init__(self, instance: TreeInstance) -> None:
        self._instance = instance
        self.results: dict[str, Forced] = {}
        self._verdicts: dict[tuple[str, GuardField], Verdict] = {}

    def apply_to_new_nodes(self) -> None:
        for spec in self._instance.program.spec.nodes:
            if spec.path in self.results:
                self.force(spec.index, self.results[spec.path])
            self._apply_verdicts(spec.index)

    def force(self, index: int, result: Forced | None) -> None:
        instance = self._instance
        node, inner = instance.outer[index], instance.inner[index]
        if result is None:
            self.results.pop(node.spec.path, None)
            return
        self.results[node.spec.path] = result
        if "tick" in vars(node):
            return
        own_tick, was_forced = node.tick, False

        def tick() -> Iterator[Behaviour]:
            nonlocal was_forced
            forced = self.results.get(node.spec.path)
            status = forced() if forced else None
            if was_forced is not (status is not None) and node.status is RUNNING:
                _restart(inner)
                if isinstance(node, HookedGuard):
                    node.leave()
                node.status = INVALID
            was_forced = status is not None
            if status is None:
                yield from own_tick()
                return
            instance.seen[note_slot(index)] = FORCED
            inner.status = node.status = status
            yield node

        node.tick = tick

    def force_guard(self, index: int, field: GuardField, verdict: Verdict | None) -> None:
        key = (self._instance.program.spec.nodes[index].path, field)
        if verdict is None:
            self._verdicts.pop(key, None)
        else:
            self._verdicts[key] = verdict
        self._apply_verdicts(index)

    def _apply_verdicts(self, index: int) -> None:
        code = self._instance.program.codes[index]
        for (path, field), verdict in self._verdicts.items():
            if path == code.spec.path:
                code = with_forced_guard(code, field, verdict)
        self._instance.outer[index].code = code


def _restart(node: Node) -> None:
    """Stops what is below a node, which is itself not told of as interrupted."""
    if isinstance(node, Action):
        node.call.close()
    node.status = SUCCESS
    node.stop(INVALID)
    node.forget()


def with_forced_guard(code: CompiledNode, field: GuardField, verdict: Verdict) -> CompiledNode:
    """A copy for one agent, since all who run a tree share its compiled nodes."""
    guard, own_test = getattr(code.spec, field), getattr(code, field)
    if guard is None or own_test is None:
        return code

    def test(environment: Environment) -> bool:
        if (forced := verdict()) is None:
            return bool(own_test(environment))
        environment.seen[forced_slot(guard)] = forced
        return forced

    code = copy.copy(code)
    setattr(code, field, test)
    return code
