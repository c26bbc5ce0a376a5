"""The game's socket, served by a thread of its own. Neither thread ever waits for the other."""

from __future__ import annotations

import asyncio
import logging
import secrets
import socket
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any, Protocol

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from bt_ai.errors import Error, UsageError
from bt_ai.frames.packing import VERSION
from bt_ai.link import messages, tokens
from bt_ai.link.channel import WAITING_COMMANDS, Channel
from bt_ai.session.wire import command_from_plain

PATIENCE = 10.0
"""Seconds after which a debugger that has frozen counts as gone."""
CONNECTIONS = 32
"""Beyond these the oldest stranger is dropped, so that none can use up the game's descriptors."""
_UNANSWERED = 2
_BEAT = 0.1
_BATCH_SECONDS, _LONGEST_BATCH_SECONDS, _REST_FOR_WORK = 0.01, 0.06, 20
_FAREWELL_SECONDS = 1.0


class Handler(Protocol):
    """The game's callbacks for a debugger that attaches, stays connected and detaches.

    These are called in the listener's thread.
    """

    def attach(self, channel: Channel) -> str:
        """Returns the first message."""

    def beat(self, channel: Channel) -> None:
        """Called ten times a second while a debugger is attached."""

    def detach(self, channel: Channel) -> None: ...


class LinkServer:
    """A WebSocket server on loopback that admits one debugger, by its token."""

    def __init__(self, port: int, handler: Handler) -> None:
        try:
            self._socket = socket.create_server((tokens.LOOPBACK, port))
        except OSError as error:
            raise UsageError(
                f"cannot listen on port {port}: {error.strerror}. Omit port= to get a free one."
            ) from error
        self.port: int = self._socket.getsockname()[1]
        try:
            token, self._token_file = tokens.issue(self.port)
        except Error:
            self._socket.close()
            raise
        self._credential = f"Bearer {token}".encode()
        self._handler = handler
        self._debugger: ServerConnection | None = None
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(_log_quietly)
        self._closing, self._news = asyncio.Event(), asyncio.Event()
        self._unanswered = 0
        self._thread = threading.Thread(target=self._run, name="bt-ai link", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Sends what still waits, for a moment at most."""
        with suppress(OSError):  # it is stale now, and a later link removes it
            self._token_file.unlink()
        self._signal(self._closing)
        self._signal(self._news)
        self._thread.join(3 * _FAREWELL_SECONDS)

    def _signal(self, event: asyncio.Event) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(event.set)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._listen())

    async def _listen(self) -> None:
        callers: list[ServerConnection] = []

        def make_room(caller: ServerConnection) -> None:
            callers[:] = [c for c in callers if not c.transport.is_closing()] + [caller]
            if len(callers) > CONNECTIONS:
                next(c for c in callers if c is not self._debugger).transport.abort()

        class Counted(ServerConnection):
            """A WebSocket connection that the server counts as soon as it is made.

            That is before any handshake.
            """

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                make_room(self)

        server = await serve(
            self._converse,
            sock=self._socket,
            backlog=CONNECTIONS,
            origins=[None],  # a web page can reach loopback, but cannot leave out its Origin
            process_request=self._admit,
            compression=None,
            server_header=None,
            open_timeout=PATIENCE,
            ping_interval=PATIENCE / 5,
            ping_timeout=PATIENCE,
            close_timeout=_FAREWELL_SECONDS,
            max_size=messages.COMMAND_BYTES,
            logger=messages.silent_logger(),
            create_connection=Counted,
        )
        await self._closing.wait()
        for caller in callers:
            if caller is not self._debugger:
                caller.transport.abort()
        server.close(close_connections=False)
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait_closed(), _FAREWELL_SECONDS)
        for caller in callers:
            caller.transport.abort()

    def _admit(self, caller: ServerConnection, request: Request) -> Response | None:
        offered = "".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if not secrets.compare_digest(offered, self._credential):
            return caller.respond(HTTPStatus.UNAUTHORIZED, "it refused the token")
        if request.path not in messages.PATHS:
            reason = f"it speaks the link up to version {VERSION}. Use one bt-ai for both"
            return caller.respond(HTTPStatus.UPGRADE_REQUIRED, reason)
        if self._debugger is not None:
            return caller.respond(HTTPStatus.CONFLICT, "another debugger is attached. Close it")
        return None

    async def _converse(self, debugger: ServerConnection) -> None:
        if self._debugger is not None:  # two were admitted in the same moment
            return
        self._debugger, self._unanswered = debugger, 0
        version = messages.PATHS[debugger.request.path if debugger.request else messages.PATH]
        channel = Channel(lambda: self._signal(self._news), version)
        tasks: list[asyncio.Task[Any]] = []
        try:
            await debugger.send(self._handler.attach(channel))
            jobs = (
                self._send(debugger, channel),
                self._receive(debugger, channel),
                self._beat(channel),
            )
            tasks = [asyncio.create_task(job) for job in (*jobs, debugger.wait_closed())]
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            error = next(filter(None, (task.exception() for task in done)), None)
        finally:
            for task in tasks:
                task.cancel()
            channel.hang_up()
            self._handler.detach(channel)
            self._debugger = None
        code = CloseCode.POLICY_VIOLATION if error else CloseCode.GOING_AWAY
        reason = str(error or "").encode("ascii", "replace")[:120].decode()
        with suppress(TimeoutError):
            await asyncio.wait_for(debugger.close(code, reason), _FAREWELL_SECONDS)
        debugger.transport.abort()

    async def _send(self, debugger: ServerConnection, channel: Channel) -> None:
        while True:
            is_last, started = self._closing.is_set(), time.thread_time()
            if self._unanswered < _UNANSWERED or is_last:
                is_sent = False
                for message in channel.take():
                    if len(message) > messages.GAME_MESSAGE_BYTES:
                        raise messages.LinkError("a tick is too large to send")
                    await _send_patiently(debugger, message)
                    is_sent = True
                if is_sent:
                    self._unanswered += 1
                    await _send_patiently(debugger, messages.write("ask"))
            if is_last:
                return
            # Frames that are costly to encode go in larger batches, which share the fixed cost.
            rest = _REST_FOR_WORK * (time.thread_time() - started)
            await asyncio.sleep(min(max(_BATCH_SECONDS, rest), _LONGEST_BATCH_SECONDS))
            await self._news.wait()
            self._news.clear()

    async def _receive(self, debugger: ServerConnection, channel: Channel) -> None:
        with suppress(ConnectionClosed):
            async for message in debugger:
                data = messages.read(message)
                if data["is"] == "ready" and self._unanswered:
                    self._unanswered -= 1
                    self._news.set()
                elif data["is"] == "command":
                    channel.commands.append(command_from_plain(data.get("command")))
                    channel.woken.set()
                else:
                    raise messages.LinkError("a message came out of turn")
                while len(channel.commands) >= WAITING_COMMANDS:
                    await asyncio.sleep(_BATCH_SECONDS)

    async def _beat(self, channel: Channel) -> None:
        while True:
            await asyncio.sleep(_BEAT)
            self._handler.beat(channel)


async def _send_patiently(debugger: ServerConnection, message: str | bytes) -> None:
    # Python 3.11's wait_for can swallow a cancellation. The last debugger's sender would then
    # live on, and take the wake-ups that are meant for the next one's.
    async with asyncio.timeout(PATIENCE):
        await debugger.send(message)


def _log_quietly(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A stray or broken connection is no business of the game's, so it is logged for debugging."""
    logging.getLogger("bt_ai").debug(
        "link: %s", context["message"], exc_info=context.get("exception")
    )
