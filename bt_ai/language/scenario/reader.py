"""Reads a scenario file, with its agents and its level, into a ScenarioSpec."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bt_ai import limits
from bt_ai.declarations.pack import clash_among, with_requirements
from bt_ai.language import catalogue
from bt_ai.language.agent.reader import AgentReader
from bt_ai.language.agent.spawn_items import ItemName, items_of
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions, Vocabulary
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.expressions.scope import declared_name
from bt_ai.language.gc_pause import collector_paused
from bt_ai.language.landmarks import Landmarks
from bt_ai.language.scenario.archetypes import SpawnCollector
from bt_ai.language.scenario.checks import check_floor, check_kinds, check_packs
from bt_ai.language.scenario.endings import read_end
from bt_ai.language.scenario.keys import SCENARIO, SPAWN_ITEM, WORLD_KEYS, with_body_hints
from bt_ai.language.scenario.legend import LegendEntry, add_marked, read_legend
from bt_ai.language.scenario.maps import read_landmarks, read_level
from bt_ai.language.scenario.never import read_never
from bt_ai.language.scenario.settings import apply_settings, checked_world
from bt_ai.language.scenario.spawned import add_spawned
from bt_ai.language.scenario.spawns import read_overrides
from bt_ai.language.scenario.spec import Never, ScenarioSpec
from bt_ai.language.yaml.forms import Fields
from bt_ai.language.yaml.literals import literal
from bt_ai.language.yaml.reader import read_file, read_text
from bt_ai.language.yaml.values import Scalar, Value, YamlMap, as_items, as_pairs, as_text

if TYPE_CHECKING:
    from bt_ai.level.layout import Layout


@collector_paused()
def load_scenario(
    name: str | Path, options: LoadOptions, settings: Mapping[str, Any] | None = None
) -> ScenarioSpec:
    """`name` is a path, or a bundled scenario's name."""
    report, path = Report(), catalogue.locate_scenario(name)
    return _ScenarioReader(read_file(path, report), path, options, report).spec(settings or {})


@collector_paused()
def load_scenario_text(
    text: str, name: str, options: LoadOptions, settings: Mapping[str, Any] | None = None
) -> ScenarioSpec:
    """Files that it names are found beside `name`."""
    report = Report()
    document = read_text(text, name, report)
    return _ScenarioReader(document, Path(name), options, report).spec(settings or {})


class _Item(NamedTuple):
    """A spawn item with its agent file open. `key` is its index, or its label in the legend."""

    at: Position
    fields: Fields
    agent: AgentReader | None
    key: int | str


