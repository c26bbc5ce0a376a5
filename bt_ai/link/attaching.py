"""The debugger's end of the link: a Session on a program in another process."""

from __future__ import annotations

import socket
import time
import typing
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from typing import Any

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin

from bt_ai.errors import Error, UsageError
from bt_ai.frames.codec import decode_frames, decode_scene
from bt_ai.frames.frame import Frame, SceneInfo
from bt_ai.frames.packing import reading
from bt_ai.link import messages, tokens
from bt_ai.link.messages import LinkError
from bt_ai.session import commands
from bt_ai.session.commands import Ability, Command
from bt_ai.session.protocol import Severity, Stop
from bt_ai.session.remote_source import RemoteSource
from bt_ai.session.session import DebugSession
from bt_ai.session.source import View
from bt_ai.session.wire import command_to_plain

PATIENCE = 30.0
"""Seconds of silence after which it stops waiting for an answer."""
_POLL_SECONDS = 0.008
_UNANSWERED_EDITS = 32
_Received = list[Frame] | dict[str, Any]


def attach(port: int) -> DebugSession:
    """A session on the program that serves on this port. Raises Error, with words for the user."""
    token = tokens.find(port)
    with ExitStack() as stack:
        try:
            receiver = _Receiver(_dial_newest(port, token, stack))
            source = _LinkSource(receiver, stack)
            stack.callback(source.close)
            session = DebugSession(source)
            stack.pop_all()
        except InvalidStatus as error:
            reason = bytes(error.response.body[:200]).decode("ascii", "replace").strip()
            raise LinkError(f"cannot attach to port {port}: {reason or error}") from error
        except ConnectionRefusedError as error:
            raise LinkError(f"the program that served on port {port} has ended") from error
        except TimeoutError as error:
            raise LinkError(f"the program on port {port} does not answer") from error
        except (OSError, WebSocketException, Error) as error:
            raise LinkError(f"cannot attach to port {port}: {error}") from error
        return session


def _dial_newest(port: int, token: str, stack: ExitStack) -> ClientConnection:
    """Connects in the newest version of the link that the game speaks."""
    *newer, oldest = messages.PATHS
    for path in newer:
        try:
            return stack.enter_context(dial(port, token, path))
        except InvalidStatus as error:
            if error.response.status_code != HTTPStatus.UPGRADE_REQUIRED:
                raise
    return stack.enter_context(dial(port, token, oldest))


@contextmanager
def dial(
    port: int, token: str, path: str = messages.PATH, origin: str | None = None
) -> Iterator[ClientConnection]:
    # With a socket of our own, neither a proxy setting nor a redirect can take the token elsewhere.
    with socket.create_connection((tokens.LOOPBACK, port), PATIENCE) as plain:
        plain.settimeout(None)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with connect(
            f"ws://{tokens.LOOPBACK}:{port}{path}",
            sock=plain,
            proxy=None,
            origin=Origin(origin) if origin else None,
            additional_headers={"Authorization": f"Bearer {token}"},
            compression=None,
            open_timeout=PATIENCE,
            ping_interval=None,  # the game may stand at a breakpoint of Python's own debugger
            close_timeout=1,
            max_size=messages.GAME_MESSAGE_BYTES,
            max_queue=64,
            logger=messages.silent_logger(),
        ) as connection:
            yield connection


class _Receiver:
    """Turns the game's messages into frames and news."""

    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self._scene: SceneInfo | None = None

    def send(self, message: str) -> None:
        with suppress(ConnectionClosed):  # `receive` tells of that, after all that came before it
            self._connection.send(message)

    def receive(self, seconds: float) -> _Received:
        """Raises TimeoutError, ConnectionClosed or Error."""
        message = self._connection.recv(seconds)
        if isinstance(message, bytes) and message.startswith(messages.SCENE):
            self._scene = decode_scene(message[1:])
            return []
        if isinstance(message, bytes) and message.startswith(messages.FRAMES) and self._scene:
            return list(decode_frames(message[1:], self._scene))
        news = messages.read(message)
        if news["is"] == "ask":
            self.send(messages.write("ready"))
        return news


