"""The host of a Simulation that a program steps for itself."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable
from contextlib import suppress

from bt_ai.capture.simulations import FrameCapture, failure_of, frame_of
from bt_ai.errors import Error
from bt_ai.frames.frame import Frame
from bt_ai.link.host import NO_HOST_CAN, Deliver
from bt_ai.session.commands import Edit, Force, Pilot
from bt_ai.session.edits import apply_edit
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import Simulation, run_of


class Simulated:
    cannot = NO_HOST_CAN

    def __init__(self, simulation: Simulation, deliver: Deliver) -> None:
        self.run = run_of(simulation)
        self._simulation, self._deliver = simulation, deliver
        self._capture = FrameCapture(self.run)
        self.watched = self._capture.watched
        self._undoings: dict[Hashable, Edit] = {}
        """For what must not outlast the debugger: forced results, and players that it drives."""
        self._is_released = False

    def follow(self) -> None:
        if self._stepped not in self.run.watchers and not self._is_released:
            self.run.watchers.append(self._stepped)

    def release(self) -> None:
        self._is_released = True
        if not self._undoings:  # which must wait for the game's own thread
            self._unhook()

    def _unhook(self) -> None:
        with suppress(ValueError):
            self.run.watchers.remove(self._stepped)

    def _stepped(self, run: Run) -> None:
        if not self._is_released:
            self._deliver(self._frame)
        if self._is_released:
            self._unhook()
            for edit in self._undoings.values():
                with suppress(Error):  # the entity or the node has gone
                    apply_edit(run, edit)

    def _frame(self) -> Frame:
        error = min(self.run.errors, key=lambda error: error.entity, default=None)
        return self._capture.frame(failure=failure_of(error) if error else None)

    def outline(self) -> Frame:
        return frame_of(self.run, self._capture.scene)

    def retake(self, frame: Frame) -> Frame:
        return self._capture.frame(edits=frame.edits, failure=frame.failure)

    def edit(self, edit: Edit) -> str:
        words = apply_edit(self.run, edit)
        if isinstance(edit, Force):
            self._undoings[edit.agent, edit.path] = dataclasses.replace(edit, result=None)
        elif isinstance(edit, Pilot):
            self._undoings[edit.agent] = Pilot(edit.agent, enabled=False)
        return words

    def reload(self) -> None:
        self._simulation.reload()
