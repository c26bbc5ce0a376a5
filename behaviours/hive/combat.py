"""Bites and shots, deaths and respawns, and the keys that drive a marine."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    FIRE,
    LEFT,
    RIGHT,
    UP,
    Array,
    Entities,
    Kind,
    Numbers,
    Points,
    UsageError,
    World,
    cast,
    length,
)

from .cave import cave_of, plane
from .clinging import leave_rock, let_go
from .crawling import TANGENT_WEIGHT, ask_to_crawl
from .declaration import NO_WALL, NOWHERE, pack
from .jumping import ask_to_jump
from .outlines import ENTRANCE, QUEENS_CHAMBER

_EARLY = 1e-6  # so that rounding never costs a tick
_TRACER_TIME = 0.08
_LOOKS = 12
_DAMAGE, _RELOAD, _PILOTS_RANGE = 10, 0.3, 250
_HOMES = {"alien": QUEENS_CHAMBER, "queen": QUEENS_CHAMBER, "marine": ENTRANCE}


@pack.sense
def health(world: World, rows: Array) -> Numbers:
    """What is left of its body's `max_health`."""
    return world["health"][rows]


@pack.sense
def birthplace(world: World, rows: Array) -> Points:
    """Where it first appeared."""
    return world["birthplace"][rows]


@pack.sense
def nearest_exposed(world: World, rows: Array, kind: Kind, within: float = 250) -> Entities:
    """The nearest of a kind that is awake, in range and behind no wall; or nobody.

    Only the twelve nearest are tried.
    """
    others, found = world.rows(kind), np.zeros(len(rows), np.int64)
    others = others[~world["asleep"][others]]
    if not len(others):
        return found
    places, step = plane(world.position), max(1, 40_000 // len(others))
    for first in range(0, len(rows), step):
        part = rows[first : first + step]
        gaps = np.abs(places[others] - places[part, None])
        gaps[part[:, None] == others] = np.nan
        looks = np.argpartition(gaps, min(_LOOKS, len(others)) - 1, axis=1)[:, :_LOOKS]
        who, slot = np.nonzero(np.take_along_axis(gaps, looks, axis=1) <= within)
        other = others[looks[who, slot]]
        offset = world.offset(part[who], world.position[other])
        seen = np.flatnonzero(cast(world.walls, world.position[part[who]], offset)[0] > 1)
        seen = seen[np.lexsort((other[seen], length(offset[seen])))[::-1]]
        found[first + who[seen]] = world.id[other[seen]]  # the nearest is written last
    return found


def _wound(world: World, rows: Array, target: Array, damage: Array, event: str) -> None:
    np.add.at(world["wounds"], world.rows_of(target), damage)
    world.emit(event, rows, target=target, damage=damage)


@pack.order(instant=True)
def maul(world: World, rows: Array, target: Entities, damage: Numbers = 8) -> None:
    """Wound a target at once, however far off it is, and succeed. Fails if there is no target."""
    _wound(world, rows, target, damage, "mauled")


@pack.order()
def gun_down(
    world: World, rows: Array, target: Entities, damage: Numbers = _DAMAGE, every: Numbers = _RELOAD
) -> None:
    """Shoot a target every so many seconds, never missing. Keeps running; fails with no target."""
    ready = (world["gunned_at"][rows] + every <= world.time + _EARLY) & (target > 0)
    if ready.any():
        rows, target = rows[ready], target[ready]
        world["gunned_at"][rows] = world.time
        world["tracer"][rows] = np.nan_to_num(world.offset(rows, world.positions_of(target)))
        _wound(world, rows, target, np.broadcast_to(damage, len(ready))[ready], "gunshot")


def _send_home(world: World, rows: Array, kind: str) -> None:
    """To the tiles that the map marks for their kind, or failing those to their birthplace."""
    marked = cave_of(world).scatter(world, rows, _HOMES[kind])
    world.position[rows] = np.where(np.isnan(marked), world["birthplace"][rows], marked)


def take_places(world: World) -> None:
    world["birthplace"][...] = world.position
    for kind in ("marine", "queen"):
        _send_home(world, world.members(kind), kind)
    world["birthplace"][...] = world.position


def greet_newcomers(world: World) -> None:
    for column, source in (("health", "max_health"), ("birthplace", "position")):
        np.copyto(world[column], world[source], where=np.isnan(world[column]))


def check_keyboard_targets(world: World) -> None:
    known = {*_HOMES, *(name for each in world.templates for name in (each.kind, each.variant))}
    if unknown := set(world.rules["keyboard_targets"].split()) - known:
        raise UsageError(
            f"the rule 'keyboard_targets' names '{min(unknown)}', which this scenario does not "
            "have. Write kinds with spaces between them, as in 'queen alien'."
        )


def obey_pilots(world: World) -> None:
    rows = np.flatnonzero(world["piloted"] & world["present"])
    if len(rows):
        # Those who use `controls` read the keys in their trees.
        rows = rows[["controls" not in world.templates[n].packs for n in world["breed"][rows]]]
    if len(rows):
        left, right, up, fire = (world["keys"][rows] & key > 0 for key in (LEFT, RIGHT, UP, FIRE))
        way = right.astype(complex) - left
        ask_to_crawl(world, rows, way, left != right, TANGENT_WEIGHT)
        up &= world["foothold"][rows] != NO_WALL
        ask_to_jump(world, rows[up], way[up], 0.7)
        # The first kind that is in sight takes the shot, after which the gun is not ready.
        for kind in world.rules["keyboard_targets"].split():
            gun_down(world, rows[fire], nearest_exposed(world, rows[fire], kind, _PILOTS_RANGE))


def die_and_respawn(world: World) -> None:
    plane(world["tracer"])[world["gunned_at"] <= world.time - _TRACER_TIME] = 0
    # Even with no delay the dead miss one tick, which interrupts their trees.
    if len(back := np.flatnonzero(world["respawns_at"] <= world.time + _EARLY)):
        world["present"][back], world["respawns_at"][back] = True, np.inf
        world["health"][back] = world["max_health"][back]
        leave_rock(world)  # a birthplace may be anywhere
        world.emit("respawned", back)
    hurt = np.flatnonzero(world["wounds"])
    world["health"][hurt] -= world["wounds"][hurt]
    if not len(dead := hurt[(world["health"][hurt] <= 0) & world["present"][hurt]]):
        return
    let_go(world, dead)
    world["present"][dead] = world["airborne"][dead] = world["has_woken"][dead] = False
    world["respawns_at"][dead] = world.time + world["respawn_time"][dead]
    world["roost"][dead], world.velocity[dead] = NOWHERE, 0
    world.position[dead] = world["birthplace"][dead]
    for kind in _HOMES:
        if len(rows := np.intersect1d(dead, world.members(kind), assume_unique=True)):
            _send_home(world, rows, kind)
            world.emit(f"{kind}_killed", rows)
            if kind == "queen" and "rally" in world.shared:
                world.shared["rally"] = None  # her tree is no longer there to end the call


@pack.metric
def aliens_awake(world: World) -> int:
    return int(np.count_nonzero(~world["asleep"][world.rows("alien")]))
