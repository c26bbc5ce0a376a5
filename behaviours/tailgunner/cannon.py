"""The player's cannon: aiming ahead of a target, firing, and the keyboard."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    FIRE,
    LEFT,
    RIGHT,
    Array,
    Entities,
    Points,
    World,
    contacts,
    launch,
    length,
)

from .declaration import pack

_EARLY = 1e-6  # so that rounding never costs a tick


@pack.sense
def lead_point(world: World, rows: Array, target: Entities) -> Points:
    """Where a bolt would meet an entity that flew straight on. Nowhere for nobody."""
    place, velocity = world.positions_of(target), world.velocity[world.rows_of(target)]
    meeting = place
    for _ in range(6):  # each round shrinks the error by the target's speed over the bolt's
        flight = np.maximum(length(world.offset(rows, meeting)) - world.radius[rows], 0)
        meeting = place + velocity * (flight / max(world.rules["bolt_speed"], 1e-9))[:, None]
    return meeting


@pack.order()
def fire_cannon(world: World, rows: Array) -> None:
    """Fire a bolt straight ahead whenever reloaded. Keeps running."""
    world["cannon_asked"][rows] = True


@pack.system("steering")
def obey_pilots(world: World) -> None:
    rows = np.flatnonzero(world["piloted"])
    if len(rows):
        keys = world["keys"][rows]
        swing = np.sign(keys & RIGHT) - np.sign(keys & LEFT)
        world["face"][rows] = (world.heading[rows] + 90 * swing) % 360
        world["cannon_asked"][rows] = keys & FIRE


@pack.system("motion")
def fire(world: World) -> None:
    is_loaded = world["cannon_fired_at"] + world.rules["cannon_reload"] <= world.time + _EARLY
    rows = np.flatnonzero(world["cannon_asked"] & is_loaded)
    if len(rows):
        world["cannon_fired_at"][rows] = world.time
        launch(world, rows, "bolt", world.rules["bolt_speed"], world.rules["bolt_time"])
        world.emit("bolt", rows)


@pack.system("contacts")
def hit_ships(world: World) -> None:
    bolts, ships = contacts(world, "bolt", "ship")
    if len(ships):
        world.emit("ship_destroyed", np.unique(ships))
        world.remove(np.concatenate([bolts, ships]))
