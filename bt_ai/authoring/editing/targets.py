"""What the editor runs for a file that it is asked to open, and the text of new files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.source_file import SourceFile
from bt_ai.authoring.editing.stand_ins import load_with_stand_ins
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.file_kinds import kind_of
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import LoadError
from bt_ai.language.scenario.reader import load_scenario, load_scenario_text
from bt_ai.language.scenario.references import kinds_named
from bt_ai.language.scenario.spec import ScenarioSpec

SUFFIXES = (".yaml", ".yml")
EMPTY_WORLD = "(empty world)"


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
        """`is_trial`: the text is an edit that has not been written yet."""
        if not self.is_agent:
            return load_scenario(self.name, self.options, self.settings)
        file = Path(self.name)
        known = self.stand_ins if is_trial else None
        agent, options, self.stand_ins = load_with_stand_ins(file, self.options, known)
        name, kinds = str(file.with_name(EMPTY_WORLD)), set[str]()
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


def target_for(file: Path, options: LoadOptions, settings: Mapping[str, object]) -> EditedScene:
    """An agent runs in a scenario beside it that uses it, if one does and loads."""
    kind = kind_of(file)
    if kind == "scenario":
        return EditedScene(str(file), options, settings)
    if kind not in ("agent", "subtrees"):
        raise EditRefused(f"{file} is not an agent, a scenario or a file of subtrees")
    beside = [path for path in sorted(file.parent.iterdir()) if path.suffix.lower() in SUFFIXES]
    users = [file]
    for used in users:  # by their text first, so that no other scenario's Python is run
        users += [path for path in beside if path not in users and _mentions(path, used)]
    kinds = {path: kind_of(path) for path in users}
    targets = [
        EditedScene(str(path), options, settings) for path in users if kinds[path] == "scenario"
    ]
    alone = [
        EditedScene(str(p), options, settings, is_agent=True) for p in users if kinds[p] == "agent"
    ]
    for target in [*targets, *(alone if kind == "subtrees" else ())]:
        try:
            if any(Path(source).resolve() == file.resolve() for source in target.load().sources):
                return target
        except LoadError:
            continue  # the file is still worth editing, and its own faults show when it is alone
    if not alone:
        raise EditRefused(f"no agent beside {file} uses its subtrees. Edit an agent that does.")
    return alone[0]


def _mentions(path: Path, other: Path) -> bool:
    return path.is_file() and other.name in SourceFile(str(path)).text


def is_blank(file: Path) -> bool:
    return file.is_file() and not file.stat().st_size


def start_file(
    file: Path, *, is_scenario: bool | None = None, spawning: Path | None = None
) -> None:
    """Writes the least agent, or scenario if the name has that word. It replaces no text."""
    if file.suffix.lower() not in SUFFIXES:
        raise EditRefused(f"'{file}' does not exist, and the name of a new file must end in .yaml")
    stem = re.sub(r"(?i)[._-]scenario$", "", file.stem)
    name = fragments.from_text(re.sub(r"\W+|^(?=\d)", "_", stem)).text
    if is_scenario or (is_scenario is None and "scenario" in file.stem.lower()):
        text = f"scenario: {name}\nworld: {{size: [800, 600], edges: bounce}}\n"
        if spawning:
            item = fragments.from_value({"agent": spawning.name, "at": [400, 300]})
            text += f"spawn:\n  - {item.text}\n"
    else:
        text = f"agent: {name}\nbody: {{radius: 10}}\n\ntree:\n  selector:\n    - idle\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("w" if is_blank(file) else "x", encoding="utf-8") as new:
            new.write(text)
    except FileExistsError:
        raise EditRefused(f"{file} exists already. Choose another name.") from None
