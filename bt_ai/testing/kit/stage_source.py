"""Builds the scenario for `bt.stage` from what a test names: a scenario, or some agent files."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bt_ai.authoring.case_files import find_near
from bt_ai.errors import UsageError
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import Report
from bt_ai.language.scenario.reader import load_scenario, load_scenario_text
from bt_ai.language.scenario.references import kinds_named
from bt_ai.language.scenario.spec import OBSTACLE, ScenarioSpec
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.values import by_key


def is_text(source: str | Path) -> bool:
    return isinstance(source, str) and "\n" in source


@dataclass(frozen=True)
class StageSource:
    """The files and changes from which the scenario of a simulation under test is loaded."""

    sources: Sequence[str | Path]
    """One scenario, or some agent files."""
    folder: Path
    empty: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    kinds: Sequence[str] = ()
    walls: Sequence[Sequence[float]] | None = None

    def read(self, options: LoadOptions) -> ScenarioSpec:
        spec = self._load(options)
        if self.walls is not None:
            if any(len(wall) != 4 for wall in self.walls):
                raise UsageError("each of 'walls' must be (x1, y1, x2, y2)")
            spec = dataclasses.replace(spec, walls=tuple(tuple(map(float, w)) for w in self.walls))
        if self.empty:
            # Most endings, such as 'no sheep left', would come at once on an empty stage.
            kept = tuple(spawn for spawn in spec.spawns if spawn.archetype == OBSTACLE)
            spec = dataclasses.replace(spec, spawns=kept, end_after=None, end_when=None)
        return spec

    def _load(self, options: LoadOptions) -> ScenarioSpec:
        if not self.sources:
            raise UsageError("a stage needs a scenario, or some agent files")
        first, name = self.sources[0], str(self.folder / "<stage>")
        is_scenario = is_text(first) or not _is_agent(find_near(first, self.folder))
        if is_scenario and (len(self.sources) > 1 or self.kinds):
            raise UsageError("a stage takes either one scenario, or agent files and kinds")
        if is_text(first):
            return load_scenario_text(str(first), name, options, self.settings)
        if is_scenario:
            return load_scenario(find_near(first, self.folder), options, self.settings)
        paths = [find_near(source, self.folder).absolute() for source in self.sources]
        agents = [load_agent(path, options) for path in paths]
        known = {each for agent in agents for each in (agent.name, agent.kind)} | {OBSTACLE}
        known |= {
            kind for agent in agents for pack in agent.packs for kind in (*pack.kinds, *pack.groups)
        }
        named = [kind for agent in agents for kind, _ in kinds_named(agent, agent.params, known)]
        items = [{"agent": str(path), "count": 0} for path in paths]
        items += [
            {"kind": kind, "count": 0}
            for kind in dict.fromkeys([*self.kinds, *named])
            if kind not in known
        ]
        document = {"scenario": "stage", "world": {"edges": "open"}, "spawn": items}
        text = json.dumps(document, ensure_ascii=False)
        return load_scenario_text(text, name, options, self.settings)


def _is_agent(path: Path) -> bool:
    return path.is_file() and "agent" in by_key(read_file(path, Report()))
