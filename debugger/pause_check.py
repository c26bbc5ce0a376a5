"""Checks typed text only once the typing has paused, since loading the files takes a while."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class PauseCheck(Generic[Result]):
    """Runs a check once for each text that stays the same for this many seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._typed: object = None
        self._since = 0.0
        self._result: Result | None = None

    def result(self, typed: object, check: Callable[[], Result]) -> Result | None:
        """Call it each frame. It gives None until the check has run."""
        if typed != self._typed:
            self._typed, self._since, self._result = typed, time.monotonic(), None
        elif self._result is None and time.monotonic() > self._since + self._seconds:
            self._result = check()
        return self._result
