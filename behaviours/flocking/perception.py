"""What a member of a flock can see: only those near it, and inside its field of view."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Entities, Kind, NeighbourSums, Numbers, Pairs, World

from .declaration import pack


def kind_or_own(world: World, rows: Array, kind: str) -> str:
    """A kernel's rows are all of one breed."""
    return kind or str(world.templates[world["breed"][rows[0]]].kind)


def sums_in_view(
    world: World, rows: Array, kind: str, within: float, view: float, gap: float | None = None
) -> NeighbourSums:
    """One search a tick serves all the urges. Without a `gap`, one made with any gap will do."""
    kind = kind_or_own(world, rows, kind)
    key = ("flock", kind, within, view, rows.tobytes())
    known: dict[float, NeighbourSums] = world.cached(key, dict)
    gap = next(iter(known), 0.0) if gap is None else gap
    if gap not in known:
        known[gap] = world.neighbour_sums(rows, kind, within, view, gap)
    return known[gap]


def pairs_in_view(
    world: World, rows: Array, among: str | Array, within: float, view: float
) -> Pairs:
    near = world.neighbours(rows, among, within)
    if view >= 360:
        return near
    x, y = world.facing(rows).T
    forward = near.dx * x.take(near.who) + near.dy * y.take(near.who)
    return near.where(forward >= np.cos(np.radians(view / 2)) * near.distance)


@pack.sense
def flockmates(
    world: World, rows: Array, within: float = 50, view: float = 360, kind: Kind = ""
) -> Numbers:
    """How many of its own kind, or another, are in range and in a field of view in degrees."""
    return sums_in_view(world, rows, kind, within, view).count


@pack.sense
def nearest_seen(
    world: World, rows: Array, kind: Kind, within: float, view: float = 360
) -> Entities:
    """The nearest of a kind that is in range and in a field of view in degrees, or nobody."""
    near = pairs_in_view(world, rows, kind, within, view)
    return world.ids_of(least(len(rows), near.who, near.other, near.distance))


def least(askers: int, who: Array, other: Array, cost: Array) -> Array:
    """For each asker, the other of its cheapest pair (the last row, of equals), or -1."""
    lowest, found = np.full(askers, np.inf), np.full(askers, -1)
    np.minimum.at(lowest, who, cost)
    best = cost == lowest[who]
    np.maximum.at(found, who[best], other[best])
    return found
