"""One tree in a game of the user's own, as a capture follows it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from py_trees.common import Status

from bt_ai.capture.target import Forcible, Values
from bt_ai.events import Event
from bt_ai.frames.frame import ArchetypeInfo, Failure
from bt_ai.runtime.environment import Clock
from bt_ai.runtime.messages import Message


class TreeInfo(NamedTuple):
    """The tree that an agent runs. Agents whose keys are equal are of one archetype."""

    key: Hashable
    archetype: ArchetypeInfo
    sources: Mapping[str, str]


class TickNews(NamedTuple):
    """What a tick seldom has."""

    events: Sequence[Event] = ()
    failure: Failure | None = None
    messages: Sequence[Message] = ()
    """Those that arrived."""
    error: Exception | None = None
    """What kept the sample from being taken. It is raised when the frame is asked for."""


class TickPath(NamedTuple):
    """The way that a tick went through a tree. Ticks that go the same way share one."""

    tree: TreeInfo
    steps: bytes = b""
    """Each as a C int, node * 4 + outcome, so that many agents' steps are joined at no cost."""
    branch: int = -1

    @classmethod
    def of(cls, tree: TreeInfo, steps: Iterable[tuple[int, int]], branch: int) -> TickPath:
        return cls(tree, array("i", [node * 4 + end for node, end in steps]).tobytes(), branch)


Sample = tuple[int, TickPath, dict[int, Any], dict[str, Any]]
"""A tick's number and path, what it saw, and a shallow copy of the blackboard after it. It is a
bare tuple since one is made for every tick of every agent."""
Ticked = Callable[["TreeAdapter", object], None]
"""Takes the adapter, and whatever a hook passes as well, so that `partial` makes a hook of it."""


class TreeAdapter(ABC):
    """Hooks one tree, and keeps a sample of its last tick."""

    def __init__(self, id: int, subject: object, ticked: Ticked) -> None:
        self.id, self.name = id, ""
        self.subject = subject
        """The game's object, which has the position."""
        self.is_alone = True
        self.latest: Sample | None = None
        self._hook = partial(ticked, self)

    @property
    @abstractmethod
    def ticks(self) -> int:
        """How often it has been ticked, as far as it knows."""

    @abstractmethod
    def tree(self) -> TreeInfo:
        """The same object until the tree changes."""

    @abstractmethod
    def hook(self) -> None:
        """Start calling `ticked` after each tick. Safe from any thread, and to repeat."""

    @abstractmethod
    def unhook(self) -> None:
        """Leave the tree as it was found. Safe from any thread."""

    @abstractmethod
    def sample(self, tick: int) -> TickNews | None:
        """Set `latest` from the tick that has just ended, which the capture counts as `tick`."""

    @abstractmethod
    def live_blackboard(self) -> Values: ...

    @abstractmethod
    def force(self, what: Forcible, result: Status | None) -> None:
        """Raises UsageError if it cannot."""

    def values(self) -> dict[str, Any]:
        """The blackboard, as a sample holds it."""
        return dict(self.live_blackboard().live)

    def shared(self) -> Values:
        return Values({}, {})

    def params(self) -> Values:
        return Values({}, {})

    @property
    def clock(self) -> Clock | None:
        """The game's own time, if it knows that."""
        return None
