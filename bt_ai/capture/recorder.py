"""`bt_ai.record`: a flight recorder for a game, with no debugger attached."""

from __future__ import annotations

import atexit
import logging
import math
import os
import re
import threading
import typing
from collections import deque
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from bt_ai.capture.target import Target
from bt_ai.capture.targets import target_maker
from bt_ai.errors import Error, UsageError
from bt_ai.frames.codec import weight_of
from bt_ai.frames.frame import Frame
from bt_ai.language.yaml.literals import SECONDS_PER_UNIT
from bt_ai.recording import store
from bt_ai.recording.history import History

_LOOK_SECONDS = {False: 0.05, True: 0.25}
"""By whether ticks are coming. Each look interrupts the game's thread."""
_TOLERANCE = 1e-6
_LEAST_MEMORY = 1_000_000


def record(
    recorded: Any,
    path: str | Path | None = None,
    /,
    *,
    last: str | float = "30s",
    on_error: str | Path | None = None,
    memory: int = 100_000_000,
    position: Callable[[Any], Any] | None = None,
    size: tuple[float, float] | None = None,
    walls: Collection[Any] = (),
    others: Collection[Any] = (),
) -> Recorder:
    """Keep the latest ticks of anything that `serve` takes, to be saved as a recording.

    `last` is how much to keep: seconds, or a duration such as "30s" or "600 ticks". It never takes
    more than `memory` bytes. With `path`, the whole run is written there as well. With `on_error`,
    the first exception in a leaf saves what is kept to that file. The rest are as for `serve`.
    """
    length = _read_length(last)
    if not isinstance(memory, int | float) or not memory >= _LEAST_MEMORY:
        raise UsageError(f"memory= is in bytes, from {_LEAST_MEMORY:,} up, and not {memory!r}")
    whole, crash = (None if name is None else _checked(name) for name in (path, on_error))
    if whole is not None and whole == crash:
        raise UsageError(f"{path} gets the whole run, errors too. Give on_error= another file.")
    target = target_maker(recorded, "recorded", position, size, walls, others)()
    return Recorder(target, length, memory, whole, crash)


def _read_length(last: object) -> tuple[float, bool]:
    """The amount, and whether it is in ticks."""
    is_number = isinstance(last, int | float) and not isinstance(last, bool)
    amount, unit = typing.cast(float, last) if is_number else math.nan, "s"
    if isinstance(last, str) and (found := re.fullmatch(r"(\d+(?:\.\d+)?) *(\w+)", last.strip())):
        amount, unit = float(found[1]), found[2].lower()
    in_ticks = unit in ("tick", "ticks")
    if not (amount > 0 and (in_ticks or unit in SECONDS_PER_UNIT)):
        raise UsageError(f'last= must be a duration such as "30s" or "600 ticks", not {last!r}')
    return amount * (1 if in_ticks else SECONDS_PER_UNIT[unit]), in_ticks


def _checked(name: object) -> Path:
    """Now, since the game may change its folder, and a crash is a bad time to find a wrong name."""
    if not isinstance(name, str | os.PathLike):
        raise UsageError(f'a recording needs a file name such as "bug.btr", not {name!r}')
    path = Path(name).resolve()
    store.check_target(path)
    if not path.parent.is_dir():
        raise UsageError(f"cannot record to {name}: there is no folder {path.parent}")
    return path


class Recorder:
    """A game's latest ticks, kept in memory. Made by `record`; it runs until it is closed."""

    def __init__(
        self,
        target: Target,
        length: tuple[float, bool],
        memory: float,
        path: Path | None,
        on_error: Path | None,
    ) -> None:
        self.error = ""
        """What last went wrong in the recorder itself. It is logged, and never reaches the game."""
        self._target, self._length, self._memory, self._on_error = target, length, memory, on_error
        self._frames: deque[tuple[Frame, int]] = deque()
        """Each with its weight. They are encoded only if they are saved, which few are."""
        self._weight = self._count = 0
        self._closed = threading.Event()
        self._lock = threading.RLock()
        self._process: int | None = os.getpid()
        self._writer = None if path is None else store.RecordingWriter(path, ())
        self._unwritten = History()
        self._unwritten.sink = self._writer
        if self._writer is not None:
            atexit.register(self.close)
        target.follow(self._ticked)
        target.sample_now()
        self._ticked()
        if target.run is None:
            threading.Thread(
                target=self._look_for_trees, name="bt-ai recorder", daemon=True
            ).start()

    def _look_for_trees(self) -> None:
        """A tick shows up new trees. But if none that is followed ticks, only looking can."""
        seen, is_ticking = self._count, False
        while not self._closed.wait(_LOOK_SECONDS[is_ticking]):
            is_ticking, seen = seen != self._count, self._count
            if not is_ticking:
                self._target.follow(self._ticked)

    def __repr__(self) -> str:
        return f"<Recorder of {len(self._frames)} ticks>"

    def save(self, path: str | Path) -> None:
        """Write the ticks that are kept to a file, and go on recording. Raises Error."""
        file = _checked(path)
        with self._lock:
            if self._writer is not None and file == self._writer.path:
                raise UsageError(f"{path} is being recorded to already. Call close() to finish it.")
            frames = [frame for frame, _ in self._frames]
        if not frames:
            raise UsageError(f"no tick has been recorded. {self.error}".strip())
        history = History()
        for frame in frames:  # with the lock let go, so that a thread can save as the game goes on
            history.add(frame)
        store.save(history, file)

    def close(self) -> None:
        """Stop recording, and finish the file if there is one. `save` still works."""
        if self._process != os.getpid():  # a forked child must leave its parent's file alone
            return
        self._process = None
        self._closed.set()
        self._target.release()
        atexit.unregister(self.close)
        with self._lock:
            if (writer := self._writer) is not None:
                self._unwritten.seal()
                writer.close()
                self._unwritten.sink = self._writer = None
                self._complain(writer.failure)

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _ticked(self) -> None:
        if self._process != os.getpid():
            return
        with self._lock:
            self._count += 1
            try:
                self._keep(self._target.frame())
            except Error as error:
                self._complain(str(error))
            except Exception as error:  # as from a `position` function. The game must go on
                self._complain(f"a tick could not be recorded: {error!r}")

    def _keep(self, frame: Frame) -> None:
        frames, (length, in_ticks) = self._frames, self._length
        while frames and frames[-1][0].tick >= frame.tick:  # a simulation was restored
            self._weight -= frames.pop()[1]
        frames.append((frame, weight_of(frame)))
        self._weight += frames[-1][1]
        while len(frames) > 1:
            oldest = frames[0][0]
            age = frame.tick - oldest.tick if in_ticks else frame.time - oldest.time
            if age <= length + _TOLERANCE and self._weight <= self._memory:
                break
            self._weight -= frames.popleft()[1]
        if self._writer is not None:
            self._unwritten.add(frame)
            if frame.failure is not None:
                self._unwritten.seal()  # the program may be about to end
            self._unwritten.shrink(0)
            self._complain(self._writer.failure)
        if frame.failure is not None and self._on_error is not None:
            path, self._on_error = self._on_error, None
            self.save(path)
            logging.getLogger("bt_ai").warning("saved the ticks up to the error to %s", path)

    def _complain(self, text: str) -> None:
        if text and text != self.error:
            self.error = text
            logging.getLogger("bt_ai").warning("%s", text)
