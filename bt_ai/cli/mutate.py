"""`bt-ai mutate`: lists the changes to a tree that none of its tests notices."""

from __future__ import annotations

import json
import os
from collections import Counter
from typing import TYPE_CHECKING

import click

from bt_ai.plain import printable

if TYPE_CHECKING:
    from bt_ai.testing.mutation.run import MutantResult


class _WithPytestArguments(click.Command):
    """A command that keeps all after `--` for pytest."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        place = args.index("--") if "--" in args else len(args)
        ctx.meta["pytest"] = args[place + 1 :]
        return super().parse_args(ctx, args[:place])


@click.command(cls=_WithPytestArguments)
@click.argument("files", nargs=-1, metavar="[FILE]... [-- PYTEST_ARGUMENTS]")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Processes. One a core by default.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="When a mutant is taken to hang. By default 10 s plus five times its tests' usual time.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every mutant's fate as JSON.")
@click.pass_context
def command(
    ctx: click.Context,
    files: tuple[str, ...],
    jobs: int | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Test the tests: list the changes to a tree that none of them notices.

    It swaps priorities, negates and drops conditions, moves thresholds, and drops nodes, options
    and transitions, all in memory. FILE is a YAML file or a folder, which may be a bundled one; by
    default, all of this project's that its tests tick. Exits with 1 if a mutant survives that
    bt-ai.equivalent.yaml does not list.
    """
    from rich.console import Console
    from rich.progress import track

    from bt_ai.testing.mutation.run import Mutation

    console = Console(stderr=True)
    with console.status("Running the tests as they are"):
        mutation = Mutation(files, ctx.meta["pytest"])
    coming = mutation.verdicts(jobs or os.cpu_count() or 1, timeout)
    count, is_quiet = len(mutation.mutants), not console.is_terminal
    tracked = track(coming, "Mutants", count, console=console, transient=True, disable=is_quiet)
    verdicts = sorted(tracked, key=lambda v: (v.mutant.file, v.mutant.shown_line, v.mutant.name))
    click.echo(_as_json(verdicts) if as_json else printable(_as_text(verdicts)))
    ctx.exit(int(any(verdict.is_alive != bool(verdict.reason) for verdict in verdicts)))


def _as_json(verdicts: list[MutantResult]) -> str:
    rows = [
        {
            "file": verdict.mutant.file,
            "line": verdict.mutant.shown_line,
            "mutant": verdict.mutant.name,
            "fate": verdict.fate,
            "killed_by": verdict.killer or None,
            "equivalent": verdict.reason or None,
        }
        for verdict in verdicts
    ]
    return json.dumps({"mutants": rows}, indent=2)


def _as_text(verdicts: list[MutantResult]) -> str:
    from bt_ai.files import shown
    from bt_ai.testing.mutation.equivalents import FILE_NAME

    lines, counts = [], Counter[str]()
    for verdict in verdicts:
        mutant, fate, killer, reason = verdict
        place = f"{shown(mutant.file)}:{mutant.shown_line}"
        if verdict.is_alive and reason:
            lines.append(f"{place}: equivalent: {mutant.name} ({reason})")
        elif reason:
            how = f"{killer} kills it" if killer else "it timed out"
            lines.append(f"{place}: not equivalent: {mutant.name} ({how}; take it off the list)")
        elif verdict.is_alive:
            note = " (no test ticks this node)" if fate == "not reached" else ""
            lines.append(f"{place}: survived: {mutant.name}{note}")
        elif fate == "timed out":
            lines.append(f"{place}: timed out: {mutant.name}")
        counts[("equivalent" if reason else "survived") if verdict.is_alive else fate] += 1
    fates = [fate for fate in ("killed", "timed out", "equivalent") if counts[fate]]
    totals = ", ".join(f"{counts[fate]} {fate}" for fate in (*fates, "survived"))
    lines.append(f"{len(verdicts)} mutants: {totals}")
    if counts["survived"]:
        lines.append(f"Add a test that fails for each survivor, or list it in {FILE_NAME}.")
    return "\n".join(lines)
