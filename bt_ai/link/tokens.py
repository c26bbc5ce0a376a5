"""Each link's secret, in a file that only its user can read."""

from __future__ import annotations

import os
import secrets
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from bt_ai.errors import UsageError

FOLDER_VARIABLE = "BT_AI_LINK_DIR"
LOOPBACK = "127.0.0.1"
_STALE_SECONDS = 24 * 3600


def folder() -> Path:
    """Under the home folder, which an editor and a terminal agree on as they may not on TMPDIR."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen)
    local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    return Path(local, "bt-ai", "links") if local else Path.home() / ".bt-ai" / "links"


def path_of(port: int) -> Path:
    return folder() / f"{port}.token"


def issue(port: int) -> tuple[str, Path]:
    """A new token for a port that the caller holds, and the file that it is now in."""
    token = secrets.token_urlsafe(32)
    try:
        path = path_of(port).absolute()
        # On Windows, too, this mode gives a folder an access list that shuts out other users.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _remove_stale(path.parent)
        path.unlink(missing_ok=True)
        # Made anew, so that it follows no link and is never readable by others for a moment.
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="ascii") as file:
            file.write(token)
    except (OSError, RuntimeError) as error:  # Path.home raises the latter
        raise UsageError(
            f"cannot write the link's token: {error}. Set {FOLDER_VARIABLE} to a folder of your "
            "own, for both the game and the debugger."
        ) from error
    return token, path


def find(port: int) -> str:
    try:
        with path_of(port).open("rb") as file:
            token = file.read(200).strip()
    except (OSError, RuntimeError) as error:
        raise UsageError(
            f"no program of yours is serving on port {port}: its token cannot be read ({error}). "
            "Call bt_ai.serve(...) in the game, and attach to the port that link.port gives."
        ) from error
    if not token.replace(b"-", b"").replace(b"_", b"").isalnum():
        raise UsageError(f"{path_of(port)} is damaged. Start the game again.")
    return token.decode("ascii")


def _remove_stale(place: Path) -> None:
    """A killed game leaves its file behind. An old one whose port is free has no owner."""
    for path in place.glob("*.token"):
        with suppress(OSError, ValueError, OverflowError):  # it is in use, or none of ours
            if time.time() - path.stat().st_mtime > _STALE_SECONDS:
                with socket.socket() as probe:
                    probe.bind((LOOPBACK, int(path.stem)))
                    path.unlink()
