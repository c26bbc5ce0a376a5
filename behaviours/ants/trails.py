"""The scent: a grid over the world, in `world.state`, that agents add to and sniff."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, UsageError, World, direction, scaled, steer, unit

from .declaration import pack

_MOST_CELLS = 400  # along a side, which bounds the cost of a huge world
_FEELERS = np.array([0, -0.25, 0.25, -0.5, 0.5])  # straight ahead first, so that it wins a tie
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)])
_GONE = 1e-4


def _cells(world: World, places: Array) -> Array:
    """Indices into the flattened grid. Beyond an edge is the cell at that edge, unless it wraps."""
    height, width = world.state["scent"].shape
    mode = "wrap" if world.edges == "wrap" else "clip"
    cell = np.floor(places * (np.array([width, height]) / world.size)).astype(np.int64)
    cells: Array = np.ravel_multi_index((cell[..., 1], cell[..., 0]), (height, width), mode)  # type: ignore[call-overload]
    return cells


def _scent_at(world: World, places: Array) -> Array:
    found: Array = world.state["scent"].take(_cells(world, places)).astype(float)
    return found


def _blended_scent_at(world: World, places: Array) -> Array:
    """Shared among the four nearest cells, so that it does not jump at the edge of one."""
    cell = world.size / world.state["scent"].shape[::-1]
    past = places / cell - 0.5
    past -= np.floor(past)
    x, y = past[..., 0], past[..., 1]
    found = _scent_at(world, places + (_CORNERS * cell)[:, None, None])
    upper, lower = found[::2] + (found[1::2] - found[::2]) * x
    blended: Array = upper + (lower - upper) * y
    return blended


@pack.sense
def scent(world: World, rows: Array) -> Numbers:
    """The strength of the scent where it stands."""
    return _scent_at(world, world.position[rows])


def _sniff(
    world: World, rows: Array, reach: Array, view: Array, blend: bool = False
) -> tuple[Array, Array]:
    """The directions of each one's five sniffs, and the scent that each finds."""
    ways = direction(world.heading[rows, None] + view[:, None] * _FEELERS)
    places = world.position[rows, None] + ways * reach[:, None, None]
    return ways, (_blended_scent_at if blend else _scent_at)(world, places)


@pack.sense
def scent_ahead(world: World, rows: Array, reach: Numbers = 15, view: Numbers = 100) -> Numbers:
    """The strongest of five sniffs, `reach` ahead and spread over `view` degrees."""
    return _sniff(world, rows, reach, view)[1].max(axis=1)


@pack.order()
def lay_scent(world: World, rows: Array, strength: Numbers = 10) -> None:
    """Add this much scent a second to the cell where it stands. Keeps running."""
    world["scent_rate"][rows] += np.maximum(strength, 0)


@pack.order()
def follow_scent(
    world: World,
    rows: Array,
    reach: Numbers = 15,
    view: Numbers = 100,
    speed: Numbers = 1,
    weight: Numbers = 1,
    blend: bool = False,
) -> None:
    """Head for the strongest of the sniffs of `scent_ahead`. Keeps running.

    With `blend` it heads for their mean, weighted by strength, and so does not zigzag.
    """
    ways, sniffs = _sniff(world, rows, reach, view, blend)
    best = ways[np.arange(len(rows)), sniffs.argmax(axis=1)]
    if blend:
        mean = unit((ways * sniffs[..., None]).sum(axis=1))
        best = np.where(sniffs.any(axis=1, keepdims=True), mean, best)
    world["scent_found"][rows] = best
    steer(world, rows, scaled(best, speed * world["max_speed"][rows]), weight)


@pack.system("prepare")
def lay_out_ground(world: World) -> None:
    """At load, and afresh if the size of the world or of a cell is edited."""
    for rule in ("scent_cell", "scent_half_life"):
        if not world.rules[rule] > 0:
            raise UsageError(f"the rule '{rule}' must be above 0, not {world.rules[rule]}")
    cells = np.clip(np.ceil(world.size / world.rules["scent_cell"]), 1, _MOST_CELLS)
    shape = int(cells[1]), int(cells[0])
    if "scent" not in world.state or world.state["scent"].shape != shape:
        world.state["scent"] = np.zeros(shape, np.float32)


@pack.system("rules")
def spread_and_fade(world: World) -> None:
    grid = world.state["scent"]
    rows = np.flatnonzero((world["scent_rate"] > 0) & world["present"])
    laid = (world["scent_rate"][rows] * world.dt).astype(np.float32)
    np.add.at(grid.reshape(-1), _cells(world, world.position[rows]), laid)
    for lines, extent in ((grid, world.size[1]), (grid.T, world.size[0])):
        # Diffusion, in square units a second. Past a quarter in one tick it would ring.
        share = world.rules["scent_spread"] * world.dt * (len(lines) / float(extent)) ** 2
        share = min(max(share, 0), 0.25)
        flow = share * (lines[1:] - lines[:-1])
        if world.edges == "wrap":
            across = share * (lines[0] - lines[-1])
            lines[-1] += across
            lines[0] -= across
        lines[:-1] += flow
        lines[1:] -= flow
    grid *= 0.5 ** (world.dt / world.rules["scent_half_life"])
    grid[grid < _GONE] = 0  # or it would linger as denormal numbers, which are slow
