"""Moves sleeping aliens, which tick no tree: they drift to a chamber, or to a rally."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, UsageError, World

from .cave import TINY, cave_of, plane
from .clinging import alight, let_go
from .declaration import NO_WALL, NOWHERE
from .outlines import CHAMBER, ENTRANCE, QUEENS_CHAMBER

_RALLIED = 150  # a sleeper this near a rally has answered it, and may stay on its wall


def _rally_point(world: World) -> complex | None:
    """`shared.rally` may hold a point, an entity or nothing."""
    rally = world.shared.get("rally")
    if not rally:
        return None
    try:
        x, y = world.positions_of([rally.id])[0] if hasattr(rally, "id") else rally
        place = complex(x, y)
    except (TypeError, ValueError):
        raise UsageError(f"shared.rally must be a point or none, not {rally!r}") from None
    return place if np.isfinite(place) else None


def drift(world: World) -> None:
    """Those who have never woken drift to a roost. The others stay where they fell asleep."""
    is_here = world["clings"] & world["present"]
    if len(woken := np.flatnonzero(is_here & ~world["asleep"] & ~world["has_woken"])):
        world["has_woken"][woken], world["roost"][woken] = True, NOWHERE
        world.velocity[woken] = 0
    sleepers = np.flatnonzero(is_here & world["asleep"])
    plane(world.velocity)[sleepers] = 0
    has_tiles = world["roost_tiles"][sleepers] != 0
    if len(rows := sleepers[~has_tiles & ~world["has_woken"][sleepers]]):
        _drift_through_rock(world, rows)
    if len(rows := sleepers[has_tiles]):
        _drift_by_air(world, rows)


def _drift_through_rock(world: World, rows: Array) -> None:
    """For bodies with no `roost_tiles`: straight to any chamber, or to a rally from anywhere."""
    _pick_roosts(world, rows[np.isnan(world["roost"][rows, 0])], CHAMBER + QUEENS_CHAMBER)
    rally = _rally_point(world)
    _head_for(world, rows, plane(world["roost"])[rows] if rally is None else rally)


def _drift_by_air(world: World, rows: Array) -> None:
    """Each ends on a surface: by one of its tiles, by a rally, or by where it fell asleep."""
    cave, places, roosts = cave_of(world), plane(world.position), plane(world["roost"])
    if len(new := rows[np.isnan(roosts[rows]) & ~world["has_woken"][rows]]):
        for word in np.unique(world["roost_tiles"][new]).tolist():
            _pick_roosts(world, new[world["roost_tiles"][new] == word], _tiles_named(world, word))
        _send_near(world, new, roosts[new])
    if len(loose := rows[np.isnan(roosts[rows]) & (world["foothold"][rows] == NO_WALL)]):
        _send_near(world, loose, places[loose])
    if (rally := _rally_point(world)) is not None:
        gap = np.abs(places[rows] - rally)
        if len(called := rows[(gap > _RALLIED) & (gap <= world["call_earshot"][rows])]):
            _send_near(world, called, np.full(len(called), rally))
    if not len(rows := rows[~np.isnan(roosts[rows])]):
        return
    has_arrived = np.abs(roosts[rows] - places[rows]) < 1
    if len(landing := rows[has_arrived]):
        alight(world, landing, *cave.nearest(places[landing])[:2])
        world["has_woken"][landing], world["roost"][landing] = True, NOWHERE  # so it stays
    if len(rows := rows[~has_arrived]):
        _head_for(world, rows, cave.way_by_air(places[rows], roosts[rows]))


def _send_near(world: World, rows: Array, places: Array) -> None:
    """Makes their roosts the nearest holds to these places. Waking cancels the journey."""
    cave = cave_of(world)
    foot, normal = cave.at(*cave.nearest(places)[:2])
    plane(world["roost"])[rows] = foot + normal * np.minimum(world.radius[rows], cave.headroom)
    world["has_woken"][rows] = False
    let_go(world, rows)


def check_roost_tiles(world: World) -> None:
    for word in np.unique(world["roost_tiles"]).tolist():
        _tiles_named(world, word)


def _tiles_named(world: World, word: int) -> str:
    tiles = world.word_of(word) or ""
    if set(tiles) - {CHAMBER, QUEENS_CHAMBER, ENTRANCE}:
        raise UsageError(f"'roost_tiles' is '{tiles}'. Write some of o, Q and M, as in 'oQ'.")
    return tiles


def _pick_roosts(world: World, rows: Array, tiles: str) -> None:
    """Where the map has no such tiles, each keeps its place."""
    if len(rows):
        chosen = cave_of(world).scatter(world, rows, tiles)
        world["roost"][rows] = np.where(np.isnan(chosen), world.position[rows], chosen)


def _head_for(world: World, rows: Array, goal: Array | complex) -> None:
    offset = goal - plane(world.position)[rows]
    gap = np.abs(offset)
    speed = np.minimum(gap * world.rate, world.rules["drift_speed"]) * (gap > 1e-6)
    plane(world.velocity)[rows] = offset * (speed / np.maximum(gap, TINY))
    if len(moving := np.flatnonzero(speed)):
        world.heading[rows[moving]] = np.angle(offset[moving], deg=True) % 360
