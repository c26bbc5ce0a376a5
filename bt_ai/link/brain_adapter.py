"""Following a Brain."""

from __future__ import annotations

import sys
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

from py_trees.common import Status

from bt_ai.capture.brains import archetype_of, record_of
from bt_ai.capture.simulations import failure_of
from bt_ai.errors import TickError, UsageError
from bt_ai.events import Event
from bt_ai.language.diagnostics import suggest
from bt_ai.link.tree_adapter import Role, TickSample, TreeAdapter
from bt_ai.runtime.brain import Brain, instance_of, watchers_of
from bt_ai.runtime.environment import Clock


class BrainAdapter(TreeAdapter):
    def __init__(self, id: int, brain: Brain, ticked: Callable[[Any], None]) -> None:
        super().__init__(id, ticked)
        self.brain = brain
        self._instance = instance_of(brain)
        self._role: Role | None = None
        self._forced: dict[str, Status] = {}
        self._last_event: Event | None = brain.events[-1] if brain.events else None

    @property
    def subject(self) -> Any:
        return self.brain.agent

    @property
    def ticks(self) -> int:
        return self.brain.ticks

    @property
    def shared(self) -> MutableMapping[str, Any]:
        return self.brain.shared

    @property
    def params(self) -> MutableMapping[str, Any]:
        return self.brain.params

    @property
    def clock(self) -> Clock:
        return self._instance.clock

    def role(self) -> Role:
        spec = self._instance.program.spec
        if self._role is None or self._role.archetype.nodes is not spec.nodes:
            # By text, since a game may load the same file once for each of its agents.
            key = (spec.name, *spec.sources.items())
            self._role = Role(key, archetype_of(spec), spec.sources)
        return self._role

    def hook(self) -> None:
        if self._watch not in watchers_of(self.brain):
            watchers_of(self.brain).append(self._watch)

    def unhook(self) -> None:
        self._forced.clear()
        with suppress(ValueError):
            watchers_of(self.brain).remove(self._watch)

    def _watch(self, brain: Brain) -> None:
        self._ticked(self)

    def sighting(self) -> TickSample:
        def is_new(event: Event) -> bool:
            return event is not self._last_event and event.tick >= self.ticks - 1

        events = list(takewhile(is_new, reversed(self.brain.events)))[::-1]
        self._last_event = events[-1] if events else self._last_event
        error, failure = sys.exception(), None
        # Watchers are called as the error passes. A finished tick gives the root a status.
        if isinstance(error, TickError) and self.brain.root.status is Status.INVALID:
            failure = failure_of(error)
        return TickSample(record_of(self.brain), events, failure)

    def blackboard(self) -> dict[str, Any]:
        return dict(record_of(self.brain).blackboard)

    def write(self, key: str, value: Any) -> None:
        if key not in self.brain.blackboard:
            raise UsageError(f"there is no key '{key}'. {suggest(key, self.brain.blackboard)}")
        self.brain.blackboard[key] = value

    def force(self, path: str, result: Status | None) -> None:
        index = self.role().archetype.indices.get(path)
        if index is None:
            raise UsageError(f"there is no node '{path}'")
        if result is None:
            self._forced.pop(path, None)
        else:
            self._forced[path] = result
            # Through a dict of ours, which any thread can empty when the debugger goes.
            self._instance.force(index, lambda: self._forced.get(path))
