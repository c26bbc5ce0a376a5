"""All of a Session that needs nothing but frames. By itself it shows a recording."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bt_ai.batches import Array
from bt_ai.errors import Error, UsageError
from bt_ai.frames.explain import why_at
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame
from bt_ai.plain import show
from bt_ai.recording import store as recording
from bt_ai.recording.history import History
from bt_ai.recording.store import Recorder
from bt_ai.session import commands, edits
from bt_ai.session.commands import Ability, Breakpoint, Command, Watch
from bt_ai.session.expressions import Unknown
from bt_ai.session.focus import focus_of
from bt_ai.session.playhead import Job, Playhead
from bt_ai.session.protocol import Focus, NodeProfile, Status, Timeline
from bt_ai.session.series import Series
from bt_ai.session.timelines import MOST_CELLS, Timelines
from bt_ai.simulation.run import Run

MEMORY_BUDGET = 256_000_000
"""Bytes of history. Beyond it the oldest ticks are forgotten."""


class Viewer(Playhead):
    def __init__(self, history: History, frame: Frame, cannot: Mapping[Ability, str]) -> None:
        super().__init__(history, frame)
        self._cannot = dict(cannot)
        self._timelines = Timelines(history, lambda text: self.notify("error", text))
        self._series: dict[Watch, Series] = {}
        self._recorder: Recorder | None = None
        self._chore_job: Job | None = None
        self._load_error = ""
        self._archetypes: dict[int, str] = {}
        """What each agent that was selected is, for ticks at which it is not there."""

    @property
    def status(self) -> Status:
        return Status(
            self.frame.tick,
            self._first,
            self._last,
            self._playing,
            self._speed,
            self._selected,
            self._steps_shown,
            self._stop,
            self._busy or ("working" if self._jobs and not self._playing else ""),
            self._load_error,
            str(self._recorder.path) if self._recorder else "",
            self._memory,
        )

    @property
    def _memory(self) -> int:
        return self._history.size

    @property
    def breakpoints(self) -> Sequence[Breakpoint]:
        return list(self._breakpoints)

    @property
    def watches(self) -> Sequence[Watch]:
        return list(self._series)

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return {}

    def cannot(self, ability: Ability) -> str:
        return self._cannot.get(ability, "")

    def send(self, command: Command) -> str:
        self.revision += 1
        try:
            if command.needs and (reason := self.cannot(command.needs)):
                raise UsageError(reason)
            return self._handle(command) or ""
        except (Error, OSError) as error:
            self.notify("error", str(error))
            return str(error)

    def _handle(self, command: Command) -> str | None:
        """Returns why a job that it began has already failed, if it has."""
        match command:
            case commands.Play():
                self._playing, self._owed, self._stop, self._steps_shown = True, 1, None, None
            case commands.Pause():
                self._pause()
            case commands.Speed(times):
                if not times > 0:
                    raise UsageError(f"the speed must be above 0, not {times}")
                self._speed = times
            case commands.Seek(tick):
                self._pause()
                return self._start(self._seek(tick), is_move=True)
            case commands.Step(ticks):
                return self._move(self._step(ticks))
            case commands.StepNode(direction):
                return self._move(self._step_node(1 if direction > 0 else -1))
            case commands.StepBranch(direction):
                return self._move(self._step_branch(direction))
            case commands.Select(agent):
                self._select(agent)
            case commands.SetBreakpoint(point, enabled):
                self._breakpoints.set(point, enabled, self.frame, self._names())
            case commands.SetWatch(watch, enabled):
                self._set_watch(watch, enabled)
            case commands.SaveRecording(path):
                return self._start(self._save(path), is_move=False)
            case commands.Record(path):
                return self._start(self._record(path), is_move=False)
            case _:
                raise UsageError(f"{type(command).__name__} is not possible here")
        return None

    def _move(self, job: Job) -> str:
        if self._playing:
            self._pause()
        return self._start(job, is_move=True)

    def _select(self, agent: int) -> None:
        super()._select(agent)
        if archetype := self.frame.archetype_of(agent):
            self._archetypes[agent] = archetype.name

    def _names(self) -> Run | None:
        """A run whose senses an expression may use."""
        return None

    def _set_watch(self, watch: Watch, enabled: bool) -> None:
        if not enabled:
            self._series.pop(watch, None)
        elif watch not in self._series:
            series, archetype = Series(watch), self._archetype_of(watch.agent)
            series.question.check(self.frame, self._names(), [archetype] if archetype else [])
            self._series[watch] = series

    def _check_target(self, path: str) -> Path:
        if self._recorder and Path(path).resolve() == self._recorder.path.resolve():
            raise UsageError(f"{path} is being recorded to already")
        return Path(path)

    def _save(self, path: str) -> Job:
        recording.save(self._history, self._check_target(path))
        ticks = f"ticks {self._history.first} to {self._history.last}"
        self.notify("info", f"Saved {ticks} to {path}")
        yield from ()

    def _record(self, path: str) -> Job:
        self._history.seal()
        recorder = Recorder(self._check_target(path), self._history.chunks) if path else None
        self._stop_recording()
        self._history.sink = self._recorder = recorder
        yield from ()

    def _stop_recording(self) -> None:
        if self._recorder is not None:
            self._history.seal()
            self._recorder.close()
            if self._recorder.failure:
                self.notify("error", self._recorder.failure)
        self._history.sink = self._recorder = None

    def _poll(self) -> None:
        self._history.flush()
        if self._recorder is not None and self._recorder.failure:
            self._stop_recording()

    def _cut(self, tick: int) -> None:
        """Forget all after this tick."""
        self._history.cut(tick)
        self._timelines.forget_from(tick)
        self._chore_job = None
        self._breakpoints.tick = None
        for series in self._series.values():
            series.keep(0, tick)

    def _idle_work(self) -> str | None:
        if self._chore_job is None and not self._playing:
            self._chore_job = self._next_chore()
        if self._chore_job is None:
            return None
        try:
            busy = next(self._chore_job, None)
        except Error as error:
            busy = None
            self._give_up_chores()
            self.notify("error", str(error))
        if busy is None:
            self._chore_job = None
        return busy or ""

    def _show(self, frame: Frame) -> None:
        super()._show(frame)
        self._chore_job = None

    def _give_up_chores(self) -> None:
        for series in self._series.values():
            series.wanted, series.shown = range(0), (self.frame, Unknown("it cannot be worked out"))

    def _next_chore(self) -> Job | None:
        missing = [s.first_missing(self._first, self._last) for s in self._series.values()]
        ticks = [tick for tick in missing if tick is not None]
        return self._fill(min(ticks)) if ticks else None

    def _fill(self, tick: int) -> Job:
        frame = self._history.frame(tick)
        for series in self._series.values():
            if frame.tick == tick:
                series.ask(frame, None)
            else:
                series.note(tick, math.nan)
        yield "plotting the past"

    def _archetype_of(self, agent: int) -> ArchetypeInfo | None:
        named = (
            archetype
            for archetype in self.frame.scene.archetypes
            if archetype.name == self._archetypes.get(agent)
        )
        return self.frame.archetype_of(agent) or next(named, None)

    def record_of(self, agent: int) -> AgentRecord | None:
        return self.frame.records.get(agent)

    def why(self, agent: int, node: int | None = None) -> str:
        frame, record = self.frame, self.record_of(agent)
        try:
            if record is not None and agent not in frame.records:
                frame = dataclasses.replace(frame, records={agent: record})
            return why_at(frame, agent, node)
        except Error as error:
            return str(error)

    def timeline(self, agent: int, first: int, last: int) -> Timeline:
        archetype, rate = self._archetype_of(agent), self.frame.scene.rate
        return self._timelines.timeline(agent, archetype, first, last, rate)

    def series(self, watch: Watch, first: int, last: int) -> Array:
        series, first = self._series.get(watch) or Series(watch), max(first, last - MOST_CELLS // 8)
        series.wanted = range(first, last + 1)
        return series.numbers(first, last)

    def value(self, watch: Watch) -> str:
        series = self._series.get(watch)
        value = self._value(series) if series else Unknown("it is not watched")
        return f"unknown: {value}" if isinstance(value, Unknown) else show(value)

    def _value(self, series: Series) -> Any:
        if series.shown[0] is not self.frame:
            series.shown = (self.frame, series.ask(self.frame, None))
        return series.shown[1]

    def focus(self, agent: int) -> Focus | None:
        return focus_of(self.frame, agent, self.record_of(agent), self._timelines)

    def ghosts(self) -> Mapping[int, Array]:
        return {}

    def profile(self, archetype: str) -> Sequence[NodeProfile]:
        found = next((each for each in self.frame.scene.archetypes if each.name == archetype), None)
        counts = self._timelines.counts(found).tolist() if found else []
        seconds = self._seconds(found) if found else {}
        return [
            NodeProfile(sum(row[:3]), row[0], row[1], row[2], row[3], seconds.get(index))
            for index, row in enumerate(counts)
        ]

    def _seconds(self, archetype: ArchetypeInfo) -> Mapping[int, float]:
        return {}

    def source(self, file: str) -> str:
        if file not in self.frame.scene.sources:
            raise UsageError(f"the text of {file} was not kept")
        return self.frame.scene.sources[file]

    def run_shown(self) -> Run:
        raise UsageError(self.cannot("rewind") or "there is no simulation here")

    def read_value(self, text: str) -> Any:
        return edits.read_value(text, self.frame)

    def close(self) -> None:
        self._stop_recording()
