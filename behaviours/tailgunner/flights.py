"""Flights of ships coming and going, and the segments that show where they go."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, direction, vectors

from .declaration import pack
from .routes import key_point, route_points

_OUT_OF_SIGHT = 30
_DOWNWARDS = 90
_WAKE_TICKS, _WAKE_SECONDS, _MOST_WAKES = 4, 5, 20
_CROSS = np.array([(-7, -7, 7, 7), (-7, 7, 7, -7)])


@pack.metric
def ships(world: World) -> int:
    """How many are in flight."""
    return len(world.rows("ship"))


@pack.system("start")
def begin(world: World) -> None:
    world.metrics.update(flight=0, got_past=0, ship_destroyed=0)
    world.state.update(flight_size=ships(world), last_ship_seen=0.0)
    world.state.update(wakes=np.empty((0, 5)), key_points=np.empty((0, 5)))
    if ships(world):
        world.emit("flight")


@pack.system("rules")
def send_flights(world: World) -> None:
    """A ship that has flown its route and is out of sight has got past."""
    rows, size = world.rows("ship"), world.state["flight_size"]
    if len(rows):
        world.state["last_ship_seen"] = world.time
        beyond = np.abs(world.position[rows] - world.size / 2) > world.size / 2 + _OUT_OF_SIGHT
        if beyond.any():
            gone = rows[beyond.any(axis=1) & np.isnan(key_point(world, rows)[:, 0])]
            gone = np.setdiff1d(gone, world.leaving())
            world.emit("got_past", gone)
            world.remove(gone)
    elif size and world.time - world.state["last_ship_seen"] >= world.rules["flight_pause"]:
        across = (0.1 + 0.8 * world.chance("entry", size)) * world.size[0]
        velocity = direction(_DOWNWARDS) * world.body_of("ship")["min_speed"]
        world.spawn("ship", vectors(across, -_OUT_OF_SIGHT), heading=_DOWNWARDS, velocity=velocity)
        world.emit("flight")


@pack.system("rules")
def draw_overlays(world: World) -> None:
    rows = world.rows("ship")
    world.state["key_points"] = _crosses(world, rows)
    if world.tick % _WAKE_TICKS == 0:
        rows = rows[:_MOST_WAKES]
        head = world.position[rows]
        tail = head - world.velocity[rows] * world.dt * _WAKE_TICKS
        wakes = world.state["wakes"]
        kept = round(_WAKE_SECONDS * world.rate / _WAKE_TICKS) * len(rows)
        wakes = np.vstack([wakes, np.column_stack([world.id[rows], tail, head])])
        wakes = wakes[np.isin(wakes[:, 0], world.id[rows])]
        world.state["wakes"] = wakes[max(0, len(wakes) - kept) :]


def _crosses(world: World, rows: Array) -> Array:
    points = route_points(world, rows)
    who, legs = np.nonzero(~np.isnan(points[..., 0]))
    arms = np.tile(points[who, legs], 2)[:, None] + _CROSS
    return np.column_stack([world.id[rows[who]].repeat(len(_CROSS)), arms.reshape(-1, 4)])
