"""A sweep's results as a table, as CSV and as JSON."""

from __future__ import annotations

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from bt_ai.plain import printable
from bt_ai.sweep.grid import Grid, Job
from bt_ai.sweep.rows import Result, Results
from bt_ai.sweep.summary import OVER, Estimate, Summary, measures, metric_names

_GAP = "   "


def as_table(grid: Grid, summary: Summary, width: int) -> str:
    """A row for each point, in as many blocks as the width needs. With no grid, one a metric."""
    cells = {
        name: [_cell(name, estimate, len(grid.seeds)) for estimate in estimates.values()]
        for name, estimates in summary.items()
    }
    if not grid.axes:
        return _block([["metric", *cells], ["mean", *(cell for (cell,) in cells.values())]])
    keys = [[key, *(dict(point)[key] for point in grid.points())] for key in grid.axes]
    blocks: list[list[list[str]]] = []
    for name, column in cells.items():
        if not blocks or sum(map(_width, [*blocks[-1], [name, *column]])) > width:
            blocks.append([*keys])
        blocks[-1].append([name, *column])
    return "\n\n".join(map(_block, blocks))


def _width(column: list[str]) -> int:
    return max(map(cell_len, column)) + len(_GAP)


def _block(columns: list[list[str]]) -> str:
    widths = [_width(column) for column in columns]
    rows = (
        "".join(c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True))
        for row in zip(*columns, strict=True)
    )
    return printable("\n".join(row.rstrip() for row in rows))


def _cell(name: str, estimate: Estimate, seeds: int) -> str:
    if not estimate.values:
        return "-"
    half = estimate.high - estimate.mean
    if name == OVER:
        text = f"{estimate.mean:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
    elif half > 1e-9 * abs(estimate.mean):
        decimals = max(0, 1 - math.floor(math.log10(half)))
        text = f"{estimate.mean:.{decimals}f} ± {half:.{decimals}f}"
    else:
        text = f"{estimate.mean:g}"
    return text if len(estimate.values) == seeds else f"{text} (n={len(estimate.values)})"


def _in_order(grid: Grid, results: Results) -> Iterator[tuple[Job, Result]]:
    for point in grid.points():
        for seed in grid.seeds:
            yield Job(point, seed), results[Job(point, seed)]


def as_csv(grid: Grid, results: Results) -> str:
    names, text = metric_names(results.values()), io.StringIO()
    rows: list[list[Any]] = [[*grid.axes, "seed", *measures(Result(), names), "digest", "error"]]
    for job, result in _in_order(grid, results):
        numbers = measures(result, names).values()
        cells = ["" if result.error or not math.isfinite(each) else each for each in numbers]
        rows.append([*dict(job.point).values(), job.seed, *cells, result.digest, result.error])
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless it follows an apostrophe."""
    if not isinstance(cell, str) or re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", cell):
        return cell
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_json(grid: Grid, results: Results, summary: Summary) -> str:
    names = metric_names(results.values())
    points = [
        {"set": dict(point), "metrics": {name: _plain(by[point]) for name, by in summary.items()}}
        for point in grid.points()
    ]
    runs = []
    for job, result in _in_order(grid, results):
        metrics = {name: _finite(result.metrics.get(name, 0)) for name in names if not result.error}
        runs.append({"set": dict(job.point), "seed": job.seed, **vars(result), "metrics": metrics})
    return json.dumps({"points": points, "runs": runs}, indent=2)


def _plain(estimate: Estimate) -> dict[str, float | None]:
    ends = {name: _finite(getattr(estimate, name)) for name in ("mean", "low", "high")}
    return ends | {"n": len(estimate.values)}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
