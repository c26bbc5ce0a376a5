"""A viewer with the code at hand: what its history lacks, it works out by simulating again."""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import Any

from bt_ai.errors import Error
from bt_ai.frames.explain import why_at
from bt_ai.frames.frame import AgentRecord, Frame
from bt_ai.recording.history import History
from bt_ai.session.expressions import Unknown
from bt_ai.session.playhead import Job
from bt_ai.session.replay_log import Replayer, ReplayLog
from bt_ai.session.series import Series
from bt_ai.session.viewer import Viewer
from bt_ai.simulation.run import Run

_MOST_WATCHED = 16
_MOST_FOUND = 2_000
_ON_ITS_WAY = "it is being worked out"


class Replaying(Viewer):
    def __init__(self, run: Run, memory: int) -> None:
        self._budget = memory
        self._watched: dict[int, None] = {}
        self._found: dict[tuple[int, int], AgentRecord] = {}
        """By tick and agent: records that the history lacks."""
        self._asked: set[int] = set()
        super().__init__(History(), None, {})  # type: ignore[arg-type]
        self._begin(run)

    def _begin(self, run: Run) -> None:
        self._cut(-1)
        self._past = ReplayLog(run, lambda text: self.notify("warning", text))
        self._past.present.capture.watched = set(self._watched)
        self._add(self._past.present.frame())

    @property
    def run(self) -> Run:
        """At the newest tick."""
        return self._past.present.run

    @property
    def _first(self) -> int:
        if not self._past.checkpoints:
            return self._history.first
        oldest = self._past.checkpoints[0].tick
        return min(self._history.first, oldest + (oldest > 0))  # its own tick has no traces

    @property
    def _memory(self) -> int:
        return self._history.size + self._past.size

    def _names(self) -> Run:
        return self.run

    def _add(self, frame: Frame) -> None:
        """Keep and show the present. Frames give way first, since checkpoints can remake them."""
        history, past = self._history, self._past
        history.add(frame)
        self._show(frame)
        if self._memory > self._budget:
            past.shrink(self._budget // 2)
            history.shrink(self._budget - past.size)
            if self._memory > self._budget:
                history.seal()
                history.shrink(self._budget - past.size)
            for series in self._series.values():
                series.keep(self._first, frame.tick)
        for series in self._series.values():
            series.shown = (frame, series.ask(frame, self.run))

    def _cut(self, tick: int) -> None:
        super()._cut(tick)
        self._found = {key: record for key, record in self._found.items() if key[0] <= tick}

    def _select(self, agent: int) -> None:
        super()._select(agent)
        self._watched = dict.fromkeys(
            [*[id for id in self._watched if id != agent], agent][-_MOST_WATCHED:]
        )
        self._past.present.capture.watched = set(self._watched)

    def _show(self, frame: Frame) -> None:
        super()._show(frame)
        self._asked = set()

    def _tick_after(self, tick: int) -> int:
        return tick + 1

    def _go(self, tick: int) -> Job:
        if tick >= self._history.first:
            yield from super()._go(tick)
        else:
            replayer = yield from self._past.reach(tick)
            self._show(replayer.frame())

    def _run_at(self, frame: Frame) -> Generator[str, None, Run | None]:
        if not self._past.can_reach(frame.tick):
            return None
        return (yield from self._past.reach(frame.tick)).run

    def run_shown(self) -> Run:
        self.run_until_idle()
        reaching = self._past.reach(self.frame.tick)
        while True:
            try:
                next(reaching)
            except StopIteration as finished:
                run: Run = finished.value.run
                return run

    def _lacks(self, agent: int) -> bool:
        archetype = self.frame.archetype_of(agent)
        is_known = agent in self.frame.records or (self.frame.tick, agent) in self._found
        return (
            bool(archetype and archetype.nodes)
            and not is_known
            and self._past.can_reach(self.frame.tick)
        )

    def record_of(self, agent: int) -> AgentRecord | None:
        if self._lacks(agent):
            if self.frame.tick == self._last:
                self._note(self._past.present, {agent})
            else:
                self._asked.add(agent)
        return self.frame.records.get(agent) or self._found.get((self.frame.tick, agent))

    def _record_at(self, agent: int) -> Generator[str, None, AgentRecord | None]:
        if self._lacks(agent):
            replayer = yield from self._past.reach(
                self.frame.tick, lambda p: self._note(p, {agent})
            )
            self._note(replayer, {agent})
        return self.record_of(agent)

    def _note(self, replayer: Replayer, agents: set[int]) -> None:
        capture = replayer.capture
        watched, capture.watched = capture.watched, agents
        records = capture.frame(detailed=0).records
        capture.watched = watched
        self._found |= {(replayer.tick, id): record for id, record in records.items()}
        while len(self._found) > _MOST_FOUND:
            del self._found[next(iter(self._found))]

    def why(self, agent: int, node: int | None = None) -> str:
        frame, before = self.frame, self._history.frame(self.frame.tick)
        archetype, old = frame.archetype_of(agent), before.archetype_of(agent)
        if self.record_of(agent) is None and agent in self._asked:
            return f"Re-simulating {frame.label(agent)} up to tick {frame.tick}..."
        if before.tick != frame.tick or archetype is None or old is None or archetype is old:
            return super().why(agent, node)
        # The tree has just been swapped, so this tick was the old one's doing.
        if node is not None and 0 <= node < len(archetype.nodes):
            if archetype.nodes[node].path not in old.indices:
                return f"{archetype.nodes[node].name} is new, and has not been ticked yet"
            node = old.indices[archetype.nodes[node].path]
        try:
            return why_at(before, agent, node)
        except Error as error:
            return str(error)

    def _value(self, series: Series) -> Any:
        if series.shown[0] is not self.frame and self.frame.tick == self._last:
            series.shown = (self.frame, series.ask(self.frame, self.run))
        if series.shown[0] is self.frame:
            return series.shown[1]
        number = series.numbers(self.frame.tick, self.frame.tick).item()
        is_plotted = type(series.shown[1]) in (int, float) and not math.isnan(number)
        return number if is_plotted else Unknown(_ON_ITS_WAY)

    def _give_up_chores(self) -> None:
        super()._give_up_chores()
        self._asked = set()

    def _next_chore(self) -> Job | None:
        if lacking := [agent for agent in self._asked if self._lacks(agent)]:
            return self._find(lacking[0])
        if any(series.shown[0] is not self.frame for series in self._series.values()):
            return self._show_values()
        return super()._next_chore()

    def _find(self, agent: int) -> Job:
        yield from self._record_at(agent)
        self._asked.discard(agent)

    def _show_values(self) -> Job:
        frame = self.frame
        run = yield from self._run_at(frame)
        for series in self._series.values():
            series.shown = (frame, series.ask(frame, run))

    def _fill(self, tick: int) -> Job:
        if not self._past.can_reach(tick):
            yield from super()._fill(tick)
            return
        replayer = yield from self._past.reach(tick)
        frame = replayer.capture.frame(detailed=0)
        for series in self._series.values():
            series.ask(frame, replayer.run)
        yield "plotting the past"
