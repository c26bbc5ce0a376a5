"""Keeping solid bodies out of walls, obstacles and closed doors, at any speed.

A body is first moved and pushed back out of what it overlaps, which is cheap and slides well. The
result stands only if the body could have gone there. If not, its disc is swept along the step.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from bt_ai.world.barriers import DOOR, OBSTACLE, SLACK, WALL, Barriers, first_least
from bt_ai.world.few_solids import LEAST_RADIUS, shift_few, step_one
from bt_ai.world.geometry import TINY, Array, dot, length, own_way, scaled, unit, vectors
from bt_ai.world.space import CLOSED_DOORS
from bt_ai.world.world import World

FEW_SOLIDS = 16
"""Up to this many solid bodies are first tried in plain Python."""


def step_bodies(world: World, step: Array, bounce: Callable[[World], None] | None) -> None:
    """Moves every entity by its step. `bounce` turns back those who then cross an edge."""
    is_bare = not (
        len(world.walls) or len(world.members("obstacle")) or CLOSED_DOORS in world.state
    )
    if is_bare or not len(rows := (world["solid"] & world["present"]).nonzero()[0]):
        world.position[...] += step
        return
    start = world.position.take(rows, axis=0)
    world.position[...] += step
    if not len(barriers := world.barriers):
        return
    if len(rows) <= FEW_SOLIDS and world.edges != "wrap" and barriers.few:
        left = [
            place
            for place, (row, origin) in enumerate(zip(rows.tolist(), start.tolist(), strict=True))
            if not step_one(world, barriers.few, row, origin, step[row].tolist())
        ]
        if not left:
            return
        rows, start = rows[left], start[left]
    step, radius = step.take(rows, axis=0), np.maximum(world.radius.take(rows), LEAST_RADIUS)
    near = barriers.nearby(start, radius + length(step), ignore=_themselves(world, rows))
    if not len(near.who):
        return
    nearest = first_least(near.who, near.gap)
    close, room = near.who[nearest], near.gap[nearest]
    rows, start, step, radius = rows[close], start[close], step[close], radius[close]
    velocity, ignore = world.velocity[rows], _themselves(world, rows)
    if len(barriers.walls) or len(barriers.doors):
        _stop_at_walls(world, barriers, rows, start, step, room)
    if len(barriers.obstacles):
        _push_out_of_obstacles(world, barriers, rows, ignore)
    if bounce:
        bounce(world)
    moved = world.position[rows] - start
    wrong = np.flatnonzero(~_could_go(barriers, start, moved, radius, room, ignore))
    if len(wrong):
        rows = rows[wrong]
        world.position[rows], world.velocity[rows] = _slide(
            world, rows, start[wrong], step[wrong], velocity[wrong]
        )


def shift(world: World, rows: Array, offsets: Array) -> None:
    """Displaces entities at once, as by a shove. Solid ones slide along what is in their way."""
    if len(rows) <= FEW_SOLIDS and shift_few(world, np.asarray(rows), np.asarray(offsets)):
        return
    ends = world.position[rows] + offsets
    if world.edges == "bounce":
        ends = np.clip(ends, 0, np.nextafter(world.size, 0))
    solid = np.flatnonzero(world["solid"][rows])
    if len(solid) and len(world.barriers):
        start = world.position[rows[solid]]
        step = ends[solid] - start
        ends[solid] = _slide(world, rows[solid], start, step, step.copy())[0]
    world.position[rows] = ends % world.size % world.size if world.edges == "wrap" else ends


def _themselves(world: World, rows: Array) -> list[Array]:
    """What to ignore, so that an obstacle with a solid body is not in its own way."""
    return [world.id[rows]] if world["solid"][world.rows("obstacle")].any() else []


def _stop_at_walls(
    world: World, barriers: Barriers, rows: Array, start: Array, step: Array, room: Array
) -> None:
    fast = np.flatnonzero(length(step) >= room - SLACK)
    if len(fast):
        reach, _ = barriers.cast(start[fast], step[fast], sorts=WALL | DOOR)
        share = np.where(reach <= 1, reach * 0.5, 1)
        world.position[rows[fast]] = start[fast] + scaled(step[fast], share)
    for _ in range(2):  # a corner has two walls
        near = barriers.nearby(world.position[rows], world.radius[rows], WALL | DOOR)
        nearest = first_least(near.who, near.gap)
        depth = world.radius[rows[near.who[nearest]]] - near.gap[nearest]
        nearest, depth = nearest[depth > 1e-9], depth[depth > 1e-9]
        if not len(rows := rows[near.who[nearest]]):
            break
        _push(world, rows, barriers.outward(near, nearest), depth)


def _push_out_of_obstacles(
    world: World, barriers: Barriers, rows: Array, ignore: Sequence[Array]
) -> None:
    near = barriers.nearby(world.position[rows], world.radius[rows] + SLACK, OBSTACLE, ignore)
    if not len(near.who):
        return
    distance = length(near.away)
    depth = np.maximum(world.radius[rows[near.who]] + barriers.radius[near.barrier] - distance, 0)
    each = scaled(near.away, depth / np.maximum(distance, TINY))
    if (is_central := distance == 0).any():
        each[is_central] = scaled(own_way(world.id[rows[near.who]]), depth)[is_central]
    push = vectors(*(np.bincount(near.who, part, len(rows)) for part in each.T))
    _push(world, rows, unit(push), length(push))


def _push(world: World, rows: Array, normal: Array, depth: Array) -> None:
    """Moves bodies out along a normal, and leaves them sliding."""
    world.position[rows] += normal * depth[:, None]
    world.velocity[rows] = _along(world.velocity[rows], normal)


def _along(vector: Array, normal: Array) -> Array:
    """Each vector without the part that points into a surface."""
    result: Array = vector - normal * np.minimum(dot(vector, normal), 0)[:, None]
    return result


def _could_go(
    barriers: Barriers,
    start: Array,
    moved: Array,
    radius: Array,
    room: Array,
    ignore: Sequence[Array],
) -> Array:
    """Whether each body ends clear, and got there through no barrier and no gap too narrow.

    A gap that it passed has one side to the left of its move and one to the right, so the room on
    the two sides must add up to its width. One that began overlapping need only be better off.
    """
    count, width = len(start), 2 * np.minimum(radius, room)
    who, barrier = barriers.candidates(start, moved, 2 * radius, ignore=ignore)
    x, y, dx, dy = (part.take(who) for part in (*start.T, *moved.T))
    thickness, gaps = barriers.radius.take(barrier), []
    for point_x, point_y in ((x, y), (x + dx, y + dy)):
        foot_x, foot_y = barriers.feet(point_x, point_y, barrier)
        gaps.append(np.hypot(point_x - foot_x, point_y - foot_y))
    along_x, along_y = barriers.dx.take(barrier), barriers.dy.take(barrier)
    x, y, sides = barriers.x.take(barrier) - x, barriers.y.take(barrier) - y, []
    squared = np.maximum(dx * dx + dy * dy, TINY * TINY)
    for end_x, end_y in ((x, y), (x + along_x, y + along_y)):
        share = np.minimum(np.maximum((end_x * dx + end_y * dy) / squared, 0), 1)
        gaps.append(np.hypot(end_x - share * dx, end_y - share * dy))
        sides.append(end_x * dy - end_y * dx)
    is_left, is_right = np.minimum(*sides) <= 0, np.maximum(*sides) >= 0
    before = x * along_y - y * along_x
    crosses = is_left & is_right & (before * (before - (dx * along_y - dy * along_x)) < 0)
    passing = np.minimum.reduce(gaps) - thickness
    left, right, after = np.full((3, count), np.inf)
    np.minimum.at(left, who[is_left], passing[is_left])
    np.minimum.at(right, who[is_right], passing[is_right])
    np.minimum.at(after, who, gaps[1] - thickness)
    fits = (left + right >= width - SLACK) & (np.minimum(left, right) > 0) | (room <= 0)
    fits[who[crosses]] = False
    if barriers.period is not None:  # the barriers' copies reach only so far
        fits &= (np.abs(moved) < barriers.period / 4).all(axis=1)
    ends_well = (after >= radius - SLACK) | ((room < radius - SLACK) & (after > room))
    could: Array = fits & ends_well
    return could


def _slide(
    world: World, rows: Array, start: Array, step: Array, velocity: Array
) -> tuple[Array, Array]:
    """Sweeps each disc until it touches, and on along what it touched: (position, velocity)."""
    barriers, place, going = world.barriers, start.copy(), np.arange(len(rows))
    radius = np.maximum(world.radius[rows], LEAST_RADIUS) - SLACK / 10
    for _ in range(3):
        ignore = _themselves(world, rows[going])
        share, barrier = barriers.cast(place[going], step, radius[going], ignore=ignore)
        place[going] += scaled(step, np.minimum(share, 1))
        is_hit = barrier >= 0
        going, step = going[is_hit], scaled(step[is_hit], 1 - share[is_hit])
        if not len(going):
            break
        away = place[going] - vectors(
            *barriers.feet(place[going, 0], place[going, 1], barrier[is_hit])
        )
        if world.period is not None:
            away -= world.period * np.rint(away / world.period)
        step, velocity[going] = _along(step, unit(away)), _along(velocity[going], unit(away))
    velocity[going] = 0  # wedged between two
    if world.edges == "bounce":
        is_out = ((place < 0) | (place > world.size)).any(axis=1)
        place[is_out], velocity[is_out] = start[is_out], 0
    return place, velocity
