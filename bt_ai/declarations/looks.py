"""How things are drawn, as data, so that a recording shows them without any pack's code."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

Shape: TypeAlias = tuple[tuple[tuple[float, float], ...], ...]
"""Polylines, in units of the body's radius, with the nose towards +x."""


def polygon(sides: int) -> Shape:
    turns = [math.tau * corner / sides for corner in range(sides + 1)]
    return (tuple((round(math.cos(turn), 4), round(math.sin(turn), 4)) for turn in turns),)


SHAPES: dict[str, Shape] = {
    "arrow": (((1.3, 0), (-1, 0.8), (-0.5, 0), (-1, -0.8), (1.3, 0)),),
    "circle": polygon(24),
    "hexagon": polygon(6),
    "diamond": polygon(4),
    "triangle": polygon(3),
    "square": (((0.8, 0.8), (-0.8, 0.8), (-0.8, -0.8), (0.8, -0.8), (0.8, 0.8)),),
    "dash": (((-1.5, 0), (1.5, 0)),),
}


@dataclass(frozen=True)
class Look:
    """The outline and colour with which a kind is drawn."""

    shape: Shape = SHAPES["arrow"]
    colour: str = ""
    """`#rrggbb`. Agents are coloured by branch unless a view says otherwise."""


@dataclass(frozen=True)
class Overlay:
    """Something drawn over the world. What `source` names depends on the type.

    - `link`: an entity column; a line to that entity.
    - `mark`: a point column; a cross there.
    - `vector`: a point column; an arrow from the entity, `scale` times as long.
    - `ray`: a number column; a line that long, straight ahead.
    - `ring`: a param or a number column; a circle of that radius, or a sector `arc` degrees wide.
    - `bar`: a number column from 0 to 1, or NaN for none; a gauge above the entity.
    - `halo`: a column of colours as 0xRRGGBB, or -1 for none; a ring round the entity.
    - `segments`: a key of `world.state` holding rows of x1, y1, x2, y2. With an entity's id before
      those four, each is drawn only for that entity.
    - `field`: a key of `world.state` holding a grid [y, x] over the world, at full colour when
      a cell reaches `scale`.
    """

    label: str
    type: Literal["link", "mark", "vector", "ray", "ring", "bar", "halo", "segments", "field"]
    source: str
    kind: str = ""
    """Drawn only for entities of this kind, if one is given."""
    colour: str = "#8a93a8"
    always: bool = False
    """Part of the scene. Otherwise it is drawn only for the selected agent."""
    scale: float = 1.0
    arc: float | str = 360.0
    """Degrees, or the name of a param or column that holds them."""
