"""A debugging session with no window: it carries out commands, and answers what a window asks."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bt_ai.batches import Array
from bt_ai.errors import Error, UsageError
from bt_ai.frames.explain import why_at
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame
from bt_ai.plain import show
from bt_ai.session import commands, edits
from bt_ai.session.breakpoints import misspelling_warning
from bt_ai.session.commands import Ability, Breakpoint, Command, Watch
from bt_ai.session.expressions import Unknown
from bt_ai.session.focus import focus_of
from bt_ai.session.jobs import Job, finished
from bt_ai.session.playhead import Playhead
from bt_ai.session.protocol import Focus, NodeProfile, Notice, SessionStatus, Severity, Timeline
from bt_ai.session.saving import HistorySaver
from bt_ai.session.source import FrameSource
from bt_ai.session.timelines import MOST_CELLS, Timelines

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run


class DebugSession:
    """The Session of bt_ai.session.protocol, on any source of frames."""

    def __init__(self, source: FrameSource) -> None:
        self._source, self._playhead = source, Playhead(source)
        self._timelines = Timelines(source.history, lambda text: self.notify("error", text))
        self._saver = HistorySaver(source, self.notify)
        self._wanted_records: tuple[Frame | None, set[int]] = (None, set())
        """Those asked for at one frame that take simulating again."""

    def close(self) -> None:
        try:
            self._saver.stop()
        finally:
            self._source.close()

    # Commands

    def send(self, command: Command) -> str:
        self._playhead.changed()
        try:
            if command.needs and (reason := self.cannot(command.needs)):
                raise UsageError(reason)
            return self._carry_out(command) or ""
        except (Error, OSError) as error:
            self.notify("error", str(error))
            return str(error)

    def _carry_out(self, command: Command) -> str | None:
        """Returns why a job that it began has already failed, if it has."""
        playhead, source = self._playhead, self._source
        match command:
            case commands.Transport() if source.takes_over(command):
                if isinstance(command, commands.Play):
                    playhead.stop = playhead.steps_shown = None
            case commands.Play():
                playhead.play()
            case commands.Pause():
                playhead.pause()
            case commands.Speed(times):
                if not times > 0:
                    raise UsageError(f"the speed must be above 0, not {times}")
                playhead.speed = times
            case commands.Seek(tick):
                playhead.pause()
                return playhead.move(playhead.seek(tick))
            case commands.Step(ticks):
                return playhead.move(playhead.step(ticks))
            case commands.StepNode(direction):
                return playhead.move(playhead.step_node(1 if direction > 0 else -1))
            case commands.StepBranch(direction):
                return playhead.move(playhead.step_branch(direction))
            case commands.Select(agent):
                playhead.select(agent)
            case commands.SetBreakpoint(point, enabled):
                playhead.breakpoints.set(point, enabled, self.frame, source.run)
                source.tell(command)
                if enabled and (warning := misspelling_warning(point, self.frame, source.run)):
                    self.notify("warning", warning)
            case commands.SetWatch(watch, enabled):
                playhead.watches.set(watch, enabled, self._archetype_of(watch.agent))
            case commands.SaveRecording(path):
                return playhead.jobs.start(self._saver.save(path))
            case commands.Record(path):
                return playhead.jobs.start(self._saver.record(path))
            case _:
                job = source.change(command)
                if isinstance(command, commands.Restart):
                    self._saver.stop()
                return playhead.jobs.start(job) if job else None
        return None

    def update(self, budget: float = 0.008) -> None:
        deadline = time.perf_counter() + budget
        self._playhead.count_time()
        self._poll()
        while self._work(may_play=True) and time.perf_counter() < deadline:
            pass

    def run_until_idle(self) -> None:
        while True:
            self._poll()
            while self._work(may_play=False):
                pass
            if not self._source.wait():
                return

    def _poll(self) -> None:
        self._source.poll()
        self._saver.poll()

    def _work(self, may_play: bool) -> bool:
        """One slice of the most pressing work. Tells whether there was any."""
        playhead, jobs = self._playhead, self._playhead.jobs
        if jobs:
            jobs.work()
        elif not (may_play and playhead.play_due_tick()):
            busy = self._idle_work()
            if busy is None and not jobs.busy:
                return False
            jobs.busy = busy or ""
        playhead.changed()
        return True

    def _idle_work(self) -> str | None:
        """One slice of work that nobody waits for; or None if there is none."""
        playhead = self._playhead
        if playhead.idle_job is None and not playhead.is_playing:
            playhead.idle_job = self._next_idle_job()
        if playhead.idle_job is None:
            return None
        try:
            busy = next(playhead.idle_job, None)
        except Error as error:
            busy, self._wanted_records = None, (None, set())
            playhead.watches.give_up(self.frame)
            self.notify("error", str(error))
        if busy is None:
            playhead.idle_job = None
        return busy or ""

    def _next_idle_job(self) -> Job | None:
        frame, agents = self._wanted_records
        while agents and frame is self.frame:
            if self._source.lacks_record(agent := agents.pop()):
                return self._source.find_record(agent)
        return self._playhead.watches.idle_job(self.frame)

    def notify(self, level: Severity, text: str) -> None:
        self._playhead.notify(level, text)

    def take_notices(self) -> list[Notice]:
        notices = list(self._playhead.notices)
        self._playhead.notices.clear()
        return notices

    # What a window reads

    @property
    def frame(self) -> Frame:
        return self._playhead.frame

    @property
    def revision(self) -> int:
        return self._playhead.revision

    @property
    def status(self) -> SessionStatus:
        playhead, source, error = self._playhead, self._source, self._source.load_error
        return SessionStatus(
            self.frame.tick,
            source.first,
            source.history.last,
            playhead.is_playing or source.runs_by_itself,
            playhead.speed,
            playhead.selected,
            playhead.steps_shown,
            playhead.stop,
            playhead.jobs.busy or ("working" if playhead.jobs and not playhead.is_playing else ""),
            str(error or ""),
            self._saver.path,
            source.memory,
            tuple(error.diagnostics) if error else (),
        )

    @property
    def breakpoints(self) -> Sequence[Breakpoint]:
        return list(self._playhead.breakpoints)

    @property
    def watches(self) -> Sequence[Watch]:
        return list(self._playhead.watches)

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return self._source.forced

    @property
    def pending_edits(self) -> Sequence[tuple[int, str]]:
        return self._source.pending_edits

    def save_point(self) -> object:
        return self._source.save_point()

    def cannot(self, ability: Ability) -> str:
        return self._source.cannot.get(ability, "")

    def record_of(self, agent: int) -> AgentRecord | None:
        record = self._source.record_of(agent)
        if record is None and self._source.lacks_record(agent):
            frame, agents = self._wanted_records
            self._wanted_records = (self.frame, {agent, *(agents if frame is self.frame else ())})
        return record

    def why(self, agent: int, node: int | None = None) -> str:
        frame, record = self.frame, self.record_of(agent)
        if record is None and self._source.lacks_record(agent):
            return f"Re-simulating {frame.label(agent)} up to tick {frame.tick}..."
        try:
            ticked = self._source.history.frame(frame.tick)
            new, old = frame.archetype_of(agent), ticked.archetype_of(agent)
            if ticked.tick == frame.tick and new and old and new is not old:
                # The tree has just been swapped, so this tick was the old one's doing.
                if node is not None and 0 <= node < len(new.nodes):
                    if new.nodes[node].path not in old.indices:
                        return f"{new.nodes[node].name} is new, and has not been ticked yet"
                    node = old.indices[new.nodes[node].path]
                frame = ticked
            elif record is not None and agent not in frame.records:
                frame = dataclasses.replace(frame, records={agent: record})
            return why_at(frame, agent, node)
        except Error as error:
            return str(error)

    def timeline(self, agent: int, first: int, last: int) -> Timeline:
        archetype, rate = self._archetype_of(agent), self.frame.scene.rate
        return self._timelines.timeline(agent, archetype, first, last, rate)

    def series(self, watch: Watch, first: int, last: int) -> Array:
        return self._playhead.watches.numbers(watch, max(first, last - MOST_CELLS // 8), last)

    def value(self, watch: Watch) -> str:
        value = self._playhead.watches.value(watch, self.frame)
        return f"unknown: {value}" if isinstance(value, Unknown) else show(value)

    def focus(self, agent: int) -> Focus | None:
        return focus_of(
            self.frame, agent, self.record_of(agent), self._timelines, self._source.history
        )

    def ghosts(self) -> Mapping[int, Array]:
        return self._source.ghosts

    def profile(self, archetype: str) -> Sequence[NodeProfile]:
        found = self._archetype_named(archetype)
        counts = self._timelines.counts(found).tolist() if found else []
        seconds = self._source.node_seconds(found) if found else {}
        return [
            NodeProfile(sum(row[:3]), row[0], row[1], row[2], row[3], seconds.get(index))
            for index, row in enumerate(counts)
        ]

    def source(self, file: str) -> str:
        return self._source.text_of(file)

    def run_shown(self) -> Run:
        if self._source.can_resimulate:
            self.run_until_idle()
        if run := finished(self._source.run_at(self.frame.tick)):
            return run
        tick = self.frame.tick
        raise UsageError(self.cannot("rewind") or f"tick {tick} is before every checkpoint")

    def read_value(self, text: str) -> Any:
        return edits.read_value(text, self.frame)

    def _archetype_of(self, agent: int) -> ArchetypeInfo | None:
        name = self._playhead.selected_archetypes.get(agent, "")
        return self.frame.archetype_of(agent) or self._archetype_named(name)

    def _archetype_named(self, name: str) -> ArchetypeInfo | None:
        return next((each for each in self.frame.scene.archetypes if each.name == name), None)
