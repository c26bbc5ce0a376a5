"""A live run, with what it takes to make any of its past ticks again: checkpoints and edits."""

from __future__ import annotations

import bisect
import copy
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from bt_ai.errors import Error, SnapshotError, TickError, UsageError
from bt_ai.frames.frame import DETAILED_AGENTS, Frame, SceneInfo
from bt_ai.frames.packing import FormatError, pack, unpack
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.session.commands import Edit, Force, Keys, Pilot, SetParam
from bt_ai.session.edits import AppliedReload, subject
from bt_ai.session.jobs import Working
from bt_ai.session.replayer import ForcedResults, Replayer, with_force
from bt_ai.simulation import saving
from bt_ai.simulation.run import Run

_CHECKPOINT_TICKS, _CROWD_CHECKPOINT_TICKS = 120, 30
_FURTHEST_FOR_EXACT = 3600
_EDIT_BYTES = 300


class Checkpoint(NamedTuple):
    """A simulation's saved state at one tick, from which later ticks can be made again."""

    tick: int
    data: bytes
    specs: tuple[ScenarioSpec, ...]
    forced: ForcedResults
    is_exact: bool
    """False if a user's generator or Behaviour was running, since it would restart."""


class LogState(NamedTuple):
    """All that it takes to make a ReplayLog again as it was."""

    tick: int
    applied: int
    seed: int
    checkpoints: tuple[Checkpoint, ...]
    edits: dict[int, list[Edit]]
    scenes: dict[ScenarioSpec, SceneInfo]


