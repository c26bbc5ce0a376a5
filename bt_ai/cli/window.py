"""What `debug` and `edit` share: their options, and opening the window."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bt_ai.authoring.offered import import_leaves
from bt_ai.cli import options
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.plain import printable

if TYPE_CHECKING:
    from bt_ai.session.projects import Opened, Opener

_NO_WINDOW = 3
"""The exit code when no window can open. scripts/run relies on it."""


def _read_size(
    ctx: click.Context, param: click.Parameter, written: str | None
) -> tuple[int, int] | None:
    if written is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*", written)
    if not found or not (640 <= int(found[1]) <= 8192 and 400 <= int(found[2]) <= 8192):
        raise click.BadParameter("write WIDTHxHEIGHT, from 640x400 to 8192x8192, as in 1280x720")
    return int(found[1]), int(found[2])


_screenshot = click.option(
    "--screenshot",
    metavar="PNG",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the window and exit.",
)
_size = click.option(
    "--size", metavar="WxH", callback=_read_size, help="The window's size in pixels."
)
_scale = click.option(
    "--scale",
    type=click.FloatRange(0.5, 4),
    default=1.0,
    show_default=True,
    help="Enlarge text and controls.",
)


def window_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of both commands. Those that say how to load arrive as one `opener`."""

    @functools.wraps(command)
    def with_opener(
        seed: int, engine: str, leaves: tuple[str, ...], allow_python: bool, **others: Any
    ) -> None:
        from bt_ai.session.projects import Opener

        loading = LoadOptions(import_leaves(leaves), allow_python)
        command(opener=Opener(seed, engine, loading), **others)

    add = options.together(_screenshot, options.one_run, options.python, _size, _scale)
    return add(with_opener)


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
        raise SystemExit(_NO_WINDOW)
