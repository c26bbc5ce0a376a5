"""A simulation that is stepped with the edits that were logged for each tick."""

from __future__ import annotations

from typing import Literal

from bt_ai.capture.frame_capture import failure_of
from bt_ai.capture.simulation_target import SimulationTarget
from bt_ai.capture.simulations import RunCapture, scene_of
from bt_ai.errors import Error
from bt_ai.frames.frame import Failure, Frame, SceneInfo
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.session.commands import Edit, Force, Keys
from bt_ai.session.edits import apply_edit, described
from bt_ai.simulation.run import Run

ForcedResults = dict[tuple[int, str], Literal["running", "success", "failure"]]
"""By agent and path."""


def with_force(forced: ForcedResults, edit: Force) -> ForcedResults:
    others = {key: result for key, result in forced.items() if key != (edit.agent, edit.path)}
    return others | {(edit.agent, edit.path): edit.result} if edit.result else others


class Replayer:
    """A simulation that repeats the logged edits. Those of a tick are made before its next step."""

    def __init__(self, run: Run, scenes: dict[ScenarioSpec, SceneInfo]) -> None:
        self.run = run
        self.specs: tuple[ScenarioSpec, ...] = (run.spec,)
        """All that it has run on, in order."""
        self._target = SimulationTarget(run, scenes.get(run.spec))
        self._target.keep_drawings()
        self.capture = self._target.capture
        self.forced: ForcedResults = {}
        self.applied = 0
        """How many of this tick's edits have been made."""
        self.edit_words: list[str] = []
        self.failure: Failure | None = None
        self._scenes = scenes
        scenes[run.spec] = self.capture.scene

    @property
    def tick(self) -> int:
        return self.run.world.tick

    def apply(self, edit: Edit) -> None:
        try:
            words = apply_edit(self._target, edit, can_rewind=True)
        finally:
            if self.run.spec is not self.specs[-1]:
                self.specs += (self.run.spec,)
                watched = self.capture.watched
                scene = self._scenes.get(self.run.spec) or scene_of(self.run, self.capture.scene)
                self.capture = RunCapture(self.run, scene)
                self.capture.watched, self._scenes[self.run.spec] = watched, self.capture.scene
        self.edit_words += [words] if words else []
        if isinstance(edit, Force):
            self.forced = with_force(self.forced, edit)

    def catch_up(self, edits: list[Edit]) -> None:
        for edit in edits[self.applied :]:
            try:
                self.apply(edit)
            except Error as error:  # in a changed future, whom it was about may be gone
                if not isinstance(edit, Keys):
                    words = described(edit, lambda id: f"agent {id}")
                    self.edit_words.append(f"could not {words}: {error}")
        self.applied = len(edits)

    def step(self, edits: list[Edit]) -> list[str]:
        """Makes this tick's remaining edits and steps once. Returns the edits in words."""
        self.catch_up(edits)
        edit_words, self.edit_words, self.applied, self.failure = self.edit_words, [], 0, None
        try:
            self.run.step()
        except Exception as error:  # a pack's system is the user's code as much as a leaf is
            self.failure = failure_of(error)
        return edit_words

    def frame(self, edits: list[str] | None = None) -> Frame:
        return self.capture.frame(edits=edits or (), failure=self.failure)
