"""Who fetches which canister: assignments, claims, hitching, towing and leaving."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Flags,
    Numbers,
    Points,
    World,
    all_true,
    any_true,
    direction,
    length,
    scaled,
)

from ..steering.single import direction_of, point_in
from .declaration import pack
from .waves import on_border

_EXIT_MARGIN = 60
_OUT_OF_SIGHT = 32


@pack.sense(scalar=lambda world, row: world["assigned"].item(row))
def assigned(world: World, rows: Array) -> Entities:
    """The canister that this tank is to fetch, or nobody."""
    return world["assigned"][rows]


@pack.sense(scalar=lambda world, row: world["assigned"].item(row) == 0)
def spare(world: World, rows: Array) -> Flags:
    """Whether there was no canister left to assign to this tank."""
    return world["assigned"][rows] == 0


@pack.sense(scalar=lambda world, row: world["claimed"].item(row))
def claimed(world: World, rows: Array) -> Entities:
    """The canister that this tank alone may hitch, or nobody."""
    return world["claimed"][rows]


@pack.sense(scalar=lambda world, row: world["towing"].item(row))
def towing(world: World, rows: Array) -> Entities:
    """The canister on this tank's tail, or nobody."""
    return world["towing"][rows]


@pack.sense(scalar=lambda world, row: point_in(world, "exit_point", row))
def exit_point(world: World, rows: Array) -> Points:
    """Where this tank will leave the screen. `hitch` sets it anew."""
    return world["exit_point"][rows]


def _one_nearest_free_canister(world: World, row: int) -> int:
    def free() -> list[int]:
        taken, id = {*world["towing"].tolist(), *world["claimed"].tolist()}, world.id.item
        return [other for other in world.rows_for(row, "canister") if id(other) not in taken]

    return world["claimed"].item(row) or world.nearest_to(row, world.cached("free canisters", free))


def _nearest_with(column: str) -> Callable[[World, int], int]:
    return lambda world, row: world.nearest_to(row, world[column].nonzero()[0].tolist())


@pack.sense(scalar=_one_nearest_free_canister)
def nearest_free_canister(world: World, rows: Array) -> Entities:
    """The nearest canister that is neither hitched nor claimed, or this tank's own claim."""
    free = world.rows("canister")
    taken = np.concatenate([world["towing"], world["claimed"]])
    for id in taken[taken > 0].tolist():
        free = free[world.id[free] != id]
    own = world["claimed"][rows]
    return np.where(own > 0, own, world.ids_of(world.nearest(rows, free)))


@pack.sense(scalar=_nearest_with("claimed"))
def nearest_hitcher(world: World, rows: Array) -> Entities:
    """The nearest other tank that has claimed a canister, or nobody."""
    return world.ids_of(world.nearest(rows, world["claimed"].nonzero()[0]))


@pack.sense(scalar=_nearest_with("towing"))
def nearest_thief(world: World, rows: Array) -> Entities:
    """The nearest tank that is towing a canister, or nobody."""
    return world.ids_of(world.nearest(rows, world["towing"].nonzero()[0]))


@pack.order(succeeds="claimed", fails="not starting and not claimed", claims="claim")
def claim(world: World, rows: Array, canister: Entities) -> None:
    """Ask for a canister, and swap assignments with its owner. Succeeds or fails a tick later.

    Of several who ask in one tick, the nearest gets it, and then the lowest id.
    """
    world["wants"][rows] = canister


def _one_keep_claim(world: World, row: int) -> None:
    world["wants"][row] = world["claimed"].item(row)


@pack.order(fails="not (claimed or towing)", claims="claim", scalar=_one_keep_claim)
def keep_claim(world: World, rows: Array) -> None:
    """Hold the claim, which lapses on the first tick without this. Keeps running."""
    world["wants"][rows] = world["claimed"][rows]


