"""`bt-ai new`: writes a small working project, or a copy of a bundled game."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bt_ai.cli.schema import schema_text
from bt_ai.errors import UsageError
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language import catalogue
from bt_ai.language.diagnostics import suggest
from bt_ai.plain import printable
from bt_ai.shell import command_line

if TYPE_CHECKING:
    from bt_ai.simulation.simulation import Simulation

_STARTER = Path(__file__).with_name("starter")
_SCHEMA = "bt-ai.schema.json"
_SCHEMA_LINE = "# yaml-language-server: $schema="


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from", "bundled", metavar="NAME", help="Copy a bundled game: its YAML and its level."
)
def command(folder: Path, bundled: str | None) -> None:
    """Start a small working project: an agent, a scenario, a leaf of its own, and tests.

    DIR may exist already. No file in it is replaced.
    """
    files = _starter() if bundled is None else _copy_of(bundled)
    if taken := [name for name in (*files, _SCHEMA) if os.path.lexists(folder / name)]:
        raise UsageError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with (folder / name).open("xb") as file:
            file.write(content)
    scenario = f"{bundled or 'game'}.scenario.yaml"
    (folder / _SCHEMA).write_text(schema_text([folder / scenario]), encoding="utf-8")
    lines = [f"Wrote a project in {folder}. Try:", f"  cd {command_line([str(folder)])}"]
    lines += [f"  bt-ai debug {scenario}", "  pytest --bt-cov", "  bt-ai mutate"]
    click.echo(printable("\n".join(lines)))


def _starter() -> dict[str, bytes]:
    # Some end in .txt in the package, so that no tool there takes them for bt-ai's own.
    return {
        path.relative_to(_STARTER).as_posix().removesuffix(".txt"): path.read_bytes()
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file()
    }


def _copy_of(name: str) -> dict[str, bytes]:
    from bt_ai.simulation.simulation import Simulation, run_of

    scenarios = catalogue.scenarios()
    if name not in scenarios:
        raise UsageError(f"there is no bundled scenario '{name}'. {suggest(name, scenarios)}")
    scenario = scenarios[name]
    sim = Simulation.load(scenario)
    # A file of another bundled game is still found among the bundled files.
    paths = [Path(source).resolve() for source in run_of(sim).spec.sources]
    home = scenario.resolve().parent
    files, tests = {}, sorted(home.glob("tests/test_*.yaml"))
    for path in (
        path for path in (*paths, *home.rglob("*.png"), *tests) if path.is_relative_to(home)
    ):
        inside = path.relative_to(home)
        schema = f"{_SCHEMA_LINE}{'../' * (len(inside.parts) - 1)}{_SCHEMA}\n"
        files[inside.as_posix()] = (
            schema.encode() if path.suffix in YAML_SUFFIXES else b""
        ) + path.read_bytes()
    if not tests:
        files[f"tests/test_{name}.yaml"] = _first_tests(sim, scenario).encode()
    return files | {"pytest.ini": _starter()["pytest.ini"]}


def _first_tests(sim: Simulation, scenario: Path) -> str:
    """For a game that ships no tests: the branch in which each kind of agent starts."""
    from bt_ai.simulation.simulation import run_of

    sim.step()
    first = {entity.kind: entity.branch for entity in reversed(sim.entities())}
    lines = [f"{_SCHEMA_LINE}../{_SCHEMA}", f"stage: {scenario.name}", "tests:"]
    for kind in sorted(first.keys() & {agent.kind for agent in run_of(sim).spec.agents()}):
        branch = "none" if first[kind] is None else json.dumps(first[kind], ensure_ascii=False)
        lines.append(f"  - test: how the first {kind} starts")
        lines.append(f"    expect: {{who: {kind}, branch: {branch}}}")
    return "\n".join([*lines, ""])
