"""`--bt-cov`: by YAML line, the nodes never ticked and the guards never seen both ways."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

from bt_ai import instruments
from bt_ai.authoring.file_kinds import top_level
from bt_ai.errors import UsageError
from bt_ai.files import shown
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import LoadError
from bt_ai.outputs import LCOV, writing
from bt_ai.plain import printable
from bt_ai.testing.coverage.observer import AgentCoverage, CoverageObserver
from bt_ai.testing.coverage.sources import Sources

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter


class CoveragePoint(NamedTuple):
    """A node to be ticked, or one way for a guard to go."""

    file: str
    line: int
    column: int
    guard: str
    way: str
    name: str


class Coverage:
    """The pytest plugin that reports coverage. Under xdist, workers hand theirs to the first."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self._observer = config, CoverageObserver()
        self._sources = Sources(config.option.bt_cov_source, config.rootpath)
        self._points: dict[CoveragePoint, bool] = {}
        self._trouble = ""
        token = instruments.current.set(instruments.Instruments(observe=self._observer.observe))
        config.add_cleanup(lambda: instruments.current.reset(token))

    def pytest_runtest_logfinish(self) -> None:
        for covered in self._observer.take():
            self._merge(_points_of(covered))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        rows = getattr(node, "workeroutput", {}).get("bt_cov", ())
        self._merge((CoveragePoint(*row), is_met) for row, is_met in rows)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.pytest_runtest_logfinish()
        option = self._config.option
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["bt_cov"] = [(tuple(g), x) for g, x in self._points.items()]
            return
        self._add_untested_files()
        self._points = {g: x for g, x in sorted(self._points.items()) if g.file in self._sources}
        least = option.bt_cov_fail_under
        if least and _percent(self._points) < least:
            self._trouble = f"Tree coverage is {_percent(self._points):g}%, below {least:g}%."
        if option.bt_cov_lcov:
            try:
                self._write_lcov(self._config.invocation_params.dir / option.bt_cov_lcov)
            except OSError as error:
                self._trouble = f"Cannot write {option.bt_cov_lcov}: {error.strerror}."
            except UsageError as error:
                self._trouble = str(error)
        if self._trouble and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        terminalreporter.section("tree coverage")
        for line in self._summary():
            terminalreporter.line(printable(line))
        if self._trouble:
            terminalreporter.line(self._trouble, red=True, bold=True)

    def _merge(self, points: Iterable[tuple[CoveragePoint, bool]]) -> None:
        for point, is_met in points:
            self._points[point] = is_met or self._points.get(point, False)

    def _add_untested_files(self) -> None:
        seen = {point.file for point in self._points}
        for path in self._sources.files():
            if str(path) not in seen and {"agent", "tree"} <= top_level(path).keys():
                try:
                    self._merge(_points_of(AgentCoverage(load_agent(path, LoadOptions()))))
                except LoadError:  # its leaves may come from the game, so its nodes are unknown
                    self._points[CoveragePoint(str(path), 1, 1, "", "", "the whole tree")] = False

    def _by_file(self) -> dict[str, dict[CoveragePoint, bool]]:
        files: dict[str, dict[CoveragePoint, bool]] = {}
        for point, is_met in self._points.items():
            files.setdefault(point.file, {})[point] = is_met
        return files

    def _summary(self) -> list[str]:
        if not self._points:
            return ["This project has no agent files. Name others with --bt-cov-source."]
        start = self._config.invocation_params.dir
        parts = {shown(file, start): points for file, points in self._by_file().items()}
        width = max(5, *map(len, parts))
        lines = [f"{'File':<{width}}  {'Nodes':>9}  {'Guard ways':>10}  {'Cover':>6}"]
        for name, points in [*parts.items(), ("Total", self._points)]:
            nodes, ways = (
                [x for g, x in points.items() if bool(g.way) is w] for w in (False, True)
            )
            ticked, gone = f"{sum(nodes)}/{len(nodes)}", f"{sum(ways)}/{len(ways)}"
            lines.append(f"{name:<{width}}  {ticked:>9}  {gone:>10}  {_percent(points):>5g}%")
        for name, points in parts.items():
            missed: dict[CoveragePoint, list[str]] = {}
            for point in (point for point, is_met in points.items() if not is_met):
                missed.setdefault(point._replace(way=""), []).append(point.way)
            lines += [
                f"{name}:{point.line}: {_lack(point, ways)}" for point, ways in missed.items()
            ]
        return lines

    def _write_lcov(self, path: Path) -> None:
        records = [_lcov(shown(f, self._config.rootpath), g) for f, g in self._by_file().items()]
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing(path, LCOV) as file:
            file.write("".join(records).encode("utf-8"))


def _points_of(covered: AgentCoverage) -> Iterable[tuple[CoveragePoint, bool]]:
    for node in covered.spec.live_nodes:
        if at := covered.place(node.at):
            yield CoveragePoint(*at, "", "", node.name), node.index not in covered.unticked
    for condition, unseen in covered.conditions:
        if at := covered.place(condition.expr.at) or covered.place(condition.near):
            for way, word in condition.ways.items():
                yield CoveragePoint(*at, condition.label, word, ""), way not in unseen


def _percent(points: dict[CoveragePoint, bool]) -> float:
    """The share that is covered, rounded down so that 100 means all."""
    return math.floor(1000 * sum(points.values()) / len(points)) / 10 if points else 0


def _lack(point: CoveragePoint, ways: list[str]) -> str:
    if not point.guard:
        return f"{point.name} was never ticked"
    return f"{point.guard} was never {ways[0] if len(ways) == 1 else 'tested'}"


def _lcov(file: str, points: dict[CoveragePoint, bool]) -> str:
    lines: dict[int, bool] = {}
    guards: dict[CoveragePoint, list[bool]] = {}
    for point, is_met in points.items():
        if point.way:
            guards.setdefault(point._replace(way=""), []).append(is_met)
        else:
            lines[point.line] = is_met and lines.get(point.line, True)
    branches = []
    for block, (guard, ways) in enumerate(guards.items()):
        # lcov 2 refuses a line that has no hits, yet a branch that was evaluated.
        lines[guard.line] = any(ways) or lines.get(guard.line, False)
        taken = [str(int(way)) if any(ways) else "-" for way in ways]
        branches += [f"BRDA:{guard.line},{block},{n},{count}" for n, count in enumerate(taken)]
    record = ["TN:", f"SF:{file}", *branches, f"BRF:{len(branches)}"]
    record += [f"BRH:{sum(map(sum, guards.values()))}"]
    record += [f"DA:{line},{int(is_met)}" for line, is_met in sorted(lines.items())]
    record += [f"LF:{len(lines)}", f"LH:{sum(lines.values())}", "end_of_record", ""]
    return "\n".join(record)
