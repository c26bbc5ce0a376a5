"""What each agent knows of others: one record for each pair of a perceiver and a target."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World

WIDTH = 7
OWNER, TARGET, X, Y, TIME, ARCHETYPE, IN_SIGHT = range(WIDTH)
"""The columns of a record. The first two are ids, and the table is sorted by them."""
PLACE = slice(X, Y + 1)
RECORDS, HEARD = "perception.records", "perception.heard"
"""Keys of `world.state`: all that is known, and what will be added before the next think."""
_NONE = np.empty((0, WIDTH))


def table(world: World, key: str = RECORDS) -> Array:
    records: Array = world.state.get(key, _NONE)
    return records


def made(world: World, owners: Array, targets: Array, places: Array, in_sight: bool) -> Array:
    """Records, dated now, for pairs of ids. A target that has been removed is of no archetype."""
    rows, records = world.rows_of(targets), np.empty((len(owners), WIDTH))
    records[:, OWNER], records[:, TARGET], records[:, PLACE] = owners, targets, places
    records[:, TIME], records[:, IN_SIGHT] = world.time, in_sight
    records[:, ARCHETYPE] = np.where(rows >= 0, world["breed"].take(rows), -1)
    return records


def ids(records: Array, column: int) -> Array:
    return records[:, column].astype(np.int64)


def pair_keys(owners: Array, targets: Array) -> Array:
    """One number for each pair of ids, which sorts as the pair does."""
    keys: Array = (owners << 32) + targets
    return keys


def was_in_sight(world: World, owners: Array, targets: Array) -> Array:
    """Whether each owner saw its target when the records were last brought up to date."""

    def seen_pairs() -> Array:
        seen = table(world)[table(world)[:, IN_SIGHT] > 0]
        return np.append(pair_keys(ids(seen, OWNER), ids(seen, TARGET)), 2**63 - 1)

    known, asked = world.cached("pairs in sight", seen_pairs), pair_keys(owners, targets)
    found: Array = known.take(known.searchsorted(asked)) == asked
    return found


def in_sight(world: World) -> set[tuple[float, float]]:
    """The same, as a set of pairs of ids."""

    def seen_pairs() -> set[tuple[float, float]]:
        return {(each[OWNER], each[TARGET]) for each in table(world).tolist() if each[IN_SIGHT]}

    return world.cached("set of pairs in sight", seen_pairs)


def of_kind(world: World, records: Array, kind: str) -> Array:
    """Which records are about a kind or a group. One who has been removed keeps only its kind."""
    is_member = np.zeros(len(world) + 1, bool)
    is_member[world.members(kind)] = True
    rows = world.rows_of(ids(records, TARGET))
    were = np.array([*(kind in (t.name, t.kind, t.variant) for t in world.templates), False])
    archetypes = np.minimum(ids(records, ARCHETYPE), len(world.templates))
    return np.where(rows >= 0, is_member.take(rows), were.take(archetypes))


def is_about(world: World, record: list[float], kind: str, members: Array) -> bool:
    """As `of_kind`, for one record."""
    if (row := world.rows_of(int(record[TARGET]))) >= 0:
        return row in members
    if not 0 <= record[ARCHETYPE] < len(world.templates):
        return False
    template = world.templates[int(record[ARCHETYPE])]
    return kind in (template.name, template.kind, template.variant)
