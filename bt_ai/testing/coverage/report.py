"""`--bt-cov`: by YAML line, the nodes never ticked and the guards never seen both ways."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from bt_ai import instruments
from bt_ai.errors import UsageError
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import LoadError, Report
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.values import YamlMap
from bt_ai.outputs import LCOV, writing
from bt_ai.plain import printable
from bt_ai.testing.coverage.reach import Reach, Watcher, guards_of
from bt_ai.testing.coverage.sources import Sources, shown


class Goal(NamedTuple):
    """A node to be ticked, or one way for a guard to go."""

    file: str
    line: int
    column: int
    guard: str
    way: str
    name: str


class Coverage:
    """A pytest plugin. Under xdist each worker hands what it saw to the controller."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self._watcher = config, Watcher()
        self._sources = Sources(config.option.bt_cov_source, config.rootpath)
        self._goals: dict[Goal, bool] = {}
        self._trouble = ""
        token = instruments.current.set(instruments.Instruments(observe=self._watcher.observe))
        config.add_cleanup(lambda: instruments.current.reset(token))

    def pytest_runtest_logfinish(self) -> None:
        for reach in self._watcher.take():
            self._merge(_goals_of(reach))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        rows = getattr(node, "workeroutput", {}).get("bt_cov", ())
        self._merge((Goal(*row), is_met) for row, is_met in rows)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.pytest_runtest_logfinish()
        option = self._config.option
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["bt_cov"] = [(tuple(g), x) for g, x in self._goals.items()]
            return
        self._add_untested_files()
        self._goals = {g: x for g, x in sorted(self._goals.items()) if g.file in self._sources}
        least = option.bt_cov_fail_under
        if least and _percent(self._goals) < least:
            self._trouble = f"Tree coverage is {_percent(self._goals):g}%, below {least:g}%."
        if option.bt_cov_lcov:
            try:
                self._write_lcov(self._config.invocation_params.dir / option.bt_cov_lcov)
            except OSError as error:
                self._trouble = f"Cannot write {option.bt_cov_lcov}: {error.strerror}."
            except UsageError as error:
                self._trouble = str(error)
        if self._trouble and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("tree coverage")
        for line in self._summary():
            terminalreporter.line(printable(line))
        if self._trouble:
            terminalreporter.line(self._trouble, red=True, bold=True)

    def _merge(self, goals: Iterable[tuple[Goal, bool]]) -> None:
        for goal, is_met in goals:
            self._goals[goal] = is_met or self._goals.get(goal, False)

    def _add_untested_files(self) -> None:
        seen = {goal.file for goal in self._goals}
        for path in self._sources.files():
            if str(path) not in seen and _has_a_tree(path):
                try:
                    self._merge(_goals_of(Reach(load_agent(path, LoadOptions()))))
                except LoadError:  # its leaves may come from the game, so its nodes are unknown
                    self._goals[Goal(str(path), 1, 1, "", "", "the whole tree")] = False

    def _by_file(self) -> dict[str, dict[Goal, bool]]:
        files: dict[str, dict[Goal, bool]] = {}
        for goal, is_met in self._goals.items():
            files.setdefault(goal.file, {})[goal] = is_met
        return files

    def _summary(self) -> list[str]:
        if not self._goals:
            return ["This project has no agent files. Name others with --bt-cov-source."]
        start = self._config.invocation_params.dir
        parts = {shown(file, start): goals for file, goals in self._by_file().items()}
        width = max(5, *map(len, parts))
        lines = [f"{'File':<{width}}  {'Nodes':>9}  {'Guard ways':>10}  {'Cover':>6}"]
        for name, goals in [*parts.items(), ("Total", self._goals)]:
            nodes, ways = ([x for g, x in goals.items() if bool(g.way) is w] for w in (False, True))
            ticked, gone = f"{sum(nodes)}/{len(nodes)}", f"{sum(ways)}/{len(ways)}"
            lines.append(f"{name:<{width}}  {ticked:>9}  {gone:>10}  {_percent(goals):>5g}%")
        for name, goals in parts.items():
            missed: dict[Goal, list[str]] = {}
            for goal in (goal for goal, is_met in goals.items() if not is_met):
                missed.setdefault(goal._replace(way=""), []).append(goal.way)
            lines += [f"{name}:{goal.line}: {_lack(goal, ways)}" for goal, ways in missed.items()]
        return lines

    def _write_lcov(self, path: Path) -> None:
        records = [_lcov(shown(f, self._config.rootpath), g) for f, g in self._by_file().items()]
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing(path, LCOV) as file:
            file.write("".join(records).encode("utf-8"))


def _goals_of(reach: Reach) -> Iterable[tuple[Goal, bool]]:
    for node in reach.spec.nodes:
        if (at := reach.place(node.at)) is None:
            continue
        yield Goal(*at, "", "", node.name), node.index not in reach.unticked
        for word, test in guards_of(node):
            _, unseen = reach.unseen.get((node.index, word), (test, set()))
            place = reach.place(test.at) or at
            for way in (True, False):
                yield Goal(*place, word, str(way).lower(), node.name), way not in unseen


def _has_a_tree(path: Path) -> bool:
    try:
        document = read_file(path, Report())
    except LoadError:
        return False
    return isinstance(document, YamlMap) and {"agent", "tree"} <= {
        k.text.lower() for k, _ in document
    }


def _percent(goals: dict[Goal, bool]) -> float:
    """Rounded down, so that 100 means all."""
    return math.floor(1000 * sum(goals.values()) / len(goals)) / 10 if goals else 0


def _lack(goal: Goal, ways: list[str]) -> str:
    if not goal.guard:
        return f"{goal.name} was never ticked"
    what = goal.name if goal.guard == "check" else f"'{goal.guard}' of {goal.name}"
    return f"{what} was never {ways[0] if len(ways) == 1 else 'tested'}"


def _lcov(file: str, goals: dict[Goal, bool]) -> str:
    lines: dict[int, bool] = {}
    guards: dict[Goal, list[bool]] = {}
    for goal, is_met in goals.items():
        if goal.way:
            guards.setdefault(goal._replace(way=""), []).append(is_met)
        else:
            lines[goal.line] = is_met and lines.get(goal.line, True)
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
