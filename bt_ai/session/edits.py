"""Changes made to a run from outside, between two ticks."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from py_trees.common import Status

from bt_ai.declarations.types import EntityRef
from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.language.diagnostics import Fault, LoadError, Report, suggest
from bt_ai.language.expressions.operands import NOUNS
from bt_ai.language.scenario import spec as scenario_spec
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.literals import literal, type_of
from bt_ai.language.yaml.reader import read_text
from bt_ai.plain import from_plain, show, to_plain
from bt_ai.session.commands import (
    Edit,
    Force,
    Keys,
    Move,
    Pilot,
    Remove,
    SetParam,
    SetValue,
    Spawn,
)
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.population import Population
from bt_ai.simulation.reloading import swap
from bt_ai.simulation.run import Run

_RESULTS = {"running": Status.RUNNING, "success": Status.SUCCESS, "failure": Status.FAILURE}


@dataclass(frozen=True, eq=False)
class Swap(Edit):
    """A reload, as the record keeps it."""

    spec: ScenarioSpec


def apply_edit(run: Run, edit: Edit) -> str:
    """Returns it in words. Raises UsageError, and then has changed nothing; or TickError."""
    match edit:
        case Swap(spec):
            swap(run, spec)
            return "reloaded the files"
        case SetValue(0, key, value):
            run.world.shared[_key(key, run.world.shared)] = _in_world(run, value)
            return f"set shared.{key} to {show(value)}"
        case SetParam(archetype, name, value):
            _set_param(run, archetype, name, value)
            return f"set {archetype}.{name} to {show(value)}"
        case Spawn(archetype, position, heading):
            if archetype not in run.spec.archetypes:
                raise UsageError(
                    f"there is no '{archetype}' to spawn. {suggest(archetype, run.spec.archetypes)}"
                )
            _check_place(position, heading)
            points = (tuple(map(float, position)),)
            spawn = scenario_spec.Spawn(archetype, run.spec.at, 1, points, heading=heading)
            return f"spawned {archetype} {run.place(spawn)[0]}"
        case SetValue() | Move() | Remove() | Pilot() | Keys() | Force():
            entity = run.entity(edit.agent)
            if not entity.alive:
                raise UsageError(f"there is no entity {edit.agent} at tick {run.world.tick}")
            return _change(run, entity, edit)
    raise UsageError(f"{type(edit).__name__} is not an edit")


def _change(run: Run, entity: Entity, edit: Edit) -> str:
    who = f"{entity.variant} {entity.id}"
    match edit:
        case SetValue(_, key, value):
            entity.blackboard[_key(key, entity.blackboard)] = _in_world(run, value)
            return f"set {key} of {who} to {show(value)}"
        case Move(_, position, heading):
            _check_place(position, heading)
            entity.position = position
            if heading is not None:
                entity.heading = heading
            return f"moved {who} to {show(tuple(position))}"
        case Remove():
            run.remove([entity.id])
            return f"removed {who}"
        case Pilot(_, enabled):
            playable = {kind for pack in run.spec.packs for kind in pack.playable}
            if playable.isdisjoint((entity.kind, entity.variant)):
                raise UsageError(f"{who} cannot be driven by the keyboard")
            entity.piloted, entity.keys = enabled, 0
            return f"took over {who}" if enabled else f"handed back {who}"
        case Keys(_, bits):
            entity.keys = bits & 0xFFFF
        case Force(_, path, result):
            group = _population(run, entity.variant)
            paths = [node.path for node in group.spec.nodes]
            if path not in paths or (result is not None and result not in _RESULTS):
                raise UsageError(f"cannot force '{path}' to {result}. {suggest(path, paths)}")
            status, node = _RESULTS.get(result or ""), group.spec.nodes[paths.index(path)]
            group.engine.force(entity.id, node.index, (lambda: status) if status else None)
            return (
                f"forced {node.name} of {who} to {result}"
                if result
                else f"freed {node.name} of {who}"
            )
    return ""


def _population(run: Run, name: str) -> Population:
    if name not in run.groups:
        raise UsageError(f"'{name}' has no tree. {suggest(name, run.groups)}")
    return run.groups[name]


def _key(key: str, known: Any) -> str:
    if key not in known:
        raise UsageError(f"there is no key '{key}'. {suggest(key, map(str, known))}")
    return key


def _in_world(run: Run, value: Any) -> Any:
    """A copy, so that a leaf which changes it does not change the record."""
    return from_plain(to_plain(value), run.entity)


def _check_place(position: tuple[float, float], heading: float | None) -> None:
    if len(position) != 2 or not all(map(math.isfinite, (*position, heading or 0))):
        raise UsageError(f"{position} is not a place in the world")


def _set_param(run: Run, archetype: str, name: str, value: Any) -> None:
    group = _population(run, archetype)
    if name not in group.params:
        raise UsageError(f"'{archetype}' has no param '{name}'. {suggest(name, group.params)}")
    old, new = type_of(group.archetype.params[name]), type_of(value)
    if (old not in (new, "none") and {old, new} != {"point", "list"}) or value != value:
        raise UsageError(f"'{name}' cannot be {show(value)}. Give it {NOUNS[old]}.")
    for other in run.groups.values():
        if other is group or inherits(other, group, name):
            other.params[name] = _in_world(run, value)


def inherits(variant: Population, base: Population, name: str) -> bool:
    """Whether a variant has its value of a param from the line in the base's own file."""
    place = base.spec.declared[f"params.{name}"]
    return (
        variant is not base
        and place.file == base.spec.at.file
        and variant.spec.declared.get(f"params.{name}") == place
        and variant.archetype.params[name] == base.archetype.params[name]
    )


def subject(edit: Edit) -> Hashable | None:
    """What it sets, if a later edit of the same thing undoes it wholly."""
    match edit:
        case SetValue(agent, key, _):
            return ("value", agent, key)
        case SetParam(archetype, name, _):
            return ("param", archetype, name)
        case Move(agent, _, None):
            return ("place", agent)
        case Keys(agent, _):
            return ("keys", agent)
    return None


def read_value(text: str, frame: Frame) -> Any:
    named = re.fullmatch(r"\s*(\S.*?)\s+(\d{1,15})\s*", text)
    archetype = frame.archetype_of(int(named[2])) if named else None
    if named and archetype and named[1] in (archetype.name, archetype.kind):
        return EntityRef(int(named[2]), archetype.kind)
    if named and any(named[1] in (each.name, each.kind) for each in frame.scene.archetypes):
        raise UsageError(f"there is no {named[1]} {named[2]} at tick {frame.tick}")
    try:
        return literal(read_text(text, "value", Report()))
    except Fault as fault:
        raise UsageError(f"{fault.message}. {fault.fix}".strip()) from None
    except LoadError as error:
        raise UsageError(f"cannot read '{text[:80]}': {error.diagnostics[0].message}") from None
