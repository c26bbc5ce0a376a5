"""One tree in a game of the user's own, as a capture follows it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from py_trees.common import Status

from bt_ai.capture.target import Values
from bt_ai.events import Event
from bt_ai.frames.frame import ArchetypeInfo, Failure
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.runtime.environment import Clock


class TreeInfo(NamedTuple):
    """The tree that an agent runs. Agents whose keys are equal are of one archetype."""

    key: Hashable
    archetype: ArchetypeInfo
    sources: Mapping[str, str]


class TickNews(NamedTuple):
    """What a tick seldom has."""

    events: Sequence[Event] = ()
    failure: Failure | None = None


class TreeAdapter(ABC):
    """Hooks one tree, and keeps a sample of its last tick in its attributes."""

    def __init__(self, id: int, subject: object, ticked: Callable[[TreeAdapter], None]) -> None:
        self.id, self.name = id, ""
        self.subject = subject
        """The game's object, which has the position."""
        self.is_alone = True
        self._ticked = ticked
        self.sampled_at = -1
        """The tick of the sample, by the capture's own count; -1 if there is none yet."""
        self.sampled_tree: TreeInfo | None = None
        self.steps = b""
        """See `packed_steps`."""
        self.branch = -1
        self.seen: dict[int, Any] = {}
        self.blackboard: dict[str, Any] = {}
        self.place: tuple[float, float, float, float] | None = None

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
    def sample(self) -> TickNews | None:
        """Take the tree, steps, branch, seen values and blackboard of the tick just ended."""

    @abstractmethod
    def sample_blackboard(self) -> None:
        """Take `blackboard` again, as a copy that later changes leave alone."""

    @abstractmethod
    def live_blackboard(self) -> Values: ...

    @abstractmethod
    def force(self, node: NodeSpec, result: Status | None) -> None:
        """Raises UsageError if it cannot."""

    def shared(self) -> Values:
        return Values({}, {})

    def params(self) -> Values:
        return Values({}, {})

    @property
    def clock(self) -> Clock | None:
        """The game's own time, if it knows that."""
        return None


def packed_steps(steps: Iterable[tuple[int, int]]) -> bytes:
    """Each as a C int, node * 4 + outcome, so that many agents' steps are joined at no cost."""
    return array("i", [node * 4 + outcome for node, outcome in steps]).tobytes()
