"""One agent's sight in plain Python, equal to the bit to the array forms."""

from __future__ import annotations

import math

import numpy as np

from bt_ai.packs import World, short_way

from . import records

_DEGREES = 1 / (math.pi / 180)


class Eye:
    """What one agent can see from where it now stands."""

    def __init__(self, world: World, row: int) -> None:
        self._world = world
        self._barriers = world.cached("perception.barriers", lambda: world.barriers)
        self._id, self._heading = world.id.item(row), world.heading.item(row)
        self._x, self._y = world.position[row].tolist()
        self._sight, self._view = world["sight"].item(row), world["view"].item(row)
        self.farthest: float = max(self._sight, world["lose_sight"].item(row))

    def sees(self, dx: float, dy: float, gap: float, target: int) -> bool:
        """The target lies `gap` away at an offset. Its id is 0 if it is a mere point."""
        if not (gap <= self._sight or gap <= self.reach(target)):
            return False
        if self._view < 360 and not self.outside(dx, dy, gap) <= 1e-9:
            return False
        return self._barriers.is_clear(self._x, self._y, dx, dy, target, self._id)

    def reach(self, target: int) -> float:
        """How far off it can see a target."""
        if self.farthest > self._sight and (self._id, target) in records.in_sight(self._world):
            return self.farthest
        return float(self._sight)

    def outside(self, dx: float, dy: float, gap: float) -> float:
        """The degrees by which an offset lies outside its view; at most 0 if it is inside."""
        if self._view >= 360 or not gap > 1e-9:
            return 0
        change = float(np.arctan2(dy, dx)) * _DEGREES - self._heading  # math's last bit may differ
        return float(abs(short_way(change, 360)) - self._view / 2)

    def blocker(self, dx: float, dy: float, target: int) -> int | None:
        """The id of the first door or obstacle in the way; 0 for a wall, and None for nothing."""
        if self._barriers.is_clear(self._x, self._y, dx, dy, target, self._id):
            return None
        _, met = self._barriers.cast_one(self._x, self._y, dx, dy, ignore=(target, self._id))
        return int(self._barriers.owner.item(met)) if met >= 0 else None


def eye_of(world: World, row: int) -> Eye:
    return world.cached(("perception.eye", row), lambda: Eye(world, row))


def name_of(world: World, id: int) -> str:
    """As `World.names`."""
    row = world.rows_of(id)
    return f"{world.templates[world['breed'].item(row)].kind} {id}" if row >= 0 else "nobody"
