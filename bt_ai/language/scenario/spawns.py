"""The parts of a spawn item: how many appear and where, and its changes to an agent's values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position, Report, suggest
from bt_ai.language.expressions.operands import NOUNS
from bt_ai.language.scenario.keys import SPAWN_KEYS
from bt_ai.language.yaml.forms import read
from bt_ai.language.yaml.literals import literal, plain_name, type_of
from bt_ai.language.yaml.values import Scalar, Value, as_pairs


def read_placement(item: Mapping[str, Value], report: Report) -> dict[str, Any]:
    """The fields of a SpawnItem that say how many and where."""
    placed = {
        key: read(SPAWN_KEYS[key].form, item[key], f"'{key}'", report)
        for key in ("count", "at", "area", "spread", "ring", "speed", "heading")
        if key in item
    }
    if "area" in item and item.keys() & {"at", "ring", "spread"}:
        raise Fault(item["area"].at, "'area' cannot go with 'at', 'ring' or 'spread'", "Keep one.")
    if "count" in item:
        checked_count(placed["count"], item["count"].at)
    if "at" in item:
        placed["points"] = placed.pop("at")
        placed.setdefault("count", len(placed["points"]))
    return placed


def checked_count(count: int, at: Position) -> int:
    if count > limits.ENTITIES:
        raise Fault(at, f"more than {limits.ENTITIES:,} entities", "Write a smaller count.")
    return count


def read_overrides(
    section: Value | None, known: Mapping[str, Any], noun: str, report: Report
) -> dict[str, Any]:
    """New values for names that are already declared."""
    changes = {}
    for key, value in as_pairs(section, f"the {noun}s"):
        with report.recovering():
            name = plain_name(key.text)
            if name not in known:
                fix = suggest(name, known) or "There are none."
                raise Fault(key.at, f"unknown {noun} '{key.text}'", fix)
            is_key = noun == "blackboard key"
            changes[name] = literal(value) if is_key else with_type_of(known[name], value, name)
    return changes


def with_type_of(old: Any, value: Value, name: str) -> Any:
    """A new value for a constant. It keeps its type, which the expressions were checked against."""
    if isinstance(old, str) and isinstance(value, Scalar):
        return value.text
    new = literal(value)
    types = {type_of(old), type_of(new)}
    if len(types) > 1 and old is not None and types != {"point", "list"}:
        fix = f"Give it {NOUNS[type_of(old)]}."
        raise Fault(value.at, f"'{name}' cannot be {NOUNS[type_of(new)]}", fix)
    return new
