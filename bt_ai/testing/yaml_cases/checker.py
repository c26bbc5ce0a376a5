"""Checking YAML tests against the files that they name, without running them or needing pytest."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bt_ai.authoring.case_files import find_near
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions, Vocabulary
from bt_ai.language.diagnostics import Diagnostic, Fault, LoadError, Report
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.values import Scalar
from bt_ai.testing.kit.stubs import Stubs
from bt_ai.testing.yaml_cases.case_parts import located, stage_source_of, stubbed_names
from bt_ai.testing.yaml_cases.cases import Case
from bt_ai.testing.yaml_cases.name_checker import NameChecker
from bt_ai.testing.yaml_cases.reader import read_cases


class _NeverCalled:
    """Stands in for a harness while a test's files are only loaded, and no stub runs."""

    tick = 0

    def id_of(self, agent: object) -> int:
        return 0


def check_file(path: Path, options: LoadOptions) -> None:
    """Raises LoadError, with the faults of all its tests."""
    found: dict[Diagnostic, None] = {}
    for case in read_cases(path):
        try:
            check_case(case, options)
        except LoadError as error:
            found |= dict.fromkeys(error.diagnostics)
    if found:
        raise LoadError(found)


def check_case(case: Case, options: LoadOptions) -> tuple[Any, ...]:
    """Raises LoadError. Returns the leaves to run it with, those that are not written aside."""
    report, folder = case.report(), case.path.parent
    vocabulary = Vocabulary(report, LoadOptions(allow_python=options.allow_python), case.at)
    for file in case.leaves:
        vocabulary.use(Scalar(file.at, str(find_near(file.text, folder).absolute())), folder)
    leaves = (*options.leaves, *vocabulary.leaves.values())
    stubs = Stubs(_NeverCalled())

    def load() -> AgentSpec | ScenarioSpec:
        offered = LoadOptions(stubs.offered(leaves), options.allow_python)
        if case.has_world:
            return stage_source_of(case).read(offered)
        return load_agent(find_near(case.sources[0].text, folder), offered)

    with report.recovering(), located(case.sources[0].at):
        for source in case.sources:
            if "." in source.text and not find_near(source.text, folder).is_file():
                raise Fault(source.at, f"there is no file '{source.text}'", "Check the path.")
        try:
            spec = stubs.load_with_unwritten(load, stubbed_names(case), lambda spec: spec)
        except LoadError as error:
            raise _relocated(error, case, report) from None
        NameChecker(case, spec, report).check()
    report.raise_errors()
    return leaves


def _relocated(error: LoadError, case: Case, report: Report) -> LoadError:
    """A fault in a setting is told at its place in the test."""
    places = {f"setting {key.text}": key.at for key in case.settings}
    for each in error.diagnostics:
        if each.at.file in places:
            report.error(places[each.at.file], each.message, each.fix)
    elsewhere = [each for each in error.diagnostics if each.at.file not in places]
    return LoadError([*elsewhere, *report.found("error")])
