"""A session for whatever a user names: a scenario or a recording."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bt_ai.recording.store import Recording, is_recording
from bt_ai.session.commands import Ability
from bt_ai.session.live import LiveSession
from bt_ai.session.protocol import Session
from bt_ai.session.session import DebugSession
from bt_ai.session.source import FrameSource
from bt_ai.simulation.simulation import Simulation

_NO_CODE = "A recording holds no code, so it cannot be run or changed. Open its scenario instead."


class RecordingSource(FrameSource):
    """The frames of a recording, read from its file as they are needed."""

    def __init__(self, path: str | Path) -> None:
        self._recording = Recording(path)
        super().__init__(self._recording.history, dict.fromkeys(typing.get_args(Ability), _NO_CODE))

    def is_reading(self, path: Path) -> bool:
        return path.resolve() == self._recording.path.resolve()

    def close(self) -> None:
        self._recording.close()


def open_session(
    target: str | Path,
    *,
    seed: int = 0,
    engine: str = "py_trees",
    set: Mapping[str, Any] | None = None,
    leaves: Iterable[Any] = (),
    allow_python: bool = True,
    watch_files: bool = True,
) -> Session:
    """A session that is paused at its first tick. Raises Error."""
    if is_recording(target):
        source = RecordingSource(target)
        try:
            return DebugSession(source)
        except BaseException:  # its first frame is damaged
            source.close()
            raise
    simulation = Simulation.load(
        target, seed=seed, engine=engine, set=set, leaves=leaves, allow_python=allow_python
    )
    return LiveSession(simulation, watch_files=watch_files)
