"""The leaves and rules by which ants carry crumbs from piles to the nest.

No crumb is made or lost, but for each new pile.
"""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Entities, Flags, Numbers, World, direction, scaled

from .declaration import pack

_NEAREST, _FARTHEST = 0.28, 0.45  # a new pile from the centre, in shares of the world's size


@pack.sense
def carrying(world: World, rows: Array) -> Flags:
    """Whether it holds a crumb."""
    return world["crumbs"][rows] > 0


@pack.sense
def near_edge(world: World, rows: Array, within: Numbers) -> Flags:
    """Whether it is within a distance of an edge of the world that it would bounce off."""
    place = world.position[rows]
    gap = np.minimum(place, world.size - place).min(axis=1)
    is_near: Array = (gap < within) & (world.edges == "bounce")
    return is_near


@pack.order(succeeds="carrying")
def pick_up(world: World, rows: Array, pile: Entities) -> None:
    """Ask a pile for a crumb, however far off it is. Succeeds once it has one; fails with no pile.

    When there are too few to go round, the lowest ids get them.
    """
    world["taking_from"][rows] = pile


@pack.order(succeeds="not carrying")
def drop_off(world: World, rows: Array, store: Entities) -> None:
    """Give a store its crumbs from any distance. Succeeds once empty; fails with no store."""
    world["giving_to"][rows] = store


def _take(world: World, rows: Array) -> None:
    crumbs, piles = world["crumbs"], world.rows_of(world["taking_from"][rows])
    order = piles.argsort(kind="stable")
    rows, piles = rows[order], piles[order]
    served = np.arange(len(rows)) - piles.searchsorted(piles) < crumbs[piles]
    crumbs[rows[served]] += 1
    np.subtract.at(crumbs, piles[served], 1)
    world.emit("picked_up", rows[served])


def _give(world: World, rows: Array) -> None:
    given = world["crumbs"][rows]
    world["crumbs"][rows] = 0
    np.add.at(world["crumbs"], world.rows_of(world["giving_to"][rows]), given)
    world.emit("dropped_off", rows)


@pack.system("contacts")
def pass_crumbs(world: World) -> None:
    for column, carry_out in (("taking_from", _take), ("giving_to", _give)):
        if len(rows := np.flatnonzero(world[column])):
            carry_out(world, rows)
    world["crumb_length"][...] = 2 * world.radius * ((world["crumbs"] > 0) & world["thinks"])


@pack.system("rules")
def replace_empty_piles(world: World) -> None:
    piles = world.rows("pile")
    if len(empty := piles[world["crumbs"][piles] <= 0]):
        world.emit("pile_emptied", empty)
        world.remove(empty)
        if world.rules["new_piles"]:
            reach = _NEAREST + (_FARTHEST - _NEAREST) * world.random(empty, "pile reach")
            offset = scaled(direction(360 * world.random(empty, "pile angle")), reach)
            world.spawn("pile", (0.5 + offset) * world.size)


@pack.metric
def gathered(world: World) -> int:
    return int(world["crumbs"][world.rows("nest")].sum())


@pack.metric
def total_scent(world: World) -> float:
    return float(world.state["scent"].sum(dtype=float))
