"""Carries out, at the end of a step, the spawns and the fresh starts that packs have asked for."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai import limits
from bt_ai.declarations.columns import Column
from bt_ai.errors import TickError, UsageError
from bt_ai.language.agent.spawn_items import RANGE
from bt_ai.language.agent.spec import Between
from bt_ai.language.diagnostics import suggest
from bt_ai.language.scenario.spec import SpawnItem
from bt_ai.level.scatter import nearest_floor
from bt_ai.plain import show
from bt_ai.runtime.values import owned_in_world
from bt_ai.simulation import placement
from bt_ai.simulation.assignment import column_value
from bt_ai.world.geometry import Array
from bt_ai.world.rays import raycast
from bt_ai.world.requests import SpawnRequest

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

_KEPT_COLUMNS = ("id", "breed", "position", "heading", "piloted", "keys", "owner", "expires")


def place_requested(run: Run) -> list[TickError]:
    """In order of the spawners' ids. They join the world when it next settles."""
    world, errors = run.world, []
    requests, world.spawn_requests[:] = sorted(world.spawn_requests, key=lambda r: r.spawner), []
    for request in requests:
        try:
            _place(run, request)
        except UsageError as error:
            who, at = run.entity(request.spawner), run.spec.at.file
            message = f"{who.kind} {who.id} could not spawn '{request.item}' on tick {world.tick}"
            errors.append(TickError(f"{at}: {message}: {error}", entity=who.id, tick=world.tick))
    return errors


def _archetype_for(run: Run, request: SpawnRequest) -> str:
    """A Python leaf's order may also name any agent or kind of the scenario."""
    spec, key = run.spec, (run.entity(request.spawner).variant, request.item)
    name = spec.spawned.get(key, request.item.removesuffix(".yaml"))
    if name in spec.archetypes:
        return name
    for each in spec.archetypes.values():
        if each.kind == name:
            return each.name
    raise UsageError(f"this scenario has no '{name}'. {suggest(name, spec.kinds())}")


def _body_value(columns: Mapping[str, Column], name: str, value: Any) -> Any:
    if isinstance(value, list) and value[:1] == [RANGE] and type(columns[name].default) is float:
        return Between(*(column_value(columns, name, end) for end in value[1:3]))
    return column_value(columns, name, value)


def _place(run: Run, request: SpawnRequest) -> None:
    world, level, name = run.world, run.spec.level, _archetype_for(run, request)
    if request.count > limits.ENTITIES:
        raise UsageError(f"a world holds at most {limits.ENTITIES:,} entities")
    columns = world.table.columns
    for key in request.body.keys() - columns.keys():
        raise UsageError(f"a body has no '{key}'. {suggest(key, columns)}")
    own = agent.body if (agent := run.spec.archetypes[name].agent) else {}
    given = {k: v for k, v in request.inherited.items() if k not in own} | dict(request.body)
    body = {key: _body_value(columns, key, value) for key, value in given.items()}
    placing = request.count, (request.at,), None, request.spread, request.ring
    spawn = SpawnItem(name, run.spec.at, *placing, request.heading, request.speed, body)
    if (area := request.area) is not None:
        if (
            not isinstance(area, list | tuple)
            or [isinstance(x, int | float) for x in area] != [1] * 4
        ):
            raise UsageError(f"'area' must be [x1, y1, x2, y2], not {show(area)}")
        spawn = dataclasses.replace(spawn, points=(), area=tuple(area), spread=0, ring=0)

    def on_the_floor(points: Array, radius: Array) -> Array:
        """A ring or a spread stops at the walls round its centre."""
        if spawn.ring or spawn.spread:
            centre = np.array([request.at])
            centres = (nearest_floor(level, centre) if level else centre).repeat(len(points), 0)
            points = raycast(world, centres, points - request.at, radius=radius).point
        return nearest_floor(level, points) if level else points

    if spawn.count:
        ids = placement.place(world, spawn, run.spec.archetypes[name], level, on_the_floor)
        if request.blackboard:
            keys = {key: owned_in_world(value) for key, value in request.blackboard.items()}
            run.given_keys |= dict.fromkeys(ids.tolist(), keys)


def give_keys(run: Run, ids: Array) -> None:
    """Writes the starting values that these entities' spawn items gave them."""
    for id in ids.tolist() if run.given_keys else ():
        if id in run.given_keys:
            run.entity(id).blackboard.update(copy.deepcopy(dict(run.given_keys[id])))


def withdraw(run: Run) -> list[TickError]:
    """Their `on_exit`s have run. Their bodies stay, and all else is as it was when they spawned."""
    world, errors = run.world, []
    withdrawals, world.withdrawals[:] = list(world.withdrawals), []
    for ids, values in withdrawals:
        rows = world.rows_of(ids)
        for population in run.groups.values():
            if len(own := ids[world["breed"][rows] == population.number]):
                errors += population.engine.restart(own)
        for name, column in world.table.columns.items():
            if not (column.body or column.starts_as or name in _KEPT_COLUMNS):
                world.table.reset(name, rows)
        for name, value in {**values, "present": False}.items():
            world[name][rows] = value
        for id in ids.tolist():
            run.passive.by_id.pop(id, None)
        run.mail.table = run.mail.table.take(~np.isin(run.mail.table.receiver, ids))
        give_keys(run, ids)
    world.changed()
    return errors
