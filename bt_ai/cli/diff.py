"""`bt-ai diff`: finds where two recordings first differ."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

import click

from bt_ai.errors import Error
from bt_ai.plain import printable
from bt_ai.recording.diff import Difference, common_ticks, first_difference
from bt_ai.recording.history import History
from bt_ai.recording.store import Recording

_PARTED, _TROUBLE = 1, 2


@click.command("diff")
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
def command(a: Path, b: Path) -> None:
    """Name the first tick, agent and node at which recordings A and B part.

    It exits with 0 if they agree on every tick that both have, with 1 if they part, and with 2
    if they cannot be compared.
    """
    try:
        with closing(Recording(a)) as one, closing(Recording(b)) as other:
            sides = (one.history, other.history)
            difference = first_difference(*sides)
            lines = _parted(difference, (a, b), sides) if difference else _agreed((a, b), sides)
    except Error as error:
        click.echo(printable(f"error: {error}"), err=True)
        raise SystemExit(_TROUBLE) from None
    click.echo(printable("\n".join(lines)))
    if difference:
        raise SystemExit(_PARTED)


def _agreed(paths: tuple[Path, Path], sides: tuple[History, History]) -> list[str]:
    ticks = common_ticks(*sides)
    lines = [f"They agree on ticks {ticks[0]} to {ticks[-1]}."]
    for path, side in zip(paths, sides, strict=True):
        if (side.first, side.last) != (ticks[0], ticks[-1]):
            lines.append(f"{path} has ticks {side.first} to {side.last}.")
    return lines


def _parted(
    difference: Difference, paths: tuple[Path, Path], sides: tuple[History, History]
) -> list[str]:
    subject = f"{difference.what} of {difference.who}" if difference.who else difference.what
    node = f", at node '{difference.node}'" if difference.node else ""
    lines = [f"They part at tick {difference.tick}, in the {subject}{node}:"]
    lines += [f"  {path}: {words}" for path, words in zip(paths, difference.sides, strict=True)]
    one, other = (side.frame(difference.tick).scene.about for side in sides)
    for key in ("seed", "kernels", "bt-ai"):
        if one.get(key) != other.get(key):
            lines.append(f"They were made with {key} {one.get(key)} and {other.get(key)}.")
    return lines
