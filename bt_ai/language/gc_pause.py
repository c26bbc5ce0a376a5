"""Pauses the garbage collector during a load, which makes many lasting objects and no garbage."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Its passes over a growing heap would double the time that a large tree takes to load.

    Only the caller that found it on turns it on again, so no two threads can leave it off.
    """
    with _lock:
        was_enabled = gc.isenabled()
        if was_enabled:
            gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            with _lock:
                gc.enable()
