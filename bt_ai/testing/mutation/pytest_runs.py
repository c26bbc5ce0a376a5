"""One run of a project's tests in a process of its own: as they are, or against one mutant."""

from __future__ import annotations

import json
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from bt_ai import instruments
from bt_ai.language.yaml.values import Value
from bt_ai.testing.coverage.observer import CoverageObserver
from bt_ai.testing.mutation.mutants import Mutant, mutants_of, mutate
from bt_ai.testing.stash import UNDER_MUTATION

EVERY_TEST = ""
"""Stands for the test that ticked a node, when a fixture that tests share did."""


class _RunPlugin:
    """The pytest plugin of any such run."""

    def __init__(self) -> None:
        self.result: dict[str, Any] = {"failed": None}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        config.stash[UNDER_MUTATION] = True
        # Whatever the project's settings say: no workers, no prompts, and no reports written.
        quiet = {"numprocesses": 0, "dist": "no", "usepdb": False, "xmlpath": None, "no_cov": True}
        vars(config.option).update(quiet, maxfail=1)
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.failed and self.result["failed"] is None:
            self.result["failed"] = report.nodeid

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
            nodes = covered.spec.nodes
            for node in nodes:
                at = covered.place(node.at)
                for mutant in mutants_of(nodes, node, at) if at else ():
                    tests = self._reached.setdefault(mutant, set())
                    tests.update(() if node.index in covered.unticked else (test,))

    def pytest_collection_finish(self) -> None:
        self._credit(EVERY_TEST)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, Any]:
        value = yield
        if fixturedef.scope != "function":
            self._credit(EVERY_TEST)
        return value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        started = time.monotonic()
        value = yield
        self._tests[item.nodeid] = (str(item.path), time.monotonic() - started)
        self._credit(item.nodeid)
        return value

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        reached = [(mutant, sorted(tests)) for mutant, tests in self._reached.items()]
        self.result |= {"root": str(session.config.rootpath), "tests": self._tests}
        self.result["reached"] = reached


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


def _run_here(folder: str, environment: dict[str, str], arguments: list[str], task: Any) -> None:
    os.environ.clear()
    os.environ.update(environment)
    with Path(folder, "output").open("wb") as output:
        for stream in (sys.__stdout__, sys.__stderr__):
            os.dup2(output.fileno(), stream.fileno() if stream else 1)
    plugin = _MutantPlugin(*task) if task else _BaselinePlugin()
    own = ["-q", f"--basetemp={Path(folder, 'tmp')}", "-o", f"cache_dir={Path(folder, 'cache')}"]
    own += ["-W", "ignore::pytest.PytestAssertRewriteWarning", *(["--tb=no"] if task else [])]
    plugin.result["exit"] = int(pytest.main([*arguments, *own], plugins=[plugin]))
    Path(folder, "result").write_text(json.dumps(plugin.result), encoding="utf-8")
    sys.stdout.flush()
    os._exit(0)  # a thread that a test left behind must not look like a hang


class PytestRunner:
    """Runs pytest, each time in a new process, since tests may load a tree once on import."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = list(arguments)
        self._running: set[Any] = set()
        self._is_closed = False
        self._context: Any = multiprocessing.get_context("spawn")
        if "forkserver" in multiprocessing.get_all_start_methods():
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload(["bt_ai.testing.mutation.preloads"])

    def run(self, task: Any = None, seconds: float | None = None) -> dict[str, Any]:
        """Without the key `exit` the process died, or was stopped if there is a `late`."""
        with tempfile.TemporaryDirectory(prefix="bt-ai-", ignore_cleanup_errors=True) as folder:
            given = (folder, dict(os.environ), self._arguments, task)
            process = self._context.Process(target=_run_here, args=given)
            process.start()
            self._running.add(process)
            try:
                process.join(0 if self._is_closed else seconds)
                result: dict[str, Any] = {"late": True} if process.is_alive() else {}
            finally:
                process.kill()
                process.join()
                self._running.discard(process)
            if not result and Path(folder, "result").exists():
                result = json.loads(Path(folder, "result").read_text(encoding="utf-8"))
            output = Path(folder, "output")
            text = output.read_text(encoding="utf-8", errors="replace") if output.exists() else ""
            return result | {"output": text}

    def close(self) -> None:
        self._is_closed = True
        for process in list(self._running):
            process.kill()
