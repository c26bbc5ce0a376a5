"""`bt-ai edit`: opens the debugger's window, paused and in its Edit mode."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from bt_ai.cli.window import show, window_options
from bt_ai.shell import command_line

if TYPE_CHECKING:
    from bt_ai.session.projects import Opener


@click.command("edit")
@click.argument("file", metavar="FILE")
@click.option("--node", metavar="NAME", help="Choose this node.")
@window_options
def command(file: str, settings: dict[str, Any], opener: Opener, **view: Any) -> None:
    """Edit an agent or a scenario in the window. A file that does not exist is started."""
    instead = f"your own editor, and {command_line(['bt-ai', 'check', file])}"
    show(opener.edit(file, settings), opener, instead, **view)
