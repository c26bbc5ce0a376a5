"""The header that every snapshot has, and the checks made when one is read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bt_ai.errors import SnapshotError

VERSION = 2
"""Version 2 names the fields of a node's state, and adds locals and messages."""


def envelope(what: str) -> dict[str, Any]:
    return {"format": f"bt-ai {what}", "version": VERSION}


@contextmanager
def reading(data: Any, what: str) -> Iterator[None]:
    """Checks the envelope, and turns whatever a damaged snapshot causes into a SnapshotError."""
    if isinstance(data, str | bytes):
        raise SnapshotError("this is text, not a snapshot. Pass it through json.loads first.")
    if not isinstance(data, dict) or str(data.get("format")) != f"bt-ai {what}":
        raise SnapshotError(f"this is not a snapshot of a {what}. Pass what snapshot() returned.")
    if str(data.get("version")) not in map(str, range(1, VERSION + 1)):
        raise SnapshotError(
            f"the snapshot has format version {data.get('version')!r}, and this bt-ai reads "
            f"versions up to {VERSION}. Upgrade bt-ai."
        )
    try:
        yield
    except SnapshotError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as e:
        raise SnapshotError(f"the snapshot is damaged ({type(e).__name__}: {e})") from e
