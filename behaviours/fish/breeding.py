"""Finding a partner, mating, and the young."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Entities, Numbers, World

from ..flocking.perception import kind_or_own, nearest_in_view
from .declaration import pack
from .minds import libido


@pack.sense
def nearest_partner(
    world: World, rows: Array, above: float, within: float, view: float = 360
) -> Entities:
    """The nearest of its own kind, in range and in view, whose libido is above a level."""
    others = world.rows(kind_or_own(world, rows, ""))
    return nearest_in_view(world, rows, others[libido(world, others) > above], within, view)


@pack.order(instant=True, fails="distance(target) > reach", claims="partner")
def mate(world: World, rows: Array, target: Entities, reach: Numbers = 10) -> None:
    """Mate with an entity and succeed, or fail if it is out of reach.

    Both lose their desire, and one young is born if the rule `most_of_a_kind` leaves room. Nobody
    mates twice in a tick: the older suitor wins.
    """
    world["mating"][rows] = target


@pack.system("contacts")
def breed(world: World) -> None:
    suitors = world["mating"].nonzero()[0]
    if not len(suitors):
        return
    couples = np.stack([suitors, world.rows_of(world["mating"][suitors])], axis=1)
    couples = couples[couples[:, 1] >= 0]
    _, first, each = np.unique(couples.ravel(), return_index=True, return_inverse=True)
    is_first = first[each] == np.arange(couples.size)
    couples = couples[is_first.reshape(-1, 2).all(axis=1)]
    world["desire"][couples.ravel()] = 0
    world.emit("mated", couples[:, 0], partner=world.id[couples[:, 1]])
    _bear_young(world, couples[:, 0])


def _bear_young(world: World, parents: Array) -> None:
    room: dict[str, int] = {}
    for number in np.unique(world["breed"][parents]):
        name, kind = world.templates[number][:2]
        room.setdefault(kind, max(int(world.rules["most_of_a_kind"]) - len(world.rows(kind)), 0))
        rows = parents[world["breed"][parents] == number][: room[kind]]
        room[kind] -= len(rows)
        world.spawn(name, world.position[rows], heading=world.heading[rows], desire=0.0)
        world.emit("born", rows)
