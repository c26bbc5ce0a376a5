"""A sweep's results as a table, as CSV and as JSON."""

from __future__ import annotations

import csv
import io
import json
import math
import re
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bt_ai.plain import printable
from bt_ai.sweep.grid import Job, SettingsGrid
from bt_ai.sweep.rows import Result, Results
from bt_ai.sweep.summary import (
    Estimate,
    Summary,
    measures,
    metric_names,
    some_end_by_the_clock,
    timed_out_column,
)

_GAP = 3


def as_table(grid: SettingsGrid, summary: Summary, width: int) -> str:
    """A row for each point, in as many blocks as the width needs. With no grid, one a metric."""
    cells = {
        name: [_cell(estimate, len(grid.seeds)) for estimate in estimates.values()]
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
    return max(map(cell_len, column)) + _GAP


def _block(columns: list[list[str]]) -> str:
    table = Table(box=None, show_header=False, padding=(0, _GAP, 0, 0))
    for row in zip(*columns, strict=True):
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=sum(map(_width, columns)), color_system=None)
    lines = console.render_lines(table, pad=False)
    return "\n".join("".join(part.text for part in line).rstrip() for line in lines)


def _cell(estimate: Estimate, seeds: int) -> str:
    if not estimate.values:
        return "-"
    half = estimate.high - estimate.mean
    if estimate.is_share:
        text = f"{estimate.mean:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
    elif half > 1e-9 * abs(estimate.mean):
        decimals = max(0, 1 - math.floor(math.log10(half)))
        text = f"{estimate.mean:.{decimals}f} ± {half:.{decimals}f}"
    else:
        text = f"{estimate.mean:g}"
    return text if len(estimate.values) == seeds else f"{text} (n={len(estimate.values)})"


def _in_order(grid: SettingsGrid, results: Results) -> Iterator[tuple[Job, Result]]:
    for point in grid.points():
        for seed in grid.seeds:
            yield Job(point, seed), results[Job(point, seed)]


def as_csv(grid: SettingsGrid, results: Results) -> str:
    names, text = metric_names(results.values()), io.StringIO()
    columns = list(measures(Result(), names))
    if not some_end_by_the_clock(results):
        columns.remove(timed_out_column(names))
    rows: list[list[str | float]] = [[*grid.axes, "seed", *columns, "digest", "error"]]
    for job, result in _in_order(grid, results):
        numbers = map(measures(result, names).__getitem__, columns)
        cells: list[str | float] = [
            "" if result.error or not math.isfinite(each) else each for each in numbers
        ]
        rows.append([*dict(job.point).values(), job.seed, *cells, result.digest, result.error])
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: str | float) -> str | float:
    """A cell that no spreadsheet will run: text that starts like a formula gets an apostrophe."""
    if not isinstance(cell, str) or re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", cell):
        return cell
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_json(grid: SettingsGrid, results: Results, summary: Summary) -> str:
    names = metric_names(results.values())
    points = [
        {"set": dict(point), "metrics": {name: _plain(by[point]) for name, by in summary.items()}}
        for point in grid.points()
    ]
    runs = []
    for job, result in _in_order(grid, results):
        metrics = {name: _finite(result.metrics.get(name, 0)) for name in names if not result.error}
        run = {"set": dict(job.point), "seed": job.seed, "ticks": result.ticks, "over": result.over}
        run |= {"timed_out": result.timed_out, "digest": result.digest}
        runs.append(run | {"metrics": metrics, "error": result.error})
    return json.dumps({"points": points, "runs": runs}, indent=2)


def _plain(estimate: Estimate) -> dict[str, float | None]:
    ends = {name: _finite(getattr(estimate, name)) for name in ("mean", "low", "high")}
    return ends | {"n": len(estimate.values)}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
