"""Changing a live simulation at the tick shown: edits, reloads, restarts, and undoing those."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bt_ai.authoring.editing.edited_scene import is_placeholder
from bt_ai.batches import Array
from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.language.diagnostics import Position
from bt_ai.language.scenario.spec import ScenarioSpec, SpawnItem
from bt_ai.recording.history import HistoryState
from bt_ai.session import commands
from bt_ai.session.commands import Edit
from bt_ai.session.edits import AppliedReload
from bt_ai.session.files import Files, FilesState
from bt_ai.session.focus import future_paths
from bt_ai.session.jobs import Job
from bt_ai.session.live_history import LiveHistory
from bt_ai.session.replay_log import LogState
from bt_ai.session.replayer import Replayer
from bt_ai.session.source import View
from bt_ai.simulation.run import Run


class SavePoint(NamedTuple):
    """An undo point: a session's whole past and future at one moment.

    It shares their data, and copies none.
    """

    tick: int
    history: HistoryState
    log: LogState
    files: FilesState
    ghosts: Mapping[int, Array]


class LiveChanges:
    """Makes each change between the tick shown and the next, which gives up any later ticks."""

    def __init__(self, past: LiveHistory, files: Files) -> None:
        self._past, self._files = past, files
        self.ghosts: Mapping[int, Array] = {}
        """The paths of the future that was last given up."""
        self._keys: dict[int, int] = {}

    @property
    def _view(self) -> View:
        return self._past.view

    def press(self, keys: commands.Keys) -> None:
        present = self._past.log.present
        is_now = self._view.frame.tick == present.tick and present.run.entity(keys.agent).alive
        if is_now and self._keys.get(keys.agent, 0) != keys.bits:
            self._apply(keys, present)
            self._keys[keys.agent] = keys.bits

    def run_on(self, edit: Edit | None) -> Job:
        """Make the tick shown the present. An edit that is refused leaves the future as it was."""
        view, past = self._view, self._past.log
        frame, stop = view.frame, view.stop
        replayer = yield from past.reach(frame.tick)
        remade = None
        if replayer is not past.present:  # a checkpoint holds no events, so they are lent
            remade = dataclasses.replace(replayer.frame(), edits=frame.edits, events=frame.events)
        if edit is not None:
            self._apply(edit, replayer)
        if remade is not None:
            self._fork(replayer, remade)
        if edit is None:
            return
        # A later reload is brought forward, or the old tree would run until its tick.
        if past.newest_spec() is not past.present.run.spec:
            self._apply(AppliedReload(past.newest_spec()), replayer)
            if isinstance(edit, commands.SetParam):
                self._apply(edit, replayer)
        if isinstance(edit, commands.Pilot):
            self._keys.pop(edit.agent, None)
        view.show(self._past.edited_frame())
        view.stop = stop

    def _apply(self, edit: Edit, replayer: Replayer) -> None:
        if failure := self._past.log.edit(edit, replayer):
            self._view.notify("error", failure)

    def _fork(self, replayer: Replayer, remade: Frame) -> None:
        if not _look_alike(self._view.frame, remade):
            self._view.notify(
                "warning",
                f"Tick {remade.tick} came out differently this time. A leaf keeps state outside "
                "the blackboard, or draws on chance or a clock of its own.",
            )
        self.ghosts = future_paths(self._past.history, self._view.frame, self._view.selected)
        self._past.log.fork(replayer)
        self._past.cut(remade.tick - 1)
        self._keys = {}
        self._past.add(remade)

    def reload(self, only_if_changed: bool) -> Job:
        files, old, had_error = self._files, self._files.spec, str(self._files.error or "")
        is_changed = files.read()
        if files.error:
            if str(files.error) != had_error or not only_if_changed:
                self._view.notify("error", str(files.error))
        elif is_placeholder(self._past.log.present.run.spec):
            run = self._past.log.present.run
            yield from self._start_over(Run(files.spec, run.world.seed, run.engine))
        elif is_changed or not only_if_changed:
            yield from self.run_on(AppliedReload(files.spec))
            self._view.notify("info", f"Reloaded at tick {self._view.frame.tick}.")
            for warning in files.spec.warnings if is_changed else ():
                self._view.notify("warning", str(warning))
            if _start_settings(files.spec) != _start_settings(old):
                self._view.notify("info", "Changes to 'spawn' and 'rate' take effect on a restart.")

    def restart(self, seed: int | None) -> Job:
        """Starts a new run. If the files do not load it raises, and the old run is kept."""
        self._files.read()
        if self._files.error:
            raise UsageError(str(self._files.error))
        old = self._past.log.present.run
        run = Run(self._files.spec, old.world.seed if seed is None else seed, old.engine)
        self._view.jobs.clear()
        return self._start_over(run)

    def _start_over(self, run: Run) -> Job:
        self.ghosts, self._keys = {}, {}
        self._past.start_over(run)
        yield from ()

    def save_point(self) -> SavePoint:
        past, tick = self._past, self._view.frame.tick
        return SavePoint(
            tick, past.history.state(), past.log.state(), self._files.state(), self.ghosts
        )

    def restore(self, point: object) -> Job:
        if not isinstance(point, SavePoint):
            raise UsageError("that is no save point of this session")
        self._view.pause()
        return self._restore(point)

    def _restore(self, point: SavePoint) -> Job:
        past = self._past
        past.use((yield from past.log.restored(point.log)))
        past.history.restore(point.history)
        past.forget_after(-1)
        self._files.restore(point.files)
        self.ghosts, self._keys = point.ghosts, {}
        self._view.show((yield from past.frame_at(point.tick)))


def _look_alike(recorded: Frame, remade: Frame) -> bool:
    old, new = recorded.columns, remade.columns
    if not all(np.array_equal(old[name], new[name]) for name in ("id", "branch")):
        return False
    return np.array_equal(old["position"].astype(np.float32), new["position"].astype(np.float32))


def _start_settings(spec: ScenarioSpec) -> tuple[float, list[SpawnItem]]:
    """The parts of a scenario that take effect only on a restart."""
    return spec.rate, [dataclasses.replace(spawn, at=Position("")) for spawn in spec.spawns]
