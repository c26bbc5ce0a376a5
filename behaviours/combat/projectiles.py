"""`shoot`, and the flight of its projectiles. They are rows of a table, and not entities."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import (
    Array,
    Explained,
    Flags,
    Numbers,
    Points,
    World,
    direction,
    dot,
    heading_of,
    length,
    raycast,
    scaled,
)

from .damage import hurt
from .declaration import pack
from .tables import append, are_spared, is_barrier, is_target, near_points, shortest_offsets, table

PROJECTILES = "combat.projectiles"
SHOOTER, TEAM, AMOUNT, SPEED, RANGE_LEFT, FIRED_ON = range(6)
PLACE, AIM, ORIGIN, WIDTH = slice(6, 8), slice(8, 10), slice(10, 12), 12
"""The columns of the table. AIM has a length of 1, and FIRED_ON is a tick."""
FEW_PAIRS = 200
"""Up to this many projectiles times entities, plain Python is quicker than numpy."""


@pack.sense
def _cannot_shoot(world: World, rows: Array, speed: Numbers) -> Flags:
    return Explained(~(speed > 0), lambda n: "" if speed[n] > 0 else "'speed' must be above 0")


@pack.order(instant=True, fails="not speed > 0 and _cannot_shoot(speed)", seldom_fails=True)
def shoot(
    world: World,
    rows: Array,
    target: Points,
    damage: Numbers = 10,
    speed: Numbers = 400,
    spread: Numbers = 0,
    reach: Numbers = math.inf,
) -> None:
    """Launch one projectile at where a target is now, within `spread` degrees in all, and succeed.

    It passes allies, and stops at the first wall, obstacle, closed door or other body, or once it
    has gone `reach`.
    """
    flying, offset = table(world, PROJECTILES, WIDTH), world.offset(rows, target)
    # One who shoots several times in a tick draws anew for each.
    fresh, ids = np.sort(flying[flying[:, FIRED_ON] == world.tick, SHOOTER]), world.id[rows]
    earlier, draws = fresh.searchsorted(ids, "right") - fresh.searchsorted(ids), np.zeros(len(rows))
    for count in np.unique(earlier).tolist():
        draws[earlier == count] = world.random(rows[earlier == count], f"spread {count}")
    gap, here = length(offset), world.position[rows]
    aim = np.where(gap > 1e-9, heading_of(offset), world.heading[rows]) + (draws - 0.5) * spread
    reach = np.where(
        reach < np.inf, np.maximum(reach, 0), np.maximum(np.hypot(*world.size), 2 * gap)
    )
    team, tick = world["team"][rows], world.tick
    append(world, PROJECTILES, ids, team, damage, speed, reach, tick, here, direction(aim), here)


def _first_bodies(world: World, flying: Array, paths: Array, limit: Array) -> tuple[Array, Array]:
    """The projectiles that meet a body within a share of their path, and those bodies' rows."""
    bodies = np.flatnonzero(is_target(world) & ~is_barrier(world))
    if not len(bodies):
        return bodies, bodies
    moves = world.velocity * world.dt
    margin = (world.radius[bodies] + length(moves[bodies])).max()
    who, rows = near_points(world, flying[:, PLACE] + paths / 2, length(paths) / 2 + margin, bodies)
    is_foe = ~are_spared(world, rows, flying[who, SHOOTER], flying[who, TEAM])
    who, rows = who[is_foe], rows[is_foe]
    # Measured as the body sees it, so that a fast one cannot step over a shot.
    middle = shortest_offsets(world, flying[who, PLACE] + paths[who] / 2 - world.position[rows])
    start, travel = middle - paths[who] / 2 + moves[rows], paths[who] - moves[rows]
    a, b = np.maximum(dot(travel, travel), 1e-18), dot(start, travel)
    c = dot(start, start) - world.radius[rows] ** 2
    share = np.where(c <= 0, 0, (-b - np.sqrt(np.maximum(b * b - a * c, 0))) / a)
    meets = ((c <= 0) | ((b < 0) & (b * b >= a * c))) & (share <= limit[who])
    who, rows, share = who[meets], rows[meets], share[meets]
    order = np.lexsort((share, who))
    stopped, first = np.unique(who[order], return_index=True)
    return stopped, rows[order[first]]


