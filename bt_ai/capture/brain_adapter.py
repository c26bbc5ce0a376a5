"""Records a Brain's ticks for the debugger and the recorder.

`sample` runs after every tick of every brain, so it does very little.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from itertools import takewhile
from operator import attrgetter
from typing import Any
from weakref import WeakKeyDictionary

from py_trees.common import Status

from bt_ai.capture.frame_capture import failure_of
from bt_ai.capture.target import Forcible, Values
from bt_ai.capture.tree_adapter import (
    Ticked,
    TickNews,
    TickPath,
    TickSamples,
    TreeAdapter,
    TreeInfo,
)
from bt_ai.errors import TickError
from bt_ai.events import Event
from bt_ai.frames.frame import ArchetypeInfo
from bt_ai.frames.record_values import DRAWINGS, INBOX, LOCAL, inbox_value
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.runtime.brain import Brain, instance_of, watchers_of
from bt_ai.runtime.direct_engine import DirectInstance
from bt_ai.runtime.environment import Clock
from bt_ai.runtime.pen import Marks

_INDEX = attrgetter("index")
_KEPT_PATHS = 4096
_VERDICTS: dict[Status | None, bool] = {Status.SUCCESS: True, Status.FAILURE: False}


class _KnownTree:
    """What the adapters of all who run one tree share, such as the paths that ticks have taken."""

    def __init__(self, spec: AgentSpec) -> None:
        archetype = ArchetypeInfo(
            spec.name, spec.kind, spec.look, spec.nodes, dict(spec.params), spec.doc
        )
        # The key is by text, since a game may load the same file once for each of its agents.
        self.info = TreeInfo((spec.name, *spec.sources.items()), archetype, spec.sources)
        self.nodes = spec.nodes
        self.has_special_values = bool(spec.locals or spec.heard)
        self.paths: dict[tuple[int, ...], TickPath] = {}


_KNOWN: WeakKeyDictionary[AgentSpec, _KnownTree] = WeakKeyDictionary()


def _known(spec: AgentSpec) -> _KnownTree:
    return _KNOWN.get(spec) or _KNOWN.setdefault(spec, _KnownTree(spec))


class BrainAdapter(TreeAdapter):
    """The TreeAdapter for a Brain, which records each tick through the Brain's watchers."""

    def __init__(self, id: int, brain: Brain, ticked: Ticked) -> None:
        super().__init__(id, brain.agent, ticked)
        self.brain = brain
        if isinstance(instance_of(brain), DirectInstance):
            self.engine = "direct"
        self._instance = instance_of(brain)
        self._known = _known(self._instance.program.spec)
        self._log: list[Any] | None = None
        self._path = TickPath(self.tree())
        self._marks: Marks = []
        self._drawn: tuple[str | float, ...] = ()
        self._arrived = self._instance.inbox.arrived
        self._forced: dict[tuple[str, str | None], Status] = {}
        self._last_event: Event | None = brain.events[-1] if brain.events else None

    @property
    def ticks(self) -> int:
        return self.brain.ticks

    @property
    def clock(self) -> Clock:
        return self._instance.clock

    def tree(self) -> TreeInfo:
        return _known(self._instance.program.spec).info

    def hook(self) -> None:
        if self._hook not in watchers_of(self.brain):
            watchers_of(self.brain).append(self._hook)
            self.brain.draw.canvases += (self._marks,)

    def unhook(self) -> None:
        self._forced.clear()
        pen = self.brain.draw
        pen.canvases = tuple(each for each in pen.canvases if each is not self._marks)
        with suppress(ValueError):  # another thread was first
            watchers_of(self.brain).remove(self._hook)

    def sample(self, tick: int, samples: TickSamples) -> TickNews | None:
        instance, events = self._instance, self.brain.events
        if instance.log != self._log:  # most ticks go as the one before did
            self._find_path()
        self.sampled_at, values = tick, instance.blackboard
        is_usual = sys.exception() is None and (not events or events[-1] is self._last_event)
        if self._marks or self._drawn or self._known.has_special_values:
            self._drawn = tuple(self._marks)
            self._marks.clear()
            values = self._with_special_values()
            is_usual &= instance.inbox.arrived is self._arrived
        samples.add(self.id, tick, self._path, instance.seen, values)
        return None if is_usual else self._news()

    def add_again(self, samples: TickSamples) -> None:
        path, values = self.last_path(), self._with_special_values()
        samples.add(self.id, self.sampled_at, path, self._instance.seen, values)

    def last_path(self) -> TickPath:
        if self.sampled_at < 0:
            return TickPath(self.tree())
        if self._instance.log != self._log:
            self._find_path()
        return self._path

    def _with_special_values(self) -> dict[str, Any]:
        instance = self._instance
        values = dict(instance.blackboard)
        for key, value in instance.locals.items():
            values[LOCAL + key] = value
        if instance.inbox.waiting:
            values[INBOX] = inbox_value(instance.inbox.waiting)
        if self._drawn:
            values[DRAWINGS] = self._drawn
        return values

    def _find_path(self) -> None:
        instance, log = self._instance, self._instance.log
        if self._known.nodes is not instance.program.spec.nodes:
            self._known = _known(instance.program.spec)
        known, is_whole = self._known, log and sys.exception() is None
        key = (*map(_INDEX, log[::2]), *map(id, log[1::2]))  # a Status is slow to hash
        path = known.paths.get(key) if is_whole else None
        if path is None:
            path = TickPath.of(known.info, instance.trace.steps, instance.branch)
            if is_whole and len(known.paths) < _KEPT_PATHS:
                known.paths[key] = path
        self._path, self._log = path, log if is_whole else None

    def _news(self) -> TickNews:
        def is_new(event: Event) -> bool:
            return event is not self._last_event and event.tick >= self.ticks - 1

        events = list(takewhile(is_new, reversed(self.brain.events)))[::-1]
        self._last_event = self.brain.events[-1] if self.brain.events else None
        known, self._arrived = self._arrived, self._instance.inbox.arrived
        messages = () if self._arrived is known else self._arrived
        # Watchers are called as the error passes. A finished tick gives the root a status.
        error = sys.exception()
        if isinstance(error, TickError) and self.brain.root.status is Status.INVALID:
            self._log = None
            return TickNews(events, failure_of(error), messages)
        return TickNews(events, None, messages)

    def live_blackboard(self) -> Values:
        return Values(self.brain.blackboard, self._instance.program.spec.blackboard)

    def shared(self) -> Values:
        return Values(self.brain.shared, self._instance.program.spec.shared)

    def params(self) -> Values:
        return Values(self.brain.params, self._instance.program.spec.params)

    def force(self, what: Forcible, result: Status | None) -> None:
        forced, (node, guard) = self._forced, what
        key = (node.path, guard)
        if result is None:
            forced.pop(key, None)
            return
        forced[key] = result
        # Through a dict of ours, which any thread can empty when the debugger goes.
        if guard is None:
            self._instance.force(node.index, lambda: forced.get(key))
        else:
            self._instance.force_guard(node.index, guard, lambda: _VERDICTS.get(forced.get(key)))
