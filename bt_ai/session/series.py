"""A watched expression's value at each tick, worked out only once."""

from __future__ import annotations

from typing import Any

import numpy as np

from bt_ai.batches import Array
from bt_ai.frames.frame import Frame
from bt_ai.frames.stored_values import frozen
from bt_ai.session.commands import Watch
from bt_ai.session.expressions import Question, Unknown, as_number
from bt_ai.simulation.run import Run

_BLOCK = 1024
_UNASKED = np.inf
FILLED_TICKS = 3600
"""How far back from the end of what is plotted the past is worked out."""


class Series:
    def __init__(self, watch: Watch) -> None:
        self.watch, self.question = watch, Question(watch.expression)
        self.wanted = range(0)
        """The ticks last asked for."""
        self.shown: tuple[Frame | None, Any] = (None, None)
        """The value itself at one frame, since not every value is a number."""
        self._blocks: dict[int, Array] = {}

    def ask(self, frame: Frame, run: Run | None) -> Any:
        agent = self.watch.agent
        archetype = frame.archetype_of(agent)
        if archetype is None:
            value: Any = Unknown(f"there is no entity {agent} at this tick")
        else:
            (value,) = self.question.ask(frame, run, archetype, np.array([agent]))
        self.note(frame.tick, as_number(value))
        return value if isinstance(value, Unknown) else frozen(value)

    def note(self, tick: int, number: float) -> None:
        block, place = divmod(tick, _BLOCK)
        if block not in self._blocks:
            self._blocks[block] = np.full(_BLOCK, _UNASKED)
        self._blocks[block][place] = number

    def numbers(self, first: int, last: int) -> Array:
        numbers = self._between(first, last)
        numbers[numbers == _UNASKED] = np.nan
        return numbers

    def first_missing(self, first: int, last: int) -> int | None:
        last = min(last, self.wanted.stop - 1)
        first = max(first, self.wanted.start, last - FILLED_TICKS)
        missing = np.flatnonzero(self._between(first, last) == _UNASKED)
        return first + missing.item(0) if len(missing) else None

    def keep(self, first: int, last: int) -> None:
        """Forget all other ticks."""
        blocks = range(first // _BLOCK, last // _BLOCK + 1)
        self._blocks = {block: each for block, each in self._blocks.items() if block in blocks}
        if last // _BLOCK in self._blocks:
            self._blocks[last // _BLOCK][last % _BLOCK + 1 :] = _UNASKED

    def _between(self, first: int, last: int) -> Array:
        numbers = np.full(max(0, last + 1 - first), _UNASKED)
        for block, each in self._blocks.items():
            start = block * _BLOCK
            low, high = max(first, start), min(last + 1, start + _BLOCK)
            if low < high:
                numbers[low - first : high - first] = each[low - start : high - start]
        return numbers
