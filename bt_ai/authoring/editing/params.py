"""Saving the params that were tuned live into the files, each where it will take effect."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.source_file import SourceFile
from bt_ai.authoring.editing.syntax import EditRefused, Route
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language import catalogue
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.scenario.spec import ScenarioSpec

Params = Mapping[str, Mapping[str, object]]


def with_params(
    spec: ScenarioSpec, tuned: Params, document: Callable[[str], YamlText], only: str = ""
) -> tuple[dict[str, str], list[str]]:
    """The new text of each file that changes, and the changes in words."""
    documents: dict[str, YamlText] = {}
    written = []
    for archetype, name, file, holder in _changes(spec, tuned, only):
        old, route = documents.get(file) or document(file), (*holder, "params", name)
        was = old.get(route)
        try:
            new = fragments.from_value(
                tuned[archetype][name], was.text if was and not was.style else ""
            )
        except TypeError as error:
            raise EditRefused(f"cannot save '{name}': {error}") from None
        documents[file] = old.put(route, new, before="tree")
        written.append(f"{archetype}.{name} in {Path(file).name}")
    return {file: new.text for file, new in documents.items()}, list(dict.fromkeys(written))


def save_params(spec: ScenarioSpec, tuned: Params, only: str = "") -> list[str]:
    """Returns what was written. If any file is refused, none is changed."""
    files: dict[str, SourceFile] = {}

    def document(file: str) -> YamlText:
        files[file] = SourceFile(file, spec.sources[file])
        return YamlText(files[file].text, file)

    texts, written = with_params(spec, tuned, document, only)
    for file, data in {file: files[file].encoded(text) for file, text in texts.items()}.items():
        files[file].write(data)
    return written


def _changes(spec: ScenarioSpec, tuned: Params, only: str) -> Iterator[tuple[str, str, str, Route]]:
    agents = {
        name: archetype.agent for name, archetype in spec.archetypes.items() if archetype.agent
    }
    saved: dict[tuple[str, str], object] = {}
    # Bases first, so that a variant is given a line only if it would not inherit its value.
    for archetype in sorted(agents, key=lambda archetype: len(_files_of(agents[archetype]))):
        agent, loaded = agents[archetype], spec.archetypes[archetype].params
        for name, value in tuned.get(archetype, {}).items():
            if name not in loaded:
                continue
            is_tuned = value != loaded[name] and only in ("", archetype, agent.kind)
            if routes := list(_in_scenario(spec, agent, name)):
                yield from ((archetype, name, spec.at.file, route) for route in routes if is_tuned)
                continue
            home = (agent.declared[f"params.{name}"].file, name)
            if value != saved[home] if home in saved else is_tuned:
                saved[agent.at.file, name] = value
                yield archetype, name, agent.at.file, ()


def _files_of(agent: AgentSpec) -> set[str]:
    return {agent.at.file, *(place.file for place in agent.declared.values())}


def _in_scenario(spec: ScenarioSpec, agent: AgentSpec, name: str) -> Iterator[Route]:
    """The spawn items that give this agent's param a value of their own."""
    document = YamlText(spec.sources[spec.at.file], spec.at.file)
    for route in document.items(("spawn",)):
        file = document.get((*route, "agent"))
        if file and document.get((*route, "params", name)):
            path = catalogue.locate(file.text.strip(), Path(spec.at.file).parent)
            if str(path) == agent.at.file:
                yield route
