"""`bt_ai.serve`: let `bt-ai debug --attach PORT` watch and steer trees in this process."""

from __future__ import annotations

import atexit
import math
import os
import threading
from collections.abc import Callable, Collection
from typing import Any

from bt_ai.capture.target import Target
from bt_ai.capture.targets import target_maker
from bt_ai.errors import UsageError
from bt_ai.link import messages
from bt_ai.link.channel import Channel
from bt_ai.link.listener import LinkServer
from bt_ai.session.game_control import GameControl

_QUIET_BEATS = 5
"""After so many with no tick, the debugger is shown at least who is there."""


def serve(
    served: Any,
    /,
    *,
    port: int = 0,
    position: Callable[[Any], Any] | None = None,
    size: tuple[float, float] | None = None,
    walls: Collection[Any] = (),
    others: Collection[Any] = (),
    while_paused: Callable[[], object] | None = None,
) -> Link:
    """Let a debugger attach, on a free port of this machine unless `port` is given.

    `served` is a Brain, a py_trees tree or root, an object with one of those as its `brain`, a
    list, dict or other collection of any of them (which may change), or a Simulation.

    For the world view, `position(agent)` gives (x, y) or (x, y, degrees), if the agent has no
    `position`, `pos`, `rect` or `x` and `y`. `size` is the world's. `walls` are rects or lists of
    points, and `others` are things with no tree to draw as well.

    A paused game waits at the end of a tick, calling `while_paused` about 60 times a second.
    """
    if type(port) is not int or not 0 <= port < 2**16:
        raise UsageError(f"port= must be a whole number from 0 to 65535, not {port!r}")
    if while_paused is not None and not callable(while_paused):
        raise UsageError(f"while_paused= must be a function, not {while_paused!r}")
    make_target = target_maker(served, "served", position, size, walls, others)
    return Link(_GameEnd(make_target, while_paused), port)


class Link:
    """A game's open port for a debugger, made by `serve`. It lasts until it is closed."""

    def __init__(self, game: _GameEnd, port: int) -> None:
        self._game = game
        self._listener = LinkServer(port, game)
        self._process: int | None = os.getpid()
        atexit.register(self.close)

    def __repr__(self) -> str:
        return f"<Link: bt-ai debug --attach {self.port}>"

    @property
    def port(self) -> int:
        return self._listener.port

    @property
    def attached(self) -> bool:
        """Whether a debugger is attached now."""
        return self._game.is_attached.is_set()

    def wait_for_debugger(self, timeout: float | None = None) -> bool:
        """Wait until one attaches, then pause after the next tick. False if none came in time."""
        if self._process is None:
            raise UsageError("the link is closed")
        left = math.inf if timeout is None else timeout
        while left > 0 and not self._game.is_attached.wait(min(left, 0.2)):
            left -= 0.2  # in short waits, which Ctrl-C can end on Windows too
        control = self._game.control
        if control is not None:
            control.hold()
        return control is not None

    def close(self) -> None:
        """Let any debugger go, and stop listening."""
        if self._process == os.getpid():  # a forked child must leave its parent's link alone
            self._process = None
            atexit.unregister(self.close)
            self._listener.close()

    def __enter__(self) -> Link:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class _GameEnd:
    """The game's end of the link to a debugger.

    It hooks the game only while a debugger is attached, so that at other times it costs nothing.
    """

    def __init__(
        self, make_target: Callable[[], Target], while_paused: Callable[[], object] | None
    ) -> None:
        self._make_target, self._while_paused = make_target, while_paused
        self.control: GameControl | None = None
        self.is_attached = threading.Event()
        self._beats = 0

    def attach(self, channel: Channel) -> str:
        self.control = GameControl(channel, self._make_target(), self._while_paused)
        self._beats = 0
        self.control.follow()
        self.is_attached.set()
        return messages.write("hello", cannot=dict(self.control.cannot))

    def beat(self, channel: Channel) -> None:
        assert self.control is not None
        self.control.follow()
        self._beats += 1
        if self._beats >= _QUIET_BEATS and not channel.has_frames:
            frame = self.control.outline()
            if frame is not None:
                channel.post(frame, only_if_first=True)

    def detach(self, channel: Channel) -> None:
        control, self.control = self.control, None
        if control is not None:
            control.target.release()
        self.is_attached.clear()
