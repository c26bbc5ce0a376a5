"""Recording a run or a brain that someone else steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bt_ai.capture.brains import BrainCamera
from bt_ai.capture.simulations import FrameCapture, failure_of
from bt_ai.frames.frame import Frame
from bt_ai.recording import store as recording
from bt_ai.recording.history import History
from bt_ai.runtime.brain import Brain, watchers_of
from bt_ai.simulation.run import Run

_BUDGET = 64_000_000


class FrameBuffer:
    """Keeps the latest ticks in memory, to be saved if need be."""

    def __init__(self, take: Callable[[], Frame], watchers: list[Any], budget: int) -> None:
        self.history = History()
        self._take, self._watchers, self._budget = take, watchers, budget
        self._keep(None)
        watchers.append(self._keep)

    @classmethod
    def of_run(cls, run: Run, budget: int = _BUDGET) -> FrameBuffer:
        return cls(FrameCapture(run).frame, run.watchers, budget)

    @classmethod
    def of_brain(cls, brain: Brain, budget: int = _BUDGET) -> FrameBuffer:
        return cls(BrainCamera(brain).frame, watchers_of(brain), budget)

    def save(self, path: str | Path) -> None:
        recording.save(self.history, Path(path))

    def detach(self) -> None:
        if self._keep in self._watchers:
            self._watchers.remove(self._keep)

    def _keep(self, _: Any) -> None:
        self.history.add(self._take())
        self.history.shrink(self._budget)


@contextmanager
def recording_to(run: Run, path: Path, watched: Iterable[int] = ()) -> Iterator[recording.Recorder]:
    """Writes the steps made meanwhile, and the error that ends them if one does."""
    capture = FrameCapture(run)
    capture.watched = set(watched)
    buffer = FrameBuffer(capture.frame, run.watchers, 0)
    history = buffer.history
    try:
        history.seal()
        history.sink = recorder = recording.Recorder(path, history.chunks)
        try:
            yield recorder
        except Exception as error:
            history.add(capture.frame(failure=failure_of(error)))
            raise
        finally:
            history.seal()
            recorder.close()
    finally:
        buffer.detach()
