"""Shows a user's py_trees Behaviour its own agent's keys on py_trees' one global blackboard.

While a Behaviour's code runs, the keys that the YAML declares hold that agent's values, and what
it writes is then copied back. So any client works, however it was made. Other keys stay global.
"""

from __future__ import annotations

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from py_trees.blackboard import Blackboard

from bt_ai.plain import ABSENT

_LOCK = threading.RLock()
"""py_trees has one blackboard for the process, so brains in several threads take turns."""


def run_with(values: dict[str, Any], action: Callable[[], object], written: dict[str, Any]) -> None:
    """Runs `action` with `values` on the blackboard, and puts those it changed in `written`."""
    if not values:
        action()
        return
    storage = Blackboard.storage
    with _LOCK:
        before = {name: storage.get(name, ABSENT) for name in values}
        _put(values)
        try:
            action()
        finally:
            for name, value in values.items():
                if (now := storage.get(name, ABSENT)) is not value:
                    written[name] = None if now is ABSENT else now
                if (users := Blackboard.metadata.get(name)) and (users.write or users.exclusive):
                    # Or an exclusive claim would clash with other agents' claims to their own.
                    users.read.update(users.write, users.exclusive)
                    users.write.clear()
                    users.exclusive.clear()
            _put(before)


def _put(values: dict[str, Any]) -> None:
    for name, value in values.items():
        if value is ABSENT:
            Blackboard.storage.pop(name, None)
        else:
            Blackboard.storage[name] = value


@contextmanager
def noting_clients(ids: set[uuid.UUID]) -> Iterator[None]:
    """Adds to `ids` the clients that are made meanwhile."""
    with _LOCK:
        marker = uuid.uuid4()
        Blackboard.clients[marker] = "bt-ai"
        try:
            yield
        finally:
            if marker in Blackboard.clients:  # or else the Behaviour has cleared the blackboard
                ids.update(takewhile(marker.__ne__, reversed(Blackboard.clients)))
                del Blackboard.clients[marker]


def release_clients(ids: Iterable[uuid.UUID]) -> None:
    """As `Client.unregister`, which raises for a key that is registered twice. Values stay."""
    released = {id for id in ids if Blackboard.clients.pop(id, None) is not None}
    for name, users in list(Blackboard.metadata.items()) if released else ():
        kinds = (users.read, users.write, users.exclusive)
        if any(not released.isdisjoint(kind) for kind in kinds):
            for kind in kinds:
                kind -= released
            if not any(kinds) and name not in Blackboard.storage:
                Blackboard.metadata.pop(name, None)
