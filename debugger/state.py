"""What the panes share: the session, what is chosen in it, and the messages. Needs no window."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np

from bt_ai.errors import Error
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.plain import printable
from bt_ai.runtime.trace import INTERRUPTED, Trace
from bt_ai.session.commands import Command, Select
from bt_ai.session.protocol import Dither, Notice, Session

from .widgets.theme import NOT_TICKED


class DebuggerState:
    """The session that the window shows, with the selected agent and the chosen node."""

    def __init__(
        self, session: Session, target: str = "", settings: Mapping[str, Any] | None = None
    ) -> None:
        """`target` and `settings` are what the session was opened with."""
        self.session, self.target, self.settings = session, target, settings or {}
        self.frame, self.status = session.frame, session.status
        self.archetype: ArchetypeInfo | None = None
        """The selected agent's, kept after it has gone so that its tree stays on show."""
        self.record: AgentRecord | None = None
        self.outcomes: dict[int, int] = {}
        self.dithers: Sequence[Dither] = ()
        """Those that the timeline shows."""
        self.event_names: set[str] = set()
        """Those seen so far, to offer as breakpoints."""
        self.folded: set[str] = set()
        """Paths, which outlast a reload."""
        self.reveals = 0
        """Counts the requests that the panes scroll to the chosen node."""
        self.log: deque[tuple[int, Notice]] = deque(maxlen=100)
        self.logged_at = self.stopped_at = 0.0
        self._chosen = ""
        self._is_provisional = False

    @property
    def agent(self) -> int:
        return self.status.selected

    @property
    def nodes(self) -> tuple[NodeSpec, ...]:
        return self.archetype.nodes if self.archetype else ()

    @property
    def trace(self) -> Trace:
        return self.record.trace if self.record else Trace()

    @property
    def label(self) -> str:
        return f"{self.archetype.name} {self.agent}" if self.archetype else ""

    @property
    def is_gone(self) -> bool:
        return self.frame.row(self.agent) < 0

    @property
    def chosen(self) -> NodeSpec | None:
        """The node that the user picked."""
        index = self.archetype.indices.get(self._chosen) if self.archetype else None
        return None if index is None else self.nodes[index]

    @property
    def running(self) -> NodeSpec | None:
        """The first running leaf, or else the first node to give a result."""
        running = self.trace.running
        for index, following in zip(running, (*running[1:], len(self.nodes)), strict=False):
            if following >= self.nodes[index].end:
                return self.nodes[index]
        return self.nodes[self.trace.steps[0][0]] if self.trace.steps else None

    def outcome(self, node: int) -> int:
        return self.outcomes.get(node, NOT_TICKED)

    def choose(self, node: NodeSpec | None) -> None:
        self._chosen = node.path if node else ""
        self.reveals += 1
        while node and node.parent >= 0:
            node = self.nodes[node.parent]
            self.folded.discard(node.path)

    def fold(self, node: NodeSpec) -> None:
        if node.children:
            self.folded ^= {node.path}

    def send(self, command: Command) -> str:
        refusal = self.session.send(command)
        self.refresh()
        return refusal

    def select(self, agent: int) -> None:
        self._is_provisional = False
        self.send(Select(agent))

    def select_next(self, direction: int) -> None:
        agents = self.frame.agents()
        if len(agents):
            place = agents.searchsorted(self.agent, "right" if direction > 0 else "left")
            self.select(int(agents[(place - (direction < 0)) % len(agents)]))

    def keep_someone_selected(self) -> None:
        """Of the same kind, or at first of the commonest that no person would play; and awake."""
        if not (self.is_gone or self._is_provisional):
            return
        columns, archetypes = self.frame.columns, self.frame.scene.archetypes
        kind = (
            self.archetype.kind
            if self.archetype and self.archetype.nodes and not self._is_provisional
            else None
        )
        counts = np.bincount(columns["breed"], minlength=len(archetypes)).tolist()
        ranks = [
            (not archetype.playable, count, -number)
            for number, (archetype, count) in enumerate(zip(archetypes, counts, strict=True))
            if count and archetype.nodes and kind in (None, archetype.kind)
        ]
        if ranks:
            number = -max(ranks)[2]
            rows = np.flatnonzero(columns["breed"] == number)
            row = rows[(columns["present"][rows] & ~columns["asleep"][rows]).argmax()]
            is_provisional = kind is None and archetypes[number].playable
            if self.is_gone or not is_provisional:
                self.select(int(columns["id"][row]))
                self._is_provisional = is_provisional

    def say(self, text: str, level: Literal["info", "warning", "error"] = "info") -> None:
        self.log.append((self.status.tick, Notice(level, printable(text))))
        self.logged_at = time.monotonic()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A refusal becomes a message, and the window goes on."""
        try:
            yield
        except Error as error:
            self.say(str(error), "error")
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            self.say(f"{place}{error.strerror or error}", "error")

    def refresh(self) -> None:
        """Read what the session shows now."""
        session, before = self.session, self.status
        self.frame, self.status = session.frame, session.status
        self.event_names.update(event.name for event in self.frame.events[:50])
        for notice in session.take_notices():
            self.say(notice.text, notice.level)
        same = self.archetype if self.agent == before.selected else None
        self.archetype = self.frame.archetype_of(self.agent) or same
        self.record = None if self.is_gone or not self.nodes else session.record_of(self.agent)
        shown, stop = self.status.steps_shown, self.status.stop
        steps = self.trace.steps[:shown]
        self.outcomes = dict(steps)
        if shown is None:  # being cut off is news, where the result that goes with it is not
            self.outcomes |= dict.fromkeys(self.trace.interrupted, INTERRUPTED)
        if shown and steps and (shown, self.status.tick) != (before.steps_shown, before.tick):
            self.choose(self.nodes[steps[-1][0]])
        if stop and stop != before.stop:
            if 0 <= stop.node < len(self.nodes):
                self.choose(self.nodes[stop.node])
            if stop.traceback:
                self.say(f"{stop.message}\n{stop.traceback}", "error")
            self.stopped_at = time.monotonic()
