"""The messages between a game and an attached debugger.

They travel over a WebSocket, and all are plain data.

The debugger asks for PATH with the token as a bearer credential. The game then sends:

- text: a JSON object whose `is` says what it is: `hello`, `state`, `notice`, `ask`;
- binary: SCENE or FRAMES, then what bt_ai.frames.codec makes of them.

The debugger sends only text: a `command`, or `ready` in answer to each `ask`. The game sends
nothing more while too many are unanswered, so a slow debugger never has a backlog to work through.
"""

from __future__ import annotations

import json
import logging
from typing import Any

from bt_ai.errors import Error
from bt_ai.frames.packing import VERSION

PATHS = {f"/bt-ai/{version}": version for version in range(VERSION, 0, -1)}
"""Newest first. Each end speaks them all."""
PATH = next(iter(PATHS))
SCENE, FRAMES = b"S", b"F"
COMMAND_BYTES = 64 * 1024
GAME_MESSAGE_BYTES = 64 * 1024 * 1024


class LinkError(Error):
    """The other end cannot be reached, or said something that makes no sense."""


def write(kind: str, **fields: Any) -> str:
    return json.dumps({"is": kind, **fields}, separators=(",", ":"))


def read(message: str | bytes) -> dict[str, Any]:
    try:
        data = json.loads(message) if isinstance(message, str) else None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or not isinstance(data.get("is"), str):
        raise LinkError("a message is not one of bt-ai's")
    return data


def silent_logger() -> logging.Logger:
    """For websockets, which would fill a game's log with each stray connection, and the token."""
    return logging.Logger(__name__, logging.CRITICAL + 1)
