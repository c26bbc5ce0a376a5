"""A queue of work that may be long, done a slice at a time so that a window stays responsive."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple, TypeAlias, TypeVar

from bt_ai.errors import Error

Job: TypeAlias = Iterator[str]
"""A generator that yields what it is doing, wherever it may be put aside or dropped."""
_Result = TypeVar("_Result")
Working: TypeAlias = Generator[str, None, _Result]
"""A Job that ends with a result."""


class _Queued(NamedTuple):
    """A job in the queue, and whether it only changes the tick shown."""

    job: Job
    is_move: bool


class Jobs:
    """A queue of long jobs, done in turn and a slice at a time.

    A move only changes what is shown, so a later Pause or Seek may cancel it.
    """

    def __init__(self, failed: Callable[[str, bool], None]) -> None:
        """`failed` is given a job's error, and whether that job was a move."""
        self.busy = ""
        """What the job in hand last said that it was doing."""
        self._failed = failed
        self._queue: deque[_Queued] = deque()

    def __len__(self) -> int:
        return len(self._queue)

    def start(self, job: Job, *, is_move: bool = False) -> str:
        """Queues it, and begins if nothing is ahead. Returns why it has already failed, if so."""
        self._queue.append(_Queued(job, is_move))
        return self.work() if len(self._queue) == 1 else ""

    def work(self) -> str:
        """One slice of the first job. Returns why that failed, if it did."""
        queued, failure = self._queue[0], ""
        try:
            busy = next(queued.job, None)
        except (Error, OSError) as error:
            busy, failure = None, str(error)
            self._failed(failure, queued.is_move)
        self.busy = busy or ""
        if busy is None and queued in self._queue:
            self._queue.remove(queued)
        return failure

    def cancel_moves(self) -> None:
        """Drops the queued moves, but for those that a later edit is waiting for."""
        while self._queue and self._queue[-1].is_move:
            self._queue.pop()

    def clear(self) -> None:
        self._queue.clear()


def finished(working: Working[_Result]) -> _Result:
    """Runs a job to its end now, and returns its result."""
    while True:
        try:
            next(working)
        except StopIteration as end:
            result: _Result = end.value
            return result
