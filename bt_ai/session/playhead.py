"""Moving through a history: playing, stepping, seeking, and stopping at breakpoints.

Work that may be long is a Job: a generator that yields what it is doing, so that `update` can
stop between any two ticks. Commands that need an earlier one's result wait their turn.
"""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Generator, Iterator
from typing import NamedTuple, TypeAlias

from bt_ai.errors import Error, UsageError
from bt_ai.frames.frame import AgentRecord, Frame
from bt_ai.recording.history import History
from bt_ai.session.breakpoints import Breakpoints
from bt_ai.session.protocol import Notice, Stop
from bt_ai.simulation.run import Run

Job: TypeAlias = Iterator[str]
_MOST_NOTICES = 100
_MOST_LAG = 0.1
"""Seconds of play that it will try to catch up on."""
_BRANCH_SEARCH_SECONDS = 60


class _Queued(NamedTuple):
    job: Job
    is_move: bool
    """A move only changes what is shown, so a later Pause or Seek may cancel it."""


class Playhead:
    def __init__(self, history: History, frame: Frame) -> None:
        self.frame = frame
        self.revision = 0
        self._history = history
        self._breakpoints = Breakpoints()
        self._jobs: deque[_Queued] = deque()
        self._notices: deque[Notice] = deque(maxlen=_MOST_NOTICES)
        self._playing, self._speed, self._busy = False, 1.0, ""
        self._owed, self._clock = 0.0, time.perf_counter()
        self._selected = 0
        self._steps_shown: int | None = None
        self._stop: Stop | None = None

    @property
    def _first(self) -> int:
        return self._history.first

    @property
    def _last(self) -> int:
        return self._history.last

    def notify(self, level: str, text: str) -> None:
        self._notices.append(Notice(level, text))  # type: ignore[arg-type]
        self.revision += 1

    def take_notices(self) -> list[Notice]:
        notices = list(self._notices)
        self._notices.clear()
        return notices

    def update(self, budget: float = 0.008) -> None:
        now = time.perf_counter()
        deadline, elapsed, self._clock = now + budget, now - self._clock, now
        if self._playing:
            rate = min(self._speed * self.frame.scene.rate, 1e9)
            self._owed = min(self._owed + elapsed * rate, max(1.0, _MOST_LAG * rate))
        self._poll()
        while self._work(may_play=True) and time.perf_counter() < deadline:
            pass

    def run_until_idle(self) -> None:
        self._poll()
        while self._work(may_play=False):
            pass

    def _work(self, may_play: bool) -> bool:
        """One slice of the most pressing work. Tells whether there was any."""
        if not self._jobs and may_play and self._playing and self._owed >= 1:
            self._owed -= 1
            self._jobs.append(_Queued(self._step(1, quietly=True), True))
        if self._jobs:
            self._slice()
        elif (busy := self._idle_work()) is not None:
            self._busy = busy
        elif self._busy:
            self._busy = ""
        else:
            return False
        self.revision += 1
        return True

    def _slice(self) -> str:
        """Returns why the job failed, if it did."""
        queued, failure = self._jobs[0], ""
        try:
            busy = next(queued.job, None)
        except (Error, OSError) as error:
            busy, failure, self._playing = None, str(error), self._playing and not queued.is_move
            self.notify("error", failure)
        self._busy = busy or ""
        if busy is None and queued in self._jobs:
            self._jobs.remove(queued)
        return failure

    def _start(self, job: Job, *, is_move: bool) -> str:
        self._jobs.append(_Queued(job, is_move))
        return self._slice() if len(self._jobs) == 1 else ""

    def _pause(self) -> None:
        """Moves that an edit is waiting for are kept, so that it is made where it was meant."""
        self._playing = False
        while self._jobs and self._jobs[-1].is_move:
            self._jobs.pop()

    def _halt(self, stop: Stop) -> None:
        self._playing, self._stop = False, stop
        if stop.agent and self.frame.row(stop.agent) >= 0:
            self._select(stop.agent)

    def _show(self, frame: Frame) -> None:
        self.frame, self._steps_shown, self._stop = frame, None, None

    def _seek(self, tick: int) -> Job:
        yield from self._go(min(max(tick, self._first), self._last))

    def _step(self, ticks: int, quietly: bool = False) -> Job:
        if ticks < 0:
            yield from self._seek(self.frame.tick + ticks)
        target = self.frame.tick + ticks
        while self.frame.tick < target and (yield from self._forward()):
            if self.frame.tick < target:
                yield "" if quietly else f"running to tick {target}"

    def _forward(self) -> Generator[str, None, bool]:
        """Go on by one tick. Tells whether it may go on further."""
        points, before = self._breakpoints, self.frame
        if points and points.tick != before.tick:
            points.prime(
                before, (yield from self._run_at(before)) if points.need_run(before) else None
            )
        if before.tick < self._last and (tick := self._tick_after(before.tick)) is not None:
            yield from self._go(tick)
        elif not self._extend():
            return False
        frame, stop = self.frame, None
        if points:
            stop = points.check(
                frame, (yield from self._run_at(frame)) if points.need_run(frame) else None
            )
        if frame.failure is not None:
            message, agent, node, traceback = frame.failure
            stop = Stop("error", message, agent, node if agent else -1, traceback)
        elif stop is None and frame.over:
            stop = Stop("over", f"The game is over at tick {frame.tick}.")
        if stop is not None:
            self._halt(stop)
        return stop is None

    def _step_node(self, direction: int) -> Job:
        agent = self._chosen()
        record = yield from self._record_at(agent)
        count = len(record.trace.steps) if record and record.trace.tick == self.frame.tick else 0
        shown = (count if self._steps_shown is None else self._steps_shown) + direction
        if 1 <= shown <= count:
            self._steps_shown = shown
            return
        tick = self.frame.tick
        yield from self._step(direction)
        record = yield from self._record_at(agent)
        if self.frame.tick != tick and record and record.trace.tick == self.frame.tick:
            self._steps_shown = (1 if direction > 0 else len(record.trace.steps)) or None

    def _step_branch(self, direction: int) -> Job:
        agent = self._chosen()
        start, label = self.frame.tick, self.frame.label(agent)
        if direction < 0:
            yield from self._back_to_switch(agent, label)
            return
        branch = self.frame.branch_of(agent)
        limit = max(start, self._last) + math.ceil(_BRANCH_SEARCH_SECONDS * self.frame.scene.rate)
        while (yield from self._forward()) and self.frame.branch_of(agent) == branch:
            if self.frame.tick >= limit or self.frame.row(agent) < 0:
                self.notify("info", f"{label} kept to its branch up to tick {self.frame.tick}.")
                return
            yield f"waiting for {label} to change branch"

    def _back_to_switch(self, agent: int, label: str) -> Job:
        """To the first tick of the latest stay in a branch that began before the tick shown."""
        later: Frame | None = None
        tick = self.frame.tick - 1
        while tick >= self._history.first:
            frame = self._history.frame(tick)
            if later is not None and frame.branch_of(agent) != later.branch_of(agent):
                yield from self._go(later.tick)
                return
            if frame.row(agent) < 0:
                break
            later, tick = frame, frame.tick - 1
            yield f"looking for where {label} changed branch"
        self.notify("info", f"{label} has no earlier change of branch.")

    def _chosen(self) -> int:
        archetype = self.frame.archetype_of(self._selected)
        if archetype is None or not archetype.nodes:
            raise UsageError("Select an agent first.")
        return self._selected

    # What follows is all that differs between a recording, a stream and a live simulation.

    def _poll(self) -> None:
        """Look after the outside world, once in each update."""

    def _idle_work(self) -> str | None:
        """One slice of work that nobody waits for; or None if there is none."""
        return None

    def _select(self, agent: int) -> None:
        self._selected, self._steps_shown = agent, None

    def _go(self, tick: int) -> Job:
        self._show(self._history.frame(tick))
        yield from ()

    def _tick_after(self, tick: int) -> int | None:
        frame = self._history.after(tick)
        return frame.tick if frame else None

    def _extend(self) -> bool:
        """Make a new tick and show it, if that can be done."""
        self._halt(Stop("end", "This is the end of the recording."))
        return False

    def _run_at(self, frame: Frame) -> Generator[str, None, Run | None]:
        yield from ()
        return None

    def _record_at(self, agent: int) -> Generator[str, None, AgentRecord | None]:
        yield from ()
        return self.frame.records.get(agent)
