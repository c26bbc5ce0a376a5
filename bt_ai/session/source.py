"""Where a session's frames come from: a recording, a live simulation or another process."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from bt_ai.batches import Array
from bt_ai.errors import UsageError
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame
from bt_ai.language.diagnostics import LoadError
from bt_ai.recording.history import History
from bt_ai.session.commands import Ability, Command
from bt_ai.session.jobs import Job, Jobs, Working
from bt_ai.session.protocol import Severity, Stop

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

MEMORY_BUDGET = 256_000_000
"""Bytes of history. Beyond it the oldest ticks are forgotten."""


class View(Protocol):
    """The interface of the playhead, as a source of frames uses it."""

    frame: Frame
    selected: int
    stop: Stop | None
    is_playing: bool
    jobs: Jobs

    def notify(self, level: Severity, text: str) -> None: ...

    def changed(self) -> None:
        """Something that a window may be showing has changed."""

    def show(self, frame: Frame) -> None: ...

    def pause(self) -> None: ...

    def require_selected(self) -> int:
        """The selected agent. Raises UsageError if none with a tree is."""

    def halt(self, stop: Stop) -> None:
        """Pause, for a reason to be shown."""

    def added(self, frame: Frame) -> None:
        """A new tick is in the history."""

    def forgot_after(self, tick: int) -> None:
        """The later ticks have been cut from the history, or replaced."""


class FrameSource:
    """The base of a session's sources of frames, which holds their history.

    As it stands it has no code to run; subclasses add what they can do.
    """

    view: View
    can_resimulate = False
    """Whether `run_at` can make past ticks again."""

    def __init__(self, history: History, cannot: Mapping[Ability, str]) -> None:
        self.history, self.cannot = history, dict(cannot)

    def open(self, view: View) -> None:
        self.view = view

    def close(self) -> None:
        """Let go of files, threads and sockets."""

    # Moving through time

    @property
    def first(self) -> int:
        """The earliest tick that can be shown."""
        return self.history.first

    @property
    def memory(self) -> int:
        return self.history.size

    def frame_at(self, tick: int) -> Working[Frame]:
        """The latest frame at or before that tick."""
        yield from ()
        return self.history.frame(tick)

    def tick_after(self, tick: int) -> int | None:
        frame = self.history.after(tick)
        return frame.tick if frame else None

    def advance(self) -> bool:
        """Make a tick beyond the newest and show it. False if it is not shown by the return."""
        self.view.halt(Stop("end", "This is the end of the recording."))
        return False

    @property
    def runs_by_itself(self) -> bool:
        """Whether new ticks are arriving and being shown, with no help from the playhead."""
        return False

    def takes_over(self, move: Command) -> bool:
        """Offered each command that plays, pauses, steps or seeks. True if it does that itself."""
        return False

    def poll(self) -> None:
        """Look after the outside world, once in each update."""

    def wait(self) -> bool:
        """Wait for news of something that was asked of it. False if nothing is outstanding."""
        return False

    # Changing what runs

    def change(self, command: Command) -> Job | None:
        """Carries out a command that `needs` an ability. Returns the work that is left."""
        raise UsageError(f"{type(command).__name__} is not possible here")

    def tell(self, command: Command) -> None:
        """Told of each Select and SetBreakpoint that the session has carried out."""

    def save_point(self) -> object:
        raise UsageError(self.cannot.get("rewind") or "there is no simulation here")

    @property
    def load_error(self) -> LoadError | None:
        """Why the files as last saved are not in use."""
        return None

    @property
    def forced(self) -> Mapping[tuple[int, str], str]:
        return {}

    @property
    def pending_edits(self) -> Sequence[tuple[int, str]]:
        return ()

    @property
    def ghosts(self) -> Mapping[int, Array]:
        return {}

    # What frames do not hold

    @property
    def run(self) -> Run | None:
        """The simulation at the newest tick."""
        return None

    def run_at(self, tick: int) -> Working[Run | None]:
        """The simulation just after that tick, only to be read."""
        yield from ()
        return None

    def sample_at(self, tick: int) -> Working[tuple[Frame, Run | None]]:
        """Enough to work out an expression at that tick."""
        yield from ()
        return self.history.frame(tick), None

    def record_of(self, agent: int) -> AgentRecord | None:
        """An agent's record at the tick shown, if it is at hand."""
        return self.view.frame.records.get(agent)

    def lacks_record(self, agent: int) -> bool:
        """Whether `find_record` could work out one that is not at hand."""
        return False

    def find_record(self, agent: int) -> Job:
        yield from ()

    def node_seconds(self, archetype: ArchetypeInfo) -> Mapping[int, float]:
        return {}

    def text_of(self, file: str) -> str:
        sources = self.view.frame.scene.sources
        if file not in sources:
            raise UsageError(f"the text of {file} was not kept")
        return sources[file]

    def is_reading(self, path: Path) -> bool:
        return False
