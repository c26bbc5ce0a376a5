"""Shooting in Berzerk: eight firing lines, the robots' shared stock of shots, and the keyboard."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    DOWN,
    FIRE,
    LEFT,
    RIGHT,
    UP,
    Array,
    Entities,
    Flags,
    Kind,
    Numbers,
    Points,
    World,
    any_true,
    cast,
    direction,
    dot,
    heading_of,
    launch,
    length,
    unit,
)

from . import single
from .declaration import pack
from .walking import step_along, stride

_PILOT_RELOAD = 0.25


def _nearest_line(offset: Array) -> tuple[Array, Array]:
    """An offset in two parts: along the nearest of the eight lines, and from there to its end."""
    line = direction(np.rint(heading_of(offset) / 45) * 45)
    along = line * dot(offset, line)[..., None]
    return along, offset - along


@pack.sense(scalar=single.on_firing_line)
def on_firing_line(world: World, rows: Array, target: Points, within: Numbers = 4) -> Flags:
    """Whether a target's middle is this near one of the eight lines, whatever is between."""
    return length(_nearest_line(world.offset(rows, target))[1]) <= within


@pack.sense(scalar=single.in_sights)
def in_sights(world: World, rows: Array, kind: Kind, within: Numbers = 4) -> Entities:
    """The nearest of a kind that is on a firing line and behind no wall, or nobody."""
    others = world.rows(kind)
    along, aside = _nearest_line(world.position[others] - world.position[rows, None])
    who, which = np.nonzero((length(aside) <= within[:, None]) & (others != rows[:, None]))
    if not len(who):
        return np.zeros_like(rows)
    is_clear = cast(world.walls, world.position[rows[who]], along[who, which])[0] > 1
    ranges = np.full((len(rows), len(others)), np.inf)
    ranges[who, which] = np.where(is_clear, length(along[who, which]), np.inf)
    return np.where(ranges.min(axis=1) < np.inf, world.id[others[ranges.argmin(axis=1)]], 0)


@pack.sense(scalar=single.step_into_line)
def step_into_line(world: World, rows: Array, target: Points) -> Points:
    """The step that soonest puts a target on a firing line.

    (0, 0) if it is on one, or if a wall would block the way there or the shot.
    """
    start, (along, aside) = world.position[rows], _nearest_line(world.offset(rows, target))
    reach = cast(world.walls, np.vstack([start, start + aside]), np.vstack([aside, along]))[0]
    return step_along(world, rows, aside * (reach.reshape(2, -1, 1).min(axis=0) > 1))


def _robot_shots_left(world: World) -> int:
    return max(0, int(world.state["robot_shots"]) - len(world.rows("robot_shot")))


def _is_player(world: World, rows: Array) -> Array:
    is_player: Array = (rows[:, None] == world.members("player")).any(axis=1)
    return is_player


@pack.sense
def shot_available(world: World, rows: Array) -> Flags:
    """Whether another shot may be in the air. Each player has a stock; all others share one."""
    own = (world.id[rows, None] == world["owner"][world.rows("player_shot")]).sum(axis=1)
    return np.where(
        _is_player(world, rows), own < world.rules["player_shots"], _robot_shots_left(world) > 0
    )


@pack.sense
def has_shot(world: World, rows: Array) -> Flags:
    """Whether the shot that this agent last asked for has left."""
    return world["has_shot"][rows]


@pack.order(
    succeeds="not starting", fails="not (shot_available if starting else has_shot)", claims="gun"
)
def shoot_at(world: World, rows: Array, target: Points) -> None:
    """Shoot along the firing line that is nearest to a target. Succeeds a tick later.

    Fails if no shot is available. When too many ask in one tick, the lowest ids get them.
    """
    world["shot_way"][rows] = unit(_nearest_line(world.offset(rows, target))[0])


@pack.system("steering")
def obey_pilots(world: World) -> None:
    """As with the arcade's one stick, a player who fires stands still, and the stick aims."""
    rows = (world["piloted"] & world["present"]).nonzero()[0]
    if not len(rows):
        return
    left, right, up, down, fire = (
        np.sign(world["keys"][rows] & key) for key in (LEFT, RIGHT, UP, DOWN, FIRE)
    )
    way = np.stack([right - left, down - up], axis=1)
    is_pushed = way.any(axis=1)
    world["last_step"][rows[is_pushed]] = way[is_pushed]
    stride(world, rows, way, 1 - fire)
    firing = rows[(fire > 0) & (world["shot_time"][rows] + _PILOT_RELOAD <= world.time)]
    world["shot_way"][firing] = world["last_step"][firing]


@pack.system("motion")
def fire(world: World) -> None:
    if not any_true(world["shot_way"] != 0):
        return
    rows = np.flatnonzero(world["shot_way"].any(axis=1))
    rows = rows[shot_available(world, rows) & ~world["has_shot"][rows]]
    is_player = _is_player(world, rows)
    robots = rows[~is_player][: _robot_shots_left(world)]
    _launch(world, rows[is_player], "player_shot", world.rules["player_shot_speed"])
    _launch(world, robots, "robot_shot", world.state["robot_shot_speed"])


def _launch(world: World, rows: Array, kind: str, speed: float) -> None:
    """`speed` is along each axis, as for walking."""
    if len(rows):
        heading = np.rint(heading_of(world["shot_way"][rows]) / 45) % 8 * 45
        launch(world, rows, kind, speed * np.where(heading % 90, np.sqrt(2), 1), np.inf, heading)
        world["has_shot"][rows], world["shot_time"][rows] = True, world.time
        world.emit(kind, rows, heading=heading)
