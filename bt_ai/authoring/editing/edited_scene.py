"""What the editor runs for a file that it is asked to open: a scenario, or an agent alone."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.source_file import SourceFile
from bt_ai.authoring.editing.stand_ins import load_with_stand_ins
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.file_kinds import kind_of
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import LoadError
from bt_ai.language.scenario.reader import load_scenario, load_scenario_text
from bt_ai.language.scenario.references import kinds_named
from bt_ai.language.scenario.spec import ScenarioSpec

_EMPTY_WORLD, _NOT_LOADED = "(empty world)", "(not loaded)"


class EditedScene:
    """What the editor runs: a scenario, or an agent in an empty world.

    A scenario is given by its path or a bundled name.
    """

    def __init__(
        self,
        name: str,
        options: LoadOptions | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        is_agent: bool = False,
    ) -> None:
        self.name, self.is_agent = name, is_agent
        self.options, self.settings = options or LoadOptions(), dict(settings or {})
        self.stand_ins: list[str] = []

    def load(self, *, is_trial: bool = False) -> ScenarioSpec:
        """Raises LoadError. `is_trial` says that the text is an edit which is not yet saved."""
        if not self.is_agent:
            return load_scenario(self.name, self.options, self.settings)
        file = Path(self.name)
        known = self.stand_ins if is_trial else None
        agent, options, self.stand_ins = load_with_stand_ins(file, self.options, known)
        name, kinds = str(file.with_name(_EMPTY_WORLD)), set[str]()
        named = {at: kind for kind, at in kinds_named(agent, agent.params, ())}
        while True:
            text = fragments.from_value(_empty_world(agent, file, kinds)).text
            try:
                return load_scenario_text(text, name, options, self.settings)
            except LoadError as error:
                # Only a kind that is missed is declared, since a `spawn` node may bring its own.
                missed = {named[fault.at] for fault in error.diagnostics if fault.at in named}
                if missed <= kinds:
                    raise
                kinds |= missed


def placeholder(file: str) -> ScenarioSpec:
    """A world with nobody in it, which the window shows until its files first load."""
    text = fragments.from_value({"scenario": Path(file).name.partition(".")[0] or "game"}).text
    return load_scenario_text(text, _NOT_LOADED, LoadOptions(), {})


def is_placeholder(spec: ScenarioSpec) -> bool:
    return spec.at.file == _NOT_LOADED


def _empty_world(agent: AgentSpec, file: Path, kinds: set[str]) -> dict[str, object]:
    """A scenario with one of the agent, which declares all that the agent leaves to its game."""

    def mentioned(section: str) -> set[str]:
        pattern = re.compile(rf"\b{section}\.([^\W\d]\w*)")
        return {name for text in agent.sources.values() for name in pattern.findall(text)}

    return {
        "scenario": agent.name,
        "shared": dict.fromkeys(sorted(mentioned("shared") - agent.shared.keys()), 0),
        "places": dict.fromkeys(sorted(mentioned("places")), (700, 400)),
        "paths": dict.fromkeys(sorted(mentioned("paths")), ((300, 200), (700, 200))),
        "spawn": [
            {"agent": file.name, "at": (500, 400)},
            *({"kind": k, "count": 0} for k in sorted(kinds)),
        ],
    }


def scene_for(file: Path, options: LoadOptions, settings: Mapping[str, object]) -> EditedScene:
    """What to run for a file. An agent runs in a scenario beside it that uses it, or else alone."""
    kind = kind_of(file)
    if kind == "scenario":
        return EditedScene(str(file), options, settings)
    if kind not in ("agent", "subtrees"):
        raise EditRefused(f"{file} is not an agent, a scenario or a file of subtrees")
    beside = [
        path for path in sorted(file.parent.iterdir()) if path.suffix.lower() in YAML_SUFFIXES
    ]
    users = [file]
    for used in users:  # by their text first, so that no other scenario's Python is run
        users += [path for path in beside if path not in users and _mentions(path, used)]
    kinds = {path: kind_of(path) for path in users}
    scenes = [
        EditedScene(str(path), options, settings) for path in users if kinds[path] == "scenario"
    ]
    alone = [
        EditedScene(str(p), options, settings, is_agent=True) for p in users if kinds[p] == "agent"
    ]
    for scene in [*scenes, *(alone if kind == "subtrees" else ())]:
        try:
            if any(Path(source).resolve() == file.resolve() for source in scene.load().sources):
                return scene
        except LoadError:
            continue  # the file is still worth editing, and its own faults show when it is alone
    if scenes and alone and not _loads(alone[0]):
        return scenes[0]  # it must be mended first, and should then run in its own game
    if not alone:
        raise EditRefused(f"no agent beside {file} uses its subtrees. Edit an agent that does.")
    return alone[0]


def _loads(scene: EditedScene) -> bool:
    try:
        scene.load()
    except LoadError:
        return False
    return True


def _mentions(path: Path, other: Path) -> bool:
    return path.is_file() and other.name in SourceFile(str(path)).text
