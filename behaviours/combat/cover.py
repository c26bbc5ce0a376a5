"""`cover_from`: the nearest place that a wall, an obstacle or a closed door hides from a threat."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    CLOSED_DOORS,
    Array,
    Explained,
    Numbers,
    Points,
    Targets,
    World,
    length,
    raycast,
    scaled,
    unit,
)

from .declaration import pack
from .tables import shortest_offsets, table

_STEPS = 10
"""The candidates lie on a square lattice, with this many steps in `within`."""
_LATTICE = np.mgrid[-_STEPS : _STEPS + 1, -_STEPS : _STEPS + 1].reshape(2, -1).T
_ROUNDS = (40, 120)
"""The nearest candidates are tried first, up to each of these counts in turn."""
_SLACK = 5.0
"""How far short of a point `go_to` stops, which must leave it hidden all the same."""


def _candidates(world: World, row: int, threat: Array, within: float) -> Array:
    """The lattice is fixed to the world, so that the answer stays put while the asker walks."""
    here, obstacles = world.position[row], world.rows("obstacle")
    step = max(min(within, world.size.max()) / _STEPS, 1e-9)
    lattice = (np.rint(here / step) + _LATTICE) * step
    away = unit(shortest_offsets(world, world.position[obstacles] - threat))
    behind = scaled(away, world.radius[obstacles] + world.radius[row] + _SLACK)
    points = np.concatenate([lattice, world.position[obstacles] + behind])
    is_kept = length(shortest_offsets(world, points - here)) <= within
    if world.edges == "bounce":
        is_kept &= ((points >= 0) & (points <= world.size)).all(axis=1)
    kept: Array = points[is_kept]
    return kept % world.size if world.edges == "wrap" else kept


def _are_hidden(world: World, points: Array, threat: Array, threat_id: int, width: float) -> Array:
    """Whether the middle and both sides of a body at each point are out of the threat's line."""
    rays = shortest_offsets(world, points - threat)
    aside = unit(rays)[:, ::-1] * (-width, width)
    rays = np.concatenate([rays, rays + aside, rays - aside])
    origins, ignored = np.tile(threat, (len(rays), 1)), [np.full(len(rays), threat_id)]
    return np.asarray(~raycast(world, origins, rays, ignore=ignored).clear.reshape(3, -1).any(0))


def _cover(world: World, row: int, threat: Array, threat_id: int, within: float) -> Array | float:
    here, radius = world.position[[row]], world.radius.item(row)
    if _are_hidden(world, here, threat, threat_id, radius)[0]:
        return here
    finder = world.path_finders.get(radius, table(world, CLOSED_DOORS, 5))
    points = _candidates(world, row, threat, within)
    # No way is shorter than the straight line to where it stands, so few need be tried.
    stands = [each[0] for each in finder.stands_one(tuple(here[0].tolist()))]
    spare = (
        length(shortest_offsets(world, np.reshape(stands, (-1, 2)) - here)).max(initial=0) + 1e-6
    )
    least, lengths = (
        length(shortest_offsets(world, points - here)) - spare,
        np.full(len(points), np.inf),
    )
    for some in np.split(least.argsort(), _ROUNDS):
        if len(some := some[least[some] <= lengths.min(initial=np.inf)]):
            some = some[_are_hidden(world, points[some], threat, threat_id, radius + _SLACK)]
        if len(some) and len(some := some[finder.can_stand(points[some])]):
            # From each point to the asker, so that one search serves them all.
            lengths[some] = finder.legs(points[some], here.repeat(len(some), axis=0)).distance
    return points[lengths.argmin()] if lengths.min(initial=np.inf) < np.inf else np.nan


@pack.sense
def cover_from(world: World, rows: Array, target: Targets, within: Numbers = 200) -> Points:
    """The place `within` a distance, nearest on foot, where its body is hidden from a target.

    Where it stands, if it is hidden already; nowhere, if there is no such place. It searches for
    each asker, so `set` it when it is needed.
    """
    found, is_aimed = np.full((len(rows), 2), np.nan), np.isfinite(target.points).all(axis=1)
    for n in np.flatnonzero(is_aimed & (within >= 0)).tolist():
        found[n] = _cover(world, rows[n], target.points[n], target.ids[n], within[n])
    name = world.names(target.ids)

    def reason(place: int) -> str:
        if not is_aimed[place]:
            return "there was nobody to hide from"
        threat = name(place) if target.ids[place] else "there"
        lacking = f"no place that it could reach within {within[place]:g} was hidden from {threat}"
        return lacking if np.isnan(found[place, 0]) else ""

    return Explained(found, reason)
