"""The entry point of the `bt-ai` command.

Each command's module is imported only when that command is used.
"""

from __future__ import annotations

import importlib
import io
import sys

import click

from bt_ai import __version__
from bt_ai.errors import Error
from bt_ai.files import os_error_text
from bt_ai.language.gc_pause import collector_paused
from bt_ai.plain import printable

_COMMANDS = {
    "debug": "Open a scenario, a recording or a running game in the debugger.",
    "edit": "Edit an agent or a scenario in the window.",
    "run": "Run a scenario with no window.",
    "check": "Report the errors and warnings in YAML files.",
    "show": "Draw an agent's tree.",
    "why": "Explain one agent's decision at one tick.",
    "diff": "Find where two recordings part.",
    "new": "Start a small working project.",
    "list": "List the bundled scenarios, and the leaves of each pack.",
    "schema": "Print the JSON Schema for editors.",
    "sweep": "Run a scenario over many seeds and params.",
    "hunt": "Search many runs for stuck, dithering and failing agents.",
    "mutate": "Test the tests: list the changes to a tree that none of them notices.",
}


class _Commands(click.Group):
    """The group of commands, which also turns our errors into one line and exit code 1."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        with collector_paused():
            command: click.Command = importlib.import_module(f"bt_ai.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Error as error:
            from bt_ai.language.diagnostics import LoadError

            text = printable(str(error))
            click.echo(text if isinstance(error, LoadError) else f"error: {text}", err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(printable(f"error: {os_error_text(error)}"), err=True)
        ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="bt-ai %(version)s")
def main() -> None:
    """Enemy behaviour as YAML behaviour trees."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may lack the glyphs in users' names