@pack.order(succeeds="towing", fails="not (claimed or towing)")
def hitch(world: World, rows: Array, exit: Numbers = math.nan) -> None:
    """Attach the claimed canister to the tail, and fix its `exit_point`. Succeeds a tick later.

    `exit` is the direction of that point from the middle of the screen, in degrees. By default the
    point is drawn at random.
    """
    world["hitching"][rows] = True
    is_chosen = np.isfinite(exit)
    _draw_exits(world, rows[~is_chosen])
    way, middle = direction(exit[is_chosen]), world.size / 2
    reach = 1 / (np.abs(way) / (middle + _EXIT_MARGIN)).max(axis=1)
    world["exit_point"][rows[is_chosen]] = middle + scaled(way, reach)


def _draw_exits(world: World, rows: Array) -> None:
    world["exit_point"][rows] = on_border(world, world.random(rows, "exit"), _EXIT_MARGIN)


@pack.system("prepare")
def assign_canisters(world: World) -> None:
    tanks = world.rows("tank")
    owned = world["assigned"][tanks]
    if any_true(lacks_exit := np.isnan(world["exit_point"].take(tanks, axis=0))):
        _draw_exits(world, tanks[lacks_exit[:, 0]])
    if all_true(world.rows_of(owned) >= 0):
        return
    empty_handed = tanks[world.rows_of(owned) < 0]
    for column in ("assigned", "claimed", "towing"):
        world[column][empty_handed] = 0
    canisters = world.rows("canister")
    taken = set(owned.tolist())
    unowned = canisters.compress([id not in taken for id in world.id[canisters].tolist()])
    if len(unowned):
        drawn = unowned[world.random(unowned, "assignment").argsort()][: len(empty_handed)]
        world["assigned"][empty_handed[: len(drawn)]] = world.id[drawn]


@pack.system("steering")
def settle_claims(world: World) -> None:
    wants, claims, owners = world["wants"], world["claimed"], world["assigned"]
    if wants.tobytes() == claims.tobytes() and not any_true(world["hitching"]):
        return
    claims[wants != claims] = 0
    asking = ((wants != claims) & (world["towing"] == 0)).nonzero()[0]
    if len(asking):
        gaps = length(world.offset(asking, world.positions_of(wants[asking])))
        for row in asking[gaps.argsort(kind="stable")].tolist():
            if wants[row] in claims or wants[row] in world["towing"]:
                continue
            former = (owners == wants[row]).nonzero()[0]
            if len(former) and former[0] != row:
                world.emit("swapped", np.array([row]), owner=world.id[former])
            owners[former] = owners[row]
            owners[row] = claims[row] = wants[row]
    hitching = (world["hitching"] & (claims > 0)).nonzero()[0]
    if len(hitching):
        world["towing"][hitching], claims[hitching] = claims[hitching], 0
        world.emit("hitched", hitching, canister=world["towing"][hitching])


@pack.system("motion")
def tow(world: World) -> None:
    position, towing, reach = world.position, world["towing"], world.rules["tow_length"]
    # All are read before any is moved, since what is towed may itself be towing.
    tanks = [
        (towing.item(row), position[row].tolist(), world.heading.item(row))
        for row in towing.nonzero()[0].tolist()
    ]
    for id, (x, y), heading in tanks:
        load, (ahead_x, ahead_y) = world.rows_of(id), direction_of(heading)
        position[load], world.heading[load] = (x - ahead_x * reach, y - ahead_y * reach), heading


@pack.system("rules")
def leave(world: World) -> None:
    """A tank that is out of sight leaves with its load, or if it has nothing left to do."""
    tanks = world.rows("tank")
    across, down = (size / 2 for size in world.size.tolist())
    outside = [
        abs(x - across) >= across + _OUT_OF_SIGHT or abs(y - down) >= down + _OUT_OF_SIGHT
        for x, y in world.position.take(tanks, axis=0).tolist()
    ]
    if True not in outside:
        return
    gone = np.setdiff1d(tanks[outside], world.leaving())
    thieves = gone[world["towing"][gone] > 0]
    idle = gone[(world["assigned"][gone] == 0) & (len(world.rows("player")) == 0)]
    world.emit("stolen", thieves, canister=world["towing"][thieves])
    world.emit("gave_up", idle)
    world.remove(np.concatenate([thieves, world.rows_of(world["towing"][thieves]), idle]))


@pack.metric
def canisters(world: World) -> int:
    """How many are left."""
    return len(world.rows("canister"))
