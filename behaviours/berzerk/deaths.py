"""The rules of death: by walls, by shots, and by the touch of a robot or of Otto.

Nothing kills Otto.
"""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import Array, World, cast, closest, contacts, length

from .declaration import pack
from .plain_walls import walls_of
from .rooms import OTTO_BEAT

_ROBOT_POINTS, _BONUS_POINTS = 50, 10
_BLAST_TIME = 0.35
_FEW_BODIES = 16


def _crossed_wall(world: World, rows: Array) -> Array:
    return cast(world.walls, world.position[rows], world.velocity[rows] * -world.dt)[0] <= 1


def _live_shots(world: World, shots: Array) -> Array:
    """Removes those that have met a wall or left the world, and returns the rest."""
    position = world.position[shots]
    is_spent = _crossed_wall(world, shots) | ((position < 0) | (position > world.size)).any(axis=1)
    world.remove(shots[is_spent])
    live: Array = shots[~is_spent]
    return live


def _on_wall(world: World, rows: Array) -> Array:
    position = world.position[rows]
    # A quick body could be on one side of a wall in one tick and beyond it in the next.
    reach = np.maximum(world.radius[rows], length(world.velocity[rows]) * world.dt / 2)
    touching: Array = rows[length(closest(world.walls, position)[0] - position) < reach]
    return touching


def _are_clear(world: World, rows: Array) -> bool:
    """True only if they are few, inside the world, and further from all walls than they reach."""
    if len(rows) > _FEW_BODIES:
        return False
    (width, height), gap, dt = world.size.tolist(), walls_of(world).gap, world.dt
    position, velocity, radius = world.position.item, world.velocity.item, world.radius.item
    for row in rows.tolist():
        x, y = position(row, 0), position(row, 1)
        reach = max(radius(row), math.hypot(velocity(row, 0), velocity(row, 1)) * dt)
        if not (0 <= x <= width and 0 <= y <= height and gap(x, y) > reach * 1.001 + 1e-3):
            return False
    return True


@pack.system("contacts")
def kill(world: World) -> None:
    players = world.rows("player")
    mortals = np.concatenate([players, world.rows("robot")])
    shots = np.concatenate([world.rows("robot_shot"), world.rows("player_shot")])
    if len(shots) and not _are_clear(world, shots):
        shots = _live_shots(world, shots)
    on_wall = mortals[:0] if _are_clear(world, mortals) else _on_wall(world, mortals)
    hit, by = contacts(world, mortals, np.concatenate([mortals, world.rows("otto"), shots]))
    if not len(on_wall) and not len(hit):
        return
    friends = np.concatenate([players, world.rows("player_shot")])
    harms = ~(np.isin(hit, players) & np.isin(by, friends))
    hit, by = hit[harms], by[harms]
    world.remove(np.intersect1d(by, shots))
    kinds = np.array([*(template.kind for template in world.templates), "wall"])
    causes = kinds[np.concatenate([world["breed"][by], np.full(len(on_wall), -1)])]
    dead, first = np.unique(np.concatenate([hit, on_wall]), return_index=True)
    is_player, causes = np.isin(dead, players), causes[first]
    world.spawn("blast", world.position[dead], expires=world.time + _BLAST_TIME)
    _kill_players(world, dead[is_player], causes[is_player])
    _destroy_robots(world, dead[~is_player], causes[~is_player])


def _kill_players(world: World, rows: Array, causes: Array) -> None:
    if len(rows):
        world["present"][rows], world.velocity[rows] = False, 0
        world.state["restart_time"] = world.time + world.rules["death_pause"]
        world.emit("player_killed", rows, by=causes)


def _destroy_robots(world: World, rows: Array, causes: Array) -> None:
    if not len(rows):
        return
    world.remove(rows)
    world.emit("robot_destroyed", rows, by=causes)
    world.metrics["score"] += _ROBOT_POINTS * len(rows)
    if not world.state["otto_is_out"]:
        world.state["otto_time"] += 2 * OTTO_BEAT * len(rows)
    if len(rows) == len(world.rows("robot")):
        bonus = _BONUS_POINTS * world.state["robots_per_room"]
        world.metrics["score"] += bonus
        world.emit("room_cleared", bonus=bonus)
