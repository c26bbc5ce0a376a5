"""What the debugger and the recorder need of a program that runs its own loop."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from py_trees.common import Status

from bt_ai.capture.frame_capture import FrameCapture
from bt_ai.frames.frame import Frame
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.runtime.forcing import GuardField

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

OnTick = Callable[[], None]
"""Called in the game's thread at the end of each tick, when its frame can be taken."""


class Values(NamedTuple):
    """A blackboard, the shared keys or some params, which an edit may change."""

    live: MutableMapping[str, Any]
    declared: Mapping[str, Any]
    """The starting values in the YAML, which tell what type each has."""


GUARD_STEPS: Mapping[str, GuardField] = {"%if": "start_if", "%while": "keep_while"}
"""A node's path and then one of these names its guard. No escaped name can begin so."""


class Forcible(NamedTuple):
    """A node whose result can be forced, or one of its guards, for which success is true."""

    node: NodeSpec
    guard: GuardField | None = None


def forcibles(nodes: Sequence[NodeSpec]) -> dict[str, Forcible]:
    """By path."""
    found = {node.path: Forcible(node) for node in nodes}
    for step, field in GUARD_STEPS.items():
        guarded = (node for node in nodes if getattr(node, field) and not node.disabled)
        found |= {f"{node.path}/{step}": Forcible(node, field) for node in guarded}
    return found


class EditableAgent(NamedTuple):
    """One agent, as an edit sees it."""

    label: str
    blackboard: Values
    nodes: Sequence[NodeSpec]
    force: Callable[[Forcible, Status | None], None]


class Target(ABC):
    """A simulation or a game's trees, to be captured after each tick and edited between ticks."""

    capture: FrameCapture
    run: Run | None = None
    """The simulation, if it is one."""

    @property
    def is_handwritten(self) -> bool:
        """Whether all its trees are plain py_trees trees, with no YAML."""
        return False

    @abstractmethod
    def follow(self, on_tick: OnTick) -> None:
        """Start calling `on_tick`, and take in any new trees. From any thread, and repeatedly."""

    @abstractmethod
    def release(self) -> None:
        """Leave the game as it was found, with no forced results. Safe from any thread."""

    def frame(self, edits: Sequence[str] = ()) -> Frame:
        """Of the last tick, with any changes made since. Only in the game's thread."""
        return self.capture.frame(edits=edits)

    def sample_now(self) -> None:  # noqa: B027
        """Make `frame` give things as they stand, before any tick has been followed."""

    def edited(self) -> None:  # noqa: B027
        """Called after edits, so that the next `frame` shows them."""

    @abstractmethod
    def outline(self) -> Frame | None:
        """Who is there, for a game that is not ticking. Safe from any thread, so it only reads."""

    @abstractmethod
    def reload(self) -> None:
        """Read its files again. Raises Error."""

    @abstractmethod
    def agent(self, id: int) -> EditableAgent:
        """Raises UsageError if there is none."""

    @abstractmethod
    def shared(self) -> list[Values]: ...

    @abstractmethod
    def params(self, archetype: str, name: str) -> list[Values]:
        """Everywhere that a change of this param must be made, the archetype's own first."""

    @abstractmethod
    def entity(self, id: int, kind: str) -> Any:
        """What stands for an entity on a blackboard."""
