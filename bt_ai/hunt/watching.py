"""Plays one run under all of a hunt's checks. Run as a module, it is a hunt's worker process."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bt_ai.errors import Error
from bt_ai.hunt.entered import Entered
from bt_ai.hunt.invariants import InvariantError, InvariantWatcher, NeverRule, read_invariants
from bt_ai.misbehaviour.findings import Incident
from bt_ai.misbehaviour.monitor import Monitor
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.sweep.plan import SweepPlan
from bt_ai.sweep.rows import Result
from bt_ai.sweep.worker import serve

_MOST_FAILED_TICKS = 100


class WatchedRun:
    """A simulation with every check attached. A leaf's error is a finding, and the run goes on."""

    def __init__(self, simulation: Simulation, invariants: Sequence[NeverRule]) -> None:
        self.simulation, self.run = simulation, run_of(simulation)
        self._monitor = Monitor(self.run, once=True)
        self.findings = self._monitor.findings
        InvariantWatcher(self.run, invariants, self.findings)
        self._failed_ticks = 0

    @property
    def can_go_on(self) -> bool:
        return not self.simulation.over and self._failed_ticks < _MOST_FAILED_TICKS

    def step(self) -> None:
        try:
            self.run.step()
        except InvariantError:
            raise
        except Error as error:
            self._failed_ticks += 1
            if error not in self.run.errors:  # the tick was left half done
                self._monitor.note_error(error)
                self._failed_ticks = _MOST_FAILED_TICKS

    def play_to(self, tick: int) -> None:
        while self.simulation.tick < tick and self.can_go_on:
            self.step()


def search(simulation: Simulation, plan: SweepPlan) -> Result:
    """Its details hold the first finding of each group with how many agents had one."""
    run = run_of(simulation)
    watched = WatchedRun(simulation, read_invariants(run.spec, plan.options.values()))
    entered = Entered(run)
    watched.play_to(plan.ticks)
    first: dict[tuple[str, str, str], Incident] = {}
    for finding in watched.findings:
        first.setdefault(finding.group, finding)
    agents = Counter(group for group, _ in {(f.group, f.agent) for f in watched.findings})
    details = {
        "findings": [[_from_here(finding), agents[group]] for group, finding in first.items()],
        "entered": entered.paths(),
    }
    return Result(simulation.tick, simulation.over, details=json.dumps(details))


def _from_here(finding: Incident) -> Incident:
    """With paths from the working folder, which on a cluster is a copy."""
    folder = f"{Path.cwd()}{os.sep}"
    return finding._replace(
        words=finding.words.replace(folder, ""), at=finding.at.removeprefix(folder)
    )


if __name__ == "__main__":
    serve(search)
