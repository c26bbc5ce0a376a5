"""Saving the params that were tuned live into the files, each where it will take effect."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.syntax import EditRefused, Route
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.scenario.spec import ScenarioSpec

Params = Mapping[str, Mapping[str, object]]


def with_params(
    spec: ScenarioSpec, tuned: Params, document: Callable[[str], YamlText]
) -> tuple[dict[str, str], list[str]]:
    """The new text of each file that changes, and the changes in words."""
    documents: dict[str, YamlText] = {}
    written = []
    for archetype, name, file, holder in _changes(spec, tuned):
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


def _changes(spec: ScenarioSpec, tuned: Params) -> Iterator[tuple[str, str, str, Route]]:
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
            is_tuned = value != loaded[name]
            if is_tuned:
                _refuse_if_set_by_level(spec, archetype, name)
            elif any(name in s.level_params for s in spec.spawns if s.archetype == archetype):
                continue
            if routes := list(_in_scenario(spec, archetype, name)):
                yield from ((archetype, name, spec.at.file, route) for route in routes if is_tuned)
                continue
            if (agent.at.file, name) in saved:  # for another spawn item of the same agent
                if is_tuned and value != saved[agent.at.file, name]:
                    raise EditRefused(
                        f"cannot save two values of '{name}' in {Path(agent.at.file).name}. "
                        f"Give the spawn item of {archetype} that param."
                    )
                continue
            home = (agent.declared[f"params.{name}"].file, name)
            if value != saved[home] if home in saved else is_tuned:
                saved[agent.at.file, name] = value
                yield archetype, name, agent.at.file, ()


def _files_of(agent: AgentSpec) -> set[str]:
    return {agent.at.file, *(place.file for place in agent.declared.values())}


def _in_scenario(spec: ScenarioSpec, archetype: str, name: str) -> Iterator[Route]:
    """The archetype's items, in `spawn` or in the legend, that give a param their own value."""
    document = YamlText(spec.sources[spec.at.file], spec.at.file)
    listed = document.items(("spawn",))
    for item in dict.fromkeys(s.item for s in spec.spawns if s.archetype == archetype):
        route = listed[item] if isinstance(item, int) else ("map", "legend", item or "")
        if document.get((*route, "params", name)):
            yield route


def _refuse_if_set_by_level(spec: ScenarioSpec, archetype: str, name: str) -> None:
    for spawn in spec.spawns:
        if spawn.archetype == archetype and name in spawn.level_params:
            raise EditRefused(
                f"cannot save '{name}': {spawn.at.brief} sets it. Change it in Tiled."
            )
