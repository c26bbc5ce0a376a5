"""Saving the params that were tuned live into the files, each where it will take effect."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bt_ai.language import catalogue
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Report
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.reader import read_text
from bt_ai.language.yaml.values import Scalar, YamlMap, as_items
from bt_ai.session.sources import Route, SourceFile

Params = Mapping[str, Mapping[str, Any]]


def save_params(spec: ScenarioSpec, tuned: Params, only: str = "") -> list[str]:
    """Returns what was written. If any file is refused, none is changed."""
    files: dict[str, SourceFile] = {}
    written = []
    for archetype, name, file, route in _changes(spec, tuned, only):
        if file not in files:
            files[file] = SourceFile(file, spec.sources[file])
        files[file].set_param(route, name, tuned[archetype][name])
        written.append(f"{archetype}.{name} in {Path(file).name}")
    for source in files.values():
        source.encoded()
    for source in files.values():
        source.write()
    return list(dict.fromkeys(written))


def _changes(spec: ScenarioSpec, tuned: Params, only: str) -> Iterator[tuple[str, str, str, Route]]:
    agents = {
        name: archetype.agent for name, archetype in spec.archetypes.items() if archetype.agent
    }
    saved: dict[tuple[str, str], Any] = {}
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
    document = read_text(spec.sources[spec.at.file], spec.at.file, Report())
    for place, item in enumerate(as_items(_fields(document).get("spawn"))):
        file, params = _fields(item).get("agent"), _fields(item).get("params")
        if isinstance(file, Scalar) and isinstance(params, YamlMap):
            path = catalogue.locate(file.text.strip(), Path(spec.at.file).parent)
            if str(path) == agent.at.file and any(key.text == name for key, _ in params):
                yield ("spawn", place)


def _fields(value: Any) -> dict[str, Any]:
    return {key.text.lower(): item for key, item in value} if isinstance(value, YamlMap) else {}
