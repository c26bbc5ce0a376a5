"""The debugger's hold on a game: it runs in the game's own thread, at the end of each tick."""

from __future__ import annotations

import dataclasses
import os
import time
import traceback
from collections.abc import Callable

from bt_ai.errors import Error, UsageError
from bt_ai.frames.frame import Frame
from bt_ai.link.channel import Channel
from bt_ai.link.host import Deliver, Host
from bt_ai.session import commands
from bt_ai.session.breakpoints import Breakpoints
from bt_ai.session.protocol import Stop

_COMMAND_SECONDS = 0.004
"""How long after a tick it goes on taking commands, so that a flood of them cannot stall a game."""
_PAUSED_SECONDS = 1 / 60


class Control:
    def __init__(
        self,
        line: Channel,
        make_host: Callable[[Deliver], Host],
        while_paused: Callable[[], object] | None,
    ) -> None:
        self.line, self.host = line, make_host(self._deliver)
        self._while_paused = while_paused
        self._process = os.getpid()
        self._breakpoints = Breakpoints()
        self._frame: Frame | None = None
        self._edits: list[str] = []
        self._is_paused = False
        self._ticks_left = 0
        """Before it pauses; 0 is for ever."""
        self._selected = 0
        self._leaving: tuple[int, str | None] | None = None
        """An agent and its branch, if it is to pause when that changes."""
        self._obeyed = 0
        self._trouble = ""

    def hold(self) -> None:
        """Pause after the next tick."""
        self._ticks_left = 1

    def _deliver(self, make_frame: Callable[[], Frame]) -> None:
        if os.getpid() != self._process:  # a forked child has no link's thread to wake it
            return
        stop = None
        try:
            stop = self._show(make_frame())
        except Exception as error:
            self._complain("this tick cannot be shown", error)
        is_due = self._ticks_left == 1
        self._ticks_left = max(self._ticks_left - 1, 0)
        if self._leaving and self._frame:
            is_due |= self._frame.branch_of(self._leaving[0]) != self._leaving[1]
        if stop or is_due:
            self._pause(stop)
        self._obey_all()
        try:
            while self._is_paused and self.line.is_open:
                if not self.line.commands:
                    self.line.stirred.wait(_PAUSED_SECONDS)
                self.line.stirred.clear()
                if self._while_paused is not None:
                    self._while_paused()
                self._obey_all()
        finally:
            if self._is_paused:  # Ctrl-C, or the game's own exception from while_paused
                self._go()
                self._report()

    def _show(self, frame: Frame) -> Stop | None:
        if self._edits:
            frame = dataclasses.replace(frame, edits=(*frame.edits, *self._edits))
            self._edits = []
        self._frame = frame
        self.line.post(frame)
        stop = self._breakpoints.check(frame, self.host.run)
        if frame.failure is not None:
            return Stop("error", *frame.failure)
        return stop

    def _pause(self, stop: Stop | None = None) -> None:
        self._is_paused, self._ticks_left, self._leaving = True, 0, None
        self._report(stop)

    def _go(self, ticks: int = 0, leaving: tuple[int, str | None] | None = None) -> None:
        self._is_paused, self._ticks_left, self._leaving = False, ticks, leaving

    def _report(self, stop: Stop | None = None) -> None:
        state = "stepping" if self._ticks_left or self._leaving else "playing"
        self.line.report("paused" if self._is_paused else state, self._obeyed, stop)

    def _obey_all(self) -> None:
        waiting, deadline = self.line.commands, time.perf_counter() + _COMMAND_SECONDS
        if not waiting:
            return
        edits = self._edits
        while waiting and self.line.is_open and time.perf_counter() < deadline:
            self._obeyed += 1
            try:
                self._handle(waiting.popleft())
            except Error as error:
                self.line.notify("error", str(error))
            except Exception as error:
                self._complain("a command failed", error)
        try:
            if self._is_paused and self._frame and self._edits is not edits:
                self._frame = self.host.retake(self._frame)
                self.line.post(self._frame)
        except Exception as error:
            self._complain("this tick cannot be shown", error)
        self._report()

    def _handle(self, command: commands.Command) -> None:
        if command.needs and (reason := self.host.cannot.get(command.needs)):
            raise UsageError(reason)
        match command:
            case commands.Play():
                self._go()
            case commands.Pause():
                self._pause()
            case commands.Step(ticks) if ticks > 0:
                self._go(self._ticks_left + ticks)
            case commands.StepBranch() if self._frame:
                self._go(leaving=(self._selected, self._frame.branch_of(self._selected)))
            case commands.Select(agent):
                self._selected = agent
                self._watch()
            case commands.SetBreakpoint(breakpoint, enabled) if self._frame:
                self._breakpoints.set(breakpoint, enabled, self._frame, self.host.run)
                self._watch()
            case commands.Edit():
                self._note(self.host.edit(command))
            case commands.Reload():
                self.host.reload()
                self._note("reloaded the files")
            case _:
                raise UsageError(f"the game cannot do this: {type(command).__name__}")

    def _note(self, words: str) -> None:
        if words:
            self._edits = [*self._edits[-99:], words]

    def _watch(self) -> None:
        self.host.watched.clear()
        self.host.watched.update(
            {self._selected, *(each.agent for each in self._breakpoints)} - {0}
        )

    def _complain(self, what: str, error: Exception) -> None:
        """To the debugger, and once: the game did nothing that it would not have done alone."""
        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"In the game, {what}: {error!r} ({place.filename}:{place.lineno})"
        if text != self._trouble:
            self._trouble = text
            self.line.notify("error", text)
