"""Writing a session's history to a recording, at once or as it grows."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from bt_ai.errors import UsageError
from bt_ai.recording import store
from bt_ai.session.jobs import Job
from bt_ai.session.protocol import Severity
from bt_ai.session.source import FrameSource


class HistorySaver:
    """Saves the history of a source, and holds the file that is being recorded to."""

    def __init__(self, source: FrameSource, notify: Callable[[Severity, str], None]) -> None:
        self._source, self._history, self._notify = source, source.history, notify
        self._writer: store.RecordingWriter | None = None

    @property
    def path(self) -> str:
        return str(self._writer.path) if self._writer else ""

    def save(self, path: str) -> Job:
        history = self._history
        store.save(history, self._checked(path))
        self._notify("info", f"Saved ticks {history.first} to {history.last} to {path}")
        yield from ()

    def record(self, path: str) -> Job:
        """Starts recording to a file, or with an empty path stops."""
        self._history.seal()
        writer = store.RecordingWriter(self._checked(path), self._history.chunks) if path else None
        self.stop()
        self._history.sink = self._writer = writer
        yield from ()

    def poll(self) -> None:
        self._history.flush()
        if self._writer is not None and self._writer.failure:
            self.stop()

    def stop(self) -> None:
        if self._writer is not None:
            self._history.seal()
            self._writer.close()
            if self._writer.failure:
                self._notify("error", self._writer.failure)
        self._history.sink = self._writer = None

    def _checked(self, name: str) -> Path:
        path = Path(name)
        if self._source.is_reading(path):
            raise UsageError(f"{name} is the recording that is open")
        if self._writer and path.resolve() == self._writer.path.resolve():
            raise UsageError(f"{name} is being recorded to already")
        return path
