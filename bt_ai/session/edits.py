"""The one way in which an edit is checked and made, in a simulation or in a game, between ticks."""

from __future__ import annotations

import math
import re
import typing
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from py_trees.common import Status

from bt_ai.capture.target import GUARD_STEPS, Target, Values, forcibles
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.language.diagnostics import Fault, LoadError, Report, suggest
from bt_ai.language.expressions.operands import NOUNS
from bt_ai.language.scenario.spec import ScenarioSpec, SpawnItem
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

if TYPE_CHECKING:
    from bt_ai.capture.simulation_target import SimulationTarget

OWN_WORLD = "The game has a world of its own, which the debugger can only watch."
_NOUNS = {**NOUNS, "mapping": "a mapping", "object": "an entity, or none"}
_RESULTS = {"running": Status.RUNNING, "success": Status.SUCCESS, "failure": Status.FAILURE}


@dataclass(frozen=True, eq=False)
class AppliedReload(Edit):
    """A reload, as an edit that can be made again."""

    spec: ScenarioSpec


def apply_edit(target: Target, edit: Edit, *, can_rewind: bool = False) -> str:
    """Makes an edit, and returns it in words. A UsageError means that nothing has changed.

    It may also raise TickError. A value of the wrong type may make the next tick raise, which ends
    a game. So a key keeps its type, except in a simulation that can be rewound to before the error.
    """
    match edit:
        case SetValue(0, key, value):
            holders = _holders(target.shared(), key, "there is no key")
            _assign(target, holders, key, value, any_type=can_rewind)
            return f"set shared.{key} to {show(value)}"
        case SetValue(id, key, value):
            agent = target.agent(id)
            holders = _holders([agent.blackboard], key, "there is no key")
            _assign(target, holders, key, value, any_type=can_rewind)
            return f"set {key} of {agent.label} to {show(value)}"
        case SetParam(archetype, name, value):
            holders = _holders(target.params(archetype, name), name, f"'{archetype}' has no param")
            _assign(target, holders, name, value, any_type=False)
            return f"set {archetype}.{name} to {show(value)}"
        case Force(id, path, result):
            agent = target.agent(id)
            known = forcibles(agent.nodes)
            results = ("success", "failure") if path in known and known[path].guard else _RESULTS
            if path not in known or (result is not None and result not in results):
                raise UsageError(f"cannot force '{path}' to {result}. {suggest(path, known)}")
            agent.force(known[path], _RESULTS.get(result or ""))
            what, value = forced_words(path, result or "", known[path].node.name)
            return (
                f"forced {what} of {agent.label} to {value}"
                if result
                else f"freed {what} of {agent.label}"
            )
    if target.run is None:
        raise UsageError(OWN_WORLD)
    return _change_world(typing.cast("SimulationTarget", target), edit)


def forced_words(path: str, result: str, name: str = "") -> tuple[str, str]:
    """What a Force is about, and what that gives: a node's result, or a guard's true or false."""
    above, _, last = path.rpartition("/")
    if last not in GUARD_STEPS:
        return name or last, result
    verdict = "true" if result == "success" else "false"
    return f"the '{last[1:]}' of {name or above.rpartition('/')[2]}", verdict


def _holders(places: list[Values], key: str, missing: str) -> list[Values]:
    holders = [place for place in places if key in place.live]
    if not holders:
        known = (str(name) for place in places for name in place.live)
        raise UsageError(f"{missing} '{key}'. {suggest(key, known)}")
    return holders


def _assign(target: Target, holders: list[Values], key: str, value: Any, any_type: bool) -> None:
    for holder in () if any_type else holders:
        _check_type(key, value, holder)
    for holder in holders:  # each gets a copy, which a leaf may go on to change
        holder.live[key] = from_plain(to_plain(value), target.entity)


