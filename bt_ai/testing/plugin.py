"""The pytest plugin. Every pytest run loads it, so all else is imported only when it is used."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from bt_ai.testing.kit import Kit
    from bt_ai.testing.subjects import Play

PLAYS: pytest.StashKey[list[Play]] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bt-ai", "behaviour trees")
    group.addoption(
        "--bt-engine",
        choices=["py_trees", "crowd"],
        default="py_trees",
        help="The engine that runs stages.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "seeds(seeds): run a bt-ai test once for each of a number or a list of seeds"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    mark = metafunc.definition.get_closest_marker("seeds")
    if mark is not None and "bt_seed" in metafunc.fixturenames:
        (given,) = mark.args
        seeds = range(given) if isinstance(given, int) else list(given)
        metafunc.parametrize("bt_seed", seeds, ids=[f"seed={seed}" for seed in seeds])


@pytest.fixture
def bt_seed() -> int:
    """The seed of this test's trees and stages: 0, or each of those in its `seeds` mark."""
    return 0


@pytest.fixture
def bt(request: pytest.FixtureRequest, bt_seed: int) -> Kit:
    """Loads a behaviour tree with `bt.tree(...)`, or stages a world with `bt.stage(...)`."""
    from bt_ai.testing.kit import Kit

    plays = request.node.stash.setdefault(PLAYS, [])
    return Kit(request.path.parent, bt_seed, request.config.getoption("bt_engine"), plays.append)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    yield
    for play in item.stash.get(PLAYS, ()):
        from bt_ai.testing.assertions import require_checked

        for invariant in play.invariants:
            require_checked(invariant)
