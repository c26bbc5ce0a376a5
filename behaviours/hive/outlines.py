"""A cave's map as text, and the outlines between its rock and its air."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, UsageError

ROCK, AIR, CHAMBER, QUEENS_CHAMBER, ENTRANCE = "#.oQM"
_LEGEND = "# (rock), . (air), o (a chamber), Q (the queen's chamber) or M (the marines' entrance)"


def read_map(text: str) -> Array:
    """The tiles as letters [y, x]. The rim must be rock."""
    lines = text.split()
    for number, line in enumerate(lines, 1):
        where = f"row {number} of the rule 'cave'"
        if odd := set(line) - {ROCK, AIR, CHAMBER, QUEENS_CHAMBER, ENTRANCE}:
            raise UsageError(f"{where} has '{min(odd)}'. Write {_LEGEND}.")
        if len(line) != len(lines[0]):
            raise UsageError(f"{where} has {len(line)} tiles. Give it {len(lines[0])}, like row 1.")
        if set(line if number in (1, len(lines)) else line[0] + line[-1]) != {ROCK}:
            raise UsageError(f"{where} is open to the outside. Put # all round the cave.")
    if not set("".join(lines)) - {ROCK}:
        raise UsageError(f"the rule 'cave' has no air. Draw rows of {_LEGEND}.")
    return np.array([list(line) for line in lines])


def outlines(is_rock: Array) -> list[Array]:
    """Closed loops of corners as x + iy, in tiles. A floor runs to the right, with air above it."""
    ahead: dict[complex, list[complex]] = {}
    for y, x in np.argwhere(~is_rock).tolist():
        for down, right in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            if is_rock[y + down, x + right]:
                inward = complex(right, down)
                start = complex(x + 0.5, y + 0.5) + inward * (0.5 + 0.5j)
                ahead.setdefault(start, []).append(inward * -1j)
    loops = []
    for first, ways in ahead.items():
        while ways:
            loops.append(_smoothed(_follow(ahead, first)))
    return loops


def _follow(ahead: dict[complex, list[complex]], first: complex) -> Array:
    """Takes one loop's tile sides out of `ahead`, and returns their middles."""
    corner, way, middles = first, ahead[first][0], []
    opening = way
    while True:
        ahead[corner].remove(way)
        middles.append(corner + way / 2)
        corner += way
        # Turning towards the air first joins rocks that touch only at a corner.
        choices = ahead[corner] + [opening] * (corner == first)
        way = next(way * turn for turn in (-1j, 1, 1j) if way * turn in choices)
        if corner == first and way == opening:
            return np.array(middles)


def _smoothed(corners: Array) -> Array:
    """Turns staircases into slopes, and leaves out corners that are then straight."""
    if len(corners) < 8:  # the outline of a tile or two would shrink to almost nothing
        return corners
    corners = (np.roll(corners, 1) + 2 * corners + np.roll(corners, -1)) / 4
    bend = np.roll(corners, 1) - 2 * corners + np.roll(corners, -1)
    # Every other one stays, so that all walls are short and their middles say where they are.
    kept: Array = corners[(np.abs(bend) > 1e-9) | (np.arange(len(corners)) % 2 == 0)]
    return kept
