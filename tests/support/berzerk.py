"""Staging for Berzerk's tests. ROOM has the walls of the article's walk; its west door is shut.

+----+----+    +----+----+
| A1   A2   A3 | A4   A5 |
+----+    +----+    +----+
| B1 | B2   B3   B4   B5
+    +    +    +    +    +
| C1   C2 | C3 | C4 | C5 |
+----+----+    +----+----+
"""

import numpy as np

ROOM = [47, 0]
PIXEL_A_TICK = 60 * 2**0.5
COMPASS = {
    "N": (0, -1), "NE": (1, -1), "E": (1, 0), "SE": (1, 1),
    "S": (0, 1), "SW": (-1, 1), "W": (-1, 0), "NW": (-1, -1), "still": (0, 0),
}  # fmt: skip


def at(cell, dx=0, dy=0):
    """The middle of a cell, which is 48 wide and 68 tall."""
    return (32 + 48 * (int(cell[1]) - 1) + dx, 60 + 68 * "ABC".index(cell[0]) + dy)


def cell_of(actor):
    x, y = actor.position
    return f"{'ABC'[int((y - 26) // 68)]}{int((x - 8) // 48) + 1}"


def way_of(actor):
    signs = tuple(np.sign(np.round(actor.velocity, 6)))
    return next(name for name, way in COMPASS.items() if way == signs)


def room(bt, *, shots=0, reload=0.5, awake=True, **rules):
    """An empty ROOM with no Otto, in which robots are awake and at full speed."""
    rules = {
        "first_room": ROOM,
        "send_otto": False,
        "difficulty": [[0, shots, 120, reload]],
    } | rules
    settings = {f"rules.{name}": value for name, value in rules.items()}
    stubs = {"room_time": 99, "room_number": 4} if awake else {}
    return bt.stage("berzerk", empty=True, set=settings, stubs=stubs)


def dummy(stage, place, keys=0):
    """A player who does only what the keys say."""
    return stage.spawn("player", at=place, piloted=True, keys=keys)


def quick_robot(stage, place):
    return stage.spawn("robot", at=place, max_speed=PIXEL_A_TICK)


def rooted_robot(stage, place):
    return stage.spawn("robot", at=place, max_speed=0)


def causes(actor):
    return [event.data["by"] for event in actor.events if "by" in event.data]


def events(stage, name):
    return [event for event in stage.events if event.name == name]
