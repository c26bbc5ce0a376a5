"""Vision cones, last known places and noises, as segments for the debugger and for pictures."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, direction, raycast

from . import records
from .declaration import pack, perceivers
from .hearing import NOISES, RIPPLE_TIME
from .records import IN_SIGHT, OWNER, PLACE, TARGET, TIME, ids

_MOST = 100
"""How many of each are drawn. More would hide the game, and slow its recording."""
_RAYS = 33


def _joined(owners: Array, corners: Array) -> Array:
    """Rows of id, x1, y1, x2, y2, from each owner's line of corners."""
    labels = np.broadcast_to(owners[:, None, None], (*corners[:, 1:].shape[:2], 1))
    segments: Array = np.concatenate([labels, corners[:, :-1], corners[:, 1:]], 2).reshape(-1, 5)
    return segments


def _fields_of_view(world: World, rows: Array) -> Array:
    if not len(rows):
        return np.empty((0, 5))
    view, eyes = np.minimum(world["view"][rows], 360)[:, None], world.position[rows]
    rays = direction(world.heading[rows, None] + view * np.linspace(-0.5, 0.5, _RAYS))
    rays = (rays * world["sight"][rows, None, None]).reshape(-1, 2)
    rim = raycast(world, eyes.repeat(_RAYS, axis=0), rays).point.reshape(-1, _RAYS, 2)
    hub = np.where(view < 360, eyes, rim[:, 0])[:, None]
    return _joined(world.id[rows], np.concatenate([hub, rim, hub], axis=1))


@pack.drawing("perception.cones")
def cones(world: World, rows: Array) -> Array:
    rows = np.intersect1d(rows, perceivers(world))
    return _fields_of_view(world, rows[world["view"][rows] < 360][:_MOST])


@pack.drawing("perception.sights")
def sights(world: World, rows: Array) -> Array:
    """Those who see all round, whose outlines are drawn only when they are selected."""
    rows = np.intersect1d(rows, perceivers(world))
    return _fields_of_view(world, rows[world["view"][rows] >= 360][:_MOST])


@pack.drawing("perception.last_known")
def last_known_places(world: World, rows: Array) -> Array:
    """A diamond where each agent last sensed one who is not of its own kind and is out of sight."""
    known, kinds = records.table(world), np.array([each.kind for each in world.templates])
    owners, targets = world.rows_of(ids(known, OWNER)), world.rows_of(ids(known, TARGET))
    if not len(known) or not len(world):
        return np.empty((0, 5))
    is_shown = (known[:, IN_SIGHT] == 0) & np.isin(owners, rows) & (targets >= 0)
    are_alike = kinds[world["breed"][owners]] == kinds[world["breed"][targets]]
    if "team" in world:
        are_alike &= world["team"][owners] == world["team"][targets]
    known = known[is_shown & ~are_alike & world["thinks"][targets]]
    known = known[np.argsort(-known[:, TIME], kind="stable")]
    known = known[np.unique(known[:, OWNER], return_index=True)[1][:_MOST]]
    corners = direction(np.arange(5) * 90.0) * world.size.max() / 160
    return _joined(known[:, OWNER], known[:, None, PLACE] + corners)


@pack.drawing("perception.ripples")
def ripples(world: World, rows: Array) -> Array:
    """A ring that spreads from each noise, as far as the keenest could hear it."""
    noises = world.state.get(NOISES, np.empty((0, 5)))
    noises = noises[noises[:, 3] > world.time - RIPPLE_TIME][-_MOST:]
    radii = noises[:, 2] * np.minimum((world.time - noises[:, 3] + world.dt) / RIPPLE_TIME, 1)
    rims = noises[:, None, :2] + direction(np.arange(49) * 7.5) * radii[:, None, None]
    return _joined(np.zeros(len(noises)), rims)
