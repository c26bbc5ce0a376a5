"""One tree in a game of the user's own, as the link follows it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

from bt_ai.events import Event
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Failure
from bt_ai.runtime.environment import Clock


class Role(NamedTuple):
    """Members whose keys are equal share an archetype."""

    key: Hashable
    archetype: ArchetypeInfo
    sources: Mapping[str, str]


class TickSample(NamedTuple):
    """A member just after a tick. The Framer puts its ticks and ids right."""

    record: AgentRecord
    events: Sequence[Event] = ()
    failure: Failure | None = None


class TreeAdapter(ABC):
    def __init__(self, id: int, ticked: Callable[[Any], None]) -> None:
        self.id = id
        self.is_alone = True
        self._ticked = ticked

    @property
    @abstractmethod
    def subject(self) -> Any:
        """What has the position."""

    @property
    @abstractmethod
    def ticks(self) -> int:
        """How often it has been ticked, as far as it knows."""

    @abstractmethod
    def role(self) -> Role: ...

    @abstractmethod
    def hook(self) -> None:
        """Start calling `ticked` after each tick. Safe from any thread, and to repeat."""

    @abstractmethod
    def unhook(self) -> None:
        """Leave the tree as it was found. Safe from any thread."""

    @abstractmethod
    def sighting(self) -> TickSample: ...

    @abstractmethod
    def blackboard(self) -> dict[str, Any]:
        """A copy that is plain data."""

    @abstractmethod
    def write(self, key: str, value: Any) -> None: ...

    @property
    def shared(self) -> MutableMapping[str, Any]:
        return {}

    @property
    def params(self) -> MutableMapping[str, Any]:
        return {}

    @property
    def clock(self) -> Clock | None:
        """The game's own time, if it knows that."""
        return None
