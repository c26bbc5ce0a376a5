"""Finds which entities touch, and launches projectiles."""

from __future__ import annotations

import numpy as np

from bt_ai.world.few_bodies import may_touch
from bt_ai.world.geometry import TINY, Array, direction, dot, length, vectors
from bt_ai.world.neighbours import FEW_TARGETS, Pairs
from bt_ai.world.world import World


def contacts(world: World, first: str | Array, second: str | Array) -> tuple[Array, Array]:
    """The pairs of rows that touched at any moment of this tick's movement, in order of row.

    Each side is a kind or an array of rows. Nothing touches itself, or what it launched.
    """
    rows, others = world.rows(first), world.rows(second)
    if not len(rows) or not len(others) or not may_touch(world, rows, others):
        return rows[:0], rows[:0]
    step, radius = world.velocity * world.dt, world.radius
    extent = radius + length(step)
    near = within_reach(world, rows, others, extent)
    a, b = rows[near.who], near.other
    if not len(a):
        return a, b
    gap, closing = vectors(near.dx, near.dy), step[b] - step[a]
    back = np.clip(dot(gap, closing) / np.maximum(dot(closing, closing), TINY), 0, 1)
    touched = length(gap - closing * back[:, None]) <= radius[a] + radius[b]
    touched &= (world["owner"][a] != world.id[b]) & (world["owner"][b] != world.id[a])
    order = np.lexsort((b[touched], a[touched]))
    return a[touched][order], b[touched][order]


def within_reach(world: World, rows: Array, others: Array, extent: Array) -> Pairs:
    """At least the pairs whose extents meet. `extent` has a radius for every row of the world.

    Each size searches on its own, so that one giant does not make a crush of all the small.
    """
    if len(others) <= FEW_TARGETS:
        return world.neighbours(rows, others, extent[rows].max() + extent[others].max())
    found = []
    for own in _by_size(extent[rows]):
        for theirs in _by_size(extent[others]):
            askers, targets = rows[own], others[theirs]
            near, far = extent[askers].max(), extent[targets].max()
            if near <= 4 * far:
                pairs = world.neighbours(askers, targets, near + far)
                found.append((own[pairs.who], pairs.other, pairs.dx, pairs.dy, pairs.distance))
                continue
            pairs = world.neighbours(targets, askers, near + far)
            place = np.zeros(len(world), np.int64)
            place[askers] = own
            turned = (targets[pairs.who], -pairs.dx, -pairs.dy, pairs.distance)
            found.append((place[pairs.other], *turned))
    return Pairs(len(rows), *(np.concatenate(part) for part in zip(*found, strict=True)))


def _by_size(extent: Array) -> list[Array]:
    """Indices, in groups whose extents are within a factor of four; the smallest go together."""
    sizes = np.frexp(extent.max() / np.maximum(extent, np.median(extent) + TINY))[1].clip(1) - 1
    return [np.flatnonzero(sizes // 2 == size) for size in np.unique(sizes // 2)]


def launch(
    world: World,
    rows: Array,
    kind: str,
    speed: float | Array,
    lifetime: float | Array,
    heading: float | Array | None = None,
) -> None:
    """Fire a projectile from each row's edge, along its heading unless another is given."""
    heading = world.heading[rows] if heading is None else heading
    ahead = direction(np.broadcast_to(heading, len(rows)))
    world.spawn(
        kind,
        world.position[rows] + ahead * world.radius[rows, None],
        heading=heading,
        velocity=ahead * np.reshape(speed, (-1, 1)),
        owner=world.id[rows],
        expires=world.time + lifetime,
    )
