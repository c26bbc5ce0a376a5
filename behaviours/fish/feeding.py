"""Eating, and the plankton that grows back."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Entities, Numbers, World, length, vectors

from .declaration import pack


@pack.order(instant=True, fails="distance(target) > reach", claims="mouth")
def eat(world: World, rows: Array, target: Entities, reach: Numbers = 10) -> None:
    """Swallow an entity and succeed, or fail if it is out of reach. Of two, the older gets it."""
    world["biting"][rows] = target


@pack.system("contacts")
def swallow(world: World) -> None:
    eaters = world["biting"].nonzero()[0]
    if not len(eaters):
        return
    meals, first = np.unique(world.rows_of(world["biting"][eaters]), return_index=True)
    eaters, meals = eaters[first][meals >= 0], meals[meals >= 0]
    filled = world["stomach"][eaters] + world["nourishment"][meals]
    world["stomach"][eaters] = np.minimum(filled, world["appetite"][eaters])
    for breed in np.unique(world["breed"][meals]):
        chosen = world["breed"][meals] == breed
        event = f"{world.templates[breed].kind}_eaten"
        world.emit(event, eaters[chosen], meal=world.id[meals[chosen]])
    world.remove(meals)


@pack.system("rules")
def grow_plankton(world: World) -> None:
    rate = world.rules["plankton_rate"] / world.rate
    due = int(world.tick * rate) - int((world.tick - 1) * rate)
    count = min(due, int(world.rules["most_plankton"]) - len(world.rows("plankton")))
    if count > 0:
        x, y = (world.chance(f"plankton {axis}", count) for axis in "xy")
        places, obstacles = vectors(x, y) * world.size, world.rows("obstacle")
        # Food against an obstacle would hold a hungry fish there, which can never reach it.
        gaps = length(world.offset(obstacles, places[:, None])) - world.radius[obstacles]
        world.spawn("plankton", places[(gaps > world.rules["spawn_clearance"]).all(axis=1)])
