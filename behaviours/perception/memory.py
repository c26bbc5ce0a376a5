"""Where each agent last saw, heard or was hit by another, and how long ago."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator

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
    short_way,
    vectors,
)

from ..combat.declaration import HITS
from ..steering.single import length_of, offset_to
from . import records
from .declaration import can_perceive, pack, perceivers
from .records import IN_SIGHT, OWNER, PLACE, TARGET, TIME, X, ids
from .sight import farthest_sight, look
from .single import Eye, name_of

FEW_ENTITIES = 14
"""The most in a world whose records are kept in plain Python."""
_NEVER = -math.inf


def _kinds_watched(world: World, archetype: int) -> Iterable[str]:
    """Each watches for the kinds that its file names, so that a horde need not watch itself."""
    return world.templates[archetype].kinds_named or sorted({t.kind for t in world.templates})


def _hits(world: World) -> Array:
    hits = world.state[HITS]
    victims, attackers = hits[:, :2].astype(np.int64).T
    found = records.made(world, victims, attackers, hits[:, 2:], False)
    found[:, TIME] -= world.dt
    return found


def _sightings(world: World, watchers: Array) -> Iterator[Array]:
    archetypes: dict[str, list[int]] = {}
    for number in np.unique(world["breed"][watchers]).tolist():
        for kind in _kinds_watched(world, number):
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
    if len(world) <= FEW_ENTITIES:
        _update_few(world)
        return
    old = records.table(world).copy()
    old[:, IN_SIGHT] = 0
    parts = [old, records.table(world, records.HEARD)]
    parts += [_hits(world)] if len(world.state.get(HITS, ())) else []
    known = np.concatenate([*parts, *_sightings(world, perceivers(world))])
    owners = world.rows_of(ids(known, OWNER))
    known, owners = known[owners >= 0], owners[owners >= 0]
    is_fresh = world.time - known[:, TIME] <= world["forget_after"][owners] + 1e-9
    known = known[can_perceive(world)[owners] & is_fresh][::-1]
    keys = records.pair_keys(ids(known, OWNER), ids(known, TARGET))
    world.state[records.RECORDS] = known[np.unique(keys, return_index=True)[1]]
    world.state.pop(records.HEARD, None)


def _update_few(world: World) -> None:
    """The same in plain Python, to the bit."""
    now, ids, spans = world.time, world.id.tolist(), world["forget_after"].tolist()
    able = can_perceive(world).nonzero()[0].tolist()
    lasts = {float(ids[row]): spans[row] + 1e-9 for row in able}
    news = records.table(world).tolist()
    for each in news:
        each[IN_SIGHT] = 0
    news += world.state.pop(records.HEARD).tolist() if records.HEARD in world.state else []
    news += _hits(world).tolist() if len(world.state.get(HITS, ())) else []
    news += _few_sightings(world, [row for row in able if not world["asleep"].item(row)])
    known = {
        (each[OWNER], each[TARGET]): each
        for each in news
        if now - each[TIME] <= lasts.get(each[OWNER], _NEVER)
    }
    numbers = itertools.chain.from_iterable(map(known.__getitem__, sorted(known)))
    flat = np.fromiter(numbers, float, records.WIDTH * len(known))
    world.state[records.RECORDS] = flat.reshape(-1, records.WIDTH)


def _few_sightings(world: World, watchers: list[int]) -> list[list[float]]:
    now, ids, archetypes = world.time, world.id.tolist(), world["breed"].tolist()
    positions, found = world.position.tolist(), []
    width, height = world.size.tolist() if world.edges == "wrap" else (0, 0)
    for row in watchers:
        eye, (own_x, own_y) = Eye(world, row), positions[row]
        for other in _watched_by(world, row):
            x, y = positions[other]
            dx, dy = x - own_x, y - own_y
            if width:
                dx, dy = short_way(dx, width), short_way(dy, height)
            gap = math.sqrt(dx * dx + dy * dy)
            if gap <= eye.farthest and other != row and eye.sees(dx, dy, gap, ids[other]):
                found.append([ids[row], ids[other], x, y, now, archetypes[other], 1])
    return found


def _watched_by(world: World, row: int) -> set[int]:
    watched: set[int] = set()
    for kind in _kinds_watched(world, world["breed"].item(row)):
        watched.update(world.rows_for(row, kind))
    return watched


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
    span = world["forget_after"][rows]
    names = world.names(np.nan_to_num(found[:, TARGET]).astype(np.int64))
    return found, lambda n: _words(kind, names(n), found[n, TARGET], now - found[n, TIME], span[n])


def _one_latest(world: World, row: int, kind: str) -> tuple[list[float], Callable[[int], str]]:
    """As `_latest`."""
    known, id = records.table(world), world.id.item(row)
    first, last = known[:, OWNER].searchsorted((id, id + 1)).tolist()
    members, now = world.members(kind), world.time
    found = min(
        (
            each
            for each in known[first:last].tolist()
            if records.is_about(world, each, kind, members)
        ),
        key=lambda each: (-each[TIME], length_of(*offset_to(world, row, each[PLACE]))),
        default=[np.nan] * records.WIDTH,
    )
    name = name_of(world, int(found[TARGET])) if found[TARGET] > 0 else "nobody"
    span = world["forget_after"].item(row)
    return found, lambda _: _words(kind, name, found[TARGET], now - found[TIME], span)


def _words(kind: str, name: str, target: float, age: float, span: float) -> str:
    word = getattr(kind, "name", kind)
    if math.isnan(age):
        who = f"none of its {word}" if word != kind else f"no {word}"
        return f"it had sensed {who} in the last {span:g}s, or had been told to forget"
    return f"it last sensed {name.replace('nobody', f'{word} {target:.0f}')} {age:.1f}s ago"


def _one_last_known(world: World, row: int, kind: str) -> Explained:
    found, reason = _one_latest(world, row, kind)
    return Explained(None if math.isnan(found[X]) else tuple(found[PLACE]), reason)


@pack.sense(scalar=_one_last_known)
def last_known(world: World, rows: Array, kind: Kind) -> Points:
    """Where the one of a kind whom it last saw, heard or was hit by then was; or nowhere."""
    found, reason = _latest(world, rows, kind)
    return Explained(np.ascontiguousarray(found[:, PLACE]), reason)


def _one_time_since_sensed(world: World, row: int, kind: str) -> Explained:
    found, reason = _one_latest(world, row, kind)
    age = world.time - found[TIME]
    return Explained(math.inf if math.isnan(age) else round(age * 1e9) / 1e9, reason)


@pack.sense(scalar=_one_time_since_sensed)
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
