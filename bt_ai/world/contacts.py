"""Things that touch, and projectiles."""

from __future__ import annotations

import numpy as np

from bt_ai.world.geometry import TINY, Array, direction, dot, length, vectors
from bt_ai.world.world import World


def contacts(world: World, first: str | Array, second: str | Array) -> tuple[Array, Array]:
    """The pairs of rows that touched at any moment of this tick's movement, in order of row.

    Each side is a kind or an array of rows. Nothing touches itself, or what it launched.
    """
    rows, others = world.rows(first), world.rows(second)
    if not len(rows) or not len(others):
        return rows[:0], rows[:0]
    step, radius = world.velocity * world.dt, world.radius
    extent = radius + length(step)
    near = world.neighbours(rows, others, extent[rows].max() + extent[others].max())
    a, b = rows[near.who], near.other
    if not len(a):
        return a, b
    gap, closing = vectors(near.dx, near.dy), step[b] - step[a]
    back = np.clip(dot(gap, closing) / np.maximum(dot(closing, closing), TINY), 0, 1)
    touched = length(gap - closing * back[:, None]) <= radius[a] + radius[b]
    touched &= (world["owner"][a] != world.id[b]) & (world["owner"][b] != world.id[a])
    order = np.lexsort((b[touched], a[touched]))
    return a[touched][order], b[touched][order]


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
