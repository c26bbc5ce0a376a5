"""The order of bodies along the cave's surfaces, and the room between them."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array

from .cave import Cave

_STEPS_A_UNIT = 64  # how finely places along a surface are sorted
_SLACK = 0.01


class Queue:
    """Bodies sorted along each closed surface, with the room `ahead` of each and `behind` it."""

    def __init__(self, cave: Cave, wall: Array, share: Array) -> None:
        place, count = cave.before.take(wall) + cave.length.take(wall) * share, len(wall)
        steps = (place * _STEPS_A_UNIT).astype(np.int64) + cave.loop.take(wall)
        self.order = np.sort(steps * count + np.arange(count)) % count
        place, loop = place[self.order], cave.loop.take(wall[self.order])
        # The last on each loop has the first ahead of it.
        last = np.append(np.flatnonzero(loop[1:] != loop[:-1]), count - 1)
        first = np.append(0, last[:-1] + 1)
        self.ahead, self.behind = np.empty(count), np.empty(count)
        self.ahead[:-1] = self.behind[1:] = place[1:] - place[:-1]
        self.ahead[last] = self.behind[first] = place[first] + cave.girth[loop[last]] - place[last]
        self._loops = list(zip(first.tolist(), (last + 1).tolist(), strict=True))

    def unsorted(self, values: Array) -> Array:
        """Values in this order, put back in the caller's."""
        result = np.empty(len(values))
        result[self.order] = values
        return result

    def spaced(self, steps: Array, gap: Array) -> Array:
        """The signed steps that each may take, in place of those wanted, to have its gap."""
        gap = gap[self.order]
        # Each may use half of the room to spare, as its neighbour may use the rest.
        onward, back = (np.maximum(room - gap, 0) / 2 for room in (self.ahead, self.behind))
        steps = np.clip(steps[self.order], -back, onward)
        lack = gap - self.ahead
        for start, end in self._loops:
            if lack[start:end].max() > _SLACK:
                steps[start:end] += _parting(lack[start:end])
        return self.unsorted(steps)


def _parting(lack: Array) -> Array:
    """How far each on one loop must move, given how much room each lacks ahead of it.

    It is the mean of pushing all onward and pushing all back, so a whole row makes way at once.
    """
    lack = lack - max(lack.mean(), 0)  # on a loop that is too full, all share what there is
    total = np.concatenate([[0], lack, lack]).cumsum()[:-1]  # twice round, as a loop has no end
    onward = total - np.minimum.accumulate(total)
    back = np.maximum.accumulate(total[::-1])[::-1] - total
    moves: Array = (onward[len(lack) :] - back[: len(lack)]) / 2
    return moves
