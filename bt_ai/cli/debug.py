"""`bt-ai debug`: opens the debugger on a scenario, a recording or a running game."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from bt_ai.cli.window import show, window_options
from bt_ai.shell import command_line

if TYPE_CHECKING:
    from bt_ai.session.projects import Opener

_DEFAULT = "ripoff"


@click.command("debug")
@click.argument("target", metavar="[SCENARIO or RECORDING]", required=False)
@click.option(
    "--ticks",
    type=click.IntRange(0),
    help="Open paused at this tick. With --attach, watch this many ticks first.",
)
@click.option("--agent", metavar="ID", type=click.IntRange(1), help="Select this agent.")
@click.option(
    "--attach",
    metavar="PORT",
    type=click.IntRange(1, 65535),
    help="Watch a program that has called bt_ai.serve.",
)
@window_options
def command(
    target: str | None, attach: int | None, settings: dict[str, Any], opener: Opener, **view: Any
) -> None:
    """Open a scenario (a bundled name or a file; ripoff if none), a recording or a running game."""
    from bt_ai.session.projects import Opened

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


def _headless(target: str) -> str:
    quoted = command_line([target])
    if target.lower().endswith(".btr"):
        return f"bt-ai why {quoted} --tick T --agent ID"
    return f"bt-ai run {quoted} --gif run.gif"
