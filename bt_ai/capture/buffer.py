"""Keeping the frames of a simulation or a brain that someone else steps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bt_ai.capture.frame_capture import failure_of
from bt_ai.capture.game_target import GameTarget
from bt_ai.capture.places import GameWorld
from bt_ai.capture.target import Target
from bt_ai.recording import store
from bt_ai.recording.history import History
from bt_ai.runtime.brain import Brain
from bt_ai.runtime.group import Group, state_of

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

_BUDGET = 64_000_000


class FrameBuffer:
    """Keeps a target's present frame and each later one, within a budget of bytes."""

    def __init__(self, target: Target, budget: int) -> None:
        self.history = History()
        self._target, self._budget = target, budget
        target.follow(self._keep)
        target.sample_now()
        self._keep()

    @classmethod
    def of_run(cls, run: Run, budget: int = _BUDGET) -> FrameBuffer:
        return cls(_target_of(run), budget)

    @classmethod
    def of_brain(cls, brain: Brain, budget: int = _BUDGET) -> FrameBuffer:
        """It is agent 1, and has no position."""
        return cls(GameTarget([brain], GameWorld(position=lambda agent: None)), budget)

    @classmethod
    def of_group(cls, group: Group, budget: int = _BUDGET) -> FrameBuffer:
        return cls(GameTarget(group, GameWorld(state_of(group).members.locate)), budget)

    def save(self, path: str | Path) -> None:
        store.save(self.history, Path(path))

    def detach(self) -> None:
        self._target.release()

    def _keep(self) -> None:
        self.history.add(self._target.frame())
        self.history.shrink(self._budget)


def _target_of(run: Run) -> Target:
    from bt_ai.capture.simulation_target import SimulationTarget  # a Brain needs no world

    return SimulationTarget(run)


@contextmanager
def recording_to(
    run: Run, path: Path, watched: Iterable[int] = ()
) -> Iterator[store.RecordingWriter]:
    """Writes the steps made meanwhile, and the error that ends them if one does."""
    target = _target_of(run)
    target.capture.watched = set(watched)
    buffer = FrameBuffer(target, 0)
    history = buffer.history
    try:
        history.seal()
        history.sink = recorder = store.RecordingWriter(path, history.chunks)
        try:
            yield recorder
        except Exception as error:
            history.add(target.capture.frame(failure=failure_of(error)))
            raise
        finally:
            history.seal()
            recorder.close()
    finally:
        buffer.detach()
