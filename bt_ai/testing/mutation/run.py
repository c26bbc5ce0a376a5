"""Testing the tests: each mutant of a tree should make one of them fail."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Literal, NamedTuple

from bt_ai.errors import Error, UsageError
from bt_ai.files import shown
from bt_ai.testing.coverage.sources import Sources
from bt_ai.testing.mutation.equivalents import lists_near, read_reasons
from bt_ai.testing.mutation.mutants import Mutant
from bt_ai.testing.mutation.pytest_runs import EVERY_TEST, PytestRunner, Task

Fate = Literal["killed", "timed out", "survived", "not reached"]
_SLOWDOWN = 5
"""How many times slower than usual the tests may be before a mutant is taken to hang."""


class MutantResult(NamedTuple):
    """What became of one mutant, and which test killed it."""

    mutant: Mutant
    fate: Fate
    killer: str = ""
    reason: str = ""
    """Why it is listed as equivalent, if it is."""

    @property
    def is_alive(self) -> bool:
        return self.fate in ("survived", "not reached")


class Mutation:
    """Runs the tests once as they are, to find the mutants and which tests bear on each."""

    def __init__(self, files: Sequence[str], pytest_arguments: Sequence[str]) -> None:
        Sources(files, Path())  # a wrong name is told before any test is run
        self._runner = PytestRunner(pytest_arguments)
        started = time.monotonic()
        baseline = self._runner.run()
        if baseline.exit != 0:
            problem = "there are no tests" if baseline.exit == 5 else "the tests must pass"
            raise Error(f"{problem} before any mutant is tried. pytest said:\n{baseline.output}")
        self._tests = baseline.tests
        self._start_up = time.monotonic() - started - sum(t for _, t in self._tests.values())
        root = Path(baseline.root)
        sources = Sources(files, root)
        self._reached: dict[Mutant, set[str]] = {}
        first: dict[tuple[object, ...], Mutant] = {}
        # A subtree that is called twice is still written once.
        for mutant, tests in sorted(baseline.reached):
            if mutant.file in sources:
                same = first.setdefault(mutant[:5], mutant)
                self._reached.setdefault(same, set()).update(tests)
        self.mutants = list(self._reached)
        for path in sources.named:
            if not any(Path(mutant.file).is_relative_to(path) for mutant in self.mutants):
                raise UsageError(f"no test ticks a tree in {shown(path)} that has any mutants")
        if not self.mutants:
            raise UsageError("no test ticks a tree of this project. Name the files to mutate.")
        test_files = (Path(file) for file, _ in self._tests.values())
        self._reasons = read_reasons(lists_near(test_files, root), self.mutants)

    def verdicts(self, jobs: int, seconds: float | None = None) -> Iterator[MutantResult]:
        pool = ThreadPoolExecutor(jobs)
        killers = set()
        try:
            for done in as_completed([pool.submit(self._try, m, seconds) for m in self.mutants]):
                killers.add(done.result().killer)
                yield done.result()
            self._control(killers & self._tests.keys())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self._runner.close()
            pool.shutdown()

    def _control(self, killers: set[str]) -> None:
        """Checks that these tests pass with no mutant, or they would seem to kill every one."""
        quickest = sorted(killers, key=lambda test: self._tests[test][1])
        tests = {test: self._tests[test][0] for test in quickest}
        if tests and (result := self._runner.run(Task(None, tests))).exit != 0:
            failed = result.failed or "pytest"
            raise Error(
                f"{failed} fails with no mutant too, so it shows nothing. It may need other tests "
                "to run before it, or a file may have changed meanwhile."
            )

    def _try(self, mutant: Mutant, seconds: float | None) -> MutantResult:
        reached, reason = self._reached[mutant], self._reasons.get(mutant, "")
        if not reached:
            return MutantResult(mutant, "not reached", reason=reason)
        chosen = self._tests if EVERY_TEST in reached else reached
        quickest = sorted(chosen, key=lambda test: (test not in reached, self._tests[test][1]))
        usual = self._start_up + sum(self._tests[test][1] for test in quickest)
        task = Task(mutant, {test: self._tests[test][0] for test in quickest})
        result = self._runner.run(task, seconds or 10 + _SLOWDOWN * usual)
        if result.timed_out:
            return MutantResult(mutant, "timed out", reason=reason)
        if result.exit is None or result.failed is not None:
            if result.failed not in self._tests:  # no one test can be checked later
                self._control(set(quickest))
            return MutantResult(mutant, "killed", result.failed or "a crash", reason)
        if result.exit != 0:
            raise Error(f'pytest could not try "{mutant.name}". It said:\n{result.output}')
        return MutantResult(mutant, "survived", reason=reason)
