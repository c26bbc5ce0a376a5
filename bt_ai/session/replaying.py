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
        """By tick and agent: details that the history lacks."""
        self._asked: set[int] = set()
        super().__init__(History(), None, {})  # type: ignore[arg-type]
        self._begin(run)

    def _begin(self, run: Run) -> None:
        self._cut(-1)
        self._past = ReplayLog(run, lambda text: self.notify("warning", text))
        self._past.present.camera.watched = set(self._watched)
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
        self._found = {key: detail for key, detail in self._found.items() if key[0] <= tick}

    def _select(self, agent: int) -> None:
        super()._select(agent)
        self._watched = dict.fromkeys(
            [*[id for id in self._watched if id != agent], agent][-_MOST_WATCHED:]
        )
        self._past.present.camera.watched = set(self._watched)

    def _show(self, frame: Frame) -> None:
        super()._show(frame)
        self._asked = set()

    def _tick_after(self, tick: int) -> int:
        return tick + 1

    def _go(self, tick: int) -> Job:
        if tick >= self._history.first:
            yield from super()._go(tick)
        else:
            player = yield from self._past.reach(tick)
            self._show(player.frame())

    def _run_at(self, frame: Frame) -> Generator[str, None, Run | None]:
        if not self._past.can_reach(frame.tick):
            return None
        return (yield from self._past.reach(frame.tick)).run

    def run_shown(self) -> Run:
        self.settle()
        reaching = self._past.reach(self.frame.tick)
        while True:
            try:
                next(reaching)
            except StopIteration as finished:
                run: Run = finished.value.run
                return run

    def _lacks(self, agent: int) -> bool:
        cast = self.frame.cast_of(agent)
        is_known = agent in self.frame.details or (self.frame.tick, agent) in self._found
        return bool(cast and cast.nodes) and not is_known and self._past.can_reach(self.frame.tick)

    def detail(self, agent: int) -> AgentRecord | None:
        if self._lacks(agent):
            if self.frame.tick == self._last:
                self._note(self._past.present, {agent})
            else:
                self._asked.add(agent)
        return self.frame.details.get(agent) or self._found.get((self.frame.tick, agent))

    def _detail_at(self, agent: int) -> Generator[str, None, AgentRecord | None]:
        if self._lacks(agent):
            player = yield from self._past.reach(self.frame.tick, lambda p: self._note(p, {agent}))
            self._note(player, {agent})
        return self.detail(agent)

    def _note(self, player: Replayer, agents: set[int]) -> None:
        camera = player.camera
        watched, camera.watched = camera.watched, agents
        details = camera.frame(detailed=0).details
        camera.watched = watched
        self._found |= {(player.tick, id): detail for id, detail in details.items()}
        while len(self._found) > _MOST_FOUND:
            del self._found[next(iter(self._found))]

    def why(self, agent: int, node: int | None = None) -> str:
        frame, before = self.frame, self._history.frame(self.frame.tick)
        cast, old = frame.cast_of(agent), before.cast_of(agent)
        if self.detail(agent) is None and agent in self._asked:
            return f"Re-simulating {frame.label(agent)} up to tick {frame.tick}..."
        if before.tick != frame.tick or cast is None or old is None or cast is old:
            return super().why(agent, node)
        # The tree has just been swapped, so this tick was the old one's doing.
        if node is not None and 0 <= node < len(cast.nodes):
            if cast.nodes[node].path not in old.indices:
                return f"{cast.nodes[node].name} is new, and has not been ticked yet"
            node = old.indices[cast.nodes[node].path]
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
        yield from self._detail_at(agent)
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
        player = yield from self._past.reach(tick)
        frame = player.camera.frame(detailed=0)
        for series in self._series.values():
            series.ask(frame, player.run)
        yield "plotting the past"
