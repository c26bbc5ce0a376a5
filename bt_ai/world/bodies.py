"""The part of a world that the neighbour searches read."""

from __future__ import annotations

from types import ModuleType
from typing import Protocol

from bt_ai.world.geometry import Array


class Bodies(Protocol):
    """The interface through which neighbour searches read entities' positions and motion.

    World has each of these under the same name.
    """

    @property
    def id(self) -> Array: ...

    @property
    def position(self) -> Array: ...

    @property
    def velocity(self) -> Array: ...

    @property
    def period(self) -> Array | None: ...

    def facing(self, rows: Array) -> Array: ...

    def _fast(self) -> ModuleType | None: ...
