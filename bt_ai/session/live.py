"""A session on a simulation that runs here, so that its past can be changed and made again."""

from __future__ import annotations

from bt_ai.session.files import Files
from bt_ai.session.live_source import LiveSource
from bt_ai.session.session import DebugSession
from bt_ai.session.source import MEMORY_BUDGET
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import Simulation, read_again, run_of


class LiveSession(DebugSession):
    """A debugging session on a simulation that runs in this process.

    It takes the simulation over.
    """

    def __init__(
        self, simulation: Simulation, *, watch_files: bool = True, memory: int = MEMORY_BUDGET
    ) -> None:
        run = run_of(simulation)
        files = Files(lambda: read_again(simulation), run.spec, watch_files)
        self._live = LiveSource(run, files, memory)
        super().__init__(self._live)

    @property
    def run(self) -> Run:
        """The simulation at the newest tick. Changing the past replaces it with another."""
        return self._live.run
