"""The routes that the debugger and pictures show."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, length

from .declaration import pack
from .ways import finder_for, is_somewhere


@pack.drawing("navigation.routes")
def routes(world: World, rows: Array) -> Array:
    drawn = [np.empty((0, 5))]
    for row in rows[world["routing"][rows] & world["present"][rows]].tolist():
        here, corner, goal = (
            world[name][row] for name in ("position", "route_corner", "route_goal")
        )
        points = np.array([here, corner, goal])
        if is_somewhere(points).all():
            way = finder_for(world, row).sketch(corner, goal)
            points = np.concatenate([[here], way, [goal]])
        points = points[is_somewhere(points)]
        legs = np.diff(points, axis=0)
        if world.edges == "wrap":
            legs -= world.size * np.rint(legs / world.size)
        ids = np.full(len(legs), world.id[row])
        drawn.append(np.column_stack([ids, points[:-1], points[:-1] + legs])[length(legs) > 0])
    return np.concatenate(drawn)
