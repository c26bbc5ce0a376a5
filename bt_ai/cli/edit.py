"""The `bt-ai edit` command: the debugger's window, paused and in its Edit mode."""

from __future__ import annotations

from typing import Any

import click

from bt_ai.authoring.offered import import_leaves
from bt_ai.cli import options
from bt_ai.cli.check import leaves_option
from bt_ai.cli.debug import scale_option, screenshot_option, show, size_option
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.shell import command_line


@click.command("edit")
@click.argument("file", metavar="FILE")
@click.option("--node", metavar="NAME", help="Choose this node.")
@screenshot_option
@options.seed
@options.settings
@options.engine
@leaves_option
@options.allow_python
@size_option
@scale_option
def command(
    file: str,
    seed: int,
    settings: dict[str, Any],
    engine: str,
    leaves: tuple[str, ...],
    allow_python: bool,
    **view: Any,
) -> None:
    """Edit an agent or a scenario in the window. A file that does not exist is started."""
    from bt_ai.session.projects import Opener

    opener = Opener(seed, engine, LoadOptions(import_leaves(leaves), allow_python))
    show(
        opener.edit(file, settings),
        opener,
        f"your own editor, and {command_line(['bt-ai', 'check', file])}",
        **view,
    )
