"""`bt-ai debug`: opens the debugger on a scenario, a recording or a running game."""

from __future__ import annotations

import re
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bt_ai.authoring.offered import import_leaves
from bt_ai.cli import options
from bt_ai.cli.check import leaves_option
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.plain import printable
from bt_ai.shell import command_line

if TYPE_CHECKING:
    from bt_ai.session.projects import Opened, Opener

NO_WINDOW = 3
"""The exit code that says so. scripts/run relies on it."""
_DEFAULT = "ripoff"


def _read_size(ctx: click.Context, param: Any, written: str | None) -> tuple[int, int] | None:
    if written is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", written)
    if not found or not (640 <= int(found[1]) <= 8192 and 400 <= int(found[2]) <= 8192):
        raise click.BadParameter("write WIDTHxHEIGHT, from 640x400 to 8192x8192, as in 1280x720")
    return int(found[1]), int(found[2])


screenshot_option = click.option(
    "--screenshot",
    metavar="PNG",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the window and exit.",
)
size_option = click.option(
    "--size", metavar="WxH", callback=_read_size, help="The window's size in pixels."
)
scale_option = click.option(
    "--scale",
    type=click.FloatRange(0.5, 4),
    default=1.0,
    show_default=True,
    help="Enlarge text and controls.",
)


@click.command("debug")
@click.argument("target", metavar="[SCENARIO or RECORDING]", required=False)
@click.option(
    "--ticks",
    type=click.IntRange(0),
    help="Open paused at this tick. With --attach, watch this many ticks first.",
)
@click.option("--agent", metavar="ID", type=click.IntRange(1), help="Select this agent.")
@screenshot_option
@click.option(
    "--attach",
    metavar="PORT",
    type=click.IntRange(1, 65535),
    help="Watch a program that has called bt_ai.serve.",
)
@options.seed
@options.settings
@options.engine
@leaves_option
@options.allow_python
@size_option
@scale_option
def command(
    target: str | None,
    attach: int | None,
    seed: int,
    settings: dict[str, Any],
    engine: str,
    leaves: tuple[str, ...],
    allow_python: bool,
    **view: Any,
) -> None:
    """Open a scenario (a bundled name or a file; ripoff if none), a recording or a running game."""
    from bt_ai.session.projects import Opened, Opener

    opener = Opener(seed, engine, LoadOptions(import_leaves(leaves), allow_python))
    if attach is None:
        opened = opener.open(target or _DEFAULT, settings)
        about = opened.session.frame.scene.about  # a hunt's recording says where to look
        for option, key in (("ticks", "open at tick"), ("agent", "open on agent")):
            if view[option] is None and about.get(key, "").isdecimal():
                view[option] = int(about[key])
    elif target or settings:
        raise click.UsageError("--attach shows what the program runs: give no scenario or --set.")
    else:
        from bt_ai.link import attaching

        opened = Opened(attaching.attach(attach))
    show(opened, opener, opened.target and _headless(opened.target), **view)


def show(opened: Opened, opener: Opener, instead: str, **view: Any) -> None:
    """Opens the window. If none can open, it says what to use `instead`, and exits."""
    obstacle = "no debugger is installed"
    for entry in entry_points(group="bt_ai.debugger"):
        obstacle = entry.load()(opened, opener, **view)
        break
    else:
        opened.session.close()
    if obstacle:
        advice = f"\nWith no window, use: {instead}" if instead else ""
        click.echo(printable(f"The debugger cannot open a window: {obstacle}.{advice}"), err=True)
        raise SystemExit(NO_WINDOW)


def _headless(target: str) -> str:
    quoted = command_line([target])
    if target.lower().endswith(".btr"):
        return f"bt-ai why {quoted} --tick T --agent ID"
    return f"bt-ai run {quoted} --gif run.gif"