class _LinkSource(RemoteSource):
    """A RemoteSource that reads its frames and news from a link."""

    def __init__(self, receiver: _Receiver, resources: ExitStack) -> None:
        early: list[_Received] = []
        deadline = time.monotonic() + PATIENCE
        while not (early and early[-1] and isinstance(early[-1], list)):
            if time.monotonic() > deadline or len(early) > 1000:
                raise TimeoutError
            early.append(receiver.receive(PATIENCE))
        hello, (first, *frames) = early[0], typing.cast(list[Frame], early.pop())
        with reading("its first message"):
            given = typing.cast(dict[str, Any], hello)["cannot"]
            cannot = {
                typing.cast(Ability, ability): str(reason) for ability, reason in given.items()
            }
        super().__init__(first, self._send, cannot)
        self._receiver: _Receiver | None = receiver
        self._sent = self._handled = 0
        self._is_stepping = False
        self._early, self._close = [frames, *early], resources.pop_all().close

    def open(self, view: View) -> None:
        super().open(view)
        while self._early:
            self._take(self._early.pop(0))

    def wait(self) -> bool:
        """Until the game has handled all commands and made its steps, unless it falls silent."""
        is_awaited = self._handled < self._sent or self._is_stepping
        return is_awaited and self._listen_once(PATIENCE)

    def close(self) -> None:
        self._receiver = None
        self._close()

    def _send(self, command: Command) -> None:
        message = messages.write("command", command=command_to_plain(command))
        if len(message) > messages.COMMAND_BYTES:
            raise UsageError("That is too long to send to the game.")
        if isinstance(command, commands.Edit) and self._sent - self._handled >= _UNANSWERED_EDITS:
            raise UsageError("The game takes changes only when it ticks, and has enough waiting.")
        if self._receiver is not None:
            self._receiver.send(message)
            self._sent += 1
            if isinstance(command, commands.Play):
                self.game_playing()

    def poll(self) -> None:
        deadline = time.perf_counter() + _POLL_SECONDS
        while self._listen_once(0) and time.perf_counter() < deadline:
            pass

    def _listen_once(self, seconds: float) -> bool:
        if self._receiver is None:
            return False
        try:
            self._take(self._receiver.receive(seconds))
            return True
        except TimeoutError:
            return False
        except ConnectionClosed as error:
            reason = error.rcvd.reason if error.rcvd else ""
            words = f"The game dropped the link: {reason}." if reason else "The game has gone."
        except Error as error:
            words = f"The link was dropped, since {error}."
        self._receiver = None
        self._close()
        self.game_gone(f"{words} Its history is still here.")
        return False

    def _take(self, received: _Received) -> None:
        if isinstance(received, list):
            for frame in received:
                self.receive(frame)
            return
        with reading("a message"):
            if received["is"] == "notice":
                level: Severity = (
                    received["level"] if received["level"] in ("info", "warning") else "error"
                )
                self.view.notify(level, str(received["text"]))
            elif received["is"] == "state":
                self._handled = int(received["obeyed"])
                self._is_stepping = received["state"] == "stepping"
                if received["state"] != "paused":
                    self.game_playing()
                elif received["stop"] or self._handled >= self._sent:  # or else it is out of date
                    self.game_paused(
                        self._read_stop(received["stop"]) if received["stop"] else None
                    )

    def _read_stop(self, plain: list[Any]) -> Stop:
        reason, message, agent, node, traceback = plain
        if reason not in ("breakpoint", "error", "over"):
            raise ValueError("it has no reason to stop")
        own = self.history.frame(self.history.last).archetype_of(int(agent))
        index = int(node) if own and 0 <= int(node) < len(own.nodes) else -1
        return Stop(reason, str(message), int(agent) if own else 0, index, str(traceback))
