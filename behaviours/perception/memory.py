"""Where each agent last saw, heard or was hit by another, and how long ago."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from bt_ai.packs import (
    Array,
    Explained,
    Kind,
    Numbers,
    Points,
    World,
    length,
    members_near,
    vectors,
)

from ..combat.declaration import HITS
from . import records
from .declaration import can_perceive, pack, perceivers
from .records import IN_SIGHT, OWNER, PLACE, TARGET, TIME, ids
from .sight import farthest_sight, look


def _sightings(world: World, watchers: Array) -> Iterator[Array]:
    """Each watches for the kinds that its file names, so that a horde need not watch itself."""
    everything = tuple(sorted({each.kind for each in world.templates}))
    archetypes: dict[str, list[int]] = {}
    for number in np.unique(world["breed"][watchers]).tolist():
        for kind in world.templates[number].kinds_named or everything:
            archetypes.setdefault(kind, []).append(number)
    found = []
    for kind, numbers in archetypes.items():
        is_watching = np.zeros(len(world.templates), bool)
        is_watching[numbers] = True
        rows = watchers[is_watching.take(world["breed"][watchers])]
        near = members_near(world, rows, kind, farthest_sight(world, rows))
        found.append((rows[near.who], near.other, near.dx, near.dy))
    if found:
        rows, others, dx, dy = map(np.concatenate, zip(*found, strict=True))
        visible = look(world, rows, vectors(dx, dy), world.id[others]).visible
        rows, others = rows[visible], others[visible]
        yield records.made(world, world.id[rows], world.id[others], world.position[others], True)


@pack.system("sensing")
def update_records(world: World) -> None:
    """Of two records of one pair the later stands: a sighting over a hit, and that over a noise."""
    old = records.table(world).copy()
    old[:, IN_SIGHT] = 0
    parts = [old, records.table(world, records.HEARD)]
    if len(hits := world.state.get(HITS, ())):
        victims, attackers = hits[:, :2].astype(np.int64).T
        parts.append(records.made(world, victims, attackers, hits[:, 2:], False))
        parts[-1][:, TIME] -= world.dt
    known = np.concatenate([*parts, *_sightings(world, perceivers(world))])
    owners = world.rows_of(ids(known, OWNER))
    known, owners = known[owners >= 0], owners[owners >= 0]
    is_fresh = world.time - known[:, TIME] <= world["forget_after"][owners] + 1e-9
    known = known[can_perceive(world)[owners] & is_fresh][::-1]
    keys = records.pair_keys(ids(known, OWNER), ids(known, TARGET))
    world.state[records.RECORDS] = known[np.unique(keys, return_index=True)[1]]
    world.state.pop(records.HEARD, None)


def _latest(world: World, rows: Array, kind: str) -> tuple[Array, Callable[[int], str]]:
    """Each row's newest record of a kind, or one of NaN. Of two as new, that of the nearer."""

    def newest_of_all() -> Array:
        known = records.table(world)
        known = known[records.of_kind(world, known, kind)]
        owners = world.rows_of(ids(known, OWNER))
        known, owners = known[owners >= 0], owners[owners >= 0]
        order = np.lexsort((length(world.offset(owners, known[:, PLACE])), -known[:, TIME], owners))
        having, first = np.unique(owners[order], return_index=True)
        newest = np.full((len(world), known.shape[1]), np.nan)
        newest[having] = known[order[first]]
        return newest

    found, now = world.cached(("newest records", kind), newest_of_all)[rows], world.time
    word, span = getattr(kind, "name", kind), world["forget_after"][rows]
    names = world.names(np.nan_to_num(found[:, TARGET]).astype(np.int64))

    def reason(place: int) -> str:
        if np.isnan(found[place, TIME]):
            who = f"none of its {word}" if word != kind else f"no {word}"
            return f"it had sensed {who} in the last {span[place]:g}s, or had been told to forget"
        name = names(place).replace("nobody", f"{word} {found[place, TARGET]:.0f}")
        return f"it last sensed {name} {now - found[place, TIME]:.1f}s ago"

    return found, reason


@pack.sense
def last_known(world: World, rows: Array, kind: Kind) -> Points:
    """Where the one of a kind whom it last saw, heard or was hit by then was; or nowhere."""
    found, reason = _latest(world, rows, kind)
    return Explained(np.ascontiguousarray(found[:, PLACE]), reason)


@pack.sense
def time_since_sensed(world: World, rows: Array, kind: Kind) -> Numbers:
    """The seconds since then: 0 while it sees one, and infinite once it has forgotten."""
    found, reason = _latest(world, rows, kind)
    return Explained(np.fmin(np.round(world.time - found[:, TIME], 9), np.inf), reason)


@pack.order(instant=True)
def forget(world: World, rows: Array, kind: Kind = "") -> None:
    """Drop what it knows of a kind, or of all, and succeed. What it still sees it learns again."""
    known = records.table(world)
    is_dropped = np.isin(ids(known, OWNER), world.id[rows])
    if kind:
        is_dropped &= records.of_kind(world, known, kind)
    world.state[records.RECORDS] = known[~is_dropped]
