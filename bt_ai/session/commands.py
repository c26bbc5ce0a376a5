"""All that can be asked of a session, as plain data. Agents are named by id, and nodes by path."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

Ability = Literal[
    "run", "rewind", "edit", "move", "spawn", "play", "force", "reload", "save params", "restart",
    "time nodes",
]  # fmt: skip
"""What some sources of frames cannot do. `run` is making new ticks, `rewind` is running on from
the past, and `edit` covers blackboards and params. Looking back, and all else, always works.
No command needs `save params`, but release 0.1's debugger expects a game to refuse it.
"""


@dataclass(frozen=True)
class Command:
    """Something that a user asks of a session."""

    needs: ClassVar[Ability | None] = None


@dataclass(frozen=True)
class Transport(Command):
    """A command that plays, pauses, steps or seeks."""


@dataclass(frozen=True)
class Play(Transport):
    """Start playing. In the past it replays what happened, and then goes on with new ticks."""


@dataclass(frozen=True)
class Pause(Transport):
    """Stop playing, and drop any step or seek that is under way."""


@dataclass(frozen=True)
class Speed(Command):
    """Set how fast it plays."""

    times: float
    """1 is the scenario's own rate. Infinity is as fast as it will go."""


@dataclass(frozen=True)
class Step(Transport):
    """Pause this many ticks on, or back if negative. A breakpoint on the way stops it."""

    ticks: int = 1


@dataclass(frozen=True)
class StepNode(Transport):
    """Go through the selected agent's tick one node's result at a time."""

    direction: int = 1


@dataclass(frozen=True)
class StepBranch(Transport):
    """Go to the next (1) or previous (-1) change of the selected agent's branch."""

    direction: int = 1


@dataclass(frozen=True)
class Seek(Transport):
    """Pause at a tick of the history; one outside it means the nearest end."""

    tick: int


@dataclass(frozen=True)
class Select(Command):
    """Choose the agent that steps by node and by branch follow."""

    agent: int
    """Any entity, or 0 for nobody. In a crowd, record is kept from now on for this one."""


@dataclass(frozen=True)
class Breakpoint:
    """A reason to pause: a node's entry or result, an event, or an expression."""

    on: Literal["entry", "success", "failure", "interruption", "event", "expression"]
    what: str
    """A node's path, an event's name, or an expression, which stops when it becomes true."""
    agent: int = 0
    """0 is any agent."""
    kind: str = ""
    """With any agent: only those of this kind or variant."""

    def __str__(self) -> str:
        is_node = self.on not in ("event", "expression")
        what = f"{self.on} of {self.what.rpartition('/')[2]}" if is_node else self.what
        who = f"agent {self.agent}" if self.agent else f"any {self.kind or 'agent'}"
        return f"{'event ' if self.on == 'event' else ''}{what}, for {who}"


@dataclass(frozen=True)
class SetBreakpoint(Command):
    """Add or remove a breakpoint."""

    breakpoint: Breakpoint
    enabled: bool = True
    """False removes it."""


@dataclass(frozen=True)
class Watch:
    """An expression, as one agent would work it out."""

    expression: str
    agent: int


@dataclass(frozen=True)
class SetWatch(Command):
    """Start or stop keeping an expression's value at each tick."""

    watch: Watch
    enabled: bool = True
    """False removes it."""


@dataclass(frozen=True)
class SaveRecording(Command):
    """Write the history that is held to a file."""

    path: str


@dataclass(frozen=True)
class Record(Command):
    """Write the history so far, and each tick from now on. An empty path stops it."""

    path: str


@dataclass(frozen=True)
class RunOn(Command):
    """Make the tick shown the present, and simulate anew from it. Any edit does this too."""

    needs = "rewind"


@dataclass(frozen=True)
class Restore(Command):
    """Undo or redo: put the run, its history and the tick shown back as they were. Not files."""

    needs = "rewind"
    point: object
    """From `Session.save_point`."""


@dataclass(frozen=True)
class CancelEdit(Command):
    """Drop an edit that is logged for a later tick, left from before the run was rewound."""

    needs = "rewind"
    place: int
    """In `Session.pending_edits`."""


@dataclass(frozen=True)
class Edit(Command):
    """A change made between the tick shown and the next. It is part of the record."""


@dataclass(frozen=True)
class SetValue(Edit):
    """Write a blackboard key; with agent 0, a shared one. `read_value` reads typed text."""

    needs = "edit"
    agent: int
    key: str
    value: Any


@dataclass(frozen=True)
class SetParam(Edit):
    """Change a param of an archetype.

    As an edit of its file would, it also changes the variants that inherit the value.
    """

    needs = "edit"
    archetype: str
    name: str
    value: Any


@dataclass(frozen=True)
class Move(Edit):
    """Put an entity somewhere else."""

    needs = "move"
    agent: int
    position: tuple[float, float]
    heading: float | None = None


@dataclass(frozen=True)
class Spawn(Edit):
    """Add one entity of an archetype."""

    needs = "spawn"
    archetype: str
    position: tuple[float, float]
    heading: float | None = None


@dataclass(frozen=True)
class Remove(Edit):
    """Take an entity out of the world."""

    needs = "spawn"
    agent: int


@dataclass(frozen=True)
class Pilot(Edit):
    """Give the keyboard control of an agent whose archetype is `playable`, or hand it back.

    See the `piloted` column.
    """

    needs = "play"
    agent: int
    enabled: bool = True


@dataclass(frozen=True)
class Keys(Edit):
    """Set the keys held for a piloted agent, as the bits in bt_ai.declarations.columns.

    Ignored in the past.
    """

    needs = "play"
    agent: int
    bits: int


@dataclass(frozen=True)
class Force(Edit):
    """Give a node's result from now on, or with None let it run again.

    With `/%if` or `/%while` after the path, it is that guard's: success is true, failure false.
    """

    needs = "force"
    agent: int
    path: str
    result: Literal["running", "success", "failure"] | None


@dataclass(frozen=True)
class Reload(Command):
    """Read the files again and swap the trees at the tick shown. Saving a file does this too."""

    needs = "reload"


@dataclass(frozen=True)
class Restart(Command):
    """Start again from the files as they are now, with another seed if one is given."""

    needs = "restart"
    seed: int | None = None


@dataclass(frozen=True)
class TimeNodes(Command):
    """Measure each node's time for the profile, which slows ticks a little."""

    needs = "time nodes"
    enabled: bool = True
