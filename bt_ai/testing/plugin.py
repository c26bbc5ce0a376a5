"""The pytest plugin. Every pytest run loads it, so all else is imported only when it is used."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from bt_ai.files import YAML_SUFFIXES
from bt_ai.testing.stash import HARNESSES, UNDER_MUTATION

if TYPE_CHECKING:
    from bt_ai.testing.kit.fixture import Kit


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bt-ai", "behaviour trees")
    group.addoption(
        "--bt-engine",
        choices=["py_trees", "crowd"],
        default="py_trees",
        help="The engine that runs stages.",
    )
    group.addoption(
        "--bt-cov",
        action="store_true",
        help="Report the nodes never ticked and the guards never seen both ways.",
    )
    group.addoption(
        "--bt-cov-source",
        action="append",
        default=[],
        metavar="PATH",
        help="Cover this YAML file or folder, which may be a bundled one, not the whole project.",
    )
    group.addoption(
        "--bt-cov-fail-under", type=float, metavar="PERCENT", help="Fail if less is covered."
    )
    group.addoption("--bt-update-golden", action="store_true", help="Write golden traces afresh.")
    group.addoption("--bt-cov-lcov", metavar="FILE", help="Write tree coverage as LCOV.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "seeds(seeds): run a bt-ai test once for each of a number or a list of seeds"
    )
    option = config.option
    wanted = option.bt_cov or option.bt_cov_source or option.bt_cov_lcov or option.bt_cov_fail_under
    if wanted and UNDER_MUTATION not in config.stash and not option.collectonly:
        from bt_ai.errors import Error
        from bt_ai.testing.coverage.report import Coverage

        try:
            config.pluginmanager.register(Coverage(config))
        except Error as error:
            raise pytest.UsageError(f"--bt-cov-source: {error}") from None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.startswith("test_") or file_path.suffix not in YAML_SUFFIXES:
        return None
    from bt_ai.authoring.case_files import is_test_file

    # Other tools keep test_*.yaml files too, in projects that merely have bt-ai installed.
    if not is_test_file(file_path):
        return None
    from bt_ai.testing.yaml_cases.collecting import CaseFile

    return CaseFile.from_parent(parent, path=file_path)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    mark = metafunc.definition.get_closest_marker("seeds")
    if mark is not None and "bt_seed" in metafunc.fixturenames:
        given = mark.args[0] if len(mark.args) == 1 else None
        seeds = list(range(given) if isinstance(given, int) else given or ())
        if not seeds or not all(isinstance(seed, int) for seed in seeds):
            problem = "write seeds(20) for twenty seeds, or seeds([3, 7]) for just those"
            pytest.fail(f"{metafunc.definition.name}: {problem}", pytrace=False)
        metafunc.parametrize("bt_seed", seeds, ids=[f"seed={seed}" for seed in seeds])


@pytest.fixture
def bt_seed() -> int:
    """The seed of this test's trees and stages: 0, or each of those in its `seeds` mark."""
    return 0


@pytest.fixture
def bt(request: pytest.FixtureRequest, bt_seed: int) -> Kit:
    """Loads a behaviour tree with `bt.tree(...)`, or stages a world with `bt.stage(...)`."""
    from bt_ai.testing.kit.artifacts import registrar
    from bt_ai.testing.kit.fixture import Kit

    return Kit(
        request.path.parent, bt_seed, request.config.option.bt_engine, registrar(request.node)
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    yield
    for harness in item.stash.get(HARNESSES, ()):
        for invariant in harness.invariants:
            invariant.finish()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    is_explained = item.stash.get(HARNESSES, None) and UNDER_MUTATION not in item.config.stash
    if is_explained and report.failed and call.excinfo is not None:
        from bt_ai.testing.kit.artifacts import explanation

        try:
            text = explanation(item, call.excinfo.value)
        except Exception as error:  # the test's own failure matters more
            text = f"The trees cannot be shown: {error!r}"
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("behaviour", text)
        else:
            report.longrepr = f"{report.longrepr}\n\n{text}"
    if call.when == "teardown" and HARNESSES in item.stash:
        item.stash[HARNESSES].clear()
    return report
