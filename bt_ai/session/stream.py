"""A session whose frames arrive by themselves, from a host that keeps its own time."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping

from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.recording.history import History
from bt_ai.session import commands
from bt_ai.session.commands import Ability, Command
from bt_ai.session.protocol import Status, Stop
from bt_ai.session.viewer import MEMORY_BUDGET, Viewer

_ALL: tuple[Ability, ...] = (
    "run",
    "edit",
    "move",
    "spawn",
    "play",
    "force",
    "reload",
    "time nodes",
)


class StreamSession(Viewer):
    """At the newest tick it follows the host, and passes on what is asked. The past is its own."""

    def __init__(
        self,
        first_frame: Frame,
        forward: Callable[[Command], None],
        cannot: Mapping[Ability, str],
        poll: Callable[[], None],
        memory: int = MEMORY_BUDGET,
    ) -> None:
        history = History()
        history.add(first_frame)
        super().__init__(history, first_frame, cannot)
        self._to_host, self._poll_host, self._budget = forward, poll, memory
        self._host_plays, self._follows = True, True
        self._enters_next_tick = False
        self._forced: dict[tuple[int, str], str] = {}

    @property
    def status(self) -> Status:
        status = super().status
        return dataclasses.replace(
            status, playing=self._playing or (self._follows and self._host_plays)
        )

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return self._forced

    def receive(self, frame: Frame) -> None:
        """A tick that is not after the last one takes the place of all from there on."""
        if frame.tick <= self._last:
            self._cut(frame.tick - 1)
        self._history.add(frame)
        self._history.shrink(self._budget)
        if self._follows or self.frame.tick > frame.tick:
            stop = self._stop if frame.tick == self.frame.tick else None
            self._show(frame)
            self._stop = stop
            if self._enters_next_tick and self._selected in frame.records:
                self._steps_shown = 1 if frame.records[self._selected].trace.steps else None
            self._enters_next_tick = False
        for series in self._series.values():
            series.ask(frame, None)
        self.revision += 1

    def host_paused(self, stop: Stop | None = None) -> None:
        self._host_plays = False
        if stop is not None:
            self._pause()
            self._show(self._history.frame(self._last))
            self._halt(stop)
        self.revision += 1

    def host_playing(self) -> None:
        self._host_plays, self._stop = True, None
        self.revision += 1

    def host_gone(self, reason: str) -> None:
        self._cannot |= dict.fromkeys(_ALL, reason)
        self._host_plays, self._stop = False, Stop("end", reason)
        self.notify("warning", reason)

    def _poll(self) -> None:
        self._poll_host()
        super()._poll()

    def _show(self, frame: Frame) -> None:
        super()._show(frame)
        self._follows = frame.tick >= self._last

    def _select(self, agent: int) -> None:
        super()._select(agent)
        self._tell(commands.Select(agent))

    def _tell(self, command: Command) -> None:
        if not self.cannot("run"):
            self._to_host(command)

    def _handle(self, command: Command) -> str | None:
        is_now = self._follows and not self._jobs and not self.cannot("run")
        match command:
            case commands.Play() if is_now:
                self._stop = self._steps_shown = None
                self._to_host(command)
            case commands.Step(ticks) if is_now and ticks > 0:
                self._to_host(command)
            case commands.StepBranch(direction) if is_now and direction > 0:
                self._chosen()
                self._to_host(command)
            case (
                commands.Pause()
                | commands.Seek()
                | commands.Step()
                | commands.StepNode()
                | commands.StepBranch()
            ):
                if self._host_plays:
                    self._tell(commands.Pause())
                self._enters_next_tick = False
                refusal = super()._handle(command)
                self._enters_next_tick &= isinstance(command, commands.StepNode)
                return refusal
            case commands.SetBreakpoint():
                super()._handle(command)
                self._tell(command)
            case commands.Edit() | commands.Reload() | commands.TimeNodes():
                self._pass_on(command)
            case _:
                return super()._handle(command)
        return None

    def _pass_on(self, command: Command) -> None:
        if isinstance(command, commands.Edit) and not self._follows:
            if isinstance(command, commands.Keys):
                return
            raise UsageError(f"Go to the newest tick first. {self.cannot('rewind')}".strip())
        self._to_host(command)
        if isinstance(command, commands.Force):
            self._forced.pop((command.agent, command.path), None)
            self._forced |= (
                {(command.agent, command.path): command.result} if command.result else {}
            )

    def _extend(self) -> bool:
        """Replay has caught up with the host, which takes over."""
        if reason := self.cannot("run"):
            self._halt(Stop("end", reason))
        else:
            self._to_host(commands.Play() if self._playing else commands.Step())
            self._enters_next_tick, self._playing = not self._playing, False
        return False
