"""A map's `legend`: what appears at each of the level's marks or objects."""

from __future__ import annotations

import dataclasses
import itertools
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bt_ai.files import YAML_SUFFIXES
from bt_ai.language.agent.bodies import body_columns, body_value
from bt_ai.language.diagnostics import Fault, Position, Report, suggest
from bt_ai.language.landmarks import Landmarks, written_point
from bt_ai.language.scenario.archetypes import SpawnCollector
from bt_ai.language.scenario.keys import LEGEND_ITEM, with_body_hints
from bt_ai.language.scenario.spawns import with_type_of
from bt_ai.language.scenario.spec import OBSTACLE, Archetype, SpawnItem
from bt_ai.language.yaml.forms import Fields
from bt_ai.language.yaml.literals import as_number, literal, plain_name
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap, as_text

if TYPE_CHECKING:
    from bt_ai.level.layout import Marker, Property


class LegendEntry(NamedTuple):
    """One line of a legend, with its value spelt out as a spawn item."""

    label: str
    at: Position
    item: Fields


def read_legend(section: Fields, folder: Path, report: Report) -> list[LegendEntry]:
    entries = []
    for key, value in section.get("legend").items():
        label = unicodedata.normalize("NFC", key.text)
        item = Fields(None, "", LEGEND_ITEM, report)  # if it is faulty, its mark is still known
        with report.recovering():
            if not label:
                raise Fault(
                    key.at, "this line of the legend has no mark", "Put the mark in quotes."
                )
            item = _item(value, f"the legend's '{label}'", folder, report)
        entries.append(LegendEntry(label, key.at, item))
    return entries


def _item(value: Value, what: str, folder: Path, report: Report) -> Fields:
    if isinstance(value, Scalar):
        word = as_text(value, what)
        key = "agent" if word.lower().endswith(YAML_SUFFIXES) else "kind"
        if key == "kind" and word.isidentifier() and (folder / f"{word[:200]}.yaml").is_file():
            fix = f"For the agent write '{word}.yaml'. If it is meant, write {{kind: {word}}}."
            report.warn(value.at, f"'{word}' is a kind with no tree here", fix, "absent-kind")
        value = YamlMap(value.at, ((Scalar(value.at, key), value),))
    item = Fields(value, what, with_body_hints(LEGEND_ITEM, value), report)
    if ("agent" in item) == ("kind" in item) and item.written.keys() != {"place"}:
        fix = (
            "Write FILE.yaml, a kind, {agent: FILE.yaml, ...}, {kind: NAME, ...} or {place: NAME}."
        )
        raise Fault(value.at, f"{what} needs either 'agent' or 'kind'", fix)
    return item


def add_marked(
    collector: SpawnCollector,
    archetype: Archetype,
    spawn: SpawnItem,
    markers: Sequence[Marker],
    named: Landmarks,
) -> None:
    """Puts what an entry asks for at each of its markers. With none, its kind is still known."""
    if not markers:
        collector.add(archetype, dataclasses.replace(spawn, count=0))
    spawn = dataclasses.replace(spawn, is_marked=True)
    is_simple = spawn.count == 1 and not spawn.ring
    for is_alike, run in itertools.groupby(
        markers,
        lambda each: is_simple and not (each.properties or each.heading or _span(each, archetype)),
    ):
        for group in [list(run)] if is_alike else [[marker] for marker in run]:
            points, first = tuple(marker.point for marker in group), group[0]
            heading = spawn.heading if first.heading is None else first.heading
            placed = dataclasses.replace(
                spawn, at=first.at, points=points, count=spawn.count * len(group), heading=heading
            )
            with collector.report.recovering():
                collector.add(*_with_properties(archetype, placed, first, collector, named))


def _span(marker: Marker, archetype: Archetype) -> float:
    """A door or an obstacle is as wide as its object is drawn. Others keep their own radius."""
    return marker.span if archetype.kind in ("door", OBSTACLE) else 0


def _with_properties(
    archetype: Archetype,
    spawn: SpawnItem,
    marker: Marker,
    collector: SpawnCollector,
    named: Landmarks,
) -> tuple[Archetype, SpawnItem]:
    """An object's property sets the param, key or body field that has its name, or the heading."""
    params, blackboard, body = dict(archetype.params), dict(spawn.blackboard), dict(spawn.body)
    keys = archetype.agent.blackboard if archetype.agent else spawn.blackboard
    columns, heading = body_columns(collector.packs), spawn.heading
    if span := _span(marker, archetype):
        body.setdefault("radius", span / 2)
    for written, given in marker.properties.items():
        name, at = plain_name(written), marker.at
        if given is None or given == "":
            continue
        if name in params:
            params[name] = with_type_of(
                params[name], _as_value(given, params[name], at, named), name
            )
        elif name in keys:
            blackboard[name] = literal(_as_value(given, keys[name], at, named))
        elif name in columns:
            body[name] = body_value(_as_value(given, 0, at, Landmarks()), columns[name])
        elif name == "heading":
            heading = as_number(_as_value(given, 0, at, named), "'heading'")
        else:
            otherwise = f"'{archetype.name}' has no param, key or body field of that name."
            fix = suggest(name, [*params, *keys, *columns], otherwise)
            collector.report.warn(at, f"the property '{written}' is ignored", fix, "ignored")
    own = tuple(name for name in params if params[name] != archetype.params[name])
    spawn = dataclasses.replace(
        spawn, blackboard=blackboard, body=body, heading=heading, level_params=own
    )
    return dataclasses.replace(archetype, params=params), spawn


def _as_value(given: Property, old: Any, at: Position, named: Landmarks) -> Value:
    """As if it were written in the YAML. Unless `old` is text, text may name a place or a path."""
    if isinstance(given, tuple):
        return written_point(given, at)
    if isinstance(given, list):
        return YamlList(at, tuple(_as_value(item, None, at, named) for item in given))
    if isinstance(given, dict):
        items = given.items()
        return YamlMap(at, tuple((Scalar(at, k), _as_value(v, None, at, named)) for k, v in items))
    if isinstance(given, str) and isinstance(old, str):
        return Scalar(at, given, quoted=True)
    table = "paths." if given in named.paths else "places." if given in named.places else ""
    return named.resolve(Scalar(at, f"{table}{given}"))
