"""Questions about a cave, answered by brute force so as not to trust the pack's own tables."""

import numpy as np

from bt_ai.packs import closest, length
from bt_ai.simulation.simulation import run_of


def world_of(sim):
    return run_of(sim).world


def in_air(walls, points):
    """A line from a point in the air to the outside crosses an odd number of walls."""
    x, y = np.reshape(points, (-1, 2)).T[:, :, None]
    x1, y1, x2, y2 = walls.T
    spans = (y1 > y) != (y2 > y)
    crossing = x1 + (y - y1) * (x2 - x1) / np.where(y1 == y2, 1, y2 - y1)
    return (spans & (crossing > x)).sum(axis=1) % 2 == 1


def height(walls, points):
    points = np.reshape(points, (-1, 2))
    return length(points - closest(walls, points)[0])


def awake_in_rock(world):
    rows = np.flatnonzero(world["present"] & ~world["asleep"])
    return world.id[rows[~in_air(world.walls, world.position[rows])]].tolist()


FLOOR, CEILING = 175, 25
HALL = "\n".join(["#" * 40, *["#" + "." * 38 + "#"] * 6, "#" * 40])


def drawn(cave=HALL, **marks):
    """A copy of a map with marks at (x, y) tiles. `rock` stands for #."""
    tiles = [list(line) for line in cave.split()]
    for mark, places in marks.items():
        for x, y in places:
            tiles[y][x] = "#" if mark == "rock" else mark
    return "\n".join(map("".join, tiles))


def hall(bt, cave=HALL, *, armed=False, **changes):
    """An empty stage of 1000 by 200. Marines are targets that stand still, unless `armed`.

    A change is written as in `alien__reload=2`.
    """
    settings = {"rules.cave": cave, "world.size": [1000, 200]}
    if not armed:
        settings |= {"marine.gun_range": 0, "marine.max_speed": 0, "marine.patience": np.inf}
    settings |= {key.replace("__", "."): value for key, value in changes.items()}
    return bt.stage("hive", empty=True, set=settings)


def on_floor(stage, kind, x, **values):
    """Spawned just inside the rock, from which it is at once put on the floor."""
    return stage.spawn(kind, at=(x, FLOOR + 1), heading=0, **values)


def gang(stage, count, x, **values):
    return [on_floor(stage, "alien", x + 14 * place, **values) for place in range(count)]
