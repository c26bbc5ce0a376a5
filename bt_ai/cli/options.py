"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds all these options, in this order."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _read_settings(
    ctx: click.Context, param: click.Parameter, written: tuple[str, ...]
) -> dict[str, Any]:
    from bt_ai.language.scenario.settings import SettingText

    settings = {}
    for item in written:
        key, equals, value = item.partition("=")
        if not equals or not value.strip():
            raise click.BadParameter(f"'{item}' has no value. Write KEY=VALUE, with no spaces.")
        if key.strip() in settings:
            raise click.BadParameter(f"'{key}' is given twice")
        settings[key.strip()] = SettingText(value)
    return settings


_seed = click.option("--seed", type=int, default=0, show_default=True, help="The random seed.")
settings = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_read_settings,
    help="Change KIND.PARAM, KIND.count, rules.NAME or world.size. May be repeated.",
)
engine = click.option(
    "--engine",
    type=click.Choice(["py_trees", "crowd"]),
    default="py_trees",
    show_default=True,
    help="Both give the same run; crowd is faster for many agents.",
)
_leaves = click.option(
    "--leaves",
    metavar="PYTHON",
    multiple=True,
    help="What your game passes as leaves=: FILE.py or MODULE, or either with :NAME. "
    "May be repeated.",
)
_allow_python = click.option(
    "--no-python",
    "allow_python",
    is_flag=True,
    # Not flag_value=False with default=True, which click 8.3.0 to 8.3.2 take for always given.
    callback=lambda ctx, param, is_given: not is_given,
    help="Refuse a file that would run Python through 'uses'.",
)


def python(command: Command) -> Command:
    """Adds --leaves and --no-python."""
    return together(_leaves, _allow_python)(command)


def one_run(command: Command) -> Command:
    """Adds --seed, --set and --engine."""
    return together(_seed, settings, engine)(command)
