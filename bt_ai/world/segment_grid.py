"""A spatial index: which of many segments and circles lie near each of many other segments."""

from __future__ import annotations

import numpy as np

from bt_ai.world.geometry import Array

_FEW_PAIRS = 6_000
"""Up to this many pairs, comparing each with each is quicker than the grid."""
_MOST_CELLS = 2048
"""Along either side."""


def runs(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Lays out ranges end to end: which range each item is of, and its value."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, (firsts - counts.cumsum() + counts).take(owners) + np.arange(len(owners))


class SegmentGrid:
    """Square cells, each with a list of the segments that come within their own radius of it.

    The outermost cells reach to infinity, so the grid need cover only where most things are, and
    one vast or distant thing does not coarsen it.
    """

    def __init__(self, x: Array, y: Array, dx: Array, dy: Array, radius: Array) -> None:
        self._items = (x, y, dx, dy, radius)
        self.boxes = _boxes(x, y, dx, dy, radius)
        self._starts: Array | None = None
        self.cell = np.inf
        if len(x):
            ends = np.array([[x, x + dx], [y, y + dy]]).reshape(2, -1)
            ends.sort(axis=1)
            spare = len(x) // 100
            self._corner, spans = ends[:, spare], ends[:, -1 - spare] - ends[:, spare]
            fine = np.sqrt(spans[0]) * np.sqrt(spans[1] / (4 * len(x)))
            typical = float(np.median(radius))
            self.cell = max(fine, spans.max() / min(4 * len(x), _MOST_CELLS), typical, 1e-9)
            self._shape = (spans / self.cell).astype(np.int64) + 1

    def is_small(self, queries: int) -> bool:
        """Whether so many queries are answered without the grid."""
        return queries * len(self.boxes[0]) <= _FEW_PAIRS

    def near(
        self, x: Array, y: Array, dx: Array | None, dy: Array | None, reach: Array
    ) -> tuple[Array, Array]:
        """Pairs (query, item) in order of query, with all that are within `reach` of each other.

        Some are further apart, and some come more than once. Queries with no `dx` are points.
        """
        if self.is_small(len(x)):
            left, top, right, bottom = (side[:, None] for side in _boxes(x, y, dx, dy, reach))
            own = self.boxes
            meet = (left <= own[2]) & (right >= own[0]) & (top <= own[3]) & (bottom >= own[1])
            who, item = meet.nonzero()
            return who, item
        if self._starts is None:
            self._starts, self._listed = self._fill()
        who, first, last = self._cell_runs(x, y, dx, dy, reach)
        first = self._starts.take(first)
        run, places = runs(first, self._starts.take(last + 1) - first)
        return who.take(run), self._listed.take(places)

    def _fill(self) -> tuple[Array, Array]:
        item, first, last = self._cell_runs(*self._items)
        run, cells = runs(first, last - first + 1)
        count = len(self.boxes[0])
        cells, listed = np.divmod(np.unique(cells * count + item.take(run)), count)
        return np.bincount(cells + 1, minlength=self._shape.prod() + 1).cumsum(), listed

    def _cell_runs(
        self, x: Array, y: Array, dx: Array | None, dy: Array | None, reach: Array
    ) -> tuple[Array, Array, Array]:
        """Runs of cells side by side that cover each segment: (segment, first cell, last cell)."""
        owner = None
        if dx is not None and dy is not None:
            # A slanting segment is cut up, since its box holds far more cells than it crosses.
            slant = np.minimum(np.abs(dx), np.abs(dy)) / (2 * np.maximum(self.cell, reach))
            pieces = np.minimum(slant, self._shape.max()).astype(np.int64) + 1
            if pieces.max(initial=1) > 1:
                owner, place = runs(np.zeros_like(pieces), pieces)
                dx, dy, reach = (dx / pieces).take(owner), (dy / pieces).take(owner), reach[owner]
                x, y = x.take(owner) + dx * place, y.take(owner) + dy * place
        left, top, right, bottom = (
            np.clip((side - self._corner[n % 2]) / self.cell, 0, self._shape[n % 2] - 1).astype(int)
            for n, side in enumerate(_boxes(x, y, dx, dy, reach))
        )
        piece, line = runs(top, bottom - top + 1)
        line *= self._shape[0]
        who = piece if owner is None else owner.take(piece)
        return who, line + left.take(piece), line + right.take(piece)


def _boxes(
    x: Array, y: Array, dx: Array | None, dy: Array | None, reach: Array
) -> tuple[Array, Array, Array, Array]:
    """Left, top, right and bottom, with a margin for rounding."""
    reach = reach + 1e-5
    if dx is None or dy is None:
        return x - reach, y - reach, x + reach, y + reach
    end_x, end_y = x + dx, y + dy
    left, top = np.minimum(x, end_x) - reach, np.minimum(y, end_y) - reach
    return left, top, np.maximum(x, end_x) + reach, np.maximum(y, end_y) + reach
