"""`bt-ai run`: plays a scenario with no window, and prints its metrics."""

from __future__ import annotations

import json
import math
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from bt_ai.authoring.lint.checks import loader_warnings
from bt_ai.authoring.offered import import_leaves
from bt_ai.capture.buffer import recording_to
from bt_ai.cli import options
from bt_ai.cli.interrupts import finishing_the_tick
from bt_ai.errors import Error, UsageError
from bt_ai.frames.frame import DETAILED_AGENTS
from bt_ai.plain import printable, show
from bt_ai.recording.store import is_recording
from bt_ai.shell import command_line
from bt_ai.simulation.branch_time import BranchTime
from bt_ai.simulation.simulation import Simulation, run_of

_CROWD_FROM = 200


@click.command("run")
@click.argument("scenario")
@click.option(
    "--ticks",
    type=click.IntRange(0),
    help="Stop here at the latest. [default: ten minutes if the game can end, else one]",
)
@options.one_run
@click.option(
    "--record",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a recording (.btr) for debug, why and diff.",
)
@click.option(
    "--watch",
    type=click.IntRange(1, 2**53),
    metavar="ID",
    multiple=True,
    help=f"Record what this agent saw even among over {DETAILED_AGENTS}. May be repeated.",
)
@click.option("--gif", type=click.Path(dir_okay=False, path_type=Path), help="Write an animation.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@options.python
def command(
    scenario: str,
    ticks: int | None,
    seed: int,
    settings: dict[str, Any],
    engine: str,
    record: Path | None,
    watch: tuple[int, ...],
    gif: Path | None,
    as_json: bool,
    leaves: tuple[str, ...],
    allow_python: bool,
) -> None:
    """Run SCENARIO, a bundled name or a file, with no window."""
    if is_recording(scenario):
        raise UsageError(
            f"{scenario} is a recording. Open it with: {command_line(['bt-ai', 'debug', scenario])}"
        )
    if watch and record is None:
        raise UsageError("--watch is for a recording. Add --record FILE.btr")
    if record is not None and gif is not None and record.resolve() == gif.resolve():
        raise UsageError("--record and --gif name the same file")
    sim = Simulation.load(
        scenario,
        seed=seed,
        engine=engine,
        set=settings,
        leaves=import_leaves(leaves),
        allow_python=allow_python,
    )
    run = run_of(sim)
    notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    for warning in loader_warnings(run.spec):
        notes.print(str(warning))
    agents = sum(len(group.members) for group in run.groups.values())
    if engine == "py_trees" and agents >= _CROWD_FROM:
        notes.print(f"With {agents:,} agents, --engine crowd gives the same run faster.")
    if record is not None and agents > DETAILED_AGENTS and not watch:
        notes.print(f"With over {DETAILED_AGENTS} agents, why is recorded only for --watch ID.")
    if ticks is None:
        ticks = run.spec.default_ticks()
    branches, started = BranchTime(run), time.perf_counter()
    with ExitStack() as stack:
        if gif is not None:
            from bt_ai.capture.animating import animating

            stack.enter_context(animating(run, gif))
        recorder = stack.enter_context(recording_to(run, record, watch)) if record else None
        bar = stack.enter_context(
            Progress(console=notes, transient=True, disable=not notes.is_terminal)
        )
        task = bar.add_task("running", total=ticks)
        interrupted = stack.enter_context(finishing_the_tick())
        while sim.tick < ticks and not sim.over and not interrupted.is_set():
            sim.step()
            bar.update(task, completed=sim.tick)
        elapsed = time.perf_counter() - started
    if as_json:
        finite = {
            k: None if isinstance(v, float) and not math.isfinite(v) else v
            for k, v in sim.metrics.items()
        }
        result = {"ticks": sim.tick, "over": sim.over, "digest": sim.digest(), "metrics": finite}
        click.echo(json.dumps(result | {"branches": branches.shares()}, indent=2))
    else:
        _summarise(sim, branches, elapsed)
    if gif is not None:
        notes.print(printable(f"Wrote {gif}"))
    if recorder is not None and recorder.failure:
        raise Error(recorder.failure)
    if recorder is not None:
        notes.print(printable(f"Wrote {record}"))
    if interrupted.is_set():
        notes.print(f"Interrupted at tick {sim.tick}.")
        raise SystemExit(130)


def _summarise(sim: Simulation, branches: BranchTime, elapsed: float) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    ending = "game over after" if sim.over else "ran for"
    played = f"{sim.tick:,} ticks ({show(sim.time)} s of play in {elapsed:.1f} s)"
    console.print(printable(f"{run_of(sim).spec.name}: {ending} {played}"))
    metrics = Table("metric", "value", box=None, padding=(0, 2))
    for name, value in sim.metrics.items():
        metrics.add_row(Text(printable(name)), Text(show(value)))
    times = Table("kind", "branch", "time", "", box=None, padding=(0, 2))
    entered = branches.branches_entered()
    # These act and then fail on purpose, for those below them to run, and so take no time.
    passing = {
        (agent.kind, node.name)
        for agent in run_of(sim).spec.agents()
        for node in agent.nodes
        if node.type == "force_failure"
    }
    for kind, shares in branches.shares().items():
        shown = [each for each in shares.items() if each[1] or (kind, each[0]) not in passing]
        for number, (branch, share) in enumerate(shown):
            cells = (
                "" if number else kind,
                branch,
                f"{share:6.1%}" if (kind, branch) in entered or share else " never",
                "#" * round(share * 30),
            )
            times.add_row(*(Text(printable(cell)) for cell in cells))
    for table in (metrics, times):
        if table.row_count:
            console.print()
            console.print(table)
