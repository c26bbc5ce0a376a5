"""The tick that a session shows, and moving it: playing, stepping, seeking and breakpoints."""

from __future__ import annotations

import math
import time
from collections import deque
from typing import TYPE_CHECKING

from bt_ai.errors import UsageError
from bt_ai.frames.frame import AgentRecord, Frame
from bt_ai.session.breakpoints import Breakpoints
from bt_ai.session.commands import Select
from bt_ai.session.jobs import Job, Jobs, Working
from bt_ai.session.protocol import Notice, Severity, Stop
from bt_ai.session.source import FrameSource
from bt_ai.session.watches import Watches

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

_MOST_NOTICES = 100
_MOST_LAG = 0.1
"""Seconds of play that it will try to catch up on."""
_BRANCH_SEARCH_SECONDS = 60


class Playhead:
    """A place in the frames of a source, which may be a recording, a simulation or a game."""

    def __init__(self, source: FrameSource) -> None:
        self.source = source
        self.frame = source.history.frame(source.history.first)
        self.revision = 0
        self.selected = 0
        self.steps_shown: int | None = None
        self.stop: Stop | None = None
        self.is_playing, self.speed = False, 1.0
        self.jobs = Jobs(self._job_failed)
        self.breakpoints = Breakpoints()
        self.watches = Watches(source)
        self.notices: deque[Notice] = deque(maxlen=_MOST_NOTICES)
        self.idle_job: Job | None = None
        """Work that nobody waits for, which is dropped when another frame is shown."""
        self.selected_archetypes: dict[int, str] = {}
        """What each agent that was selected is, for ticks at which it is not there."""
        self._ticks_owed, self._clock = 0.0, time.perf_counter()
        self._enters_next_tick = False
        """Whether a step by node is waiting for another process to make its tick."""
        source.open(self)

    def notify(self, level: Severity, text: str) -> None:
        self.notices.append(Notice(level, text))
        self.changed()

    def changed(self) -> None:
        self.revision += 1

    def _job_failed(self, error: str, is_move: bool) -> None:
        self.is_playing &= not is_move
        self.notify("error", error)

    def show(self, frame: Frame) -> None:
        enters = self._enters_next_tick and frame.tick > self.frame.tick
        record = frame.records.get(self.selected) if enters else None
        self.frame, self.stop, self.idle_job = frame, None, None
        self.steps_shown = 1 if record and record.trace.steps else None
        self._enters_next_tick = False

    def added(self, frame: Frame) -> None:
        self.watches.add(frame)

    def forgot_after(self, tick: int) -> None:
        self.idle_job = self.breakpoints.tick = None
        self.watches.forget_after(tick)

    def select(self, agent: int) -> None:
        self.selected, self.steps_shown = agent, None
        if archetype := self.frame.archetype_of(agent):
            self.selected_archetypes[agent] = archetype.name
        self.source.tell(Select(agent))

    def play(self) -> None:
        self.is_playing, self._ticks_owed = True, 1
        self.stop = self.steps_shown = None

    def pause(self) -> None:
        self.is_playing = self._enters_next_tick = False
        self.jobs.cancel_moves()

    def halt(self, stop: Stop) -> None:
        self.is_playing, self.stop = False, stop
        if stop.agent and self.frame.row(stop.agent) >= 0:
            self.select(stop.agent)

    def move(self, job: Job) -> str:
        """Start a step or a seek. Returns why it has already failed, if it has."""
        if self.is_playing:
            self.pause()
        self._enters_next_tick = False
        return self.jobs.start(job, is_move=True)

    def count_time(self) -> None:
        """While playing, ticks fall due as real time passes."""
        before, self._clock = self._clock, time.perf_counter()
        if self.is_playing:
            rate = min(self.speed * self.frame.scene.rate, 1e9)
            owed = self._ticks_owed + (self._clock - before) * rate
            self._ticks_owed = min(owed, max(1.0, _MOST_LAG * rate))

    def play_due_tick(self) -> bool:
        """Plays one tick if one is due, and tells whether it was."""
        if not self.is_playing or self._ticks_owed < 1:
            return False
        self._ticks_owed -= 1
        self.jobs.start(self.step(1, quietly=True), is_move=True)
        return True

    def seek(self, tick: int) -> Job:
        yield from self._go(min(max(tick, self.source.first), self.source.history.last))

    def step(self, ticks: int, quietly: bool = False) -> Job:
        if ticks < 0:
            yield from self.seek(self.frame.tick + ticks)
        target = self.frame.tick + ticks
        while self.frame.tick < target and (yield from self._forward()):
            if self.frame.tick < target:
                yield "" if quietly else f"running to tick {target}"

    def _forward(self) -> Working[bool]:
        """Go on by one tick. Tells whether it may go on further."""
        points, before = self.breakpoints, self.frame
        if points and points.tick != before.tick:
            points.prime(before, (yield from self._run_for_breakpoints(before)))
        if (
            before.tick < self.source.history.last
            and (tick := self.source.tick_after(before.tick)) is not None
        ):
            yield from self._go(tick)
        elif not self.source.advance():
            return False
        frame, stop = self.frame, None
        if points:
            stop = points.check(frame, (yield from self._run_for_breakpoints(frame)))
        if frame.failure is not None:
            message, agent, node, traceback = frame.failure
            stop = Stop("error", message, agent, node if agent else -1, traceback)
        elif stop is None and frame.over:
            stop = Stop("over", f"The game is over at tick {frame.tick}.")
        if stop is not None:
            self.halt(stop)
        return stop is None

    def _run_for_breakpoints(self, frame: Frame) -> Working[Run | None]:
        if not self.breakpoints.need_run(frame):
            return None
        return (yield from self.source.run_at(frame.tick))

    def step_node(self, direction: int) -> Job:
        agent = self.require_selected()
        record = yield from self._record_at(agent)
        count = len(record.trace.steps) if record and record.trace.tick == self.frame.tick else 0
        shown = (count if self.steps_shown is None else self.steps_shown) + direction
        if 1 <= shown <= count:
            self.steps_shown = shown
            return
        tick = self.frame.tick
        yield from self.step(direction)
        self._enters_next_tick = direction > 0 and self.frame.tick == tick and self.stop is None
        record = yield from self._record_at(agent)
        if self.frame.tick != tick and record and record.trace.tick == self.frame.tick:
            self.steps_shown = (1 if direction > 0 else len(record.trace.steps)) or None

    def step_branch(self, direction: int) -> Job:
        agent = self.require_selected()
        start, label = self.frame.tick, self.frame.label(agent)
        if direction < 0:
            yield from self._back_to_switch(agent, label)
            return
        branch = self.frame.branch_of(agent)
        limit = max(start, self.source.history.last) + math.ceil(
            _BRANCH_SEARCH_SECONDS * self.frame.scene.rate
        )
        while (yield from self._forward()) and self.frame.branch_of(agent) == branch:
            if self.frame.tick >= limit or self.frame.row(agent) < 0:
                self.notify("info", f"{label} kept to its branch up to tick {self.frame.tick}.")
                return
            yield f"waiting for {label} to change branch"

    def _back_to_switch(self, agent: int, label: str) -> Job:
        """Goes back to the latest tick at which the agent changed its branch."""
        later: Frame | None = None
        tick = self.frame.tick - 1
        while tick >= self.source.history.first:
            frame = self.source.history.frame(tick)
            if later is not None and frame.branch_of(agent) != later.branch_of(agent):
                yield from self._go(later.tick)
                return
            if frame.row(agent) < 0:
                break
            later, tick = frame, frame.tick - 1
            yield f"looking for where {label} changed branch"
        self.notify("info", f"{label} has no earlier change of branch.")

    def require_selected(self) -> int:
        archetype = self.frame.archetype_of(self.selected)
        if archetype is None or not archetype.nodes:
            raise UsageError("Select an agent first.")
        return self.selected

    def _go(self, tick: int) -> Job:
        self.show((yield from self.source.frame_at(tick)))

    def _record_at(self, agent: int) -> Working[AgentRecord | None]:
        yield from self.source.find_record(agent)
        return self.source.record_of(agent)
