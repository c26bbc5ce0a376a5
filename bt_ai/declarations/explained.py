"""A leaf's result together with its own reason for it, which `why` quotes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Explained:
    """A leaf's result together with a reason for it.

    Return one in place of a value, a Status or a pack sense's array, to give `why` a reason.

    A pack's sense gives `reason(place)`, the words for `rows[place]`, or "" for none. It may be
    called after the step, so it must read arrays that the sense made, never the world.
    """

    value: Any
    reason: str | Callable[[int], str]

    def __bool__(self) -> bool:
        return bool(self.value)
