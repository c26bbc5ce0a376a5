"""The debugger's hold on a game in another process: pausing, stepping, breakpoints and edits."""

from __future__ import annotations

import os
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from typing import Protocol

from bt_ai.capture.py_trees_adapter import CANNOT_FORCE
from bt_ai.capture.target import Target
from bt_ai.errors import Error, UsageError
from bt_ai.frames.frame import Frame
from bt_ai.session import commands
from bt_ai.session.breakpoints import Breakpoints
from bt_ai.session.commands import Ability
from bt_ai.session.edits import OWN_WORLD, apply_edit
from bt_ai.session.protocol import Stop

_COMMAND_SECONDS = 0.004
"""How long after a tick it goes on taking commands, so that a flood of them cannot stall a game."""
_PAUSED_SECONDS = 1 / 60
_NO_GAME_CAN: Mapping[Ability, str] = {
    "rewind": "The game is another program, which cannot be taken back to a past tick.",
    "restart": "The game is another program. Restart it there.",
    "save params": "The files belong to another program. Edit them in your editor.",
    "time nodes": "Nodes are not timed in another program.",
}
_NO_WORLD: Mapping[Ability, str] = {"move": OWN_WORLD, "spawn": OWN_WORLD, "play": OWN_WORLD}
_HANDWRITTEN: Mapping[Ability, str] = {
    "force": CANNOT_FORCE,
    "reload": "A hand-written tree has no file to read again.",
}


class Debugger(Protocol):
    """An attached debugger, as the game's thread sees it. None of this waits."""

    is_open: bool
    commands: deque[commands.Command]
    woken: threading.Event
    """Set when a command comes or the debugger goes."""

    def post(self, frame: Frame) -> None: ...

    def notify(self, level: str, text: str) -> None: ...

    def report(self, state: str, handled: int, stop: Stop | None = None) -> None: ...


class GameControl:
    """Pauses, steps and edits a game for an attached debugger.

    It runs in the game's own thread at the end of each tick, and stays there while it is paused.
    """

    def __init__(
        self, debugger: Debugger, target: Target, while_paused: Callable[[], object] | None
    ) -> None:
        self._debugger, self.target = debugger, target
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
        self._handled = 0
        self._last_complaint = ""

    def hold(self) -> None:
        """Pause after the next tick."""
        self._ticks_left = 1

    @property
    def cannot(self) -> Mapping[Ability, str]:
        no_world = _NO_WORLD if self.target.run is None else {}
        return {**_NO_GAME_CAN, **no_world, **(_HANDWRITTEN if self.target.is_handwritten else {})}

    def follow(self) -> None:
        self.target.follow(self._ticked)

    def outline(self) -> Frame | None:
        """A frame that only lists the agents, for a game that is not ticking.

        It is called from the link's thread.
        """
        try:
            return self.target.outline()
        except Exception as error:  # the game may be changing what is read, so it is tried again
            self._complain("its agents cannot be listed yet", error)
            return None

    def _ticked(self) -> None:
        if os.getpid() != self._process:  # a forked child has no link's thread to wake it
            return
        stop = None
        try:
            stop = self._show()
        except Exception as error:
            self._complain("this tick cannot be shown", error)
        is_due = self._ticks_left == 1
        self._ticks_left = max(self._ticks_left - 1, 0)
        if self._leaving and self._frame:
            is_due |= self._frame.branch_of(self._leaving[0]) != self._leaving[1]
        if stop or is_due:
            self._pause(stop)
        self._handle_waiting()
        try:
            while self._is_paused and self._debugger.is_open:
                if not self._debugger.commands:
                    self._debugger.woken.wait(_PAUSED_SECONDS)
                self._debugger.woken.clear()
                if self._while_paused is not None:
                    self._while_paused()
                self._handle_waiting()
        finally:
            if self._is_paused:  # Ctrl-C, or the game's own exception from while_paused
                self._go()
                self._report()

    def _show(self) -> Stop | None:
        edits, self._edits = self._edits, []
        self._frame = frame = self.target.frame(edits)
        self._debugger.post(frame)
        stop = self._breakpoints.check(frame, self.target.run)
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
        self._debugger.report("paused" if self._is_paused else state, self._handled, stop)

    def _handle_waiting(self) -> None:
        waiting, deadline = self._debugger.commands, time.perf_counter() + _COMMAND_SECONDS
        if not waiting:
            return
        edits = self._edits
        while waiting and self._debugger.is_open and time.perf_counter() < deadline:
            self._handled += 1
            try:
                self._handle(waiting.popleft())
            except Error as error:
                self._debugger.notify("error", str(error))
            except Exception as error:
                self._complain("a command failed", error)
        try:
            if self._is_paused and self._frame and self._edits is not edits:
                self.target.edited()
                self._frame = self.target.frame(self._frame.edits)
                self._debugger.post(self._frame)
        except Exception as error:
            self._complain("this tick cannot be shown", error)
        self._report()

    def _handle(self, command: commands.Command) -> None:
        if command.needs and (reason := self.cannot.get(command.needs)):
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
                self._breakpoints.set(breakpoint, enabled, self._frame, self.target.run)
                self._watch()
            case commands.Edit():
                self._note(apply_edit(self.target, command))
            case commands.Reload():
                self.target.reload()
                self._note("reloaded the files")
            case _:
                raise UsageError(f"the game cannot do this: {type(command).__name__}")

    def _note(self, words: str) -> None:
        if words:
            self._edits = [*self._edits[-99:], words]

    def _watch(self) -> None:
        agents = {self._selected, *(each.agent for each in self._breakpoints)}
        self.target.capture.watched = agents - {0}

    def _complain(self, what: str, error: Exception) -> None:
        """Reports our own error to the debugger, once, and never raises it in the game."""
        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"In the game, {what}: {error!r} ({place.filename}:{place.lineno})"
        if text != self._last_complaint:
            self._last_complaint = text
            self._debugger.notify("error", text)
