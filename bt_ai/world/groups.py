"""The members of a kind, or of a group such as `allies`, that are near each of some askers.

Unlike `World.neighbours`, these searches leave nobody out of a crush, and a pair's distance has
the same bits however it was found, so that one agent's answer equals its share of a crowd's.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from bt_ai.declarations.pack import GroupKind
from bt_ai.world import neighbours
from bt_ai.world.geometry import Array, length, short_way
from bt_ai.world.neighbours import FEW_TARGETS, Pairs
from bt_ai.world.world import World

BLOCK_PAIRS = 200_000
"""About how many pairs are held at once."""
_FEW_PAIRS = 2_000
FEW_ENTITIES = 24


def as_seen_by(world: World, rows: Array, among: str) -> list[tuple[Array, str]]:
    """Splits askers by what a word means to them: (indices into `rows`, a kind for World)."""
    if not world.is_group(among):
        return [(np.arange(len(rows)), among)]
    values = world[world.groups[among].by].take(rows)
    return [
        ((values == value).nonzero()[0], GroupKind(among, value))
        for value in np.unique(values).tolist()
    ]


def members_near(world: World, rows: Array, among: str, radius: float | Array = np.inf) -> Pairs:
    """Each other member of a kind or a group within `radius` (one, or one for each) of each row.

    `who` indexes `rows` and `other` is a row. They are in order of `who`, and then of id.
    """
    if 0 < len(rows) * len(world) <= _FEW_PAIRS:  # quicker than any search
        is_pair = np.zeros((len(rows), len(world)), bool)
        for places, kind in as_seen_by(world, rows, among):
            is_pair[places[:, None], world.rows(kind)] = True
        is_pair[np.arange(len(rows)), rows] = False
        who, other = is_pair.nonzero()
        return _measured(world, rows, who, other, np.full(len(rows), radius, float))
    blocks = member_blocks(world, rows, among, radius)
    found = [(pairs.who, pairs.other, pairs.dx, pairs.dy, pairs.distance) for pairs in blocks]
    nobody = (rows[:0], rows[:0], *[np.empty(0)] * 3)
    parts = [np.concatenate(part) for part in zip(nobody, *found, strict=True)]
    order = parts[0].argsort(kind="stable")
    return Pairs(len(rows), *(part.take(order) for part in parts))


def member_blocks(world: World, rows: Array, among: str, radius: float | Array) -> Iterator[Pairs]:
    """As `members_near`, in bounded memory. Each block has all the pairs of some askers."""
    radii = np.broadcast_to(np.asarray(radius, float), len(rows))
    for places, kind in as_seen_by(world, rows, among):
        targets, places = world.rows(kind), places[radii.take(places) >= 0]
        if not len(targets):
            continue
        # Radii within a factor of two share a search, so that one long one costs the rest nothing.
        sizes = np.frexp(np.minimum(radii.take(places), 1e300))[1]
        for size in np.unique(sizes):
            alike = places[sizes == size]
            reach = _widened(float(radii.take(alike).max()))
            for who, other in _candidates(world, rows.take(alike), targets, reach):
                who = who if len(alike) == len(rows) else alike.take(who)
                yield _measured(world, rows, who, other, radii)


def near_one(world: World, row: int, among: str, radius: float) -> tuple[list[int], list[float]]:
    """One asker's share of `members_near`: the members' rows, and their distances."""
    if len(world) <= FEW_ENTITIES:
        return _near_one_of_few(world, row, among, radius)
    if world.is_group(among):
        among = GroupKind(among, world[world.groups[among].by].item(row))
    targets, own = world.rows(among), world.position[row]
    if len(targets) > FEW_TARGETS and radius < world.size[0] / 4:
        xs, by_x = world.cached(("by x", among), lambda: _sorted_by_x(world, targets))
        reach = _widened(radius)
        first, last = xs.searchsorted((own[0] - reach, own[0] + reach))
        targets = np.sort(by_x[first:last])
    offset = world.position.take(targets, axis=0) - own
    if world.edges == "wrap":
        offset -= world.size * np.rint(offset / world.size)
    distance = length(offset)
    kept = ((distance <= radius) & (targets != row)).nonzero()[0]
    return targets.take(kept).tolist(), distance.take(kept).tolist()


def _near_one_of_few(
    world: World, row: int, among: str, radius: float
) -> tuple[list[int], list[float]]:
    positions, rows, distances = world.position.tolist(), [], []
    width, height = world.size.tolist() if world.edges == "wrap" else (0, 0)
    x, y = positions[row]
    for other in world.rows_for(row, among):
        dx, dy = positions[other][0] - x, positions[other][1] - y
        if width:
            dx, dy = short_way(dx, width), short_way(dy, height)
        if (distance := math.sqrt(dx * dx + dy * dy)) <= radius and other != row:
            rows.append(other)
            distances.append(distance)
    return rows, distances


def _sorted_by_x(world: World, targets: Array) -> tuple[Array, Array]:
    xs = world.position[:, 0].take(targets)
    order = xs.argsort()
    xs, targets = xs.take(order), targets.take(order)
    if world.edges != "wrap":
        return xs, targets
    return np.concatenate([xs - world.size[0], xs, xs + world.size[0]]), np.tile(targets, 3)


def _widened(radius: float) -> float:
    """So that a first, rough search loses nobody to rounding."""
    return radius * (1 + 1e-9) + 1e-6


def _candidates(
    world: World, rows: Array, targets: Array, reach: float
) -> Iterator[tuple[Array, Array]]:
    """Sorted pairs (index into `rows`, other row), among which are all that are in reach."""
    held: list[Array] = []
    count, bits = 0, len(world).bit_length()
    for askers, who, other, *_ in neighbours.blocks(world, rows, targets, reach, len(targets) + 1):
        held.append((askers << bits).take(who) + other)
        count += len(who)
        if count >= BLOCK_PAIRS:
            yield _in_order(held, bits, len(rows))
            held, count = [], 0
    if count:
        yield _in_order(held, bits, len(rows))


def _in_order(keys: list[Array], bits: int, askers: int) -> tuple[Array, Array]:
    packed = np.concatenate(keys, dtype=np.int32 if askers << bits < 2**31 else np.int64)
    packed.sort()  # much quicker than an argsort, and quicker still in 32 bits
    packed = packed.astype(np.int64, copy=False)
    return packed >> bits, packed & (2**bits - 1)


def _measured(world: World, rows: Array, who: Array, other: Array, radii: Array) -> Pairs:
    offsets = []
    for along, size in zip(world.position.T.copy(), world.size.tolist(), strict=True):
        offset = along.take(other)
        offset -= along.take(rows).take(who)
        if world.edges == "wrap":
            across = (np.abs(offset) > size / 4).nonzero()[0]
            offset[across] -= size * np.rint(offset.take(across) / size)
        offsets.append(offset)
    dx, dy = offsets
    pairs = Pairs(len(rows), who, other, dx, dy, np.sqrt(dx * dx + dy * dy))
    is_near = pairs.distance <= (radii[0] if (radii == radii[0]).all() else radii.take(who))
    return pairs if is_near.all() else pairs.where(is_near)
