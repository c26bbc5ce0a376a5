"""All the work on pairs of flockmates: one search a tick, shared by the three urges."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bt_ai.packs import Array, Pairs, World, direction


class Sums(NamedTuple):
    count: Array
    offset: Array
    velocity: Array
    separation: Array
    coincident: Array


def kind_or_own(world: World, rows: Array, kind: str) -> str:
    """A kernel's rows are all of one breed."""
    return kind or world.templates[world["breed"][rows[0]]].kind


def pairs_in_view(
    world: World, rows: Array, kind: str | Array, within: float, view: float
) -> Pairs:
    near = world.neighbours(rows, kind, within)
    if view >= 360:
        return near
    x, y = direction(world.heading[rows]).T
    forward = near.dx * x.take(near.who) + near.dy * y.take(near.who)
    return near.where(forward >= np.cos(np.radians(view / 2)) * near.distance)


def sums_in_view(
    world: World, rows: Array, kind: str, within: float, view: float, gap: float | None = None
) -> Sums:
    """Without a `gap`, an earlier search with any gap will do."""
    kind = kind_or_own(world, rows, kind)
    known: dict[float, Sums] = world.cached(("flock", kind, within, view, rows.tobytes()), dict)
    gap = next(iter(known), 0.0) if gap is None else gap
    if gap not in known:
        near = pairs_in_view(world, rows, kind, within, view)
        close = near.where(near.distance < gap)
        share = -1 / np.maximum(close.distance, 1e-9) ** 2
        known[gap] = Sums(
            near.count(),
            near.sum_vectors(near.dx, near.dy),
            near.sum_vectors(*(world.velocity[:, axis].take(near.other) for axis in (0, 1))),
            close.sum_vectors(close.dx * share, close.dy * share),
            close.sum(close.distance == 0),
        )
    return known[gap]
