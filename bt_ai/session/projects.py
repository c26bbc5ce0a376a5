"""Opens a session together with the editor's view of its files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bt_ai.authoring.editing.edited_scene import EditedScene, scene_for
from bt_ai.authoring.editing.new_files import is_blank, start_file
from bt_ai.authoring.editing.project import Project
from bt_ai.language import catalogue
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.recording.store import is_recording
from bt_ai.session.commands import Reload
from bt_ai.session.live import LiveSession
from bt_ai.session.opening import open_session
from bt_ai.session.protocol import Session
from bt_ai.simulation.simulation import Simulation


class Opened(NamedTuple):
    """A newly opened session for a window to show, with the project of its files, if any."""

    session: Session
    target: str = ""
    """The scenario or the recording. Empty for an attached program."""
    project: Project | None = None
    """None if it has no files that can be edited."""
    file: str = ""
    """The file that the user asked to edit."""


@dataclass(frozen=True)
class Opener:
    """Opens scenarios and recordings for a window, with the options of its command line."""

    seed: int = 0
    engine: str = "py_trees"
    options: LoadOptions = field(default_factory=LoadOptions)

    def open(self, name: str, settings: Mapping[str, object] | None = None) -> Opened:
        """A scenario or a recording. Raises Error."""
        if is_recording(name):
            return Opened(open_session(name), name)
        return self._live(EditedScene(name, self.options, settings), "")

    def edit(self, name: str, settings: Mapping[str, object] | None = None) -> Opened:
        """An agent, a scenario or a file of subtrees, which is started if it does not exist."""
        file = catalogue.locate_scenario(name)
        if not file.exists() or is_blank(file):
            start_file(file)
        return self._live(scene_for(file, self.options, settings or {}), str(file))

    def _live(self, scene: EditedScene, file: str) -> Opened:
        project = Project(scene, may_be_faulty=bool(file))
        ready = [project.spec]
        simulation = Simulation(
            lambda: ready.pop() if ready else project.load(), self.seed, self.engine
        )
        session = LiveSession(simulation)
        if not project.has_loaded:  # a reload reports the faults, and watches their files
            session.send(Reload())
            session.run_until_idle()
        return Opened(session, scene.name, project, file)
