"""py_trees' one blackboard for the whole process, as the mapping of one hand-written tree."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any

from py_trees.blackboard import Blackboard


class GlobalBlackboard(MutableMapping[str, Any]):
    """All of py_trees' keys, or only those given. They are named without their first slash."""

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
