"""Holding on to the cave: taking hold, letting go, and never being awake inside rock."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Flags, UsageError, World

from .cave import cave_of, plane
from .declaration import NO_WALL, pack

_OVERHANG = 0.2  # how far a normal may point down before an upright body falls off
_UP = 270.0


def active(world: World) -> Array:
    """A mask of the bodies that the cave moves in this tick."""
    mask: Array = world["clings"] & world["present"] & ~world["asleep"]
    return mask


def hold(world: World, rows: Array, wall: Array, share: Array) -> None:
    """Put bodies on a surface. Their velocity and heading are the caller's to set."""
    cave = cave_of(world)
    foot, normal = cave.at(wall, share)
    place = foot + normal * np.minimum(world.radius[rows], cave.headroom)
    plane(world.position)[rows] = plane(world["held_at"])[rows] = place
    plane(world["surface_normal"])[rows] = normal
    world["foothold"][rows], world["foothold_share"][rows] = wall, share
    if len(slipping := rows[world["upright"][rows] & (normal.imag > _OVERHANG)]):
        let_go(world, slipping)
        world["airborne"][slipping] = True


def alight(world: World, rows: Array, wall: Array, share: Array) -> None:
    """Bring bodies to rest on a surface, facing along it the way that they were going."""
    world["airborne"][rows] = False
    hold(world, rows, wall, share)
    tangent = plane(world["surface_normal"])[rows] * 1j
    way = np.where(np.cos(np.radians(world.heading[rows]) - np.angle(tangent)) < 0, -1.0, 1.0)
    world["crawl_way"][rows], world.velocity[rows] = way, 0
    point(world, rows, tangent * way)


def point(world: World, rows: Array, way: Array) -> None:
    """Turn bodies to a direction, but for those that stay upright."""
    heading = np.arctan2(way.imag, way.real) * (180 / np.pi)
    world.heading[rows] = np.where(world["upright"][rows], _UP, heading + 360 * (heading < 0))


def let_go(world: World, rows: Array) -> None:
    world["foothold"][rows], plane(world["surface_normal"])[rows] = NO_WALL, 0
    world["headway"][rows] = world["stuck_time"][rows] = 0


@pack.sense
def clinging(world: World, rows: Array) -> Flags:
    """Whether it has hold of a floor, a wall or a ceiling."""
    return world["foothold"][rows] != NO_WALL


@pack.sense
def airborne(world: World, rows: Array) -> Flags:
    """Whether it has jumped or fallen, and not yet landed."""
    return world["airborne"][rows]


@pack.sense
def adrift(world: World, rows: Array) -> Flags:
    """Whether it has just woken, or been put, in mid-air. Left so, it falls."""
    return (world["foothold"][rows] == NO_WALL) & ~world["airborne"][rows]


@pack.order(instant=True)
def snap_to_surface(world: World, rows: Array, rays: int = 27) -> None:
    """Cast rays all round, and take hold of the nearest surface that one hits. Succeeds."""
    if not 1 <= rays <= 360:
        raise ValueError(f"'rays' must be from 1 to 360, not {rays}")
    world["snap_rays"][rows] = rays


def refuse_other_walls(world: World) -> None:
    if len(world.walls):
        raise UsageError("the pack 'hive' makes its own walls. Draw them in the rule 'cave'.")


def dig(world: World) -> None:
    """At load, and again if the map or the world's size is edited."""
    cave = cave_of(world)
    if not np.array_equal(world.walls, cave.walls):
        world.walls, world.state["rock"] = cave.walls.copy(), cave.rock.copy()
        let_go(world, np.arange(len(world)))


def leave_rock(world: World) -> None:
    # Someone else has moved those who are not where the cave put them: a test, or the mouse.
    is_moved = plane(world.position) != plane(world["held_at"])
    if len(moved := np.flatnonzero(is_moved & (world["foothold"] != NO_WALL))):
        let_go(world, moved)
    # A sleeper that travels by air sets out from a surface, not from inside rock.
    sets_out = (world["roost_tiles"] != 0) & np.isnan(world["roost"][:, 0]) & world["present"]
    is_held = (world["foothold"] != NO_WALL) | world["airborne"]
    loose = np.flatnonzero((active(world) | (sets_out & world["clings"])) & ~is_held)
    if len(loose):
        wall, share, height = cave_of(world).nearest(plane(world.position)[loose])
        if (buried := height <= 0).any():
            alight(world, loose[buried], wall[buried], share[buried])


def snap(world: World) -> None:
    # The core is to do no more than carry these bodies along their velocity.
    world["coasts"][...] |= world["clings"]
    world["solid"][...] &= ~world["clings"]
    asking = np.flatnonzero(world["snap_rays"])
    for rays in np.unique(world["snap_rays"][asking]).tolist() if len(asking) else ():
        rows = asking[(world["snap_rays"][asking] == rays) & world["clings"][asking]]
        alight(world, rows, *cave_of(world).nearest_by_rays(plane(world.position)[rows], rays))
