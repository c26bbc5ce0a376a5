"""py_trees' one blackboard for the whole process, as the mapping of one hand-written tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from contextlib import suppress
from enum import Enum
from types import ModuleType
from typing import Any
from uuid import UUID

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard

from bt_ai.frames.frame import CLASS_KEY

_DEPTH, _MOST_FIELDS = 3, 24
_OPAQUE = (int, float, str, list, tuple, set, dict, Enum, ModuleType, Behaviour, type(None))


class GlobalBlackboard(MutableMapping[str, Any]):
    """A mapping over py_trees' global blackboard: all of its keys, or only those given.

    They are named without their first slash.
    """

    def __init__(self, only: set[str] | None) -> None:
        storage = dict(Blackboard.storage)  # in one step, since other threads may write to it
        keys = sorted(key for key in storage if only is None or key in only)
        self._values = {key.removeprefix("/"): storage[key] for key in keys}

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        Blackboard.set(f"/{key}", value)
        self._values[key] = value

    def __delitem__(self, key: str) -> None:
        Blackboard.unset(f"/{key}")
        del self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def key_users(nodes: Sequence[Behaviour]) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
    """The names of each key's readers and writers: of the node, if a client belongs to one."""
    names = dict(Blackboard.clients)
    names |= {client.id(): node.name for node in nodes for client in node.blackboards}

    def named(clients: Iterable[UUID]) -> tuple[str, ...]:
        return tuple(sorted({" ".join(str(names.get(each, "?")).split()) for each in clients}))

    return {
        key.removeprefix("/"): (named(set(use.read)), named(use.write | use.exclusive))
        for key, use in dict(Blackboard.metadata).items()
    }


def expanded(value: Any, depth: int = 0) -> Any:
    """An object as a dict of its public attributes, so that a debugger can look inside it."""
    if type(value) is dict and depth < _DEPTH and len(value) <= _MOST_FIELDS:
        return {key: expanded(item, depth + 1) for key, item in value.items()}
    if depth >= _DEPTH or isinstance(value, _OPAQUE) or callable(value):
        return value
    # A ROS message keeps each field in a private slot, behind a property of the plain name.
    slots = (slot for base in type(value).__mro__ for slot in vars(base).get("__slots__", ()))
    names = [*getattr(value, "__dict__", ()), *(slot.removeprefix("_") for slot in slots)]
    fields = {}
    for name in [name for name in names if not name.startswith("_")][:_MOST_FIELDS]:
        with suppress(AttributeError):  # a slot that is empty, or has no such property
            fields[name] = expanded(getattr(value, name), depth + 1)
    return {CLASS_KEY: type(value).__name__, **fields} if fields else value
