"""`bt-ai hunt`: searches many runs for misbehaviour, and writes a failing test for each cause."""

from __future__ import annotations

import dataclasses
import json
import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from bt_ai.cli import options
from bt_ai.cli.many_runs import FAILURES_TOLD, play_runs, seeds_option, tell, where_to_play
from bt_ai.files import shown
from bt_ai.hunt.entered import Unentered, unentered
from bt_ai.hunt.groups import FindingGroup, gather
from bt_ai.hunt.handing_over import Evidence, EvidenceWriter
from bt_ai.hunt.invariants import read_invariants
from bt_ai.hunt.shrinking import Reproduction, Shrinker
from bt_ai.plain import counted, printable
from bt_ai.shell import command_line
from bt_ai.sweep.grid import read_grid
from bt_ai.sweep.plan import SweepPlan, make_plan

Found = list[tuple[FindingGroup, Evidence]]


@click.command("hunt")
@click.argument("scenario")
@seeds_option
@click.option("--ticks", type=click.IntRange(1), help="Stop each run here. [default: as for run]")
@click.option(
    "--never",
    metavar="EXPR",
    multiple=True,
    help="An expression of the world, or 'KIND: EXPR', that must never hold. May be repeated.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    default=".bt-ai/hunt",
    show_default=True,
    help="Where the tests and recordings go.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@options.settings
@options.engine
@where_to_play
@options.python
def command(
    scenario: str,
    seeds: str,
    ticks: int | None,
    never: tuple[str, ...],
    out: Path,
    as_json: bool,
    settings: dict[str, Any],
    engine: str,
    jobs: int | None,
    scheduler: str | None,
    store: Path,
    fresh: bool,
    leaves: tuple[str, ...],
    allow_python: bool,
) -> None:
    """Play SCENARIO with many seeds, watching for agents that misbehave.

    It finds those that are stuck, dither, jitter, stand in a wall or raise an error, and checks
    your own invariants. For each cause it writes a failing test and a recording. It exits with 1
    if it finds any.
    """
    grid = read_grid((), seeds)
    plan, spec = make_plan(scenario, grid, settings, ticks, engine, leaves, allow_python)
    shrinker = Shrinker(spec, engine, read_invariants(spec, never))
    typed = {str(number): text for number, text in enumerate(never)}
    plan = dataclasses.replace(plan, worker="bt_ai.hunt.watching", options=typed)
    results = play_runs(plan, grid.jobs(), jobs, scheduler, store, fresh)
    groups, entered = gather(results)
    found = _shrink_and_write(groups, shrinker, EvidenceWriter(plan, scenario, shrinker, out))
    failed = {job.seed: results[job].error for job in grid.jobs() if results[job].error}
    notes = list(unentered(spec, entered)) if len(failed) < len(results) else []
    if as_json:
        report = {"scenario": plan.name, "seeds": len(results), "ticks": plan.ticks}
        report["findings"] = [_as_data(*each) for each in found]
        report["notes"] = [{"note": "unentered", **note._asdict()} for note in notes]
        report["failed"] = [{"seed": seed, "error": error} for seed, error in failed.items()]
        click.echo(json.dumps(report, indent=2))
    else:
        click.echo(printable(_as_text(plan, len(results) - len(failed), found, notes)))
    if failed:
        tell(f"\n{len(failed):,} of {len(results):,} runs could not be played to the end.")
        for seed, error in list(failed.items())[:FAILURES_TOLD]:
            tell(f"seed {seed}: {error}")
    if found or failed:
        raise SystemExit(1)


def _shrink_and_write(
    groups: list[FindingGroup], shrinker: Shrinker, writer: EvidenceWriter
) -> Found:
    found, console = [], Console(stderr=True)
    # A leaf's prints must not end up in the JSON.
    with console.status("") as status, redirect_stdout(sys.stderr):
        for number, group in enumerate(groups):
            status.update(f"Shrinking finding {number + 1} of {len(groups)}")
            case = shrinker.shrink(group.first, group.seed)
            if case is None:
                tell(
                    f"warning: seed {group.seed} went differently when played again, so its test "
                    "may pass. Does a leaf use the clock, Python's random, or a global?"
                )
            found.append((group, writer.write(case or Reproduction(group.first, group.seed))))
    return found


def _as_data(group: FindingGroup, evidence: Evidence) -> dict[str, object]:
    first = group.first
    return {
        "check": first.check,
        "kind": first.kind or None,
        "node": first.node or None,
        "seed": group.seed,
        "tick": first.tick,
        "test": str(evidence.test),
        "recording": str(evidence.recording),
        "agent": first.agent or None,
        "at": first.at or None,
        "message": first.words,
        "why": evidence.why,
        "cure": group.cure,
        "seeds": group.seeds,
        "agents": group.agents,
        "start": evidence.start,
        "entities": evidence.entities,
    }


def _as_text(plan: SweepPlan, seeds: int, found: Found, notes: list[Unentered]) -> str:
    total = counted(len(found), "finding") if found else "nothing found"
    parts = [f"{plan.name}: {total} in {counted(seeds, 'seed')} of up to {plan.ticks:,} ticks."]
    for group, evidence in found:
        first = group.first
        where = f" in '{first.node}'" if first.node else ""
        where += f" ({_brief(first.at)})" if first.at else ""
        who = f"{first.kind} {first.agent}" if first.agent else "the game"
        often = f"In {len(group.seeds):,} of {counted(seeds, 'seed')}"
        often += f", {counted(group.agents, 'agent')}" if first.agent else ""
        size = f"{evidence.entities:,} entit{'y' if evidence.entities == 1 else 'ies'}"
        run_test = command_line(["pytest", str(evidence.test)])
        lines = [
            f"{often}. First at tick {first.tick} of seed {group.seed}:",
            f"{who}: {first.words}",
            *(["Why:", textwrap.indent(evidence.why, "  ")] if evidence.why else []),
            f"Usual cure: {group.cure}",
            f"Test ({size}, from tick {evidence.start}): {run_test}",
            f"Watch it: {command_line(['bt-ai', 'debug', str(evidence.recording)])}",
        ]
        heading = f"{first.check}: {first.kind or 'the game'}{where}"
        parts.append("\n".join([heading, textwrap.indent("\n".join(lines), "  ")]))
    lines = [f"note: no {n.kind} ever entered '{n.node}' ({_brief(n.at)})" for n in notes]
    return "\n\n".join([*parts, "\n".join(lines)] if lines else parts)


def _brief(at: str) -> str:
    """A position, from the working folder.

    A file outside that, such as a bundled one, goes by name.
    """
    return Path(at).name if Path(shown(at)).is_absolute() else shown(at)
