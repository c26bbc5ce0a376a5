"""Tells when any of a scenario's files has been saved."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Iterable
from pathlib import Path

import watchfiles

from bt_ai.files import file_stamps

_SUFFIXES = (".yaml", ".yml", ".py")
_LOOK_EVERY = 500
"""Milliseconds. Looking as well as listening covers the start, and disks that send no events."""


class FileWatcher:
    """Notices when any of some files is saved.

    It watches their folders, since editors save by renaming and a missing file may yet appear.
    """

    def __init__(self, files: Iterable[str]) -> None:
        self.files = frozenset(files)
        self.saved, stop = threading.Event(), threading.Event()
        arguments = (file_stamps(self.files), self.saved, stop)
        thread = threading.Thread(target=_watch, args=arguments, name="bt-ai watcher", daemon=True)
        thread.start()
        # Also at exit: a thread that is still inside the native watcher then aborts the process.
        self.close = weakref.finalize(self, _finish, stop, thread)


def _finish(stop: threading.Event, thread: threading.Thread) -> None:
    stop.set()
    if thread is not threading.current_thread():
        thread.join(2)


def _watch(
    stamps: dict[str, tuple[int, int] | None], saved: threading.Event, stop: threading.Event
) -> None:
    def look(changes: Iterable[object]) -> None:
        nonlocal stamps
        now = file_stamps(stamps)
        if changes or now != stamps:
            stamps = now
            saved.set()

    folders = {path.parent for name in stamps if (path := Path(name).resolve()).is_file()}
    try:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=lambda _, name: name.endswith(_SUFFIXES),
            stop_event=stop,
            rust_timeout=_LOOK_EVERY,
            yield_on_timeout=True,
            recursive=False,
            raise_interrupt=False,
        ):
            look(changes)
    except (OSError, RuntimeError):  # the system may have no watches left to give
        while not stop.wait(_LOOK_EVERY / 1000):
            look(())