class ReplayLog:
    """The present simulation, with the checkpoints and edits that lead to it."""

    def __init__(self, run: Run, warn: Callable[[str], None]) -> None:
        self._scenes: dict[ScenarioSpec, SceneInfo] = {}
        self.present = Replayer(run, self._scenes)
        self.checkpoints: list[Checkpoint] = []
        self.edits: dict[int, list[Edit]] = {}
        """By the tick after which they are made. After a fork, some lie ahead of the present."""
        self._seed = run.world.seed
        self._second: Replayer | None = None
        """A second simulation, for the past."""
        self._second_from = 0
        self.warn: Callable[[str], None] | None = warn
        self._bytes = self._due = 0
        self._ahead = 0
        """The last tick that has edits left by a former future."""
        self.checkpoint()

    @property
    def size(self) -> int:
        return self._bytes + _EDIT_BYTES * len(self.edits)

    def step(self) -> Frame:
        present = self.present
        frame = present.frame(present.step(self.edits.get(present.tick, [])))
        if present.tick >= self._due:
            self.checkpoint()
        return frame

    def checkpoint(self) -> None:
        run, present = self.present.run, self.present
        is_crowd = (
            sum(len(population.members) for population in run.groups.values())
            > 10 * DETAILED_AGENTS
        )
        self._due = present.tick + (_CROWD_CHECKPOINT_TICKS if is_crowd else _CHECKPOINT_TICKS)
        try:
            state = saving.checkpoint(run)
            data = pack(state)
        except (SnapshotError, FormatError) as error:
            if self.warn is not None:
                self.warn(f"Going back will be slow or impossible: {error}")
            self.warn = None
            return
        is_exact = not any(
            "running" in state["agents"][name]["nodes"].get(node.path, ())
            for name, population in run.groups.items()
            for node in population.spec.nodes
            if node.type == "behaviour"
            or (node.type == "action" and _is_generator(population.spec.leaves[node.key].function))
        )
        self.checkpoints.append(
            Checkpoint(present.tick, data, present.specs, present.forced, is_exact)
        )
        self._bytes += len(data)

    def shrink(self, size: int) -> None:
        while self.size > size and len(self.checkpoints) > 1:
            self._bytes -= len(self.checkpoints.pop(0).data)
            first = self.checkpoints[0].tick
            self.edits = {tick: edits for tick, edits in self.edits.items() if tick >= first}
            for spec in self._scenes.keys() - self.present.specs:
                del self._scenes[spec]

    def forced_at(self, tick: int) -> ForcedResults:
        if tick >= self.present.tick or not self.checkpoints:
            return self.present.forced
        start = self.checkpoints[max(0, self._place_of(tick))]
        forced = dict(start.forced)
        for edit in (e for t in range(start.tick, tick) for e in self.edits.get(t, ())):
            if isinstance(edit, Force):
                forced = with_force(forced, edit)
        return forced

    def can_reach(self, tick: int) -> bool:
        return tick == self.present.tick or self._place_of(tick) >= 0

    def reach(
        self, tick: int, on_the_way: Callable[[Replayer], None] | None = None
    ) -> Working[Replayer]:
        """A replayer that has just made this tick. The work may be dropped between two ticks."""
        if tick == self.present.tick:
            return self.present
        if not self.can_reach(tick):
            raise UsageError(f"tick {tick} cannot be made again: it is before every checkpoint")
        return (yield from self._simulate_to(tick, on_the_way))

    def _simulate_to(
        self, tick: int, on_the_way: Callable[[Replayer], None] | None = None
    ) -> Working[Replayer]:
        # A checkpoint holds no traces, so each agent must have thought once since it.
        slowest = max(
            (g.archetype.think_every for g in self.present.run.groups.values()), default=1
        )
        while True:
            start, second = self._start_for(tick - slowest), self._second
            if second is None or not self._second_from <= start.tick <= second.tick <= tick:
                yield "restoring a checkpoint"
                self._second = self._restored(start)
                self._second_from = start.tick
            elif second.tick == tick:
                second.capture.watched = self.present.capture.watched
                return second
            else:
                second.step(self.edits.get(second.tick, []))
                if on_the_way is not None:
                    on_the_way(second)
                if second.tick < tick:
                    yield f"re-simulating tick {second.tick} of {tick}"

    def _place_of(self, tick: int) -> int:
        return bisect.bisect_right(self.checkpoints, tick, key=lambda point: point.tick) - 1

    def _start_for(self, tick: int) -> Checkpoint:
        place = max(0, self._place_of(tick))
        for earlier in range(place, -1, -1):
            point = self.checkpoints[earlier]
            if point.tick < tick - _FURTHEST_FOR_EXACT:
                break
            if point.is_exact:
                return point
        return self.checkpoints[place]

    def _restored(self, point: Checkpoint) -> Replayer:
        replayer, present = self._second, self.present.run
        self._second = None
        if replayer is None or replayer.specs != point.specs[: len(replayer.specs)]:
            replayer = Replayer(Run(point.specs[0], self._seed, present.engine), self._scenes)
        # Each reload in turn, since that numbers the archetypes.
        for spec in point.specs[len(replayer.specs) :]:
            with suppress(TickError):  # it was told when the reload was first made
                replayer.apply(AppliedReload(spec))
        saving.restore(replayer.run, unpack(point.data))
        replayer.run.drawings = {}
        replayer.forced, replayer.applied = {}, 0
        replayer.catch_up([Force(*key, result) for key, result in point.forced.items()])
        replayer.applied, replayer.edit_words, replayer.failure = 0, [], None
        return replayer

    def fork(self, replayer: Replayer) -> None:
        """Make a replayer that `reach` gave the present."""
        if replayer is not self.present:
            self.present, self._second = replayer, None
            del self.checkpoints[self._place_of(replayer.tick) + 1 :]
            self._bytes = sum(len(point.data) for point in self.checkpoints)
            self._due = self.checkpoints[-1].tick + _CROWD_CHECKPOINT_TICKS
            self._ahead = max(self.edits, default=0)

    def edit(self, edit: Edit, replayer: Replayer) -> str:
        """Make an edit and put it in the record. `replayer` is the present, or is about to be.

        Raises UsageError if it is refused. Returns the error of a leaf that it interrupted.
        """
        edits, failure = self.edits.get(replayer.tick, []), ""
        replayer.catch_up(edits)
        spec = replayer.run.spec
        try:
            replayer.apply(edit)
        except Error as error:
            if not isinstance(error, TickError) and replayer.run.spec is spec:
                self._second = None
                raise
            failure = str(error)
        if edits and subject(edit) is not None and subject(edits[-1]) == subject(edit):
            edits = edits[:-1]  # so that a drag is one edit
            if not isinstance(edit, Keys):  # which has no words
                del replayer.edit_words[-2:-1]
        self.edits[replayer.tick], replayer.applied = [*edits, edit], len(edits) + 1
        if replayer is not self.present or self._ahead > replayer.tick:
            self._ahead = max(self.edits)
            for tick in [tick for tick in self.edits if tick > replayer.tick]:
                self.edits[tick] = [e for e in self.edits[tick] if not _undoes(e, edit, spec)]
        return failure

    def pending(self) -> list[tuple[int, int]]:
        """The edits that a former future has left ahead, as tick and place. Keys are left out."""
        now, applied = self.present.tick, self.present.applied
        return [
            (tick, place)
            for tick in sorted(tick for tick in self.edits if tick >= now)
            for place, edit in enumerate(self.edits[tick])
            if (tick > now or place >= applied) and not isinstance(edit, Keys)
        ]

    def cancel(self, number: int) -> None:
        """Drop one of those that are `pending`."""
        if not 0 <= number < len(pending := self.pending()):
            raise UsageError("that edit is no longer pending")
        tick, place = pending[number]
        self.edits[tick] = [edit for n, edit in enumerate(self.edits[tick]) if n != place]

    def state(self) -> LogState:
        present, checkpoints = self.present, tuple(self.checkpoints)
        edits, scenes = dict(self.edits), dict(self._scenes)  # no list of edits is ever changed
        return LogState(present.tick, present.applied, self._seed, checkpoints, edits, scenes)

    def restored(self, state: LogState) -> Working[ReplayLog]:
        """A new log in a saved state. This one stays whole if the work fails or is dropped."""
        if not state.checkpoints:
            raise UsageError("that cannot be undone, since this simulation cannot be saved")
        log = copy.copy(self)
        log.checkpoints, log.edits = list(state.checkpoints), dict(state.edits)
        log._seed, log._scenes, log._second = state.seed, dict(state.scenes), None
        present = yield from log._simulate_to(state.tick)
        present.catch_up(log.edits.get(state.tick, [])[: state.applied])
        log.fork(present)
        return log

    def newest_spec(self) -> ScenarioSpec:
        ticks = range(self.present.tick + 1, self._ahead + 1)
        ahead = (edit for tick in ticks for edit in self.edits.get(tick, ()))
        return [self.present.run.spec, *(e.spec for e in ahead if isinstance(e, AppliedReload))][-1]


def _undoes(later: Edit, edit: Edit, spec: ScenarioSpec) -> bool:
    """Whether an edit of the former future would undo a new one, made when `spec` was in use."""
    if isinstance(edit, Keys | Pilot):
        return isinstance(later, Keys | Pilot) and later.agent == edit.agent
    if isinstance(edit, AppliedReload) and isinstance(later, SetParam):
        old, new = (each.archetypes.get(later.archetype) for each in (spec, edit.spec))
        return not old or not new or old.params.get(later.name) != new.params.get(later.name)
    if isinstance(edit, AppliedReload):
        return isinstance(later, AppliedReload)
    return subject(edit) is not None and subject(later) == subject(edit)


def _is_generator(function: Callable[..., object]) -> bool:
    return inspect.isgeneratorfunction(inspect.unwrap(function))
