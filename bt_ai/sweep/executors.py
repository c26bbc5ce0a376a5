"""Sharing runs among this machine's cores, or a Dask cluster's workers."""

from __future__ import annotations

import logging
import os
import queue
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, Protocol

from bt_ai.errors import UsageError
from bt_ai.sweep.grid import Job
from bt_ai.sweep.plan import SweepPlan
from bt_ai.sweep.pool import WorkerPool
from bt_ai.sweep.rows import Result


class Pending(Protocol):
    """A run that has been started: a future of the standard library's, or of Dask's."""

    def result(self) -> Result: ...

    def add_done_callback(self, fn: Callable[[Any], object], /) -> None: ...


Submit = Callable[[Job], Pending]
"""Starts a run, and returns its future."""
_MOST_WAITING = 4096
_CONNECT_SECONDS = 10


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_this_machine(plan: SweepPlan, processes: int) -> Iterator[Submit]:
    pool, threads = WorkerPool(plan), ThreadPoolExecutor(processes)
    try:
        yield lambda job: threads.submit(pool.play, job)
    finally:
        pool.close()
        threads.shutdown(cancel_futures=True)


@contextmanager
def on_cluster(plan: SweepPlan, address: str, tell: Callable[[str], None]) -> Iterator[Submit]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install 'bt-ai[cluster]'") from None
    # It would log a traceback for a lost scheduler, of which the user is told plainly.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        connect: Any = Client
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        fix = "Start one with 'dask scheduler', and give the address that it prints."
        raise UsageError(f"no scheduler answers at {address} ({error}). {fix}") from None
    with client:
        if not client.nthreads():
            tell(f"Waiting for workers. Start one with: dask worker {address}")
        # As a task's result, the pool is copied to whichever worker needs it, is made again if
        # those are lost, and is dropped with its processes however this client ends.
        pool = client.submit(WorkerPool, plan, True, key=f"pool-{uuid.uuid4().hex}")
        yield lambda job: client.submit(WorkerPool.play, pool, job, pure=False)


def play_all(
    submit: Submit, jobs: Iterable[Job], stop: threading.Event
) -> Iterator[tuple[Job, Result]]:
    """Plays the jobs, and yields each result as it comes. It ends early once `stop` is set."""
    unsent, finished = iter(jobs), queue.SimpleQueue[Pending]()
    waiting: dict[Pending, Job] = {}
    while not (stop.is_set() and finished.empty()):
        for job in islice(unsent, 0 if stop.is_set() else _MOST_WAITING - len(waiting)):
            waiting[future := submit(job)] = job
            future.add_done_callback(finished.put)
        if not waiting:
            return
        try:
            future = finished.get(timeout=0.1)
        except queue.Empty:
            continue
        yield waiting.pop(future), _result_of(future)


def _result_of(future: Pending) -> Result:
    try:
        return future.result()
    except CancelledError:
        raise UsageError("the scheduler has gone. Run this again to go on.") from None
    except Exception as error:
        return Result(error=f"{type(error).__name__}: {error}")
