"""Jumps and falls: gravity acts only on those who have let go."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, Points, World

from .cave import cave_of, inner, normalised, plane
from .clinging import active, alight, let_go, point
from .declaration import NO_WALL, pack


def ask_to_jump(world: World, rows: Array, offset: Array, lift: Numbers) -> None:
    normal, goal = plane(world["surface_normal"])[rows], normalised(offset)
    goal -= normal * np.minimum(inner(goal, normal), 0)  # it cannot jump into its own surface
    lift = np.clip(lift, 0.01, 1)
    way = normalised(goal * (1 - lift) + normal * lift)
    plane(world["take_off"])[rows] = way * world["jump_speed"][rows]


@pack.order(instant=True, fails="not clinging", claims="jump")
def jump(world: World, rows: Array, target: Points, lift: Numbers = 0.25) -> None:
    """Leap at a target, and succeed. Fails with no target, or with nothing to push against.

    The surface's normal has the weight `lift`, and the target the rest of 1.
    """
    ask_to_jump(world, rows, plane(world.offset(rows, target)), lift)


def fly(world: World) -> None:
    is_active, take_off = active(world), plane(world["take_off"])
    if len(rows := np.flatnonzero(is_active & (take_off != 0))):
        let_go(world, rows)
        plane(world.velocity)[rows] = take_off[rows]
        world.emit("jumped", rows)
    np.logical_and(is_active, world["foothold"] == NO_WALL, out=world["airborne"])
    if len(rows := np.flatnonzero(world["airborne"])):
        world.velocity[rows, 1] += world.rules["gravity"] * world.dt
        point(world, rows, plane(world.velocity)[rows])


def land(world: World) -> None:
    cave, rows = cave_of(world), np.flatnonzero(world["airborne"])
    if not len(rows):
        return
    end, step = plane(world.position)[rows], plane(world.velocity)[rows] * world.dt
    reach = np.minimum(world.radius[rows], cave.headroom)
    # A long step is tried in parts, so that none passes through thin rock.
    parts = np.clip(np.ceil(np.abs(step) / cave.headroom), 1, 64)
    for part in range(1, int(parts.max()) + 1):
        place = end - step * (1 - part / parts)
        is_flying = world["airborne"][rows] & (part <= parts)
        if len(near := np.flatnonzero(is_flying & (cave.clearance(place) < reach))):
            wall, share, height = cave.nearest(place[near])
            is_closing = inner(step[near], cave.at(wall, share)[1]) < 0
            down = (height <= 0) | ((height < reach[near]) & is_closing)
            if down.any():
                alight(world, rows[near[down]], wall[down], share[down])
                parts[near[down]] = part
