"""`bt-ai sweep`: runs a scenario over seeds and a grid of settings, and compares the results."""

from __future__ import annotations

import dataclasses
import errno
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from bt_ai.cli import options
from bt_ai.cli.many_runs import FAILURES_TOLD, play_runs, seeds_option, tell, where_to_play
from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import suggest
from bt_ai.outputs import PNG, SWEEP_CSV, check_output, writing
from bt_ai.plain import printable
from bt_ai.shell import command_line
from bt_ai.sweep import tables
from bt_ai.sweep.grid import Job, SettingsGrid, read_grid
from bt_ai.sweep.metrics import read_metrics, split_metrics
from bt_ai.sweep.plan import SweepPlan, make_plan
from bt_ai.sweep.plot import plot
from bt_ai.sweep.rows import BRANCH, Results
from bt_ai.sweep.summary import (
    Summary,
    metric_names,
    some_end_by_the_clock,
    summarise,
    timed_out_column,
)

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("sweep")
@click.argument("scenario")
@click.option(
    "--grid",
    "axes",
    metavar="KEY=VALUES",
    multiple=True,
    help="A key of --set, and the values to try: 60,90,140 or 60..140:20. May be repeated.",
)
@seeds_option
@options.settings
@click.option("--ticks", type=click.IntRange(0), help="Stop each run here. [default: as for run]")
@options.engine
@click.option(
    "--metric",
    "chosen",
    metavar="NAME[=EXPR]",
    multiple=True,
    help="Show only this metric, or define one that is measured as a run ends. May be repeated.",
)
@click.option("--csv", "csv_file", type=_FILE, help="Write a row for each run.")
@click.option("--plot", "plot_file", type=_FILE, help="Write a plot, as PNG.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@where_to_play
@options.python
def command(
    scenario: str,
    axes: tuple[str, ...],
    seeds: str,
    settings: dict[str, Any],
    ticks: int | None,
    engine: str,
    chosen: tuple[str, ...],
    csv_file: Path | None,
    plot_file: Path | None,
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
    store: Path,
    fresh: bool,
    leaves: tuple[str, ...],
    allow_python: bool,
) -> None:
    """Run SCENARIO over seeds and a grid of params, and give each metric's mean and 95% interval.

    Finished runs are kept, so the same command goes on where it was interrupted. It exits with 1
    if a run fails.
    """
    _check_outputs(csv_file, plot_file, store)
    grid, (names, defined) = read_grid(axes, seeds, settings), split_metrics(chosen)
    plan, spec = make_plan(scenario, grid, settings, ticks, engine, leaves, allow_python)
    flags = [name for name, expr in read_metrics(defined, spec).items() if expr.type == "flag"]
    plan = dataclasses.replace(plan, options=defined)
    results = play_runs(plan, grid.jobs(), jobs, scheduler, store, fresh)
    failed = [job for job in grid.jobs() if results[job].error]
    try:
        if csv_file:
            with writing(csv_file, SWEEP_CSV) as file:
                file.write(tables.as_csv(grid, results).encode("utf-8"))
        if as_json or len(failed) < len(results):
            summary = _only(names, summarise(grid, results, flags), results)
            click.echo(
                tables.as_json(grid, results, summary) if as_json else _table(plan, grid, summary)
            )
            if plot_file:
                with writing(plot_file, PNG) as file:
                    plot(plan.name, grid, summary).save(file, "PNG", optimize=True)
    finally:
        _tell_failures(failed, results, scenario, plan)
    if failed:
        raise SystemExit(1)


def _check_outputs(csv_file: Path | None, plot_file: Path | None, store: Path) -> None:
    outputs = [path for path in (csv_file, plot_file) if path]
    for path in outputs:
        if not path.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, "there is no such folder", str(path.parent))
    if len({path.resolve() for path in [*outputs, store]}) <= len(outputs):
        raise UsageError("--csv, --plot and --store each need a file of their own")
    if plot_file and plot_file.suffix.lower() != ".png":
        raise UsageError(f"a plot is a PNG file. Write --plot {plot_file.with_suffix('.png')}")
    for output, sort in ((csv_file, SWEEP_CSV), (plot_file, PNG)):
        if output:
            check_output(output, sort)


def _only(chosen: Iterable[str], summary: Summary, results: Results) -> Summary:
    for name in chosen:
        if name not in summary:
            raise UsageError(f"no run has a metric '{name}'. {suggest(name, summary)}")
    usual = [name for name in summary if not name.startswith(BRANCH)]
    if not some_end_by_the_clock(results):
        usual.remove(timed_out_column(metric_names(results.values())))
    names = list(chosen) or usual
    return {name: summary[name] for name in names}


def _table(plan: SweepPlan, grid: SettingsGrid, summary: Summary) -> str:
    runs = f"{len(grid.seeds):,} seeds, up to {plan.ticks:,} ticks each"
    table = tables.as_table(grid, summary, shutil.get_terminal_size((100, 24)).columns)
    return printable(f"{plan.name}: {runs}. Means, with 95% confidence intervals.\n\n{table}")


def _tell_failures(failed: list[Job], results: Results, scenario: str, plan: SweepPlan) -> None:
    if not failed:
        return
    tell(f"\n{len(failed):,} of {len(results):,} runs failed, and are left out of the means.")
    for job in failed[:FAILURES_TOLD]:
        tell(f"{job}: {results[job].error}")
    if len(failed) > FAILURES_TOLD:
        tell(f"... and {len(failed) - FAILURES_TOLD:,} more, which --csv and --json list.")
    words = ["bt-ai", "run", scenario, "--seed", str(failed[0].seed), "--ticks", str(plan.ticks)]
    words += ["--engine", plan.engine] if plan.engine != "py_trees" else []
    for key, value in (*plan.settings.items(), *failed[0].point):
        words += ["--set", f"{key}={value}"]
    for place, member in plan.leaves:
        words += ["--leaves", f"{place}:{member}" if member else place]
    tell(f"To see the first again: {command_line(words)}")
