"""What a member of a flock can see: only those near it, and inside its field of view."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import Array, Entities, Kind, NeighbourSums, Numbers, Pairs, World, all_true

from .declaration import pack

_SMALL_WORLD = 200
_FEW_PAIRS = 10_000
_FAR = 1e300


def kind_or_own(world: World, rows: Array, kind: str) -> str:
    """A kernel's rows are all of one breed."""
    return kind or str(world.templates[world["breed"].item(rows[0])].kind)


def sums_in_view(
    world: World, rows: Array, kind: str, within: float, view: float, gap: float | None = None
) -> NeighbourSums:
    """One search a tick serves all the urges. Without a `gap`, one made with any gap will do."""
    kind = kind_or_own(world, rows, kind)
    key = ("flock", kind, within, view, rows.tobytes())
    known: dict[float, NeighbourSums] = world.cached(key, dict)
    gap = next(iter(known), 0.0) if gap is None else gap
    if gap not in known:
        known[gap] = _sums(world, rows, kind, within, view, gap)
    return known[gap]


def _sums(
    world: World, rows: Array, kind: str, within: float, view: float, gap: float
) -> NeighbourSums:
    """In a small world a search costs much the same for all, so several branches share one."""
    flock = world.members(kind) if len(world) <= _SMALL_WORLD else rows
    places = flock.searchsorted(rows) if len(flock) > len(rows) else None
    if places is None or not all_true(flock.take(places, mode="clip") == rows):
        return world.neighbour_sums(rows, kind, within, view, gap)
    # An order between two urges may have moved someone.
    bodies = [world[name].tobytes() for name in ("position", "velocity", "heading", "present")]
    key = ("whole flock", kind, within, view, gap, *bodies)
    whole = world.cached(key, lambda: world.neighbour_sums(flock, kind, within, view, gap))
    return NeighbourSums(*[part.take(places, axis=0) for part in whole])


def pairs_in_view(
    world: World, rows: Array, among: str | Array, within: float, view: float
) -> Pairs:
    near = world.neighbours(rows, among, within)
    if view >= 360 or not len(near.who):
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
    return nearest_in_view(world, rows, world.rows(kind), within, view)


def nearest_in_view(world: World, rows: Array, among: Array, within: float, view: float) -> Array:
    """The id of each one's nearest among some rows, or 0."""
    if not len(among):
        return np.zeros(len(rows), np.int64)
    is_small = 0 < len(rows) * len(among) <= _FEW_PAIRS and len(world) <= _SMALL_WORLD
    is_small = is_small and within > 0 and abs(view) < math.inf
    if is_small and (found := _clearly_nearest(world, rows, among, within, view)) is not None:
        return found
    near = pairs_in_view(world, rows, among, within, view)
    return world.ids_of(least(len(rows), near.who, near.other, near.distance))


def _clearly_nearest(
    world: World, rows: Array, among: Array, within: float, view: float
) -> Array | None:
    """By comparing each with each. None if a case is so close that rounding might decide it."""
    places = world.position.view(np.complex128)[:, 0]
    offset = places.take(among) - places.take(rows)[:, None]
    if world.edges == "wrap":
        if (sizes := world.cached("flocking.sizes", lambda: _sizes_if_inside(world))) is None:
            return None
        parts, sizes = offset.view(np.float64), sizes[: 2 * len(among)]
        parts -= sizes * np.rint(parts / sizes)
    distance, blur = np.abs(offset), 1e-9 * max(world.size.tolist())
    is_hidden = among == rows[:, None]
    if view < 360:
        key = ("flocking.unturn", rows.tobytes())
        offset *= world.cached(key, lambda: world.facing(rows).view(np.complex128).conj())
        inside = offset.real - (math.cos(math.radians(view / 2)) - 1e-9) * distance
        is_hidden |= inside < -blur
    np.putmask(distance, is_hidden, _FAR)
    best = distance.argmin(axis=1)
    spots = best + np.arange(0, distance.size, len(among))
    nearest = distance.take(spots)
    distance.put(spots, _FAR)
    margin = 4e-9 * nearest + 2 * blur
    is_found = nearest + margin < np.minimum.reduce(distance, axis=1, initial=min(within, _FAR))
    if view < 360:
        is_found &= inside.take(spots) > margin
    if not all_true(is_found | (nearest - margin > min(within, _FAR / 2))):
        return None
    found: Array = world.id.take(among.take(best)) * is_found
    return found


def _sizes_if_inside(world: World) -> Array | None:
    """The width and the height, in turn, for each entity; or None if one is outside the world."""
    sizes: Array = world.size[None].repeat(len(world), axis=0)
    return sizes.ravel() if all_true((world.position >= 0) & (world.position < sizes)) else None


def least(askers: int, who: Array, other: Array, cost: Array) -> Array:
    """For each asker, the other of its cheapest pair (the last row, of equals), or -1."""
    lowest, found = np.empty(askers), np.empty(askers, np.int64)
    lowest.fill(np.inf)
    found.fill(-1)
    np.minimum.at(lowest, who, cost)
    best = cost == lowest[who]
    np.maximum.at(found, who[best], other[best])
    return found