def _check_type(key: str, value: Any, holder: Values) -> None:
    now = holder.live[key]
    start = holder.declared.get(key, now)
    types = {_type_of(start), _type_of(now)}
    if types & {"point", "list"}:
        types |= {"point", "list"}
    if types & {"entity", "object"}:
        types |= {"entity", "none"}
    is_free = start is None and now is None
    if value != value or not (is_free or _type_of(value) in types):
        noun = _NOUNS[_type_of(now if start is None else start)]
        raise UsageError(f"'{key}' cannot be {show(value)}. Give it {noun}.")


def _type_of(value: Any) -> str:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if (name := type_of(value)) != "any":
        return name
    return "mapping" if isinstance(value, dict) else "object"


def _change_world(target: SimulationTarget, edit: Edit) -> str:
    run = target.run
    match edit:
        case AppliedReload(spec):
            target.swap(spec)
            return "reloaded the files"
        case Spawn(archetype, position, heading):
            if archetype not in run.spec.archetypes:
                hint = suggest(archetype, run.spec.archetypes)
                raise UsageError(f"there is no '{archetype}' to spawn. {hint}")
            _check_place(position, heading)
            points = (tuple(map(float, position)),)
            spawn = SpawnItem(archetype, run.spec.at, 1, points, heading=heading)
            return f"spawned {archetype} {run.place(spawn)[0]}"
        case Move() | Remove() | Pilot() | Keys():
            return _change_entity(target, edit)
    raise UsageError(f"{type(edit).__name__} is not an edit")


def _change_entity(target: SimulationTarget, edit: Move | Remove | Pilot | Keys) -> str:
    run, entity = target.run, target.living(edit.agent)
    who = f"{entity.variant} {entity.id}"
    match edit:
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
            group = run.groups.get(run.world.templates[entity.breed].name)
            reads_keys = group is not None and group.archetype.reads_keys
            if playable.isdisjoint((entity.kind, entity.variant)) and not reads_keys:
                raise UsageError(f"{who} cannot be driven by the keyboard")
            target.pilot(entity, enabled)
            return f"took over {who}" if enabled else f"handed back {who}"
        case Keys(_, bits):
            entity.keys = bits & 0xFFFF
            return ""


def _check_place(position: tuple[float, float], heading: float | None) -> None:
    if len(position) != 2 or not all(map(math.isfinite, (*position, heading or 0))):
        raise UsageError(f"{position} is not a place in the world")


def subject(edit: Edit) -> Hashable | None:
    """What an edit sets, if a later edit of the same thing would undo it wholly; or None."""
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
    if named and archetype and named[1] in archetype.names:
        return EntityRef(int(named[2]), archetype.kind)
    if named and any(named[1] in each.names for each in frame.scene.archetypes):
        raise UsageError(f"there is no {named[1]} {named[2]} at tick {frame.tick}")
    try:
        return literal(read_text(text, "value", Report()))
    except Fault as fault:
        raise UsageError(f"{fault.message}. {fault.fix}".strip()) from None
    except LoadError as error:
        raise UsageError(f"cannot read '{text[:80]}': {error.diagnostics[0].message}") from None


def described(edit: Edit, label: Callable[[int], str]) -> str:
    """In words, an edit that has not been made yet."""
    match edit:
        case SetValue(agent, key, value):
            what = f"{key} of {label(agent)}" if agent else f"shared.{key}"
            return f"set {what} to {show(value)}"
        case SetParam(archetype, name, value):
            return f"set {archetype}.{name} to {show(value)}"
        case Force(agent, path, result):
            what, value = forced_words(path, result or "")
            what += f" of {label(agent)}"
            return f"force {what} to {value}" if result else f"free {what}"
        case Move(agent, position):
            return f"move {label(agent)} to {show(tuple(position))}"
        case Spawn(archetype, position):
            return f"spawn {archetype} at {show(tuple(position))}"
        case Remove(agent):
            return f"remove {label(agent)}"
        case Pilot(agent, enabled):
            return f"{'take over' if enabled else 'hand back'} {label(agent)}"
        case Keys(agent):
            return f"press keys for {label(agent)}"
    return "reload the files"
