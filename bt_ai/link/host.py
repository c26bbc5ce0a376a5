"""What the link asks of whatever is served. One is made for each debugger that attaches."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol

from bt_ai.frames.frame import Frame
from bt_ai.session.commands import Ability, Edit
from bt_ai.simulation.run import Run

Deliver = Callable[[Callable[[], Frame]], None]
"""Called in the game's thread at the end of each tick, with what makes that tick's frame."""

NO_HOST_CAN: Mapping[Ability, str] = {
    "rewind": "The game is another program, which cannot be taken back to a past tick.",
    "restart": "The game is another program. Restart it there.",
    "save params": "The files belong to another program. Edit them in your editor.",
    "time nodes": "Nodes are not timed in another program.",
}


class Host(Protocol):
    watched: set[int]
    """The agents whose record must be sent even in a crowd."""

    @property
    def cannot(self) -> Mapping[Ability, str]: ...

    @property
    def run(self) -> Run | None: ...

    def follow(self) -> None:
        """Start delivering frames, and take in any new trees. Called often, from any thread."""

    def release(self) -> None:
        """Leave the game as it was found. Called from any thread."""

    def outline(self) -> Frame | None:
        """Who is there, for a game that is not ticking. From any thread, so it only reads."""

    def retake(self, frame: Frame) -> Frame:
        """The last frame again, with the edits that have been made since."""

    def edit(self, edit: Edit) -> str:
        """Between ticks. Returns what it did, in words. Raises Error."""

    def reload(self) -> None:
        """Between ticks. Raises Error."""