def _fly_on(world: World, flying: list[list[float]]) -> bool:
    """In plain Python. False, with nothing done, if any may hit an entity, or edges wrap."""
    if world.edges == "wrap":
        return False
    barriers, dt, kept = world.barriers, world.dt, []
    width, height = world.size.tolist()
    columns = ("id", "team", "position", "velocity", "radius")
    bodies = [
        (id, team, x, y, radius + (abs(dx) + abs(dy)) * dt + 1e-3)
        for id, team, (x, y), (dx, dy), radius in zip(
            *[world[c].tolist() for c in columns], strict=True
        )
    ]
    for shot in flying:
        (x, y), stride = shot[PLACE], min(shot[SPEED] * dt, shot[RANGE_LEFT])
        dx, dy = (part * stride for part in shot[AIM])
        if not 0 <= abs(x + dx) + abs(y + dy) < 1e100:
            return False
        middle_x, middle_y, half = x + dx / 2, y + dy / 2, stride / 2
        for id, team, body_x, body_y, extent in bodies:
            if abs(body_x - middle_x) < extent + half > abs(body_y - middle_y):
                is_spared = id == shot[SHOOTER] or team == shot[TEAM] != 0
                if (
                    not is_spared
                    and math.hypot(body_x - middle_x, body_y - middle_y) < extent + half
                ):
                    return False
        _, met = barriers.cast_one(x, y, dx, dy, ignore=[int(shot[SHOOTER])])
        if barriers.owner.item(met):
            return False
        shot[PLACE], shot[RANGE_LEFT] = (x + dx, y + dy), shot[RANGE_LEFT] - stride
        is_inside = world.edges == "open" or (0 <= x + dx <= width and 0 <= y + dy <= height)
        if met < 0 and shot[RANGE_LEFT] > 0 and is_inside:
            kept.append(shot)
    world.state[PROJECTILES] = np.array(kept).reshape(-1, WIDTH)
    return True


@pack.system("contacts")
def fly(world: World) -> None:
    if not len(flying := world.state.get(PROJECTILES, ())):
        return
    if len(flying) * len(world) <= FEW_PAIRS and _fly_on(world, flying.tolist()):
        return
    flying = flying.copy()
    stride = np.minimum(flying[:, SPEED] * world.dt, flying[:, RANGE_LEFT])
    if world.edges == "wrap":
        stride = np.minimum(stride, world.size.min() / 2)
    paths, shooters = scaled(flying[:, AIM], stride), flying[:, SHOOTER].astype(np.int64)
    walls = raycast(world, flying[:, PLACE], paths, ignore=[shooters])
    victims, struck = np.zeros(len(flying), np.int64), world.rows_of(walls.entity)
    if len(some := np.flatnonzero(struck >= 0)):
        is_spared = are_spared(world, struck[some], shooters[some], flying[some, TEAM])
        victims[some] = walls.entity[some] * ~is_spared
    stopped, rows = _first_bodies(world, flying, paths, walls.fraction)
    victims[stopped] = world.id[rows]
    if len(hit := np.flatnonzero(victims)):
        hurt(world, victims[hit], shooters[hit], flying[hit, AMOUNT], flying[hit, ORIGIN])
    flying[:, PLACE] += paths
    flying[:, RANGE_LEFT] -= stride
    goes_on = walls.clear & (victims == 0) & (flying[:, RANGE_LEFT] > 0)
    if world.edges == "wrap":
        flying[:, PLACE] %= world.size
    elif world.edges == "bounce":
        goes_on &= ((flying[:, PLACE] >= 0) & (flying[:, PLACE] <= world.size)).all(axis=1)
    world.state[PROJECTILES] = flying[goes_on]


@pack.drawing("combat.tracers")
def tracers(world: World, rows: Array) -> Array:
    flying = table(world, PROJECTILES, WIDTH)
    tails = scaled(flying[:, AIM], np.minimum(flying[:, SPEED] * world.dt, world.size.max() / 80))
    return np.column_stack([flying[:, SHOOTER], flying[:, PLACE] - tails, flying[:, PLACE]])
