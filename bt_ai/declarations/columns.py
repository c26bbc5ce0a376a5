"""Columns: the arrays in which a world keeps one value for each entity."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Column:
    """Declares a value that every entity has.

    Its type follows its default: a bool, an int, a float, or a pair of floats.
    """

    name: str
    default: Any
    doc: str = ""
    body: bool = False
    """May be set under `body:`."""
    entity: bool = False
    """Holds entity ids, in which 0 is nobody."""
    lasts: Literal["always", "thought", "tick"] = "always"
    """When it goes back to its default: never, each time its entity thinks, or each tick."""
    minimum: float = -math.inf
    _: KW_ONLY
    word: bool = False
    """Holds words, each as its place in `world.words` counted from 1. 0 is none."""
    starts_as: str = ""
    """The column whose value it gets at a spawn that gives it none."""
    is_added: bool = False
    """Newer than its pack. Digests leave it out while it is all 0, so that old ones hold."""
    fitted: bool = False
    """Worked out from the level, so it goes back to its default when a reload changes that."""


TURN_SMOOTHING = Column(
    "turn_smoothing",
    0.0,
    "About how many seconds it takes to ease onto a new course. 0.25 cures most jitter.",
    body=True,
    minimum=0,
    is_added=True,
)
SMOOTHED_TURN = Column(
    "smoothed turn", 0.0, "The degrees a second at which it is turning.", is_added=True
)
ADDED_COLUMNS = (TURN_SMOOTHING, SMOOTHED_TURN)
"""Newer than 0.1. A pack's column of the same name wins."""

CORE_COLUMNS = (
    Column("id", 0, "Never reused. Rows are in order of id."),
    Column("breed", 0, "Which agent or passive kind it was made from."),
    Column("position", (0.0, 0.0), "y points down."),
    Column("velocity", (0.0, 0.0), "Units a second."),
    Column("heading", 0.0, "Degrees clockwise from the x axis."),
    Column("present", True, "False while offstage: it is not seen, touched, moved or ticked."),
    Column("asleep", False, "It ticks no tree."),
    Column("piloted", False, "The keyboard drives it, and it ticks no tree."),
    Column("thinks", False, "Its tree has been ticked since it was last stopped."),
    Column("keys", 0, "The keys held by its pilot, as bits."),
    Column("branch", -1, "Which child of the root last ran or succeeded."),
    Column("owner", 0, "Who launched it.", entity=True),
    Column("expires", math.inf, "The time at which it is removed."),
    Column("radius", 5.0, "For contacts, walls and drawing.", body=True, minimum=0),
    Column("max_speed", 100.0, "Units a second.", body=True, minimum=0),
    Column("min_speed", 0.0, "Units a second.", body=True, minimum=0),
    Column("acceleration", 400.0, "Units a second, each second.", body=True, minimum=0),
    Column("mass", 1.0, "Divides the acceleration.", body=True, minimum=1e-9),
    Column(
        "turn_rate",
        math.inf,
        "Degrees a second. With one it is a vehicle, and moves only along its heading.",
        body=True,
        minimum=0,
    ),
    *ADDED_COLUMNS,
    Column("coasts", False, "With no steering order it keeps going, not stops.", body=True),
    Column("solid", True, "Walls and obstacles stop it.", body=True),
    Column("steer", (0.0, 0.0), "The weighted sum of the velocities asked for.", lasts="thought"),
    Column("steer_weight", 0.0, "The sum of their weights.", lasts="thought"),
    Column("face", math.nan, "The heading asked for, if any.", lasts="thought"),
)
LEFT, RIGHT, UP, DOWN, FIRE = 1, 2, 4, 8, 16
"""The bits of the `keys` column."""
