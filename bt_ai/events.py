"""Events: what `emit` and game rules leave for tests, metrics and the timeline."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened at a tick: an `emit`, or a pack's report."""

    tick: int
    name: str
    entity: int | None = None
    """The id of the entity that it is about, if any."""
    data: Mapping[str, Any] = field(default_factory=dict)
