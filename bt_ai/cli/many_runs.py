"""What `sweep` and `hunt` share: playing many runs with progress, and keeping them to resume."""

from __future__ import annotations

from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bt_ai.cli.interrupts import finishing_the_tick
from bt_ai.cli.options import Command, together
from bt_ai.errors import UsageError
from bt_ai.plain import printable
from bt_ai.sweep import executors
from bt_ai.sweep.grid import Job
from bt_ai.sweep.plan import SweepPlan
from bt_ai.sweep.rows import Results
from bt_ai.sweep.store import open_store

FAILURES_TOLD = 10
_OPTIONS = (
    click.option("--jobs", type=click.IntRange(1), help="How many processes. [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead."),
    click.option(
        "--store",
        type=click.Path(dir_okay=False, path_type=Path),
        default=".bt-ai/sweeps.sqlite",
        show_default=True,
        help="Where finished runs are kept.",
    ),
    click.option("--fresh", is_flag=True, help="Play again even the runs that are kept."),
)
seeds_option = click.option(
    "--seeds", default="20", metavar="N", show_default=True, help="How many, or FIRST..LAST."
)


def where_to_play(command: Command) -> Command:
    """Adds --jobs, --scheduler, --store and --fresh."""
    return together(*_OPTIONS)(command)


def play_runs(
    plan: SweepPlan,
    runs: list[Job],
    jobs: int | None,
    scheduler: str | None,
    store: Path,
    fresh: bool,
) -> Results:
    """Plays the runs that the store lacks, and returns all results. Ctrl-C exits with 130."""
    if jobs and scheduler:
        raise UsageError("--jobs cannot go with --scheduler, whose workers set their own number")
    with open_store(store, plan.fingerprint()) as kept:
        changed = None if fresh else kept.changed_file()
        if changed:
            tell(f"{changed} has changed, so the runs that were kept are played again.")
        if fresh or changed:
            kept.forget()
        if results := kept.results(runs):
            tell(
                f"{len(results):,} of {len(runs):,} runs are kept from before (--fresh drops them)."
            )
        if not (left := [job for job in runs if job not in results]):
            return results
        if scheduler:
            executor = executors.on_cluster(plan, scheduler, tell)
        else:
            executor = executors.on_this_machine(plan, jobs or executors.cores())
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        with executor as submit, finishing_the_tick() as interrupted, bar:
            task = bar.add_task("playing", total=len(runs), completed=len(results))
            failures = 0
            for job, result in executors.play_all(submit, left, interrupted):
                kept.add(job, result)
                results[job] = result
                failures += bool(result.error)
                bar.update(task, advance=1, description=f"{failures} failed" if failures else None)
    if len(results) < len(runs):
        tell(f"Interrupted after {len(results):,} of {len(runs):,} runs. Run it again to go on.")
        raise SystemExit(130)
    return results


def tell(text: str) -> None:
    click.echo(printable(text), err=True)
