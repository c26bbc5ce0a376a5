"""`bt-ai schema`: prints the JSON Schema with which editors check our YAML files."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

import click

from bt_ai.authoring.file_kinds import find_files
from bt_ai.authoring.inventory import Inventory
from bt_ai.authoring.offered import import_leaves, split_name
from bt_ai.authoring.schema.files import build_schema
from bt_ai.cli import options
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.outputs import SCHEMA, writing
from bt_ai.plain import printable
from bt_ai.testing.yaml_cases.grammar import case_schema


@click.command("schema")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@options.python
def command(
    files: tuple[str, ...], output: Path | None, leaves: tuple[str, ...], allow_python: bool
) -> None:
    """Print the JSON Schema with which editors complete and check agents, scenarios and tests.

    It has the leaves of every installed pack, and your own: those that each FILE holds or uses. A
    FILE may be YAML, Python or a folder.
    """
    text = schema_text(files, leaves, allow_python)
    if output is None:
        click.echo(text, nl=False)
    else:
        with writing(output, SCHEMA) as file:
            file.write(text.encode("utf-8"))


def schema_text(
    files: Iterable[str | Path] = (), leaves: Iterable[str] = (), allow_python: bool = True
) -> str:
    inventory = Inventory(python_files=[split_name(name)[0] for name in leaves])
    inventory.add_installed()
    inventory.add_files(find_files(files), LoadOptions(import_leaves(leaves), allow_python))
    for problem in inventory.problems:
        click.echo(printable(f"warning: {problem}"), err=True)
    other_files = {"test": case_schema(), "tests": case_schema(), "equivalent": {}}
    return json.dumps(build_schema(inventory, other_files), indent=1) + "\n"
