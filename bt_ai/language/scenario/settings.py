"""Changes to a scenario from outside its file: `set=` and `--set`."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from bt_ai.language.agent.bodies import body_columns, body_value
from bt_ai.language.diagnostics import Fault, Position, Report, suggest
from bt_ai.language.landmarks import Landmarks
from bt_ai.language.scenario.keys import SPAWN_KEYS, WORLD_KEYS
from bt_ai.language.scenario.spawns import checked_count, with_type_of
from bt_ai.language.scenario.spec import ScenarioSpec, SpawnItem
from bt_ai.language.yaml.forms import read
from bt_ai.language.yaml.literals import as_number, literal, plain_name
from bt_ai.language.yaml.reader import read_text
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap


class SettingText(str):
    """A value as it was typed on a command line, to be read by the rules for files."""


def checked_world(key: str, value: Any, at: Position, has_map: bool) -> Any:
    """The world's `size` or `edges`, unless it leaves no room or contradicts a map."""
    if key == "size" and has_map:
        raise Fault(
            at, "the map sets the world's size", "Remove 'size', or change the map's 'tile'."
        )
    if key == "size" and min(value) < 1e-3:
        raise Fault(at, "the world has no room", "Give it a width and a height above 0.")
    if value == "wrap" and has_map:
        raise Fault(at, "a map's border is a wall, so its edges cannot wrap", "Remove 'edges'.")
    return value


def apply_settings(spec: ScenarioSpec, settings: Mapping[str, Any], report: Report) -> ScenarioSpec:
    kinds, variants = {archetype.kind for archetype in spec.archetypes.values()}, spec.kinds()

    def narrowness(key: str) -> int:
        owner = key.rpartition(".")[0]
        return 0 if owner in kinds else 1 if owner in variants else 2

    # A variant's own setting wins over its kind's, whichever was written first.
    for key in sorted(settings, key=narrowness):
        source = f"setting {key}"
        try:
            value = _as_value(settings[key], source, report)
            spec = _apply(spec, key, Landmarks(spec.places, spec.paths).resolve(value), report)
        except Fault as fault:
            report.error(Position(source, line=0, column=0), fault.message, fault.fix)
    return spec


def _as_value(given: Any, source: str, report: Report) -> Value:
    at = Position(source)
    if isinstance(given, SettingText):
        value = read_text(given, source, report)
        del report.sources[source]
        return value
    if hasattr(given, "tolist"):
        given = given.tolist()
    if isinstance(given, list | tuple):
        return YamlList(at, tuple(_as_value(item, source, report) for item in given))
    if isinstance(given, dict):
        items = given.items()
        return YamlMap(
            at, tuple((Scalar(at, str(k)), _as_value(v, source, report)) for k, v in items)
        )
    return Scalar(at, str(given), quoted=isinstance(given, str))


def _apply(spec: ScenarioSpec, key: str, value: Value, report: Report) -> ScenarioSpec:
    owner, _, name = map(plain_name, key.strip().rpartition("."))
    if owner == "world" and name in WORLD_KEYS:
        given = read(WORLD_KEYS[name].form, value, f"'{name}'", report)
        given = checked_world(name, given, value.at, spec.level is not None)
        return dataclasses.replace(spec, **{name: given})
    if owner == "rules" and name in spec.rules:
        return dataclasses.replace(
            spec, rules={**spec.rules, name: with_type_of(spec.rules[name], value, name)}
        )
    if owner == "shared" and name in spec.shared:
        return dataclasses.replace(spec, shared={**spec.shared, name: literal(value)})
    chosen = [
        archetype
        for archetype in spec.archetypes.values()
        if owner in (archetype.kind, archetype.variant, archetype.name)
    ]
    names = [archetype.name for archetype in chosen]
    if chosen and name == "count":
        count = checked_count(read(SPAWN_KEYS[name].form, value, "'count'", report), value.at)
        return dataclasses.replace(spec, spawns=_recount(spec, names, count, value.at))
    archetypes, spawns, columns = dict(spec.archetypes), spec.spawns, body_columns(spec.packs)
    if having := [archetype for archetype in chosen if name in archetype.params]:
        for archetype in having:
            params = {**archetype.params, name: with_type_of(archetype.params[name], value, name)}
            archetypes[archetype.name] = dataclasses.replace(
                archetype,
                params=params,
                set_over={name: archetype.params[name], **archetype.set_over},
            )
    elif name == "think_every" and (
        agents := [archetype for archetype in chosen if archetype.agent]
    ):
        for archetype in agents:
            every = read(SPAWN_KEYS[name].form, value, "'think_every'", report)
            archetypes[archetype.name] = dataclasses.replace(archetype, think_every=every)
    elif name == "sleep_beyond" and any(archetype.sleep for archetype in chosen):
        beyond = as_number(value, "'sleep_beyond'", 0, finite=False)
        for archetype in chosen:
            sleep = (
                dataclasses.replace(archetype.sleep, beyond=beyond)
                if archetype.sleep and beyond < math.inf
                else None
            )
            archetypes[archetype.name] = dataclasses.replace(archetype, sleep=sleep)
    elif chosen and name in columns:
        change = {name: body_value(value, columns[name])}
        for archetype in chosen:
            archetypes[archetype.name] = dataclasses.replace(
                archetype, body={**archetype.body, **change}
            )
        spawns = tuple(
            dataclasses.replace(s, body={**s.body, **change}) if s.archetype in names else s
            for s in spawns
        )
    else:
        fix = suggest(key, settable(spec), "Write KIND.PARAM, KIND.count or world.size.")
        raise Fault(value.at, f"there is nothing called '{key}' to set", fix)
    return dataclasses.replace(spec, archetypes=archetypes, spawns=spawns)


def settable(spec: ScenarioSpec) -> list[str]:
    keys = ["world.size", "world.edges"]
    keys += [f"rules.{name}" for name in spec.rules] + [f"shared.{name}" for name in spec.shared]
    for archetype in spec.archetypes.values():
        names = ["count", *archetype.params, *body_columns(spec.packs)]
        names += ["think_every"] * bool(archetype.agent) + ["sleep_beyond"] * bool(archetype.sleep)
        keys += [f"{owner}.{name}" for owner in (archetype.kind, archetype.name) for name in names]
    return list(dict.fromkeys(keys))


def _recount(
    spec: ScenarioSpec, archetypes: list[str], total: int, at: Position
) -> tuple[SpawnItem, ...]:
    """Shares the new count among the kind's spawn items, in proportion to what they had."""
    spawns = list(spec.spawns)
    if not any(spawn.archetype in archetypes for spawn in spawns):
        spawns.append(SpawnItem(archetypes[0], at))
    places = [n for n, spawn in enumerate(spawns) if spawn.archetype in archetypes]
    weights = [spawns[n].count for n in places]
    weights[0] += not any(weights)
    given = running = 0
    for place, weight in zip(places, weights, strict=True):
        running += weight
        share = -(-total * running // sum(weights)) - given
        spawns[place] = dataclasses.replace(spawns[place], count=share)
        given += share
    return tuple(spawns)
