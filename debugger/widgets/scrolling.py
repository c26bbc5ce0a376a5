"""A list on a canvas that scrolls by whole rows, so that none is ever cut."""

from __future__ import annotations

from . import theme
from .canvas import Layer
from .geometry import Box


class Scroll:
    """How far a list of rows has been scrolled."""

    def __init__(self) -> None:
        self._top = 0.0
        self._wanted: int | None = None
        self._kept: int | None = None

    def reveal(self, row: int) -> None:
        self._wanted = row

    def keep_in_sight(self, row: int) -> None:
        """Scrolls no further than it must."""
        self._kept = row

    def rows(
        self, count: int, pitch: float, area: Box, wheel: float, layer: Layer
    ) -> list[tuple[int, Box]]:
        """The rows that fit in `area`, each with its box. Also draws the scroll bar."""
        fitting = max(int(area.height // pitch), 0)
        self._top -= wheel * 2
        if self._wanted is not None and not 0 <= self._wanted - self._top < fitting * 0.6:
            self._top = self._wanted - fitting // 5
        if self._kept is not None:
            self._top, self._kept = min(max(self._top, self._kept + 1 - fitting), self._kept), None
        self._wanted, self._top = None, min(max(self._top, 0), max(count - fitting, 0))
        top = round(self._top)
        if count > fitting:
            length = max(area.height * fitting / count, 12)
            y = area.y + (area.height - length) * top / (count - fitting)
            layer.box(Box(area.right - 6, y, 4, length), theme.WIRE, rounding=2)
        return [
            (row, Box(area.x, area.y + (row - top) * pitch, area.width, pitch))
            for row in range(top, min(top + fitting, count))
        ]
