"""A scenario file, with its agents, to a ScenarioSpec."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bt_ai import limits
from bt_ai.declarations.looks import SHAPES, Look
from bt_ai.declarations.pack import Pack, with_requirements
from bt_ai.language import catalogue
from bt_ai.language.agent.bodies import read_body, read_look
from bt_ai.language.agent.reader import AgentReader
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions, Vocabulary
from bt_ai.language.diagnostics import Fault, Position, Report, closest
from bt_ai.language.expressions.scope import declared_name
from bt_ai.language.gc_pause import collector_paused
from bt_ai.language.scenario.endings import read_end
from bt_ai.language.scenario.settings import EDGES, apply_settings, read_size
from bt_ai.language.scenario.spawns import (
    MISPLACED,
    SPAWN_KEYS,
    read_changes,
    read_placement,
    read_sleep,
)
from bt_ai.language.scenario.spec import OBSTACLE, Archetype, ScenarioSpec, Spawn
from bt_ai.language.yaml.literals import as_number, as_numbers, as_whole, literal, plain_characters
from bt_ai.language.yaml.reader import read_file, read_text
from bt_ai.language.yaml.values import (
    Value,
    YamlMap,
    as_choice,
    as_items,
    as_pairs,
    as_text,
    fields,
    is_empty,
)

SCENARIO_KEYS = {
    "scenario": "The scenario's name.",
    "doc": "A note for readers.",
    "uses": "Packs whose game rules apply, beyond those that its agents use.",
    "rate": "Ticks a second. 60 by default.",
    "world": "`size: [width, height]`, and `edges:` wrap, bounce or open.",
    "walls": "A list of [x1, y1, x2, y2].",
    "obstacles": "A list of `{at: [x, y], radius: r}`.",
    "shared": "Keys of the blackboard that all agents share, with starting values.",
    "rules": "Settings of the packs' game rules.",
    "spawn": "Who appears, how many, and where.",
    "allow": "The warnings to silence in this file.",
    "end": "`after:` a time, or `when:` an expression of count(KIND), metric(NAME) and shared.",
}
_PASSIVE_BODY = {"coasts": True, "solid": False}
_PASSIVE_LOOK = Look(SHAPES["circle"])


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


def _filled(found: dict[str, Value]) -> dict[str, Value]:
    return {key: value for key, value in found.items() if not is_empty(value)}


class _ScenarioReader:
    def __init__(self, document: Value, path: Path, options: LoadOptions, report: Report) -> None:
        keys = [key.text.lower() for key, _ in document] if isinstance(document, YamlMap) else []
        if not keys or "agent" in keys:
            message = "this is an agent, not a scenario" if keys else "this is not a scenario"
            fix = f"Write a file with 'scenario: NAME' and 'spawn: [{{agent: {path.name}}}]'."
            raise report.abort(document.at, message, fix)
        self._path, self._options, self._report, self._at = path, options, report, document.at
        self._sections = _filled(fields(document, "a scenario", SCENARIO_KEYS, report))
        self._vocabulary = Vocabulary(report, options, document.at)
        self._vocabulary.use(self._sections.get("uses"), path.parent)
        self._readers: dict[Path, AgentReader] = {}
        self._archetypes: dict[str, Archetype] = {}
        self._spawns: list[Spawn] = []
        self._declared: dict[str, Position] = {}
        self._tuned: dict[tuple[str, str], Any] = {}
        self._kinds_named: list[tuple[str, Position]] = []

    def spec(self, settings: Mapping[str, Any]) -> ScenarioSpec:
        report, sections = self._report, self._sections
        items = self._spawn_items()
        shared = self._shared()
        agents = {reader: reader.spec(shared) for reader in self._readers.values()}
        used = [pack for agent in agents.values() for pack in agent.packs]
        packs = with_requirements([*self._vocabulary.packs, *used])
        for at, found, reader in items:
            with report.recovering():
                self._add_spawn(at, found, agents[reader] if reader else None, packs)
        self._add_obstacles()
        self._settle_archetypes(packs)
        rules = {name: default for pack in packs for name, default in pack.rules.items()}
        with report.recovering():
            rules |= read_changes(sections.get("rules"), rules, "rule", report)
        setting = self._setting()
        end_after, end_when = None, None
        with report.recovering():
            end_after, end_when = read_end(sections.get("end"), setting["rate"], shared, report)
        python_files = [file for agent in agents.values() for file in agent.python_files]
        spec = ScenarioSpec(
            at=self._at,
            archetypes=self._archetypes,
            spawns=tuple(self._spawns),
            shared=shared,
            rules=rules,
            end_after=end_after,
            end_when=end_when,
            packs=packs,
            declared=self._declared,
            sources=report.sources,
            python_files=tuple(dict.fromkeys(self._vocabulary.python_files + python_files)),
            **setting,
        )
        report.raise_errors()
        spec = apply_settings(spec, settings, report)
        self._check_kinds(spec)
        if sum(spawn.count for spawn in spec.spawns) > limits.ENTITIES:
            report.error(self._at, f"more than {limits.ENTITIES:,} entities", "Spawn fewer.")
        report.raise_errors()
        return dataclasses.replace(spec, warnings=report.found("warning"))

    def _setting(self) -> dict[str, Any]:
        report, sections = self._report, self._sections
        found: dict[str, Any] = {"name": "", "rate": 60, "size": (1000.0, 800.0), "edges": "wrap"}
        with report.recovering():
            if "scenario" not in sections:
                raise Fault(self._at, "the scenario has no name", "Add 'scenario: NAME' on top.")
            found["name"] = as_text(sections["scenario"], "'scenario'")
        with report.recovering():
            found["doc"] = ""
            found["doc"] = as_text(sections["doc"], "'doc'") if "doc" in sections else ""
        with report.recovering():
            if "rate" in sections:
                found["rate"] = as_number(sections["rate"], "'rate'", 0.001)
        with report.recovering():
            world = fields(sections.get("world"), "'world'", ("size", "edges"), report)
            if "edges" in world:
                found["edges"] = as_choice(world["edges"], "'edges'", EDGES)
            if "size" in world:
                found["size"] = read_size(world["size"])
        found["allow"] = ()
        with report.recovering():
            found["allow"] = tuple(as_text(w, "'allow'") for w in as_items(sections.get("allow")))
        walls = []
        for wall in as_items(sections.get("walls")):
            with report.recovering():
                walls.append(as_numbers(wall, "a wall", "x1, y1, x2, y2"))
        return found | {"walls": tuple(walls)}

    def _spawn_items(self) -> list[tuple[Position, dict[str, Value], AgentReader | None]]:
        items = []
        for item in as_items(self._sections.get("spawn")):
            with self._report.recovering():
                found = _filled(fields(item, "a spawn item", SPAWN_KEYS, self._report, MISPLACED))
                if ("agent" in found) == ("kind" in found):
                    fix = "Write {agent: FILE.yaml}, or {kind: NAME} for a thing with no tree."
                    raise Fault(item.at, "a spawn item needs either 'agent' or 'kind'", fix)
                reader = self._agent_reader(found["agent"]) if "agent" in found else None
                items.append((item.at, found, reader))
        return items

    def _agent_reader(self, written: Value) -> AgentReader:
        name = as_text(written, "'agent'")
        if "." not in name:
            raise Fault(written.at, "'agent' names a file here", f"Write '{name}.yaml'.")
        path = catalogue.locate(name, self._path.parent)
        if path not in self._readers:
            document = read_file(path, self._report, written.at)
            self._readers[path] = AgentReader(document, path, self._options, self._report)
        return self._readers[path]

    def _shared(self) -> dict[str, Any]:
        shared = {k: v for reader in self._readers.values() for k, v in reader.shared.items()}
        with self._report.recovering():
            for key, value in as_pairs(self._sections.get("shared"), "'shared'"):
                with self._report.recovering():
                    name = declared_name(key, after_dot=True)
                    shared[name], self._declared[f"shared.{name}"] = literal(value), value.at
        return shared

    def _add_spawn(
        self,
        at: Position,
        found: dict[str, Value],
        agent: AgentSpec | None,
        packs: tuple[Pack, ...],
    ) -> None:
        report = self._report
        name = agent.name if agent else as_text(found["kind"], "'kind'")
        if agent:
            fresh = Archetype(name, agent.kind, agent.look, agent.body, agent, agent.params)
        else:
            fresh = _passive(name, packs)
            for key in found.keys() & {"params", "blackboard", "think_every", "sleep"}:
                raise Fault(found[key].at, f"'{name}' has no tree", f"Remove '{key}'.")
        archetype = self._archetypes.setdefault(name, fresh)
        if (archetype.agent and archetype.agent.at) != (agent and agent.at):
            raise Fault(at, f"two different things are called '{name}'", "Rename one of them.")
        changes: dict[str, Any] = {
            "look": read_look(found.get("look"), archetype.look, packs, report)
        }
        tuned = read_changes(found.get("params"), archetype.params, "param", report)
        changes["params"] = {**fresh.params, **tuned}
        if "think_every" in found:
            changes["think_every"] = as_whole(found["think_every"], "'think_every'", 1)
        if "sleep" in found:
            changes["sleep"] = read_sleep(found["sleep"], report)
            self._kinds_named.append((changes["sleep"].kind, found["sleep"].at))
        for key, value in changes.items():
            if self._tuned.setdefault((name, key), value) != value:
                fix = "Give them the same, or make a variant with 'extends'."
                raise Fault(at, f"another item gives '{name}' a different '{key}'", fix)
        self._archetypes[name] = dataclasses.replace(archetype, **changes)
        keys = agent.blackboard if agent else {}
        blackboard = read_changes(found.get("blackboard"), keys, "blackboard key", report)
        body = read_body(found.get("body"), packs, report)
        placed = read_placement(found)
        self._spawns.append(Spawn(name, at, body=body, blackboard=blackboard, **placed))

    def _add_obstacles(self) -> None:
        for item in as_items(self._sections.get("obstacles")):
            with self._report.recovering():
                found = fields(item, "an obstacle", ("at", "radius"), self._report)
                if len(found) < 2:
                    raise Fault(item.at, "an obstacle is not complete", "Give 'at' and 'radius'.")
                point = as_numbers(found["at"], "'at'", "x, y")
                body = {"radius": as_number(found["radius"], "'radius'", 0)}
                self._spawns.append(Spawn(OBSTACLE, item.at, 1, (point,), heading=0, body=body))

    def _settle_archetypes(self, packs: tuple[Pack, ...]) -> None:
        """Adds the packs' kinds. A lone spawn item's body also holds for those spawned later."""
        for name in [*(name for pack in packs for name in pack.kinds), OBSTACLE]:
            if not any(
                name in (archetype.name, archetype.kind) for archetype in self._archetypes.values()
            ):
                self._archetypes[name] = _passive(name, packs)
        items = Counter(spawn.archetype for spawn in self._spawns)
        for spawn in self._spawns:
            if items[spawn.archetype] == 1:
                archetype = self._archetypes[spawn.archetype]
                body = {**archetype.body, **spawn.body}
                self._archetypes[spawn.archetype] = dataclasses.replace(archetype, body=body)

    def _check_kinds(self, spec: ScenarioSpec) -> None:
        parts = [part for agent in spec.agents() for part in agent.expressions()]
        parts += spec.end_when.walk() if spec.end_when else []
        named = [(part.value, part.at) for part in parts if part.type == "kind"]
        known = spec.kinds()
        spelt: dict[str, str] = {}
        for archetype in reversed([b for b in spec.archetypes.values() if b.name == b.kind]):
            first = spelt.setdefault(
                re.sub(r"\W", "", plain_characters(archetype.kind)).casefold(), archetype.kind
            )
            if first != archetype.kind:
                at = archetype.agent.at if archetype.agent else self._at
                message = f"'{archetype.kind}' and '{first}' would be two different kinds"
                self._report.error(at, message, f"Write '{first}', or a name that is less alike.")
        for kind, at in named + self._kinds_named:
            if kind in known or any(kind in pack.groups for pack in spec.packs):
                continue
            message = f"this scenario has no '{kind}'"
            declare = f"add '{{kind: {kind}, count: 0}}' to 'spawn'"
            if meant := closest(kind, known):
                self._report.error(at, message, f"Did you mean '{meant}'? If not, {declare}.")
            elif "absent-kind" not in spec.allow:
                self._report.warn(at, message, f"If that is meant, {declare}.", "absent-kind")


def _passive(name: str, packs: tuple[Pack, ...]) -> Archetype:
    declared = next((pack.kinds[name] for pack in packs if name in pack.kinds), None)
    if declared is None:
        return Archetype(name, name, _PASSIVE_LOOK, _PASSIVE_BODY)
    return Archetype(name, name, declared.look, {**_PASSIVE_BODY, **declared.body})
