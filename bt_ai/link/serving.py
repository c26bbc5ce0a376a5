"""`bt_ai.serve`: let `bt-ai debug --attach PORT` watch and steer trees in this process."""

from __future__ import annotations

import atexit
import math
import os
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from bt_ai.errors import UsageError
from bt_ai.link import messages
from bt_ai.link.channel import Channel
from bt_ai.link.control import Control
from bt_ai.link.game_target import GameTarget, items_of, tickable
from bt_ai.link.host import Deliver, Host
from bt_ai.link.listener import Listener
from bt_ai.link.places import Scenery
from bt_ai.link.simulated import Simulated
from bt_ai.runtime.brain import Tree
from bt_ai.simulation.simulation import Simulation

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
    for name, function in (("position", position), ("while_paused", while_paused)):
        if function is not None and not callable(function):
            raise UsageError(f"{name}= must be a function, not {function!r}")
    if isinstance(served, Simulation):
        if position or size or walls or others:
            raise UsageError("a Simulation has its own world. Leave out position=, size= and so on")
        return Link(_Keeper(partial(Simulated, served), while_paused), port)
    scenery = _scenery(position, size, walls, others)
    return Link(_Keeper(partial(GameTarget, _trees(served), scenery), while_paused), port)


def _trees(served: Any) -> Collection[Any]:
    is_many = isinstance(served, Iterable) and not isinstance(served, str | bytes)
    trees = _lasting(served) if is_many and tickable(served) is None else [served]
    strays = [item for item in items_of(trees) if tickable(item) is None]
    # A group of sprites may well hold some that have no brain.
    if strays and len(strays) == len(items_of(trees)):
        fix = "Give a Brain, a py_trees tree or root, a collection of those, or a Simulation."
        if isinstance(strays[0], Tree):
            fix = "Give the brains that tree.brain(agent) makes."
        raise UsageError(f"a {type(strays[0]).__name__} cannot be served. {fix}")
    return trees


def _lasting(items: Iterable[Any]) -> Any:
    """The game's own collection, so that changes are seen, unless it can be read only once."""
    return list(items) if iter(items) is items else items


def _scenery(position: Any, size: Any, walls: Any, others: Any) -> Scenery:
    try:
        extent = None if size is None else tuple(map(float, size))
        if extent is not None and not (len(extent) == 2 and all(0 < n < math.inf for n in extent)):
            raise ValueError
    except (TypeError, ValueError):
        raise UsageError(f"size= must be (width, height), not {size!r}") from None
    try:
        scenery = Scenery(position, extent, _lasting(walls), _lasting(others))
        scenery.segments()
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise UsageError(
            "walls= must be a list of rects, or of lists of points such as [(0, 0), (90, 0)], and "
            f"others= a list of objects ({error})"
        ) from None
    return scenery


class Link:
    """Made by `serve`. It stays open until it is closed or the program ends."""

    def __init__(self, keeper: _Keeper, port: int) -> None:
        self._keeper = keeper
        self._listener = Listener(port, keeper)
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
        return self._keeper.is_attached.is_set()

    def wait_for_debugger(self, timeout: float | None = None) -> bool:
        """Wait until one attaches, then pause after the next tick. False if none came in time."""
        if self._process is None:
            raise UsageError("the link is closed")
        left = math.inf if timeout is None else timeout
        while left > 0 and not self._keeper.is_attached.wait(min(left, 0.2)):
            left -= 0.2  # in short waits, which Ctrl-C can end on Windows too
        control = self._keeper.control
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


class _Keeper:
    """Hooks the game only while a debugger is attached, so that at other times it costs nothing."""

    def __init__(
        self, make_host: Callable[[Deliver], Host], while_paused: Callable[[], object] | None
    ) -> None:
        self._make_host, self._while_paused = make_host, while_paused
        self.control: Control | None = None
        self.is_attached = threading.Event()
        self._beats = 0

    def attach(self, line: Channel) -> str:
        self.control, self._beats = Control(line, self._make_host, self._while_paused), 0
        self.control.host.follow()
        self.is_attached.set()
        return messages.write("hello", cannot=dict(self.control.host.cannot))

    def beat(self, line: Channel) -> None:
        assert self.control is not None
        self.control.host.follow()
        self._beats += 1
        if self._beats >= _QUIET_BEATS and not line.has_frames:
            with suppress(Exception):  # the game may be changing what is read; try again later
                if (frame := self.control.host.outline()) is not None:
                    line.post(frame, only_if_first=True)

    def detach(self, line: Channel) -> None:
        control, self.control = self.control, None
        if control is not None:
            control.host.release()
        self.is_attached.clear()
