"""A session on a simulation that runs here, so that its past can be changed and made again."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from bt_ai.authoring.editing.params import save_params
from bt_ai.batches import Array
from bt_ai.errors import UsageError
from bt_ai.frames.frame import ArchetypeInfo, Frame
from bt_ai.language.diagnostics import Position
from bt_ai.language.scenario.spec import ScenarioSpec, Spawn
from bt_ai.language.yaml.text import tidy
from bt_ai.runtime.trace import Trace
from bt_ai.session import commands
from bt_ai.session.commands import Command, Edit
from bt_ai.session.edits import Swap
from bt_ai.session.files import Files
from bt_ai.session.focus import future_paths
from bt_ai.session.playhead import Job
from bt_ai.session.protocol import Stop
from bt_ai.session.replay_log import Replayer
from bt_ai.session.replaying import Replaying
from bt_ai.session.viewer import MEMORY_BUDGET
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import Simulation, read_again, run_of


class LiveSession(Replaying):
    def __init__(
        self, simulation: Simulation, *, watch_files: bool = True, memory: int = MEMORY_BUDGET
    ) -> None:
        """It takes the simulation over: after a change of the past, `run` is another one."""
        run = run_of(simulation)
        super().__init__(run, memory)
        self._files = Files(lambda: read_again(simulation), run.spec, watch_files)
        self._ghosts: Mapping[int, Array] = {}
        self._keys: dict[int, int] = {}
        self._timings: dict[tuple[str, str], float] | None = None
        self._is_timing = False
        for warning in run.spec.warnings:
            self.notify("warning", str(warning))

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return self._past.forced_at(self.frame.tick)

    def ghosts(self) -> Mapping[int, Array]:
        return self._ghosts

    def source(self, file: str) -> str:
        return tidy(self._files.open(file).text)

    def close(self) -> None:
        self._files.close()
        super().close()

    def _poll(self) -> None:
        super()._poll()
        if self._files.were_saved():
            self._start(self._reload(only_if_changed=True), is_move=False)
            self.revision += 1

    def _handle(self, command: Command) -> str | None:
        match command:
            case commands.Keys(agent, bits):
                is_now = self.frame.tick == self._last and self.run.entity(agent).alive
                if is_now and self._keys.get(agent, 0) != bits:
                    self._make(command, self._past.present)
                    self._keys[agent] = bits
                return None
            case Edit():
                job = self._run_on(command)
            case commands.RunOn():
                job = self._run_on(None)
            case commands.Reload():
                job = self._reload(only_if_changed=False)
            case commands.WriteSource(file, text, base):
                self._files.write(file, text, base)
                job = self._reload(only_if_changed=True)
            case commands.SaveParams(archetype):
                job = self._save_params(archetype)
            case commands.Restart(seed):
                self._restart(seed)
                return None
            case commands.TimeNodes(enabled):
                self._is_timing, self._timings = enabled, {} if enabled else self._timings
                return None
            case _:
                return super()._handle(command)
        return self._start(job, is_move=False)

    def _extend(self) -> bool:
        run = self.run
        if run.world.over:
            self._halt(Stop("over", f"The game is over at tick {run.world.tick}."))
            return False
        self._past.present.catch_up(self._past.edits.get(run.world.tick, []))
        groups = run.groups.items() if self._is_timing else ()
        for _, group in groups:
            group.engine.seconds = [0.0] * len(group.spec.nodes)
        self._add(self._past.step())
        for name, group in groups:
            for node, seconds in zip(group.spec.nodes, group.engine.seconds or (), strict=False):
                if self._timings is not None and seconds:
                    self._timings[name, node.path] = (
                        self._timings.get((name, node.path), 0) + seconds
                    )
            group.engine.seconds = None
        return True

    def _seconds(self, archetype: ArchetypeInfo) -> Mapping[int, float]:
        timings = self._timings
        if timings is None:
            return {}
        return {
            node.index: timings.get((archetype.name, node.path), 0.0) for node in archetype.nodes
        }

    def _run_on(self, edit: Edit | None) -> Job:
        """Make the tick shown the present. An edit that is refused leaves the future as it was."""
        frame, past, stop = self.frame, self._past, self._stop
        replayer = yield from past.reach(frame.tick)
        remade = None
        if replayer is not past.present:  # a checkpoint holds no events, so they are lent
            remade = dataclasses.replace(replayer.frame(), edits=frame.edits, events=frame.events)
        if edit is not None:
            self._make(edit, replayer)
        if remade is not None:
            self._fork(replayer, remade)
        if edit is None:
            return
        if past.newest_spec() is not self.run.spec:  # or the old tree would run until that reload
            self._make(Swap(past.newest_spec()), replayer)
            if isinstance(edit, commands.SetParam):
                self._make(edit, replayer)
        if isinstance(edit, commands.Pilot):
            self._keys.pop(edit.agent, None)
        self._show(self._edited_frame())
        self._stop = stop

    def _make(self, edit: Edit, replayer: Replayer) -> None:
        if failure := self._past.edit(edit, replayer):
            self.notify("error", failure)

    def _fork(self, replayer: Replayer, remade: Frame) -> None:
        if not _look_alike(self.frame, remade):
            self.notify(
                "warning",
                f"Tick {remade.tick} came out differently this time. A leaf keeps state outside "
                "the blackboard, or draws on chance or a clock of its own.",
            )
        self._ghosts = future_paths(self._history, self.frame, self._selected)
        self._past.fork(replayer)
        self._cut(remade.tick - 1)
        self._keys = {}
        self._add(remade)

    def _reload(self, only_if_changed: bool) -> Job:
        files, old, had_error = self._files, self._files.spec, self._load_error
        is_changed = files.read()
        self._load_error = files.error
        if files.error:
            if files.error != had_error or not only_if_changed:
                self.notify("error", files.error)
        elif is_changed or not only_if_changed:
            yield from self._run_on(Swap(files.spec))
            self.notify("info", f"Reloaded at tick {self.frame.tick}.")
            for warning in files.spec.warnings if is_changed else ():
                self.notify("warning", str(warning))
            if _opening(files.spec) != _opening(old):
                self.notify("info", "Changes to 'spawn' and 'rate' take effect on a restart.")

    def _save_params(self, archetype: str) -> Job:
        written = save_params(self._files.spec, self._tuned(), archetype)
        self.notify("info", f"Saved {', '.join(written)}." if written else "No param has changed.")
        if written:
            yield from self._reload(only_if_changed=True)

    def _tuned(self) -> dict[str, dict[str, Any]]:
        """The params shown, but for those that differ from the files only by being older."""
        archetypes, tuned = self._files.spec.archetypes, {}
        for archetype in self.frame.scene.archetypes:
            if archetype.name in archetypes:
                shown = self.frame.params.get(archetype.name, {})
                changed = {k: v for k, v in shown.items() if v != archetype.params.get(k)}
                tuned[archetype.name] = {**archetypes[archetype.name].params, **changed}
        return tuned

    def _restart(self, seed: int | None) -> None:
        self._files.read()
        self._load_error = self._files.error
        if self._files.error:
            raise UsageError(self._files.error)
        run = Run(self._files.spec, self.run.world.seed if seed is None else seed, self.run.engine)
        self._stop_recording()
        self._jobs.clear()
        self._ghosts, self._keys = {}, {}
        self._begin(run)

    def _edited_frame(self) -> Frame:
        """The present with its edits. A new tree has no traces yet, so it is lent the old ones."""
        frame, before = self._past.present.frame(), self._history.frame(self._last)
        if frame.scene is before.scene:
            return dataclasses.replace(frame, edits=before.edits)
        records = dict(frame.records)
        for id, record in records.items():
            archetype, old = frame.archetype_of(id), before.archetype_of(id)
            if archetype and old and id in before.records:
                trace, _, orders = before.records[id]
                moved = [archetype.indices.get(node.path, -1) for node in old.nodes]
                steps = [
                    (moved[node], outcome) for node, outcome in trace.steps if moved[node] >= 0
                ]
                orders = [o._replace(node=moved[o.node]) for o in orders if moved[o.node] >= 0]
                records[id] = record._replace(trace=Trace(trace.tick, steps), orders=orders)
        return dataclasses.replace(frame, records=records, edits=before.edits)

    def _go(self, tick: int) -> Job:
        if tick == self._last and self._past.present.applied:
            self._show(self._edited_frame())
        else:
            yield from super()._go(tick)


def _look_alike(recorded: Frame, remade: Frame) -> bool:
    old, new = recorded.columns, remade.columns
    if not all(np.array_equal(old[name], new[name]) for name in ("id", "branch")):
        return False
    return np.array_equal(old["position"].astype(np.float32), new["position"].astype(np.float32))


def _opening(spec: ScenarioSpec) -> tuple[float, list[Spawn]]:
    return spec.rate, [dataclasses.replace(spawn, at=Position("")) for spawn in spec.spawns]
