"""`bt-ai show`: draws a tree as text, DOT, Mermaid or SVG."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import click

from bt_ai.authoring.diagrams import text as diagrams
from bt_ai.authoring.diagrams.svg import as_svg
from bt_ai.authoring.file_kinds import kind_of
from bt_ai.authoring.offered import import_leaves
from bt_ai.cli import options
from bt_ai.errors import UsageError
from bt_ai.language import catalogue
from bt_ai.language.agent.reader import load_agent
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.scenario.reader import load_scenario
from bt_ai.outputs import DIAGRAM, writing

_FORMATS: dict[str, Callable[[list[diagrams.DiagramBox]], str]] = {
    "text": diagrams.as_text,
    "dot": diagrams.as_dot,
    "mermaid": diagrams.as_mermaid,
    "svg": as_svg,
}
_BY_SUFFIX = {".txt": "text", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".svg": "svg"}


@click.command("show")
@click.argument("file")
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_FORMATS)),
    help="[default: by the ending of --output, else text]",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@options.python
def command(
    file: str, form: str | None, output: Path | None, leaves: tuple[str, ...], allow_python: bool
) -> None:
    """Draw the tree of an agent FILE, or those of a scenario's agents."""
    form = form or (_BY_SUFFIX.get(output.suffix.lower()) if output else "text")
    if form is None:
        raise UsageError(f"give --format, or end the name with one of: {', '.join(_BY_SUFFIX)}")
    trees = diagrams.boxes_of(_agents(file, LoadOptions(import_leaves(leaves), allow_python)))
    if output is not None:
        with writing(output, DIAGRAM) as opened:
            opened.write(_FORMATS[form](trees).encode("utf-8"))
    elif form == "text":
        is_plain = not (sys.stdout.encoding or "").lower().startswith("utf")
        click.echo(diagrams.as_text(trees, ascii_only=is_plain), nl=False)
    else:
        # These formats are UTF-8 whatever the console is.
        click.echo(_FORMATS[form](trees).encode("utf-8"), nl=False)


def _agents(file: str, loading: LoadOptions) -> list[AgentSpec]:
    path = catalogue.locate_scenario(file)
    kind = kind_of(path)
    if kind == "agent":
        return [load_agent(path, loading)]
    if kind != "scenario" or not (agents := load_scenario(path, loading).agents()):
        raise UsageError(f"{file} has no agent's tree. Name an agent that has one.")
    return agents
