"""One tree in a game of the user's own, as a capture follows it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from py_trees.common import Status

from bt_ai.capture.target import Forcible, Values
from bt_ai.events import Event
from bt_ai.frames.frame import ArchetypeInfo, Failure
from bt_ai.runtime.environment import Clock
from bt_ai.runtime.messages import Message
from bt_ai.runtime.trace import packed_steps


class TreeInfo(NamedTuple):
    """The tree that an agent runs. Agents whose keys are equal are of one archetype."""

    key: Hashable
    archetype: ArchetypeInfo
    sources: Mapping[str, str]


class TickNews(NamedTuple):
    """The occasional parts of a tick's record: events, messages, a failure or an error."""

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
    branch: int = -1

    @classmethod
    def of(cls, tree: TreeInfo, steps: Iterable[tuple[int, int]], branch: int) -> TickPath:
        return cls(tree, packed_steps(steps), branch)


class TickSamples:
    """What the trees of a game did in one tick, in flat lists.

    Each tree is added right after its own tick, while its values are still in the processor's
    cache. Going back to hundreds of them afterwards costs several times as much.
    """

    __slots__ = ("counts", "ids", "keys", "noted", "paths", "slots", "ticks", "values", "widths")

    def __init__(self) -> None:
        self.ids: list[int] = []
        self.ticks: list[int] = []
        self.paths: list[TickPath] = []
        self.counts: list[int] = []
        """How many of `slots` and `noted`, which are its trace's `seen`, are each agent's."""
        self.slots: list[int] = []
        self.noted: list[Any] = []
        self.widths: list[int] = []
        """How many of `keys` and `values` are each agent's."""
        self.keys: list[str] = []
        self.values: list[Any] = []

    def add(
        self, id: int, tick: int, path: TickPath, seen: Mapping[int, Any], values: Mapping[str, Any]
    ) -> None:
        self.ids.append(id)
        self.ticks.append(tick)
        self.paths.append(path)
        self.counts.append(len(seen))
        self.slots += seen
        self.noted += seen.values()
        self.widths.append(len(values))
        self.keys += values
        self.values += values.values()

    def parts(self, selections: Iterable[Sequence[int]]) -> Iterator[TickSamples]:
        """For each selection, the samples that were added at those places, in that order."""
        seen, values = ([0, *accumulate(sizes)] for sizes in (self.counts, self.widths))
        for places in selections:
            own = TickSamples()
            for name in ("ids", "ticks", "paths", "counts", "widths"):
                setattr(own, name, list(map(getattr(self, name).__getitem__, places)))
            for place in places:
                first, end = seen[place], seen[place + 1]
                own.slots += self.slots[first:end]
                own.noted += self.noted[first:end]
                first, end = values[place], values[place + 1]
                own.keys += self.keys[first:end]
                own.values += self.values[first:end]
            yield own


Ticked = Callable[["TreeAdapter", object], None]
"""Takes the adapter, and whatever a hook passes as well, so that `partial` makes a hook of it."""


class TreeAdapter(ABC):
    """Hooks one tree, and adds each of its ticks to the samples of a frame."""

    def __init__(self, id: int, subject: object, ticked: Ticked) -> None:
        self.id, self.name = id, ""
        self.subject = subject
        """The game's object, which has the position."""
        self.is_alone = True
        self.engine = "py_trees"
        self.sampled_at = -1
        """The tick in which it was last sampled, by the capture's own count."""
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
    def sample(self, tick: int, samples: TickSamples) -> TickNews | None:
        """Add the tick that has just ended, which the capture counts as `tick`."""

    @abstractmethod
    def add_again(self, samples: TickSamples) -> None:
        """Add the tick that it was last sampled in, with its blackboard as that is now."""

    @abstractmethod
    def last_path(self) -> TickPath:
        """Of its last tick. It has no steps if there has been none, or the tree has changed."""

    @abstractmethod
    def live_blackboard(self) -> Values: ...

    @abstractmethod
    def force(self, what: Forcible, result: Status | None) -> None:
        """Raises UsageError if it cannot."""

    def shared(self) -> Values:
        return Values({}, {})

    def params(self) -> Values:
        return Values({}, {})

    @property
    def clock(self) -> Clock | None:
        """The game's own time, if it knows that."""
        return None
