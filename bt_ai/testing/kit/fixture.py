"""The `bt` fixture."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

from bt_ai.authoring.case_files import find_near
from bt_ai.errors import UsageError
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.runtime.brain import Tree, load, load_options, loads
from bt_ai.runtime.positions import Locate
from bt_ai.testing.kit.check_reader import set_keys
from bt_ai.testing.kit.harness import Harness
from bt_ai.testing.kit.solo import Solo
from bt_ai.testing.kit.stage import Stage
from bt_ai.testing.kit.stage_source import StageSource, is_text
from bt_ai.testing.kit.staged_group import StagedGroup


def _check_rate(rate: float) -> None:
    if not rate > 0:
        raise UsageError(f"'rate' is ticks a second, and cannot be {rate}")


class Kit:
    """The object that the `bt` fixture gives a test, to load trees and simulations.

    Paths are taken from the test's folder.
    """

    def __init__(
        self, folder: Path, seed: int, engine: str, register: Callable[[Harness], None]
    ) -> None:
        self.seed = seed
        self._folder, self._engine, self._register = folder, engine, register

    def tree(
        self,
        source: str | Path,
        agent: Any = None,
        *,
        stubs: Mapping[str, Any] | None = None,
        leaves: Iterable[Any] = (),
        params: Mapping[str, Any] | None = None,
        blackboard: Mapping[str, Any] | None = None,
        shared: MutableMapping[str, Any] | None = None,
        rate: float = 60,
        seed: int | None = None,
    ) -> Solo:
        """An agent file, or its text, running on any object with no world."""
        own = load_options(leaves, True).leaves
        _check_rate(rate)

        def read(harness: Harness) -> Tree:
            return self._read(source, harness.stubs.offered(own))

        seed = self.seed if seed is None else seed
        shared = {} if shared is None else shared
        solo = Solo(read, stubs or {}, rate, agent, seed, params or {}, shared)
        set_keys(solo.blackboard, blackboard or {}, solo._own.spec.name)
        self._register(solo._harness)
        return solo

    def group(
        self,
        *,
        stubs: Mapping[str, Any] | None = None,
        leaves: Iterable[Any] = (),
        shared: MutableMapping[str, Any] | None = None,
        position: Locate | None = None,
        rate: float = 60,
        seed: int | None = None,
    ) -> StagedGroup:
        """An empty Group, whose `add` takes an agent file, or its text, and any object."""
        own = load_options(leaves, True).leaves
        _check_rate(rate)

        def read(source: str | Path, harness: Harness) -> Tree:
            return self._read(source, harness.stubs.offered(own))

        seed = self.seed if seed is None else seed
        group = StagedGroup(read, stubs or {}, rate, seed, shared, position)
        self._register(group._harness)
        return group

    def _read(self, source: str | Path, leaves: Iterable[Any]) -> Tree:
        if is_text(source):
            text, name = textwrap.dedent(str(source)), str(self._folder / "<tree>")
            return loads(text, leaves=leaves, name=name)
        return load(find_near(source, self._folder), leaves=leaves)

    def stage(
        self,
        *sources: str | Path,
        empty: bool = False,
        set: Mapping[str, Any] | None = None,
        stubs: Mapping[str, Any] | None = None,
        leaves: Iterable[Any] = (),
        kinds: Sequence[str] = (),
        walls: Sequence[Sequence[float]] | None = None,
        seed: int | None = None,
        engine: str | None = None,
    ) -> Stage:
        """A scenario, by name, path or text; or an open world for some agent files.

        With `empty`, a scenario keeps its world and rules, but has nobody in it and no `end`.
        """
        own = load_options(leaves, True).leaves
        stage_source = StageSource(sources, self._folder, empty, dict(set or {}), kinds, walls)

        def read(harness: Harness) -> ScenarioSpec:
            return stage_source.read(load_options(harness.stubs.offered(own), True))

        seed = self.seed if seed is None else seed
        stage = Stage(read, stubs or {}, seed, engine or self._engine, empty)
        self._register(stage._harness)
        return stage
