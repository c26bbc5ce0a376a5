"""The stacks of undo and redo, for edits of files and of the running game alike."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from bt_ai.authoring.editing.project import FileChanges
from bt_ai.session import commands
from bt_ai.session.commands import Command

_WORDS: dict[type[Command], str] = {
    commands.SetValue: "set a value",
    commands.SetParam: "set a param",
    commands.Move: "moved an entity",
    commands.Spawn: "spawned an entity",
    commands.Remove: "removed an entity",
    commands.Force: "forced a result",
    commands.RunOn: "ran on from the past",
    commands.Reload: "reloaded",
    commands.Restart: "restarted",
    commands.CancelEdit: "cancelled an edit",
}
_MOST_STEPS, _MOST_RUNS = 500, 40
_ONE_GESTURE_SECONDS = 1.0


def undoable(command: Command) -> str:
    """A command in words if it changes the run or may discard its future, or else nothing."""
    return _WORDS.get(type(command), "")


@dataclass(frozen=True)
class UndoStep:
    """What it takes to go back to before one edit."""

    words: str
    archetype: str
    chosen: str
    """The path of the node that was chosen."""
    files: FileChanges = field(default_factory=dict)
    run: object = None
    """The session's save point, if the edit changed the run or discarded its future."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The texts that had been loaded."""


class UndoStack:
    """The edits that can be undone, and those that can be redone."""

    def __init__(self) -> None:
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self._gesture: tuple[Hashable, float] = (None, 0.0)

    def push(self, step: UndoStep, subject: Hashable = None) -> None:
        """Quick edits of one `subject`, as a slider makes, are one step."""
        (last, when), now = self._gesture, time.monotonic()
        if subject is None or subject != last or now > when + _ONE_GESTURE_SECONDS or self.undone:
            self.done = [*self.done[1 - _MOST_STEPS :], step]
        if len(self.done) > _MOST_RUNS:  # a save point keeps a whole history in memory
            with_runs = [place for place, each in enumerate(self.done) if each.run is not None]
            for place in reversed(with_runs[:-_MOST_RUNS]):
                old = self.done.pop(place)
                if old.files:
                    self.done.insert(place, dataclasses.replace(old, run=None))
        self._gesture, self.undone = (subject, now), []
