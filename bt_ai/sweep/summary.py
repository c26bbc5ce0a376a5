"""Each metric's mean over the seeds, with its 95% confidence interval."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scipy.special import stdtrit

from bt_ai.sweep.grid import Grid, Point
from bt_ai.sweep.rows import Result, Results

OVER = "over"
_OWN_COLUMNS = ("seed", "ticks", OVER, "digest", "error")
_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """With too few values to tell, its ends or its mean too are NaN."""

    values: Sequence[float]
    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan


Summary = dict[str, dict[Point, Estimate]]


def mean_of(values: Sequence[float]) -> Estimate:
    """Student's t interval."""
    if len(values) < 2:
        return Estimate(values, *values)
    mean, count = statistics.fmean(values), len(values)
    half = float(stdtrit(count - 1, 0.975)) * statistics.stdev(values) / math.sqrt(count)
    return Estimate(values, mean, mean - half, mean + half)


def share_of(values: Sequence[float]) -> Estimate:
    """Wilson's interval, which does not shrink to nothing when all runs agree."""
    if not values:
        return Estimate(values)
    share, count = statistics.fmean(values), len(values)
    centre = (share * count + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(count * share * (1 - share) + _Z**2 / 4) / (count + _Z**2)
    return Estimate(values, share, max(0, centre - half), min(1, centre + half))


def metric_names(results: Iterable[Result]) -> list[str]:
    return sorted({name for result in results for name in result.metrics})


def measures(result: Result, names: Iterable[str]) -> dict[str, float]:
    """An event that never came in a run has no metric there, and so counts 0."""
    metrics = {
        f"metric.{name}" if name in _OWN_COLUMNS else name: result.metrics.get(name, 0)
        for name in names
    }
    return {"ticks": result.ticks, OVER: int(result.over), **metrics}


def summarise(grid: Grid, results: Results) -> Summary:
    """Failed runs, and values that are not finite, are left out."""
    names, points = metric_names(results.values()), grid.points()
    values: dict[str, dict[Point, list[float]]] = {
        name: {point: [] for point in points} for name in measures(Result(), names)
    }
    for job in grid.jobs():
        if not results[job].error:
            for name, value in measures(results[job], names).items():
                values[name][job.point] += [value] if math.isfinite(value) else []
    return {
        name: {point: (share_of if name == OVER else mean_of)(each) for point, each in by.items()}
        for name, by in values.items()
    }
