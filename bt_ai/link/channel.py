"""What passes between the game's thread and the link's, for one debugger. All of it is bounded."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from bt_ai.frames.codec import MOST_FRAMES, encode_frames, encode_scene, weight_of
from bt_ai.frames.frame import Frame, SceneInfo
from bt_ai.language.gc_pause import collector_paused
from bt_ai.link import messages
from bt_ai.session.commands import Command
from bt_ai.session.protocol import Stop

WAITING_BYTES = 16_000_000
"""Past this, the oldest frames that have not been sent are dropped."""
WAITING_COMMANDS = 64
_MESSAGE_BYTES = 1_000_000
_TEXT_CHARACTERS = 20_000


class Channel:
    """The queues of frames, notices and commands between a game and its debugger."""

    def __init__(self, wake_sender: Callable[[], None], version: int) -> None:
        self.is_open = True
        self.commands: deque[Command] = deque()
        self.woken = threading.Event()
        """Set when a command comes or the debugger goes."""
        self.has_frames = False
        self._wake_sender, self._version = wake_sender, version
        self._lock = threading.Lock()
        self._frames: deque[Frame] = deque()
        self._weight = 0
        self._notices: deque[str] = deque(maxlen=20)
        self._state: dict[str, Any] = {}
        self._has_news = False
        self._has_dropped = False
        self._scene: SceneInfo | None = None

    def post(self, frame: Frame, *, only_if_first: bool = False) -> None:
        with self._lock:
            if only_if_first and self.has_frames:
                return
            self.has_frames = True
            frames = self._frames
            frames.append(frame)
            self._weight += weight_of(frame)
            while len(frames) > 1 and self._weight > WAITING_BYTES:
                self._weight -= weight_of(frames.popleft())
                if not self._has_dropped:
                    self._has_dropped = True
                    text = (
                        "The game ticks faster than the debugger reads, so some ticks are missed."
                    )
                    self._notices.append(messages.write("notice", level="warning", text=text))
            self._announce()

    def notify(self, level: str, text: str) -> None:
        with self._lock:
            self._notices.append(
                messages.write("notice", level=level, text=text[:_TEXT_CHARACTERS])
            )
            self._announce()

    def report(self, state: str, handled: int, stop: Stop | None = None) -> None:
        """Only the latest state is sent, after the frames that led to it. A stop is sent once."""
        with self._lock:
            if stop is None and state == "paused":
                stop = self._state.get("stop")
            elif stop is not None:
                message, traceback = stop.message[:_TEXT_CHARACTERS], stop.traceback
                stop = stop._replace(message=message, traceback=traceback[-_TEXT_CHARACTERS:])
            self._state = {"state": state, "obeyed": handled, "stop": stop}
            self._announce()

    def hang_up(self) -> None:
        self.is_open = False
        self.woken.set()

    def _announce(self) -> None:
        if not self._has_news:
            self._has_news = True
            self._wake_sender()

    def take(self) -> Iterator[str | bytes]:
        """The messages for all that waits. They are encoded here, off the game's thread."""
        with self._lock:
            frames, notices, state = self._frames, list(self._notices), self._state
            self._frames, self._weight, self._state, self._has_news = deque(), 0, {}, False
            self._notices.clear()
        for scene, run in groupby(frames, lambda frame: frame.scene):
            if scene is not self._scene:
                self._scene = scene
                yield messages.SCENE + encode_scene(scene, self._version)
            for batch in _batches(run):
                with collector_paused():  # it makes thousands of tuples, and frees them all
                    data = encode_frames(batch, self._version)
                yield messages.FRAMES + data
        yield from notices
        if state:
            yield messages.write("state", **state)


def _batches(frames: Iterator[Frame]) -> Iterator[list[Frame]]:
    """Runs of rising ticks, each small enough for a message."""
    batch: list[Frame] = []
    weight = 0
    for frame in frames:
        is_full = weight > _MESSAGE_BYTES or len(batch) == MOST_FRAMES
        if batch and (is_full or frame.tick <= batch[-1].tick):
            yield batch
            batch, weight = [], 0
        batch.append(frame)
        weight += weight_of(frame)
    yield batch
