"""Options that several commands share."""

from __future__ import annotations

from typing import Any

import click


def _read_settings(
    ctx: click.Context, param: click.Parameter, written: tuple[str, ...]
) -> dict[str, Any]:
    from bt_ai.language.scenario.settings import Typed

    settings = {}
    for item in written:
        key, equals, value = item.partition("=")
        if not equals or not value.strip():
            raise click.BadParameter(f"'{item}' has no value. Write KEY=VALUE, with no spaces.")
        if key.strip() in settings:
            raise click.BadParameter(f"'{key}' is given twice")
        settings[key.strip()] = Typed(value)
    return settings


seed = click.option("--seed", type=int, default=0, show_default=True, help="The random seed.")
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
allow_python = click.option(
    "--no-python",
    "allow_python",
    is_flag=True,
    # Not flag_value=False with default=True, which click 8.3.0 to 8.3.2 take for always given.
    callback=lambda ctx, param, is_given: not is_given,
    help="Refuse a file that would run Python through 'uses'.",
)
