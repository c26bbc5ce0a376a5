"""The processes that play a plan's runs on one machine.

Each thread that asks is lent a process. So a run that crashes takes no other with it, and a
long-lived Dask worker keeps no module of an earlier sweep.
"""

from __future__ import annotations

import dataclasses
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress

from bt_ai.sweep.grid import Job
from bt_ai.sweep.plan import SweepPlan
from bt_ai.sweep.rows import Result


class WorkerPool:
    """A pool of worker processes that play a sweep's runs.

    With `copies` they copy the files, for another machine.
    """

    def __init__(self, plan: SweepPlan, copies: bool = False) -> None:
        self._plan, self._copies = plan, copies
        self._lock = threading.Lock()
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._stop_all = weakref.finalize(self, _stop_all, self._workers)

    def __reduce__(self) -> tuple[object, ...]:
        return WorkerPool, (self._plan, self._copies)

    def play(self, job: Job) -> Result:
        with self._lock:
            if not self._stop_all.alive:
                return Result(error="the sweep was stopped")
            if not self._idle:
                self._workers.append(Worker(self._plan, self._copies))
            worker = self._idle.pop() if self._idle else self._workers[-1]
        answer = worker.ask(job)
        with self._lock:
            if answer:
                self._idle.append(worker)
                return Result(**json.loads(answer))
            self._workers.remove(worker)
        return Result(error=f"its process died, with exit code {worker.wait()}")

    def close(self) -> None:
        with self._lock:
            self._stop_all()


class Worker:
    """One process that plays runs, and the pipes to it."""

    def __init__(self, plan: SweepPlan, copies: bool) -> None:
        self._mirror = tempfile.mkdtemp(prefix="bt-ai-sweep-") if copies else ""
        self._process = subprocess.Popen(
            # -P, so that a user's own random.py or yaml.py is not imported for the real one.
            [sys.executable, "-P", "-m", plan.worker],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,  # Ctrl-C is for the command, which then ends this
        )
        self._unsent = json.dumps([dataclasses.asdict(plan), self._mirror]) + "\n"

    def ask(self, job: Job) -> str:
        """A line of JSON, or nothing if the process has died."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        unsent, self._unsent = self._unsent, ""
        with suppress(OSError, ValueError):
            print(unsent + json.dumps(job), file=requests, flush=True)
            line: str = answers.readline()
            return line if line.endswith("\n") else ""
        return ""

    def kill(self) -> None:
        self._process.kill()
        self.wait()

    def wait(self) -> int:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
        code = self._process.wait()
        if self._mirror:
            shutil.rmtree(self._mirror, ignore_errors=True)
        return code


def _stop_all(workers: list[Worker]) -> None:
    for worker in workers:
        worker.kill()
