"""Each metric's mean over the seeds, with its 95% confidence interval."""

from __future__ import annotations

import math
import statistics
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from bt_ai.sweep.grid import GridPoint, SettingsGrid
from bt_ai.sweep.rows import OVER, OWN_COLUMNS, TIMED_OUT, Result, Results


@dataclass(frozen=True)
class Estimate:
    """A mean and its interval. With too few values, its ends or its mean too are NaN."""

    values: Sequence[float]
    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan
    is_share: bool = False


Summary = dict[str, dict[GridPoint, Estimate]]


def mean_of(values: Sequence[float]) -> Estimate:
    """Student's t interval."""
    from scipy import stats  # slow to import, and a worker never needs it

    if len(values) < 2:
        return Estimate(values, values[0] if values else math.nan)
    mean, error = statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))
    low, high = stats.t.interval(0.95, len(values) - 1, mean, error) if error else (mean, mean)
    return Estimate(values, mean, float(low), float(high))


def share_of(values: Sequence[float]) -> Estimate:
    """Wilson's interval, which does not shrink to nothing when all runs agree."""
    from scipy import stats

    if not values:
        return Estimate(values)
    test = stats.binomtest(sum(map(bool, values)), len(values))
    low, high = test.proportion_ci(0.95, "wilson")
    return Estimate(values, test.statistic, max(0, float(low)), min(1, float(high)), is_share=True)


def metric_names(results: Iterable[Result]) -> list[str]:
    return sorted({name for result in results for name in result.metrics})


def timed_out_column(names: Collection[str]) -> str:
    """The name of the `timed_out` column, which gives way to a user's metric."""
    return f"run.{TIMED_OUT}" if TIMED_OUT in names else TIMED_OUT


def some_end_by_the_clock(results: Results) -> bool:
    """Whether `over` alone would hide that some runs only timed out."""
    return any(result.over and result.timed_out for result in results.values())


def measures(result: Result, names: Collection[str]) -> dict[str, float]:
    """One run's numbers by column. An event that never came in it counts as 0."""
    metrics = {
        f"metric.{name}" if name in OWN_COLUMNS else name: result.metrics.get(name, 0)
        for name in names
    }
    own = {"ticks": result.ticks, OVER: int(result.over)}
    return own | {timed_out_column(names): int(result.timed_out)} | metrics


def summarise(grid: SettingsGrid, results: Results, flags: Iterable[str] = ()) -> Summary:
    """Each metric's estimate at each point, leaving out failed runs and infinite values.

    `flags` are the metrics that are true or false.
    """
    names, points = metric_names(results.values()), grid.points()
    shares = {OVER, timed_out_column(names), *flags}
    values: dict[str, dict[GridPoint, list[float]]] = {
        name: {point: [] for point in points} for name in measures(Result(), names)
    }
    for job in grid.jobs():
        if not results[job].error:
            for name, value in measures(results[job], names).items():
                values[name][job.point] += [value] if math.isfinite(value) else []
    return {
        name: {point: (share_of if name in shares else mean_of)(each) for point, each in by.items()}
        for name, by in values.items()
    }
