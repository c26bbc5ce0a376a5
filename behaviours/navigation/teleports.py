"""`teleport`: putting an entity somewhere else at once."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import SELF, Array, Entities, Explained, Flags, Points, World

from .declaration import NOWHERE, pack
from .ways import by_finder, is_somewhere, shut_doors


def _landings(world: World, rows: Array, at: Array) -> Array:
    """Where each would stand: clear of walls, doors and obstacles if it is solid; or NaN."""
    places = np.where(is_somewhere(at)[:, None], at, np.nan)
    if world.edges == "bounce":
        places[~((at >= 0) & (at <= world.size)).all(axis=1)] = np.nan
    for _, some in by_finder(world, rows, places):
        finder = world.path_finders.get(world.radius.item(rows[some[0]]), shut_doors(world, False))
        stands = finder.stands(places[some])
        places[some] = np.nan
        places[some[stands.who[::-1]]] = stands.point[::-1]
    return places % world.size % world.size if world.edges == "wrap" else places


@pack.sense
def _no_room(world: World, rows: Array, at: Points, target: Entities) -> Flags:
    has_none, places = np.isnan(_landings(world, world.rows_of(target), at)[:, 0]), at.copy()
    return Explained(
        has_none,
        lambda n: "there is no room at ({:g}, {:g})".format(*places[n]) * bool(has_none[n]),
    )


@pack.order(instant=True, fails="_no_room(at, target)", claims="place")
def teleport(world: World, rows: Array, at: Points, target: Entities = SELF) -> None:
    """Put an entity at a place, at rest, and succeed. Fails inside a wall.

    A solid one lands just clear of what is there. Of two who send one entity, the lower id wins.
    """
    moved, first = np.unique(world.rows_of(target), return_index=True)
    senders, earlier = world.id[rows[first]], world["teleport_by"][moved]
    wins = (moved >= 0) & ((earlier == 0) | (senders <= earlier))
    world["teleport_to"][moved[wins]] = _landings(world, moved[wins], at[first[wins]])
    world["teleport_by"][moved[wins]] = senders[wins]


@pack.system("motion")
def carry_out_teleports(world: World) -> None:
    rows = world["teleport_by"].nonzero()[0]
    if len(rows) and len(rows := rows[~np.isnan(world["teleport_to"][rows, 0])]):
        world.position[rows], world.velocity[rows] = world["teleport_to"][rows], 0
        world["route_goal"][rows], world["route_due"][rows] = NOWHERE, 0
        world.emit("teleported", rows)
