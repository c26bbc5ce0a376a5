"""One room after another: its walls, its robots, its difficulty, and Otto's countdown."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bt_ai.packs import Array, Numbers, UsageError, World

from .declaration import pack
from .maze import (
    CELLS,
    COLUMNS,
    DOOR_CELLS,
    OPPOSITE,
    ROWS,
    STEPS,
    WEST,
    Grid,
    moves_between,
    pillar_walls,
    walled_sides,
)

OTTO_BEAT = 40 / 60
"""Otto's countdown is in units of this many seconds."""
_ENTRY_INSET = 14
_ROBOT_INSET = 12
_CLEARED_AWAY = ("robot", "otto", "robot_shot", "player_shot", "blast")
_EARLY = 1e-6  # so that rounding never costs a tick


@pack.sense
def room_number(world: World, rows: Array) -> Numbers:
    """How many rooms have been drawn, this one included. A death draws a new one."""
    return world.metrics["room"]


@pack.sense
def room_time(world: World, rows: Array) -> Numbers:
    """Seconds since this room was drawn."""
    return (world.tick - world.state["room_tick"]) / world.rate


@pack.sense
def robot_delay(world: World, rows: Array) -> Numbers:
    """Seconds that robots take to reload in this room, from the difficulty table."""
    return world.state["robot_delay"]


@pack.sense
def otto_due(world: World, rows: Array) -> Numbers:
    """Seconds until Otto appears: 0 once he has, and infinite if he never will."""
    return max(0, world.state["otto_time"] - world.time) if world.rules["send_otto"] else math.inf


@pack.metric
def robots(world: World) -> int:
    """How many are left in this room."""
    return len(world.rows("robot"))


@pack.system("start")
def begin(world: World) -> None:
    world.metrics.update(score=0, room=0, escaped=0, robot_destroyed=0, player_killed=0)
    rows, chosen = world.rows("robot"), world.rules["first_room"]
    world.state["robots_per_room"] = len(rows)
    if chosen is not None and not _has_shape(chosen, 2):
        raise UsageError(f"the rule 'first_room' must be [x, y], not {chosen!r}")
    _draw_room(world, _any_room(world) if chosen is None else chosen, WEST)
    if world.rules["arrange_first_room"]:
        world.position[rows] = _robot_places(world, len(rows))
        _bring_players_in(world)


@pack.system("rules")
def change_room(world: World) -> None:
    players, in_play = world.members("player"), world.rows("player")
    if (out := _first_outside(world, in_play)) is not None:
        place = Grid.of(world).measure(world.position[out])
        side = int((STEPS @ (place / (COLUMNS, ROWS) - 0.5)).argmax())
        world.emit("escaped", np.array([out]), robots_left=robots(world))
        _next_room(world, world.state["room"] + STEPS[side], OPPOSITE[side])
    elif len(players) and not len(in_play) and world.time + _EARLY >= world.state["restart_time"]:
        _next_room(world, _any_room(world), WEST)
    elif len(in_play) and not world.state["otto_is_out"] and otto_due(world, in_play) <= _EARLY:
        world.state["otto_is_out"] = True
        world.spawn("otto", Grid.of(world).doorway(world.state["entrance"], _ENTRY_INSET))
        world.emit("otto")


def _first_outside(world: World, rows: Array) -> int | None:
    (left, top), (width, height) = world.state["grid"].tolist()
    for row in rows.tolist():
        x, y = world.position[row].tolist()
        if not (0 <= (x - left) / width < COLUMNS and 0 <= (y - top) / height < ROWS):
            return int(row)
    return None


def _has_shape(value: Any, size: int) -> bool:
    is_list = isinstance(value, list | tuple) and len(value) == size
    return is_list and all(isinstance(item, int | float) and math.isfinite(item) for item in value)


def _any_room(world: World) -> Array:
    return world.chance("room", 2) * 256


def _next_room(world: World, room: Any, entrance: int) -> None:
    for kind in _CLEARED_AWAY:
        world.remove(world.members(kind))
    _draw_room(world, room, entrance)
    world.spawn("robot", _robot_places(world, world.state["robots_per_room"]))
    _bring_players_in(world)


def _draw_room(world: World, room: Any, entrance: int) -> None:
    x, y = (int(coordinate) % 256 for coordinate in room)
    grid, letters = Grid.filling(world.size), pillar_walls(x, y)
    walled = walled_sides(letters)
    solid = walled.copy()
    solid[DOOR_CELLS, np.arange(4)] = np.arange(4) == entrance
    world.walls = np.unique(grid.segments(*np.nonzero(solid)), axis=0)
    world.emit("room", x=x, y=y, walls=letters)
    _, shots, shot_speed, delay = _difficulty(world)
    beats = max(1, 5 - world.metrics["room"]) + world.state["robots_per_room"] + shots
    world.state.update(
        grid=np.array(grid),
        room=np.array([x, y]),
        entrance=entrance,
        walled=walled,
        moves=moves_between(walled),
        room_tick=world.tick,
        robot_shots=shots,
        robot_shot_speed=shot_speed,
        robot_delay=delay,
        otto_time=world.time + beats * OTTO_BEAT,
        otto_is_out=False,
        restart_time=world.time,
    )


def _difficulty(world: World) -> Any:
    """The row with the highest score that has been reached, or else the easiest."""
    table = world.rules["difficulty"]
    if not table or not all(_has_shape(row, 4) for row in table):
        raise UsageError(
            "the rule 'difficulty' must be a list of [score, shots, shot speed, seconds to reload]"
        )
    score = world.metrics["score"] + world.rules["head_start"]
    return max((list(row) for row in table if row[0] <= score), default=min(map(list, table)))


def _robot_places(world: World, count: int) -> Array:
    """At random in the eleven cells that have no door, which are split up if there are more."""
    grid, cells = Grid.of(world), np.setdiff1d(np.arange(len(CELLS)), DOOR_CELLS)
    across = max(1, math.ceil(math.sqrt(count / len(cells))))
    spots = world.chance("robot spots", len(cells) * across**2).argsort(kind="stable")[:count]
    cell, row, column = np.unravel_index(spots, (len(cells), across, across))
    # The margins of a cell's plots overlap, so that neighbours stay _ROBOT_INSET apart.
    plot = (grid.cell - _ROBOT_INSET) / across
    middle = grid.centre(cells[cell]) + (np.stack([column, row], axis=1) - (across - 1) / 2) * plot
    shake = world.chance("robot places", 2 * count).reshape(-1, 2) - 0.5
    places: Array = middle + shake * np.maximum(plot - _ROBOT_INSET, 0)
    return places


def _bring_players_in(world: World) -> None:
    """Side by side, inside the door that has closed behind them."""
    grid, side, players = Grid.of(world), world.state["entrance"], world.members("player")
    shares = (np.arange(len(players)) + 1) / (len(players) + 1) - 0.5
    along_door = np.abs(STEPS[side][::-1]) * (grid.cell - _ROBOT_INSET)
    world.position[players] = grid.doorway(side, _ENTRY_INSET) + shares[:, None] * along_door
    world.velocity[players], world["present"][players] = 0, True
