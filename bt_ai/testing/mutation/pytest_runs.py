"""One run of a project's tests in a process of its own: as they are, or against one mutant."""

from __future__ import annotations

import json
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from bt_ai import instruments
from bt_ai.language.yaml.values import Value
from bt_ai.testing.coverage.observer import CoverageObserver
from bt_ai.testing.mutation.edits import mutate
from bt_ai.testing.mutation.mutants import Mutant, mutants_of
from bt_ai.testing.stash import UNDER_MUTATION

EVERY_TEST = ""
"""Stands for the test that ticked a node, when a fixture that tests share did."""


class Task(NamedTuple):
    """Some tests to run in order, each with its file, against a mutant or else as a control."""

    mutant: Mutant | None
    tests: dict[str, str]


@dataclass
class PytestRun:
    """The outcome of one run of pytest. With no `exit`, its process died or was stopped."""

    exit: int | None = None
    failed: str | None = None
    """The first test that failed."""
    timed_out: bool = False
    output: str = ""
    root: str = ""
    tests: dict[str, tuple[str, float]] = field(default_factory=dict)
    """Of a baseline: each test's file, and the seconds that it took."""
    reached: list[tuple[Mutant, list[str]]] = field(default_factory=list)
    """Of a baseline: each mutant, and the tests that it could affect."""


class _RunPlugin:
    """The base of the pytest plugins that gather a run's results for mutation testing."""

    def __init__(self) -> None:
        self.result = PytestRun()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        config.stash[UNDER_MUTATION] = True
        # Whatever the project's settings say: no workers, no prompts, and no reports written.
        quiet = {"numprocesses": 0, "dist": "no", "usepdb": False, "xmlpath": None, "no_cov": True}
        vars(config.option).update(quiet, maxfail=1)
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.failed and self.result.failed is None:
            self.result.failed = report.nodeid

    pytest_collectreport = pytest_runtest_logreport


class _BaselinePlugin(_RunPlugin):
    """Finds the mutants, and for each the tests that tick its node."""

    def __init__(self) -> None:
        super().__init__()
        self._observer = CoverageObserver()
        self._reached: dict[Mutant, set[str]] = {}
        self._tests: dict[str, tuple[str, float]] = {}
        instruments.current.set(instruments.Instruments(observe=self._observer.observe))

    def _credit(self, test: str) -> None:
        for covered in self._observer.take():
            for mutant, node in mutants_of(covered.spec, covered.place):
                tests = self._reached.setdefault(mutant, set())
                tests.update(() if node in covered.unticked else (test,))

    def pytest_collection_finish(self) -> None:
        self._credit(EVERY_TEST)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object]
    ) -> Generator[None, object, object]:
        value = yield
        if fixturedef.scope != "function":
            self._credit(EVERY_TEST)
        return value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        started = time.monotonic()
        value = yield
        self._tests[item.nodeid] = (str(item.path), time.monotonic() - started)
        self._credit(item.nodeid)
        return value

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.result.root, self.result.tests = str(session.config.rootpath), self._tests
        self.result.reached = [(mutant, sorted(tests)) for mutant, tests in self._reached.items()]


class _MutantPlugin(_RunPlugin):
    """Runs some tests, in the order given, against a mutant or as a control."""

    def __init__(self, mutant: Mutant | None, tests: dict[str, str]) -> None:
        super().__init__()
        self._mutant, self._files = mutant, set(tests.values())
        self._order = {test: place for place, test in enumerate(tests)}
        instruments.current.set(instruments.Instruments(rewrite=self._rewrite))

    def _rewrite(self, path: Path, document: Value) -> Value:
        if self._mutant is None or str(path.resolve()) != self._mutant.file:
            return document
        return mutate(document, self._mutant)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return (collection_path.is_file() and str(collection_path) not in self._files) or None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        chosen = [item for item in items if item.nodeid in self._order]
        items[:] = sorted(chosen, key=lambda item: self._order[item.nodeid])


def _run_here(
    folder: str, environment: dict[str, str], arguments: list[str], task: Task | None
) -> None:
    os.environ.clear()
    os.environ.update(environment)
    with Path(folder, "output").open("wb") as output:
        for stream in (sys.__stdout__, sys.__stderr__):
            os.dup2(output.fileno(), stream.fileno() if stream else 1)
    plugin = _MutantPlugin(*task) if task else _BaselinePlugin()
    own = ["-q", f"--basetemp={Path(folder, 'tmp')}", "-o", f"cache_dir={Path(folder, 'cache')}"]
    own += ["-W", "ignore::pytest.PytestAssertRewriteWarning", *(["--tb=no"] if task else [])]
    plugin.result.exit = int(pytest.main([*arguments, *own], plugins=[plugin]))
    Path(folder, "result").write_text(json.dumps(asdict(plugin.result)), encoding="utf-8")
    sys.stdout.flush()
    os._exit(0)  # a thread that a test left behind must not look like a hang


@contextmanager
def _safe_path() -> Iterator[None]:
    """multiprocessing's helpers would otherwise import a user's select.py for the real one."""
    former = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        del os.environ["PYTHONSAFEPATH"]
        os.environ.update({} if former is None else {"PYTHONSAFEPATH": former})


class PytestRunner:
    """Runs pytest, each time in a new process, since tests may load a tree once on import."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = list(arguments)
        self._running: set[BaseProcess] = set()
        self._environment, self._lock = dict(os.environ), threading.Lock()
        self._is_closed = False
        self._context: Any = multiprocessing.get_context("spawn")
        if "forkserver" in multiprocessing.get_all_start_methods():
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload(["bt_ai.testing.mutation.preloads"])

    def run(self, task: Task | None = None, seconds: float | None = None) -> PytestRun:
        """With no task it is the baseline: all the tests, as they are."""
        with tempfile.TemporaryDirectory(prefix="bt-ai-", ignore_cleanup_errors=True) as folder:
            given = (folder, self._environment, self._arguments, task)
            process = self._context.Process(target=_run_here, args=given)
            with self._lock, _safe_path():
                process.start()
            self._running.add(process)
            try:
                process.join(0 if self._is_closed else seconds)
                run = PytestRun(timed_out=process.is_alive())
            finally:
                process.kill()
                process.join()
                self._running.discard(process)
            if not run.timed_out and Path(folder, "result").exists():
                run = PytestRun(**json.loads(Path(folder, "result").read_text(encoding="utf-8")))
                run.reached = [(Mutant(*row), tests) for row, tests in run.reached]
            if (output := Path(folder, "output")).exists():
                run.output = output.read_text(encoding="utf-8", errors="replace")
            return run

    def close(self) -> None:
        self._is_closed = True
        for process in list(self._running):
            process.kill()
