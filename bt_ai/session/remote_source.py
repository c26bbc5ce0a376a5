"""The frames of a game in another process, which keeps its own time."""

from __future__ import annotations

import typing
from collections.abc import Callable, Mapping

from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.recording.history import History
from bt_ai.session import commands
from bt_ai.session.commands import Ability, Command
from bt_ai.session.jobs import Job
from bt_ai.session.protocol import Stop
from bt_ai.session.source import MEMORY_BUDGET, FrameSource


class RemoteSource(FrameSource):
    """The source of frames for a game that runs in another process.

    At the newest tick it follows the game, and passes on what is asked. It shows earlier ticks from
    its own history.
    """

    def __init__(
        self,
        first_frame: Frame,
        forward: Callable[[Command], None],
        cannot: Mapping[Ability, str],
        memory: int = MEMORY_BUDGET,
    ) -> None:
        super().__init__(History(), cannot)
        self.history.add(first_frame)
        self._forward, self._budget = forward, memory
        self._game_plays = True
        self._forced: dict[tuple[int, str], str] = {}

    @property
    def _is_following(self) -> bool:
        return self.view.frame.tick >= self.history.last

    @property
    def _is_connected(self) -> bool:
        return "run" not in self.cannot

    # News from the game

    def receive(self, frame: Frame) -> None:
        """Adds a frame. One that is not after the last replaces all from its tick on."""
        view, is_following = self.view, self._is_following
        if frame.tick <= self.history.last:
            view.forgot_after(frame.tick - 1)
        self.history.add(frame)
        self.history.shrink(self._budget)
        if is_following or view.frame.tick >= frame.tick:
            stop = view.stop if frame.tick == view.frame.tick else None
            view.show(frame)
            view.stop = stop
        view.added(frame)
        view.changed()

    def game_paused(self, stop: Stop | None = None) -> None:
        self._game_plays = False
        if stop is not None:
            self.view.pause()
            self.view.show(self.history.frame(self.history.last))
            self.view.halt(stop)
        self.view.changed()

    def game_playing(self) -> None:
        self._game_plays, self.view.stop = True, None
        self.view.changed()

    def game_gone(self, reason: str) -> None:
        self.cannot = dict.fromkeys(typing.get_args(Ability), reason) | self.cannot
        self._game_plays, self.view.stop = False, Stop("end", reason)
        self.view.notify("warning", reason)

    # What the session asks

    @property
    def runs_by_itself(self) -> bool:
        return self._game_plays and self._is_following

    def takes_over(self, move: Command) -> bool:
        view = self.view
        is_forward = (
            isinstance(move, commands.Play)
            or (isinstance(move, commands.Step) and move.ticks > 0)
            or (isinstance(move, commands.StepBranch) and move.direction > 0)
        )
        if is_forward and self._is_following and self._is_connected and not view.jobs:
            if isinstance(move, commands.StepBranch):
                view.require_selected()
            self._forward(move)
            return True
        if self._game_plays and not isinstance(move, commands.Play):
            self.tell(commands.Pause())
        return False

    def advance(self) -> bool:
        """Replay has caught up with the game, which takes over."""
        if self._is_connected:
            self._forward(commands.Play() if self.view.is_playing else commands.Step())
            self.view.is_playing = False
        else:
            self.view.halt(Stop("end", self.cannot["run"]))
        return False

    def tell(self, command: Command) -> None:
        if self._is_connected:
            self._forward(command)

    def change(self, command: Command) -> Job | None:
        if not isinstance(command, commands.Edit | commands.Reload | commands.TimeNodes):
            return super().change(command)
        if self._is_following or not isinstance(command, commands.Edit):
            self._forward(command)
        elif not isinstance(command, commands.Keys):
            reason = self.cannot.get("rewind", "")
            raise UsageError(f"Go to the newest tick first. {reason}".strip())
        if isinstance(command, commands.Force):
            self._forced.pop((command.agent, command.path), None)
            if command.result:
                self._forced[command.agent, command.path] = command.result
        return None

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return self._forced
