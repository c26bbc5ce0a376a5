"""The items of a scenario's `spawn` list: who appears, how many, and where."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bt_ai import limits
from bt_ai.language.agent.bodies import body_columns
from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.expressions.operands import NOUNS
from bt_ai.language.scenario.spec import Sleep
from bt_ai.language.yaml.literals import as_number, as_numbers, as_whole, literal, type_of
from bt_ai.language.yaml.values import Scalar, Value, YamlList, as_pairs, as_text, fields

SPAWN_KEYS = {
    "agent": "An agent file.",
    "kind": "Instead of an agent: a kind of thing that has no tree.",
    "count": "How many. 1 by default, or one for each point of `at`.",
    "at": "A point, or a list of points used in turn.",
    "area": "[x1, y1, x2, y2]: placed at random in this rectangle.",
    "spread": "Placed at random within this distance of `at`, or of the centre.",
    "ring": "Placed evenly at this distance round `at`, or round the centre.",
    "heading": "Degrees. Random by default.",
    "speed": "The starting speed. The body's `min_speed` by default.",
    "params": "Changes to the agent's params.",
    "blackboard": "Changes to the agent's starting values.",
    "body": "Changes to the body.",
    "look": "Changes to the shape and colour.",
    "think_every": "Tick the tree only every n-th tick. Steering holds in between.",
    "sleep": "`{beyond: DISTANCE, from: KIND}`: tick no tree when this far from all of a kind.",
}
MISPLACED = {
    **{name: f"Write 'body: {{{name}: ...}}'." for name in body_columns(())},
    **{name: f"Write 'look: {{{name}: ...}}'." for name in ("shape", "colour", "color")},
    **dict.fromkeys(("position", "pos"), "Did you mean 'at'?"),
}


def read_placement(found: Mapping[str, Value]) -> dict[str, Any]:
    """The fields of a Spawn that say how many and where."""
    placed: dict[str, Any] = {}
    if at := found.get("at"):
        several = isinstance(at, YamlList) and at.items and not isinstance(at.items[0], Scalar)
        points = at.items if several and isinstance(at, YamlList) else (at,)
        placed["points"] = tuple(as_numbers(point, "'at'", "x, y") for point in points)
        placed["count"] = len(points)
    if area := found.get("area"):
        if found.keys() & {"at", "ring", "spread"}:
            raise Fault(area.at, "'area' cannot go with 'at', 'ring' or 'spread'", "Keep one.")
        placed["area"] = as_numbers(area, "'area'", "x1, y1, x2, y2")
    if count := found.get("count"):
        placed["count"] = read_count(count)
    for key in ("spread", "ring", "speed"):
        if key in found:
            placed[key] = as_number(found[key], f"'{key}'", 0)
    if heading := found.get("heading"):
        placed["heading"] = as_number(heading, "'heading'")
    return placed


def read_count(value: Value) -> int:
    count = as_whole(value, "'count'")
    if count > limits.ENTITIES:
        raise Fault(value.at, f"more than {limits.ENTITIES:,} entities", "Write a smaller count.")
    return count


def read_sleep(value: Value, report: Report) -> Sleep:
    found = fields(value, "'sleep'", ("beyond", "from"), report)
    if len(found) < 2:
        raise Fault(value.at, "'sleep' is not complete", "Write {beyond: 400, from: KIND}.")
    return Sleep(as_number(found["beyond"], "'beyond'", 0), as_text(found["from"], "'from'"))


def read_changes(
    section: Value | None, known: Mapping[str, Any], noun: str, report: Report
) -> dict[str, Any]:
    """New values for names that are already declared."""
    changes = {}
    for key, value in as_pairs(section, f"the {noun}s"):
        with report.recovering():
            if key.text not in known:
                fix = suggest(key.text, known) or "There are none."
                raise Fault(key.at, f"unknown {noun} '{key.text}'", fix)
            is_key = noun == "blackboard key"
            changes[key.text] = literal(value) if is_key else like(known[key.text], value, key.text)
    return changes


def like(old: Any, value: Value, name: str) -> Any:
    """A new value for a constant. It keeps its type, which the expressions were checked against."""
    if isinstance(old, str) and isinstance(value, Scalar):
        return value.text
    new = literal(value)
    types = {type_of(old), type_of(new)}
    if len(types) > 1 and old is not None and types != {"point", "list"}:
        fix = f"Give it {NOUNS[type_of(old)]}."
        raise Fault(value.at, f"'{name}' cannot be {NOUNS[type_of(new)]}", fix)
    return new
