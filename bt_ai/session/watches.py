"""The expressions that are watched, with each one's value at each tick, worked out only once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.batches import Array
from bt_ai.frames.frame import ArchetypeInfo, Frame
from bt_ai.frames.stored_values import frozen
from bt_ai.session.commands import Watch
from bt_ai.session.expressions import AgentExpression, Unknown, as_number
from bt_ai.session.jobs import Job
from bt_ai.session.source import FrameSource

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

_MOST_UNWATCHED = 64
_BLOCK = 1024
_UNASKED = np.inf
FILLED_TICKS = 3600
"""How far back from the end of what is plotted the past is worked out."""


class WatchHistory:
    """The values of one watched expression: a number for each tick, and in full for one."""

    def __init__(self, watch: Watch) -> None:
        self.watch, self.expression = watch, AgentExpression(watch.expression)
        self.wanted = range(0)
        """The ticks last asked for."""
        self.shown: tuple[Frame | None, Any] = (None, None)
        """The value itself at one frame, since not every value is a number."""
        self.asked_at: Frame | None = None
        """The frame at which its value was last wanted, and was not at hand."""
        self._blocks: dict[int, Array] = {}

    def ask(self, frame: Frame, run: Run | None) -> Any:
        agent = self.watch.agent
        archetype = frame.archetype_of(agent)
        if archetype is None:
            value: Any = Unknown(f"there is no entity {agent} at this tick")
        else:
            (value,) = self.expression.ask(frame, run, archetype, np.array([agent]))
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
        """Forgets all ticks but these."""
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


class Watches:
    """A session's watches, and the idle work of filling in their past."""

    def __init__(self, source: FrameSource) -> None:
        self._source = source
        self._watched: dict[Watch, WatchHistory] = {}
        self._unwatched: dict[Watch, WatchHistory] = {}
        """The latest of which only the value at the tick shown was asked for."""

    def __iter__(self) -> Iterator[Watch]:
        return iter(self._watched)

    def set(self, watch: Watch, enabled: bool, archetype: ArchetypeInfo | None) -> None:
        """Raises UsageError for an expression that means nothing to the agent."""
        if not enabled:
            self._watched.pop(watch, None)
        elif watch not in self._watched:
            history, source = WatchHistory(watch), self._source
            history.expression.check(
                source.view.frame, source.run, [archetype] if archetype else []
            )
            self._watched[watch] = history

    def add(self, frame: Frame) -> None:
        """Works out every watch for the newest frame."""
        for history in self._watched.values():
            history.keep(self._source.first, frame.tick)
            history.shown = (frame, history.ask(frame, self._source.run))

    def forget_after(self, tick: int) -> None:
        self._unwatched.clear()
        for history in self._watched.values():
            history.keep(0, tick)

    def numbers(self, watch: Watch, first: int, last: int) -> Array:
        history = self._watched.get(watch) or WatchHistory(watch)
        history.wanted = range(first, last + 1)
        return history.numbers(first, last)

    def value(self, watch: Watch, frame: Frame) -> Any:
        """A watch's value at the frame shown. It is Unknown while the past is simulated again."""
        source, history = self._source, self._watched.get(watch) or self._remembered(watch)
        is_at_hand = not source.can_resimulate or frame.tick == source.history.last
        if history.shown[0] is not frame and is_at_hand:
            history.shown = (frame, history.ask(frame, source.run))
        if history.shown[0] is frame:
            return history.shown[1]
        history.asked_at = frame
        number = history.numbers(frame.tick, frame.tick).item()
        is_plotted = type(history.shown[1]) in (int, float) and not math.isnan(number)
        return number if is_plotted else Unknown("it is being worked out")

    def _remembered(self, watch: Watch) -> WatchHistory:
        known = self._unwatched.pop(watch, None)
        history = self._unwatched[watch] = known or WatchHistory(watch)
        if len(self._unwatched) > _MOST_UNWATCHED:
            del self._unwatched[next(iter(self._unwatched))]
        return history

    def idle_job(self, frame: Frame) -> Job | None:
        source, watched = self._source, self._watched.values()
        asked = [each for each in self._unwatched.values() if each.asked_at is frame]
        stale = [each for each in (*watched, *asked) if each.shown[0] is not frame]
        if stale and source.can_resimulate:
            return self._work_out(stale, frame)
        missing = [each.first_missing(source.first, source.history.last) for each in watched]
        ticks = [tick for tick in missing if tick is not None]
        return self._fill(min(ticks)) if ticks else None

    def give_up(self, frame: Frame) -> None:
        for history in (*self._watched.values(), *self._unwatched.values()):
            history.wanted, history.shown = range(0), (frame, Unknown("it cannot be worked out"))

    def _work_out(self, histories: list[WatchHistory], frame: Frame) -> Job:
        run = yield from self._source.run_at(frame.tick)
        for history in histories:
            history.shown = (frame, history.ask(frame, run))

    def _fill(self, tick: int) -> Job:
        frame, run = yield from self._source.sample_at(tick)
        for history in self._watched.values():
            if frame.tick == tick:
                history.ask(frame, run)
            else:
                history.note(tick, math.nan)
        yield "plotting the past"