class _ScenarioReader:
    """Reads one scenario. It notes all the faults that it can before it raises LoadError."""

    def __init__(self, document: Value, path: Path, options: LoadOptions, report: Report) -> None:
        keys = [key.text.lower() for key, _ in document] if isinstance(document, YamlMap) else []
        if not keys or "agent" in keys:
            message = "this is an agent, not a scenario" if keys else "this is not a scenario"
            fix = f"Write a file with 'scenario: NAME' and 'spawn: [{{agent: {path.name}}}]'."
            raise report.abort(document.at, message, fix)
        self._path, self._options, self._report, self._at = path, options, report, document.at
        self._sections = Fields(document, "a scenario", SCENARIO, report)
        self._vocabulary = Vocabulary(report, options, document.at)
        self._vocabulary.use(self._sections["uses"], path.parent)
        self._readers: dict[Path, AgentReader] = {}
        self._declared: dict[str, Position] = {}

    def spec(self, settings: Mapping[str, Any]) -> ScenarioSpec:
        report, sections = self._report, self._sections
        legend, level = self._map()
        landmarks = self._landmarks(legend, level)
        items = self._items(legend, landmarks)
        shared = self._shared(landmarks)
        agents = {reader: reader.spec(shared) for reader in self._readers.values()}
        later = self._spawned_by_trees(agents, shared, landmarks)
        used = [pack for agent in agents.values() for pack in agent.packs]
        packs = with_requirements([*self._vocabulary.packs, *used])
        if clash := clash_among(packs):
            raise report.abort(self._at, clash, "Use one or the other in all of its agents.")
        collector = SpawnCollector(packs, report)
        self._fill(collector, items, agents, level, landmarks)
        spawned: dict[tuple[str, str], str] = {}
        for spawner, name, item, reader in sorted(later, key=lambda each: each[3] is None):
            with report.recovering():
                agent = agents[reader] if reader else None
                spawned[spawner, str(name)] = add_spawned(collector, name, item, agent)
        rules = {name: default for pack in packs for name, default in pack.rules.items()}
        with report.recovering():
            rules |= read_overrides(sections["rules"], rules, "rule", report)
        rate, end_after, end_when = sections.get("rate"), None, None
        with report.recovering():
            end_after, end_when = read_end(sections["end"], rate, shared, report)
        allow: tuple[str, ...] = ()
        with report.recovering():
            allow = tuple(as_text(word, "'allow'") for word in as_items(sections["allow"]))
        never: tuple[Never, ...] = ()
        with report.recovering():
            never = tuple(read_never(sections["never"]))
        if "scenario" not in sections:
            report.error(self._at, "the scenario has no name", "Add 'scenario: NAME' on top.")
        python_files = [file for agent in agents.values() for file in agent.python_files]
        spec = ScenarioSpec(
            name=sections.get("scenario"),
            at=self._at,
            doc=sections.get("doc"),
            rate=rate,
            walls=(*map(tuple, level.walls.tolist() if level else ()), *sections.get("walls")),
            archetypes=collector.archetypes(),
            spawns=tuple(collector.spawns),
            shared=shared,
            rules=rules,
            end_after=end_after,
            end_when=end_when,
            packs=packs,
            declared=self._declared,
            sources=report.sources,
            python_files=tuple(dict.fromkeys(self._vocabulary.python_files + python_files)),
            allow=allow,
            never=never,
            spawned=spawned,
            level=level,
            places=landmarks.places,
            paths=landmarks.paths,
            **self._world(level),
        )
        report.raise_errors()
        spec = apply_settings(spec, settings, report)
        check_kinds(spec, collector.kinds_named, report)
        if sum(spawn.count for spawn in spec.spawns) > limits.ENTITIES:
            raise report.abort(self._at, f"more than {limits.ENTITIES:,} entities", "Spawn fewer.")
        check_floor(spec, report)
        check_packs(spec, report)
        report.raise_errors()
        silenced = {"ignored"} & set(allow)
        warnings = tuple(each for each in report.found("warning") if each.code not in silenced)
        return dataclasses.replace(spec, warnings=warnings)

    def _map(self) -> tuple[list[LegendEntry], Layout | None]:
        if "map" not in self._sections:
            return [], None
        report, at, folder = self._report, self._sections.written["map"].at, self._path.parent
        try:
            section = self._sections["map"]
            legend = read_legend(section, folder, report)
            labels = {entry.label: entry.at for entry in legend}
            return legend, read_level(section, at, labels, folder, report)
        except Fault as fault:  # without the level, each use of its places would be told as well
            raise report.abort(fault.at, fault.message, fault.fix) from None

    def _landmarks(self, legend: list[LegendEntry], level: Layout | None) -> Landmarks:
        marked = {
            Scalar(entry.at, name): entry.label
            for entry in legend
            if (name := entry.item.get("place"))
        }
        return read_landmarks(self._sections, level, marked, self._report)

    def _world(self, level: Layout | None) -> dict[str, Any]:
        """Its size and edges."""
        found = {name: key.default for name, key in WORLD_KEYS.items()}
        found |= {"size": level.size, "edges": "bounce"} if level else {}
        world = self._sections.get("world")
        for key, written in world.written.items():
            with self._report.recovering():
                found[key] = checked_world(key, world[key], written.at, level is not None)
        return found

    def _items(self, legend: list[LegendEntry], landmarks: Landmarks) -> list[_Item]:
        """The legend's, and then those of `spawn`."""
        items = []

        def add(at: Position, fields: Fields, label: int | str) -> None:
            for key in fields.written.keys() & {"at", "params", "blackboard"}:
                fields.written[key] = landmarks.resolve(fields.written[key])
            items.append(
                _Item(
                    at, fields, self._agent(fields, landmarks) if "agent" in fields else None, label
                )
            )

        for entry in legend:
            with self._report.recovering():
                if "agent" in entry.item or "kind" in entry.item:
                    add(entry.at, entry.item, entry.label)
        for index, item in enumerate(as_items(self._sections["spawn"])):
            with self._report.recovering():
                fields = Fields(
                    item, "a spawn item", with_body_hints(SPAWN_ITEM, item), self._report
                )
                if ("agent" in fields) == ("kind" in fields):
                    fix = "Write {agent: FILE.yaml}, or {kind: NAME} for a thing with no tree."
                    raise Fault(item.at, "a spawn item needs either 'agent' or 'kind'", fix)
                add(item.at, fields, index)
        return items

    def _spawned_by_trees(
        self, agents: dict[AgentReader, AgentSpec], shared: dict[str, Any], landmarks: Landmarks
    ) -> list[tuple[str, ItemName, Fields, AgentReader | None]]:
        """Each such item with its spawner's name. Their agents are added to `agents`."""
        found, waiting = [], list(agents.values())
        for agent in waiting:
            for name in items_of(agent):
                with self._report.recovering():
                    item = Fields(name.settings, "a spawn item", SPAWN_ITEM, self._report)
                    reader = None
                    if "params" in item:
                        item.written["params"] = landmarks.resolve(item.written["params"])
                    if "agent" in item:
                        folder = Path(item.written["agent"].at.file).parent
                        reader = self._agent(item, landmarks, folder)
                    if reader and reader not in agents:
                        shared |= reader.shared | shared
                        agents[reader] = reader.spec(shared)
                        waiting.append(agents[reader])
                    found.append((agent.name, name, item, reader))
        return found

    def _agent(self, item: Fields, landmarks: Landmarks, folder: Path | None = None) -> AgentReader:
        name, at = item["agent"], item.written["agent"].at
        if "." not in name:
            raise Fault(at, "'agent' names a file here", f"Write '{name}.yaml'.")
        path = catalogue.locate(name, folder or self._path.parent)
        if (real := path.resolve()) not in self._readers:
            document = read_file(path, self._report, at)
            self._readers[real] = AgentReader(
                document, path, self._options, self._report, landmarks
            )
        return self._readers[real]

    def _shared(self, landmarks: Landmarks) -> dict[str, Any]:
        shared = {k: v for reader in self._readers.values() for k, v in reader.shared.items()}
        with self._report.recovering():
            for key, value in as_pairs(self._sections["shared"], "'shared'"):
                with self._report.recovering():
                    name = declared_name(key, after_dot=True)
                    shared[name] = literal(landmarks.resolve(value))
                    self._declared[f"shared.{name}"] = value.at
        return shared

    def _fill(
        self,
        collector: SpawnCollector,
        items: list[_Item],
        agents: Mapping[AgentReader, AgentSpec],
        level: Layout | None,
        landmarks: Landmarks,
    ) -> None:
        for at, fields, reader, label in items:
            with self._report.recovering():
                archetype, spawn = collector.read(at, fields, agents[reader] if reader else None)
                spawn = dataclasses.replace(spawn, item=label)
                if isinstance(label, int) or level is None:
                    collector.add(archetype, spawn)
                else:
                    markers = [marker for marker in level.markers if marker.label == label]
                    add_marked(collector, archetype, spawn, markers, landmarks)
        for obstacle in self._sections.get("obstacles"):
            with self._report.recovering():
                collector.add_obstacle(obstacle)
