"""The past of a live simulation: its frames and its replay log, kept in step within one budget."""

from __future__ import annotations

import dataclasses

from bt_ai.frames.frame import AgentRecord, Frame
from bt_ai.recording.history import History
from bt_ai.runtime.trace import Trace
from bt_ai.session.jobs import Working
from bt_ai.session.replay_log import ReplayLog
from bt_ai.session.source import View
from bt_ai.simulation.run import Run

_MOST_WATCHED = 16


class LiveHistory:
    """A live simulation's past frames, and the log from which any of them can be made again."""

    view: View

    def __init__(self, history: History, run: Run, budget: int) -> None:
        self.history, self._budget = history, budget
        self.found: dict[tuple[int, int], AgentRecord] = {}
        """By tick and agent: records that the frames lack, and that were simulated again."""
        self._watched: list[int] = []
        self._early_warnings: list[str] = []
        self.log = ReplayLog(run, self._early_warnings.append)
        history.add(self.log.present.frame())

    def open(self, view: View) -> None:
        self.view = view
        if self.log.warn is not None:  # it warns only once
            self.log.warn = self._warn
        for text in self._early_warnings:
            self._warn(text)

    def _warn(self, text: str) -> None:
        self.view.notify("warning", text)

    @property
    def size(self) -> int:
        return self.history.size + self.log.size

    def start_over(self, run: Run) -> None:
        self.cut(-1)
        self.use(ReplayLog(run, self._warn))
        self.add(self.log.present.frame())

    def use(self, log: ReplayLog) -> None:
        self.log, log.present.capture.watched = log, set(self._watched)

    def watch(self, agent: int) -> None:
        """In a crowd, keep this one's records from now on."""
        self._watched = [*(id for id in self._watched if id != agent), agent][-_MOST_WATCHED:]
        self.use(self.log)

    def add(self, frame: Frame) -> None:
        """Keeps and shows a new frame. Over budget, frames go before checkpoints do."""
        history, log = self.history, self.log
        history.add(frame)
        self.view.show(frame)
        if self.size > self._budget:
            log.shrink(self._budget // 2)
            history.shrink(self._budget - log.size)
            if self.size > self._budget:
                history.seal()
                history.shrink(self._budget - log.size)
        self.view.added(frame)

    def cut(self, tick: int) -> None:
        self.history.cut(tick)
        self.forget_after(tick)

    def forget_after(self, tick: int) -> None:
        self.found = {key: record for key, record in self.found.items() if key[0] <= tick}
        self.view.forgot_after(tick)

    def frame_at(self, tick: int) -> Working[Frame]:
        if tick == self.history.last and self.log.present.applied:
            return self.edited_frame()
        if tick >= self.history.first:
            return self.history.frame(tick)
        return (yield from self.log.reach(tick)).frame()

    def edited_frame(self) -> Frame:
        """The present with its edits. A new tree has no traces yet, so it is lent the old ones."""
        frame, before = self.log.present.frame(), self.history.frame(self.history.last)
        if frame.scene is before.scene:
            return dataclasses.replace(frame, edits=before.edits)
        records = dict(frame.records)
        for id, record in records.items():
            archetype, old = frame.archetype_of(id), before.archetype_of(id)
            if archetype and old and id in before.records:
                trace, orders = before.records[id].trace, before.records[id].orders
                moved = [archetype.indices.get(node.path, -1) for node in old.nodes]
                steps = [
                    (moved[node], outcome) for node, outcome in trace.steps if moved[node] >= 0
                ]
                orders = [o._replace(node=moved[o.node]) for o in orders if moved[o.node] >= 0]
                records[id] = record._replace(trace=Trace(trace.tick, steps), orders=orders)
        return dataclasses.replace(frame, records=records, edits=before.edits)
