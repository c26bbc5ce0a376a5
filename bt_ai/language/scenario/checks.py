"""Checks of a whole scenario: the kinds that it names, its packs, and where it spawns."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator

from bt_ai.declarations.pack import Pack
from bt_ai.language.agent.spawn_items import items_of
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Position, Report, closest
from bt_ai.language.scenario.references import check_references, kinds_named
from bt_ai.language.scenario.spec import OBSTACLE, ScenarioSpec
from bt_ai.language.yaml.literals import plain_characters
from bt_ai.plain import printable


def check_kinds(spec: ScenarioSpec, also: Iterable[tuple[str, Position]], report: Report) -> None:
    """Reports each kind that is named but absent. `also` are those named in no expression."""
    known, ending = spec.kinds(), spec.end_when.walk() if spec.end_when else ()
    asked = (kinds_named(b.agent, b.params, known) for b in spec.archetypes.values() if b.agent)
    named = list(dict.fromkeys(pair for pairs in asked for pair in pairs))
    named += [(part.value, part.at) for part in ending if part.type == "kind"]
    check_references(spec, report)
    spelt: dict[str, str] = {}
    for archetype in reversed(
        [each for each in spec.archetypes.values() if each.name == each.kind]
    ):
        letters = re.sub(r"\W", "", plain_characters(archetype.kind)).casefold()
        if (first := spelt.setdefault(letters, archetype.kind)) != archetype.kind:
            at = archetype.agent.at if archetype.agent else spec.at
            message = f"'{archetype.kind}' and '{first}' would be two different kinds"
            report.error(at, message, f"Write '{first}', or a name that is less alike.")
    for kind, at in [*named, *also]:
        if kind in known or any(kind in pack.groups for pack in spec.packs):
            continue
        message = f"this scenario has no '{kind}'"
        declare = f"add '{{kind: {kind}, count: 0}}' to 'spawn'"
        if meant := closest(kind, known):
            report.error(at, message, f"Did you mean '{meant}'? If not, {declare}.")
        elif "absent-kind" not in spec.allow:
            report.warn(at, message, f"If that is meant, {declare}.", "absent-kind")


def check_packs(spec: ScenarioSpec, report: Report) -> None:
    """Warns of what a pack's own game rules would undo or overlook."""
    for pack in spec.packs:
        if pack.makes_walls and spec.walls:
            message = f"the pack '{pack.name}' replaces this scenario's walls with its own"
            report.warn(spec.at, message, "Leave out the walls, or the pack.", "ignored", pack.name)
    for agent in (each for each in spec.agents() if "ignored" not in each.allow):
        for pack in agent.packs:
            for at, message, fix in _ineffective_leaves(spec, agent, pack):
                report.warn(at, message, fix, "ignored", pack.name)


def _ineffective_leaves(
    spec: ScenarioSpec, agent: AgentSpec, pack: Pack
) -> Iterator[tuple[Position, str, str]]:
    """For each need of the pack that the agent does not meet: where, what is wrong, and the fix."""
    if not pack.only_for and not pack.needs_body:
        return
    uses = [(node.key, node.at) for node in agent.nodes if not node.children]
    uses += [(part.value, part.at) for part in agent.expressions() if part.op == "call"]
    served = {name for name, leaf in pack.leaves.items() if agent.leaves.get(name) is leaf}

    def first_use(names: Iterable[str]) -> list[tuple[str, Position]]:
        return [(name, at) for name, at in uses if name in served and name in names][:1]

    for kind, names in pack.only_for.items():
        for name, at in first_use(names) if kind not in (agent.kind, agent.name) else ():
            message = f"'{name}' works only for a '{kind}', and this is a '{agent.kind}'"
            yield at, message, f"Add 'kind: {kind}' to this file."
    for flag, names in pack.needs_body.items():
        for name, at in first_use(names) if not _may_have(spec, agent, flag) else ():
            message = f"'{name}' does nothing for a body without '{flag}'"
            yield at, message, f"Add '{flag}: true' to its 'body'."


def warn_of_packs(spec: ScenarioSpec) -> None:
    """Repeats `check_packs` as Python warnings, since such a game would run wrongly in silence."""
    for each in spec.warnings:
        if each.code == "ignored" and any(each.name == pack.name for pack in spec.packs):
            words = printable(f"{each.message}. {each.fix} [{each.code}]")
            warnings.warn_explicit(words, UserWarning, str(each.at.file), each.at.line)


def _may_have(spec: ScenarioSpec, agent: AgentSpec, flag: str) -> bool:
    """Whether a body field is set by its file, or by a spawn item in the scenario or a tree."""
    names = {name for name, each in spec.archetypes.items() if each.variant == agent.name}
    bodies = [agent.body, *(spawn.body for spawn in spec.spawns if spawn.archetype in names)]
    return any(body.get(flag) for body in bodies) or any(
        flag in item.body and spec.spawned.get((spawner.name, str(item))) in (*names, agent.kind)
        for spawner in spec.agents()
        for item in items_of(spawner)
    )


def check_floor(spec: ScenarioSpec, report: Report) -> None:
    """Reports each spawn that would start in a wall. Obstacles are scenery, and may."""
    if spec.level is None:
        return
    from bt_ai.level.scatter import fault_in_placing  # needs numpy, which other files do not

    for spawn in spec.spawns:
        if spawn.count and spawn.archetype != OBSTACLE:
            variant = spec.archetypes[spawn.archetype].variant
            if problem := fault_in_placing(spec.level, spawn):
                report.error(
                    spawn.at, f"'{variant}' would start {problem}", "Move it to the floor."
                )
