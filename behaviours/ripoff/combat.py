"""Beams, shots and collisions, and the players' comings and goings."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt_ai.packs import (
    FIRE,
    LEFT,
    RIGHT,
    UP,
    Array,
    Entities,
    Points,
    World,
    all_true,
    contacts,
    direction,
    dot,
    launch,
    length,
    steer,
    unit,
    vectors,
)

from ..steering.single import offset_to, point_in
from .declaration import pack

_EARLY = 1e-6  # so that rounding never costs a tick
_SLACK = 0.3  # seconds, since two that turn towards each other close ever faster


@pack.sense(scalar=lambda world, row: point_in(world, "start_point", row))
def start_point(world: World, rows: Array) -> Points:
    """Where this player began, and comes back after being hit."""
    return world["start_point"][rows]


def _one_fire_beam(world: World, row: int, save_for: Any) -> None:
    if save_for is None:
        world["beaming"][row] = True
    else:
        fire_beam(world, np.array([row]), np.array([save_for.id if save_for.alive else 0]))


@pack.order(scalar=_one_fire_beam)
def fire_beam(world: World, rows: Array, save_for: Entities | None = None) -> None:
    """Flash a short beam straight ahead whenever reloaded. Keeps running.

    It holds a flash that would leave it still reloading as `save_for` comes within reach.
    """
    if save_for is not None and save_for.any():
        other = world.rows_of(save_for)
        offset = world.offset(rows, world.positions_of(save_for))
        closing = dot(unit(offset), world.velocity[rows] - world.velocity[other])
        short = length(offset) - world["beam_range"][rows] - world.radius[other]
        rows = rows[~((short > 0) & (short < closing * (world["reload"][rows] + _SLACK)))]
    world["beaming"][rows] = True


def _one_fire_shots(world: World, row: int) -> None:
    world["shooting"][row] = True


@pack.order(scalar=_one_fire_shots)
def fire_shots(world: World, rows: Array) -> None:
    """Fire a shot straight ahead whenever reloaded. Keeps running."""
    world["shooting"][rows] = True


@pack.system("prepare")
def bring_players_on(world: World) -> None:
    players = world.members("player")
    for row in players.tolist():
        if math.isnan(world["start_point"].item(row, 0)):
            world["start_point"][row] = world.position[row]
    if all_true(world["present"]):
        return
    away = players[~world["present"][players]]
    if len(back := away[world["returns_at"][away] <= world.time + _EARLY]):
        world.position[back], world["present"][back] = world["start_point"][back], True
        world.emit("player_returned", back)


@pack.system("steering")
def obey_pilots(world: World) -> None:
    rows = world["piloted"].nonzero()[0]
    if len(rows):
        left, right, thrust, fire = (
            world["keys"][rows] & key > 0 for key in (LEFT, RIGHT, UP, FIRE)
        )
        world["face"][rows] = (world.heading[rows] + 90 * right - 90 * left) % 360
        speed = world["max_speed"][rows] * thrust
        steer(world, rows, direction(world.heading[rows]) * speed[:, None])
        world["shooting"][rows] = fire


@pack.system("steering")
def keep_right(world: World) -> None:
    """Two that meet exactly head on would otherwise both turn to the same side of the screen."""
    for row in world["keeps_right"].nonzero()[0].tolist():
        x, y = world["steer"][row].tolist()
        heading = world.heading.item(row)
        is_astern = (x or y) and abs((math.degrees(math.atan2(y, x)) - heading) % 360 - 180) < 1
        if is_astern and math.isnan(world["face"].item(row)):
            world["face"][row] = (heading + 90) % 360


@pack.system("motion")
def fence_players(world: World) -> None:
    position, sizes = world.position, world.size.tolist()
    for row in world.rows("player").tolist():
        margin = world.radius.item(row)
        for axis, size in enumerate(sizes):
            if not margin < (along := position.item(row, axis)) < size - margin:
                position[row, axis] = min(max(along, margin), size - margin)


def _trigger(world: World, column: str) -> Array:
    """Those who ask to fire and are reloaded."""
    rows = world[column].nonzero()[0]
    if len(rows):
        rows = rows[world["fired_at"][rows] + world["reload"][rows] <= world.time + _EARLY]
        world["fired_at"][rows] = world.time
    return rows


@pack.system("motion")
def fire(world: World) -> None:
    if len(rows := _trigger(world, "shooting")):
        launch(world, rows, "shot", world.rules["shot_speed"], world.rules["shot_time"])
    if len(lit := world["beam"].nonzero()[0]):
        is_over = world["fired_at"][lit] + world.rules["beam_time"] <= world.time + _EARLY
        world["beam"][lit[is_over]] = 0
    if len(rows := _trigger(world, "beaming")):
        world["beam"][rows] = world["beam_range"][rows]
        world.emit("beam", rows)


def _may_reach(world: World, tanks: Array, players: Array) -> bool:
    """False only if no beam is long enough, whichever way it points."""
    for player in players.tolist():
        place, radius = world.position[player].tolist(), world.radius.item(player)
        for tank in tanks.tolist():
            reach = abs(world["beam"].item(tank)) + radius
            if not math.hypot(*offset_to(world, tank, place)) > reach * 1.001 + 1e-3:
                return True
    return False


def _burnt(world: World, players: Array) -> Array:
    tanks = world["beam"].nonzero()[0]
    if not len(tanks) or not _may_reach(world, tanks, players):
        return tanks[:0]
    near = world.neighbours(tanks, players, world["beam"].max() + world.radius[players].max())
    offset, ahead = vectors(near.dx, near.dy), direction(world.heading[tanks[near.who]])
    along = np.clip(dot(offset, ahead), 0, world["beam"][tanks[near.who]])
    hit: Array = near.other[length(offset - ahead * along[:, None]) <= world.radius[near.other]]
    return hit


@pack.system("contacts")
def collide(world: World) -> None:
    tanks, players = world.rows("tank"), world.rows("player")
    shots, destroyed = contacts(world, "shot", tanks)
    world.remove(shots)
    if len(players):
        crashed, struck = contacts(world, players, np.concatenate([players, tanks]))
        if len(hit := np.concatenate([crashed, _burnt(world, players)])):
            _send_offstage(world, np.unique(hit))
            destroyed = np.concatenate([destroyed, np.intersect1d(struck, tanks)])
    if len(destroyed):
        _destroy(world, np.unique(destroyed))


def _send_offstage(world: World, players: Array) -> None:
    world["present"][players], world.velocity[players] = False, 0
    world["returns_at"][players] = world.time + world.rules["offstage_time"]
    world.emit("player_hit", players)


def _destroy(world: World, tanks: Array) -> None:
    points = world["points"][tanks] + world.metrics["bonus"]
    world.metrics["score"] += int(points.sum())
    world.emit("tank_destroyed", tanks, points=points)
    thieves = tanks[world["towing"][tanks] > 0]
    world.emit("dropped", thieves, canister=world["towing"][thieves])
    world.remove(tanks)
