"""The one interface between a debugger's window and whatever it shows.

A window calls `update` once for each picture that it draws, reads what it needs, and calls `send`
when the user acts. All of it is for one thread. `bt_ai.session.opening.open_session` makes one;
to switch scenario, close it and open another.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from bt_ai.batches import Array
from bt_ai.events import Event
from bt_ai.frames.frame import AgentRecord, Drawing, Frame, SentMessage
from bt_ai.language.diagnostics import Diagnostic
from bt_ai.render.candidates import Candidate
from bt_ai.session.commands import Ability, Breakpoint, Command, Watch

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

NOT_TICKED, UNKNOWN = 4, 5
"""In a lane, beside RUNNING, SUCCESS, FAILURE and INTERRUPTED of bt_ai.runtime.trace."""
ASLEEP = -2
"""In a Timeline's `branches`."""
Severity = Literal["info", "warning", "error"]


class Stop(NamedTuple):
    """The reason why a session paused by itself, such as a breakpoint.

    The session selects `agent`, if there is one.
    """

    reason: Literal["breakpoint", "error", "over", "end"]
    message: str
    agent: int = 0
    node: int = -1
    traceback: str = ""


class Notice(NamedTuple):
    """A message for the user."""

    level: Severity
    text: str


@dataclass(frozen=True)
class SessionStatus:
    """Where a session is in time, and what it is doing."""

    tick: int
    """The one shown."""
    first: int
    last: int
    """The ends of the history."""
    playing: bool = False
    speed: float = 1.0
    selected: int = 0
    steps_shown: int | None = None
    """While stepping node by node: show only this many of the selected agent's `trace.steps`."""
    stop: Stop | None = None
    busy: str = ""
    """What `update` is still working on, such as "re-simulating tick 140 of 212"."""
    load_error: str = ""
    """Why the files as last saved are not in use. Empty once they load."""
    recording: str = ""
    """The file being written."""
    memory: int = 0
    """Bytes of history."""
    load_faults: tuple[Diagnostic, ...] = ()
    """Those of which `load_error` is the text."""


class Dither(NamedTuple):
    """A stretch of ticks in which an agent kept switching between two branches."""

    first: int
    last: int
    branches: tuple[str, str]
    switches: int

    def __str__(self) -> str:
        return (
            f"dithers between {self.branches[0]} and {self.branches[1]}: {self.switches} switches "
            f"in ticks {self.first} to {self.last}. Give 'if' a tighter limit than 'while', or "
            "use 'commit'."
        )


class Timeline(NamedTuple):
    """One agent's node results, branches and events over some ticks, for the timeline pane."""

    first: int
    lanes: Array
    """uint8 [node, tick - first], for the nodes of its archetype in the frame shown."""
    branches: Array
    """[tick - first]: a place in that archetype's `branches`; or -1, or ASLEEP."""
    events: Sequence[Event]
    """Its own, and those about nobody. With agent 0, everybody's."""
    marks: Sequence[tuple[int, str]]
    """Edits, reloads and errors, with their ticks."""
    dithers: Sequence[Dither]
    is_complete: bool = True
    """False while parts are still UNKNOWN only because they have not been read. Ask again."""
    messages: Sequence[SentMessage] = ()
    """From it and to it. With agent 0, some of everybody's."""


class Ring(NamedTuple):
    """A circle to draw round an agent, at a distance that one of its guards tests."""

    label: str
    radius: float
    node: int
    holds: bool | None
    """Whether the comparison held in this tick; None if it was not tested."""


class Aim(NamedTuple):
    """A mark to draw where one of this tick's orders points."""

    label: str
    position: tuple[float, float]
    entity: int = 0


class Arrow(NamedTuple):
    """An arrow to draw for a message that was sent a moment ago."""

    name: str
    start: tuple[float, float]
    end: tuple[float, float]
    is_own: bool
    """Whether it is from or to the agent in focus."""


class Caption(NamedTuple):
    """Words to be written at a place in the world."""

    position: tuple[float, float]
    text: str
    colour: str


class Focus(NamedTuple):
    """What to draw round one agent. `bt_ai.session.focus.strokes` makes line segments of it."""

    position: tuple[float, float]
    aims: Sequence[Aim]
    vectors: Mapping[str, tuple[float, float]]
    """`velocity`, and `steering`: the velocity that its orders asked for. Units a second."""
    rings: Sequence[Ring]
    trail: Array
    """Shape (n, 2, 2): segments, oldest first, with none across a wrapped edge."""
    candidates: Sequence[Candidate] = ()
    """What its queries looked at."""
    arrows: Sequence[Arrow] = ()
    drawings: Sequence[Drawing] = ()


class NodeProfile(NamedTuple):
    """One node's counts of calls and results, and its time.

    They are over all agents of an archetype whose record is kept, in the history that is held.
    """

    calls: int
    running: int
    successes: int
    failures: int
    interruptions: int
    seconds: float | None
    """Its own time since TimeNodes was sent, or None."""


class Session(Protocol):
    """What a window may read of a debugging session, and how it sends commands."""

    @property
    def frame(self) -> Frame:
        """The one shown; `frame.scene` goes with it. A new object whenever it changes."""

    @property
    def status(self) -> SessionStatus: ...

    @property
    def revision(self) -> int:
        """Changes whenever anything here may have, so that an idle window need not ask again."""

    @property
    def breakpoints(self) -> Sequence[Breakpoint]: ...

    @property
    def watches(self) -> Sequence[Watch]: ...

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        """The results forced at the tick shown, by agent and path."""

    @property
    def pending_edits(self) -> Sequence[tuple[int, str]]:
        """Those that a former future has left ahead of the present: each one's tick and words."""

    def save_point(self) -> object:
        """The present state, for `Restore`. Cheap, but it keeps the history alive. Raises Error."""

    def cannot(self, ability: Ability) -> str:
        """Why it lacks this ability, for a greyed-out control; or "" if it has it."""

    def send(self, command: Command) -> str:
        """Returns why it was refused, which is also a notice; or "". Long work waits for update."""

    def update(self, budget: float = 0.008) -> None:
        """Work for about this many seconds at most, though a tick is never cut short."""

    def run_until_idle(self) -> None:
        """Update until all that was sent is done. For tests and scripts; it does not play on."""

    def take_notices(self) -> list[Notice]:
        """Those since the last call."""

    def record_of(self, agent: int) -> AgentRecord | None:
        """An agent's record at the tick shown. If it is None, `why` tells the reason."""

    def why(self, agent: int, node: int | None = None) -> str:
        """A sentence for a node by its index, or a line for each branch. Never raises."""

    def timeline(self, agent: int, first: int, last: int) -> Timeline: ...

    def series(self, watch: Watch, first: int, last: int) -> Array:
        """A float for each tick, NaN where it is unknown or no number. `update` fills the past."""

    def value(self, watch: Watch) -> str:
        """A watch's value at the tick shown, as text. It need not be watched."""

    def focus(self, agent: int) -> Focus | None: ...

    def ghosts(self) -> Mapping[int, Array]:
        """By id, the paths that the future took before the past was last changed, as segments."""

    def profile(self, archetype: str) -> Sequence[NodeProfile]:
        """The counts and times of an archetype's nodes, by index."""

    def source(self, file: str) -> str:
        """A file's text as it is on disk now, or else as it was recorded. Raises Error."""

    def run_shown(self) -> Run:
        """The simulation at the tick shown, only to be read. It may take a while. Raises Error."""

    def read_value(self, text: str) -> Any:
        """What a user typed, as YAML would read it; `tank 12` is an entity. Raises Error."""

    def close(self) -> None: ...
