"""Moves sleeping aliens, which tick no tree: they drift to a chamber, even through rock."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import UsageError, World

from .cave import TINY, cave_of, plane
from .declaration import NOWHERE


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
    """Only those who have never woken drift. The others stay where they fell asleep."""
    is_here = world["clings"] & world["present"]
    if len(woken := np.flatnonzero(is_here & ~world["asleep"] & ~world["has_woken"])):
        world["has_woken"][woken], world["roost"][woken] = True, NOWHERE
        world.velocity[woken] = 0
    sleepers = np.flatnonzero(is_here & world["asleep"])
    plane(world.velocity)[sleepers] = 0
    if not len(rows := sleepers[~world["has_woken"][sleepers]]):
        return
    if len(new := rows[np.isnan(world["roost"][rows, 0])]):
        chosen = cave_of(world).scatter(world, new, world.rules["roosts"])
        world["roost"][new] = np.where(np.isnan(chosen), world.position[new], chosen)
    rally = _rally_point(world) if world.rules["sleepers_obey"] else None
    goal = plane(world["roost"])[rows] if rally is None else rally
    offset = goal - plane(world.position)[rows]
    gap = np.abs(offset)
    speed = np.minimum(gap * world.rate, world.rules["drift_speed"]) * (gap > 1e-6)
    plane(world.velocity)[rows] = offset * (speed / np.maximum(gap, TINY))
    if len(moving := np.flatnonzero(speed)):
        world.heading[rows[moving]] = np.angle(offset[moving], deg=True) % 360
