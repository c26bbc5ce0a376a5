"""`bt-ai check`: reports the errors and warnings in YAML files."""

from __future__ import annotations

import atexit
import gc
import json
from collections.abc import Iterable
from pathlib import Path

import click

from bt_ai.authoring.file_kinds import find_files, kind_of
from bt_ai.authoring.lint.checks import lint
from bt_ai.authoring.lint.libraries import read_library
from bt_ai.authoring.offered import import_leaves
from bt_ai.cli import options
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import Diagnostic, LoadError
from bt_ai.language.scenario.reader import load_scenario
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.plain import counted


@click.command("check")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@options.python
def command(
    files: tuple[str, ...], as_json: bool, strict: bool, leaves: tuple[str, ...], allow_python: bool
) -> None:
    """Report the errors and warnings in agents, scenarios, files of subtrees and YAML tests.

    Each FILE is a file, a folder or a bundled scenario's name. It exits with 1 on an error.
    Silence a warning with 'allow: [CODE]' on its node, or at the top of its file.
    """
    atexit.register(gc.freeze)  # Python's last collection would add a tenth to the time
    paths = find_files(files)
    found = check_files(paths, LoadOptions(import_leaves(leaves), allow_python))
    if as_json:
        report = {"files": list(map(str, paths)), "diagnostics": list(map(_as_data, found))}
        click.echo(json.dumps(report, indent=2))
    elif found:
        click.echo("\n".join(map(str, found)))
    else:
        click.echo(f"ok: {counted(len(paths), 'file')}")
    if any(strict or each.severity == "error" for each in found):
        raise SystemExit(1)


def check_files(paths: Iterable[Path], loading: LoadOptions) -> list[Diagnostic]:
    """The errors and warnings of these files, each once even if several files use its own."""
    found: dict[tuple[Path, tuple[object, ...], str], Diagnostic] = {}
    for path in paths:
        for each in _check(path, loading):
            found.setdefault((Path(each.at.file).resolve(), each.at[1:], each.message), each)
    return list(found.values())


def _check(path: Path, loading: LoadOptions) -> tuple[Diagnostic, ...]:
    kind = kind_of(path)
    try:
        if kind == "subtrees":
            read_library(path, loading)
        elif kind == "test":
            # Imported late, since it imports the whole simulation.
            from bt_ai.testing.yaml_cases.checker import check_file

            check_file(path, loading)
        elif kind != "mutants":
            spec = (load_scenario if kind == "scenario" else load_agent)(path, loading)
            if isinstance(spec, ScenarioSpec) and spec.never:
                from bt_ai.hunt.invariants import read_invariants

                read_invariants(spec)
            return lint(spec, loading.leaves)
    except LoadError as error:
        return error.diagnostics
    return ()


def _as_data(diagnostic: Diagnostic) -> dict[str, object]:
    fields = ("severity", "code", "message", "fix")
    return diagnostic.at._asdict() | {name: getattr(diagnostic, name) for name in fields}
