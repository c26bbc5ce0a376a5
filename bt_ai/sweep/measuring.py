"""Plays one run of a sweep and measures it. Run as a module, it is a sweep's worker process."""

from __future__ import annotations

import dataclasses
import math
from numbers import Real

from bt_ai.errors import UsageError
from bt_ai.plain import show
from bt_ai.simulation.branch_time import BranchTime
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.sweep.metrics import read_metrics
from bt_ai.sweep.plan import SweepPlan
from bt_ai.sweep.rows import BRANCH, Result
from bt_ai.sweep.worker import serve


def measure(sim: Simulation, plan: SweepPlan) -> Result:
    run = run_of(sim)
    branches = BranchTime(run)
    timed_out = _play(sim, plan.ticks)
    numbers = {k: v for k, v in sim.metrics.items() if isinstance(v, Real)}
    metrics = {k: int(v) if isinstance(v, int) else float(v) for k, v in numbers.items()}
    for kind, shares in branches.shares().items():
        metrics |= {f"{BRANCH}{kind}.{name}": share for name, share in shares.items()}
    for name, expr in read_metrics(plan.options, run.spec).items():
        value = run.compiler().value(expr)(run.environment())
        if value is not None and not isinstance(value, Real):
            raise UsageError(f"the metric '{name}' is {show(value)}, which is not a number")
        metrics[name] = (
            math.nan if value is None else int(value) if isinstance(value, int) else float(value)
        )
    return Result(sim.tick, sim.over, sim.digest(), metrics, timed_out=timed_out)


def _play(sim: Simulation, ticks: int) -> bool:
    """Plays a run, and tells whether only the clock stopped it.

    `end: after` is applied here and not by the run, so that the two can be told apart.
    """
    run = run_of(sim)
    last = math.inf if run.spec.end_after is None else max(1, math.ceil(run.spec.end_after))
    run.spec = dataclasses.replace(run.spec, end_after=None)
    sim.step(int(min(ticks, last)))
    timed_out = not sim.over
    run.world.over = sim.over or sim.tick >= last
    return timed_out


if __name__ == "__main__":
    serve(measure)
