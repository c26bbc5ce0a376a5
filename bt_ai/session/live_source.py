"""The frames of a simulation that runs here. What its history lacks is simulated again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from bt_ai.batches import Array
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame
from bt_ai.language.diagnostics import LoadError
from bt_ai.language.yaml.text import tidy
from bt_ai.recording.history import History
from bt_ai.session import commands
from bt_ai.session.commands import Command
from bt_ai.session.edits import described
from bt_ai.session.files import Files
from bt_ai.session.jobs import Job, Working
from bt_ai.session.live_changes import LiveChanges
from bt_ai.session.live_history import LiveHistory
from bt_ai.session.protocol import Stop
from bt_ai.session.replayer import Replayer
from bt_ai.session.source import FrameSource, View
from bt_ai.simulation.run import Run

_MOST_FOUND = 2_000


class LiveSource(FrameSource):
    """A simulation that the session steps, and can take back to any tick and change there."""

    can_resimulate = True

    def __init__(self, run: Run, files: Files, memory: int) -> None:
        super().__init__(History(), {})
        self._files, self._past = files, LiveHistory(self.history, run, memory)
        self._changes = LiveChanges(self._past, files)
        self._timings: dict[tuple[str, str], float] | None = None
        self._is_timing = False

    def open(self, view: View) -> None:
        super().open(view)
        self._past.open(view)
        for warning in self.run.spec.warnings:
            view.notify("warning", str(warning))

    def close(self) -> None:
        self._files.close()

    @property
    def run(self) -> Run:
        return self._past.log.present.run

    @property
    def first(self) -> int:
        if not (checkpoints := self._past.log.checkpoints):
            return self.history.first
        oldest = checkpoints[0].tick
        return min(self.history.first, oldest + (oldest > 0))  # its own tick has no traces

    @property
    def memory(self) -> int:
        return self._past.size

    def frame_at(self, tick: int) -> Working[Frame]:
        return self._past.frame_at(tick)

    def tick_after(self, tick: int) -> int:
        return tick + 1

    def advance(self) -> bool:
        run, log = self.run, self._past.log
        if run.world.over:
            self.view.halt(Stop("over", f"The game is over at tick {run.world.tick}."))
            return False
        log.present.catch_up(log.edits.get(run.world.tick, []))
        timed = run.groups.items() if self._is_timing else ()
        for _, population in timed:
            population.engine.seconds = [0.0] * len(population.spec.nodes)
        self._past.add(log.step())
        for name, population in timed:
            timings, engine = self._timings, population.engine
            for node, seconds in zip(population.spec.nodes, engine.seconds or (), strict=False):
                if timings is not None and seconds:
                    timings[name, node.path] = timings.get((name, node.path), 0) + seconds
            engine.seconds = None
        return True

    def poll(self) -> None:
        if self._files.were_saved():
            self.view.jobs.start(self._changes.reload(only_if_changed=True))
            self.view.changed()

    def change(self, command: Command) -> Job | None:
        changes = self._changes
        match command:
            case commands.Keys():
                changes.press(command)
            case commands.Edit():
                return changes.run_on(command)
            case commands.RunOn():
                return changes.run_on(None)
            case commands.Reload():
                return changes.reload(only_if_changed=False)
            case commands.Restart(seed):
                return changes.restart(seed)
            case commands.Restore(point):
                return changes.restore(point)
            case commands.CancelEdit(place):
                self._past.log.cancel(place)
            case commands.TimeNodes(enabled):
                self._is_timing, self._timings = enabled, {} if enabled else self._timings
            case _:
                return super().change(command)
        return None

    def tell(self, command: Command) -> None:
        if isinstance(command, commands.Select):
            self._past.watch(command.agent)

    def save_point(self) -> object:
        return self._changes.save_point()

    @property
    def load_error(self) -> LoadError | None:
        return self._files.error

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return self._past.log.forced_at(self.view.frame.tick)

    @property
    def pending_edits(self) -> Sequence[tuple[int, str]]:
        log, label = self._past.log, self.view.frame.label
        return [(tick, described(log.edits[tick][place], label)) for tick, place in log.pending()]

    @property
    def ghosts(self) -> Mapping[int, Array]:
        return self._changes.ghosts

    def run_at(self, tick: int) -> Working[Run | None]:
        if not self._past.log.can_reach(tick):
            return None
        return (yield from self._past.log.reach(tick)).run

    def sample_at(self, tick: int) -> Working[tuple[Frame, Run | None]]:
        if not self._past.log.can_reach(tick):
            return self.history.frame(tick), None
        replayer = yield from self._past.log.reach(tick)
        return replayer.capture.frame(detailed=0), replayer.run

    def record_of(self, agent: int) -> AgentRecord | None:
        frame = self.view.frame
        if frame.tick == self.history.last and self.lacks_record(agent):
            self._keep_record(self._past.log.present, agent)
        return frame.records.get(agent) or self._past.found.get((frame.tick, agent))

    def lacks_record(self, agent: int) -> bool:
        frame, past = self.view.frame, self._past
        archetype = frame.archetype_of(agent)
        is_known = agent in frame.records or (frame.tick, agent) in past.found
        return bool(
            archetype and archetype.nodes and not is_known and past.log.can_reach(frame.tick)
        )

    def find_record(self, agent: int) -> Job:
        if self.lacks_record(agent):
            tick, keep = self.view.frame.tick, partial(self._keep_record, agent=agent)
            keep((yield from self._past.log.reach(tick, keep)))

    def _keep_record(self, replayer: Replayer, agent: int) -> None:
        capture, found = replayer.capture, self._past.found
        watched, capture.watched = capture.watched, {agent}
        records = capture.frame(detailed=0).records
        capture.watched = watched
        found |= {(replayer.tick, id): record for id, record in records.items()}
        while len(found) > _MOST_FOUND:
            del found[next(iter(found))]

    def node_seconds(self, archetype: ArchetypeInfo) -> Mapping[int, float]:
        if (timings := self._timings) is None:
            return {}
        return {n.index: timings.get((archetype.name, n.path), 0.0) for n in archetype.nodes}

    def text_of(self, file: str) -> str:
        return tidy(self._files.text_of(file))
