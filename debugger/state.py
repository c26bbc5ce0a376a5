"""What the panes share: the session, what is chosen in it, and the messages. Needs no window."""

from __future__ import annotations

import dataclasses
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from bt_ai.authoring.editing.agent_files import AgentFiles
from bt_ai.authoring.editing.outline import outline
from bt_ai.authoring.editing.project import Project
from bt_ai.errors import Error
from bt_ai.files import os_error_text
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo
from bt_ai.language.agent.spec import NodeSpec, branch_indices, find_nodes
from bt_ai.plain import printable
from bt_ai.runtime.trace import INTERRUPTED, Trace
from bt_ai.session.commands import Breakpoint, Command, Edit, Select
from bt_ai.session.edits import subject
from bt_ai.session.protocol import NOT_TICKED, Dither, Notice, Session, Severity

from .undo import UndoStack, UndoStep, undoable


class DebuggerState:
    """The session that the window shows, with the selected agent and the chosen node."""

    def __init__(self, session: Session, target: str = "", project: Project | None = None) -> None:
        """`target` is what was opened, and is empty for an attached program."""
        self.session, self.target, self.project = session, target, project
        self.undo = UndoStack()
        self.disabled_breakpoints: list[Breakpoint] = []
        self._wanted = ""
        """An archetype that stays on show while none of it is in play."""
        self._draft: tuple[object, ArchetypeInfo | None] = (None, None)
        self.shows_draft = False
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
        if name := self.frame.names.get(self.agent):
            return name
        return f"{self.archetype.names[1]} {self.agent or ''}".strip() if self.archetype else ""

    @property
    def is_gone(self) -> bool:
        return self.frame.row(self.agent) < 0

    @property
    def has_picked_a_player(self) -> bool:
        """Whether the user has selected an agent that the keyboard can take over."""
        is_picked = not (self.is_gone or self._is_provisional)
        return is_picked and self.archetype is not None and self.archetype.playable

    @property
    def chosen(self) -> NodeSpec | None:
        """The node that the user picked."""
        index = self.archetype.indices.get(self._chosen) if self.archetype else None
        return None if index is None else self.nodes[index]

    @property
    def running(self) -> NodeSpec | None:
        """The branch's first running leaf, or else the first node to give a result."""
        running, branch = self.trace.running, self.branch
        if branch and branch.index in running:  # and not a node that runs beside the branches
            running = running[running.index(branch.index) :]
        for index, following in zip(running, (*running[1:], len(self.nodes)), strict=False):
            if following >= self.nodes[index].end:
                return self.nodes[index]
        return self.nodes[self.trace.steps[0][0]] if self.trace.steps else None

    @property
    def branch(self) -> NodeSpec | None:
        """The branch that the selected agent is in."""
        place = self.trace.branch(self.nodes) if self.record else -1
        return self.nodes[branch_indices(self.nodes)[place]] if place >= 0 else None

    def outcome(self, node: int) -> int:
        return self.outcomes.get(node, NOT_TICKED)

    def choose(self, node: NodeSpec | None) -> None:
        self._chosen = node.path if node else ""
        self.reveals += 1
        while node and node.parent >= 0:
            node = self.nodes[node.parent]
            self.folded.discard(node.path)

    def choose_path(self, path: str) -> None:
        """Chooses the node with this path, or its nearest ancestor that still exists."""
        indices = self.archetype.indices if self.archetype else {}
        while path and path not in indices:
            path = path.rpartition("/")[0]
        self.choose(self.nodes[indices[path]] if path else None)

    def fold(self, node: NodeSpec) -> None:
        if node.end > node.index + 1:
            self.folded ^= {node.path}

    def send(self, command: Command) -> str:
        """Sends a command, and returns why it was refused, if it was. An edit can be undone."""
        words = "" if self.session.cannot("rewind") else undoable(command)
        step = self.undo_step(words, True) if words else None
        refusal = self.session.send(command)
        if step and not refusal:
            self.undo.push(step, subject(command) if isinstance(command, Edit) else None)
        self.refresh()
        return refusal

    def undo_step(self, words: str, with_run: bool) -> UndoStep:
        """A step of undo that leads back to how things stand now."""
        name = self.archetype.name if self.archetype else ""
        run = self.session.save_point() if with_run else None
        sources = self.project.spec.sources if self.project else {}
        return UndoStep(words, name, self._chosen, {}, run, sources)

    def select(self, agent: int) -> None:
        self._is_provisional, self._wanted = False, ""
        self.send(Select(agent))

    def show_archetype(self, name: str) -> None:
        """Selects an agent of this archetype. If none is in play, shows its tree."""
        frame = self.frame
        numbers = [n for n, each in enumerate(frame.scene.archetypes) if each.name == name]
        ids = frame.columns["id"][np.isin(frame.columns["breed"], numbers)]
        if len(ids):
            self.select(int(ids[0]))
        elif numbers and self._wanted != name:
            self._wanted = name
            self.send(Select(0))

    def show_file(self, file: str, node: str | None) -> None:
        """Shows an agent that has nodes from this file, and the node named. Raises Error."""
        assert self.project
        path, found = Path(file).resolve(), self.project.spec.archetypes.values()
        agents = {each.name: each.agent for each in found if each.agent}

        def rank(name: str) -> tuple[bool, ...]:
            agent = agents[name]
            has_node = any(node in (each.name, each.key, each.path) for each in agent.nodes)
            takes_in = any(Path(f).resolve() == path for f in {n.at.file for n in agent.nodes})
            return Path(agent.at.file).resolve() == path, takes_in, has_node

        if agents and any(rank(best := max(agents, key=rank))):
            self.show_archetype(best)
        self.keep_someone_selected()
        if node is not None and self.project.has_loaded:
            self.choose(find_nodes(self.nodes, node)[0])

    def select_next(self, direction: int) -> None:
        agents = self.frame.agents()
        if len(agents):
            place = agents.searchsorted(self.agent, "right" if direction > 0 else "left")
            self.select(int(agents[(place - (direction < 0)) % len(agents)]))

    def keep_someone_selected(self) -> None:
        """Selects another agent if the selected one has gone.

        It prefers an awake one of the same kind. At first it takes the commonest kind that is not a
        player's, and a player only until such an agent appears.
        """
        if self._wanted:
            self.show_archetype(self._wanted)
        if self._wanted or not (self.is_gone or self._is_provisional):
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

    def say(self, text: str, level: Severity = "info") -> None:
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
            self.say(os_error_text(error), "error")

    def refresh(self) -> None:
        """Read what the session shows now."""
        session, before = self.session, self.status
        self.frame, self.status = session.frame, session.status
        self.event_names.update(event.name for event in self.frame.events[:50])
        for notice in session.take_notices():
            self.say(notice.text, notice.level)
        kept = self.archetype if self.agent == before.selected else None
        name = self._wanted or (kept.name if kept else "")
        same = next((each for each in self.frame.scene.archetypes if each.name == name), kept)
        loaded = self.frame.archetype_of(self.agent) or same
        draft = self._drafted(loaded)
        self.archetype, self.shows_draft = draft or loaded, draft is not None
        has_record = self.nodes and not (self.is_gone or draft)
        self.record = session.record_of(self.agent) if has_record else None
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

    def _drafted(self, loaded: ArchetypeInfo | None) -> ArchetypeInfo | None:
        """The archetype with the tree of its drafts, if it has any and they are YAML."""
        project = self.project
        if not (project and project.drafts and loaded and loaded.name in project.spec.archetypes):
            return None
        if self._draft[0] != (key := (loaded, project.revision)):
            agent, drafted = project.spec.archetypes[loaded.name].agent, None
            with suppress(Error):  # the draft's own fault is on show, and says why
                files = AgentFiles(agent.at.file, project.document) if agent else None
                if files and any(each.file in project.drafts for each in files.documents):
                    drafted = dataclasses.replace(loaded, nodes=outline(files) or loaded.nodes)
            self._draft = (key, drafted)
        return self._draft[1]
