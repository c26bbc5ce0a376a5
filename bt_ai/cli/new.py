"""`bt-ai new`."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path

import click

from bt_ai.cli.schema import schema_text
from bt_ai.errors import UsageError
from bt_ai.plain import printable

_STARTER = Path(__file__).with_name("starter")
_SCHEMA = "bt-ai.schema.json"


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Start a small working project: an agent, a scenario, a leaf of its own, and tests.

    DIR may exist already. No file in it is replaced.
    """
    # Some end in .txt in the package, so that no tool there takes them for bt-ai's own.
    files = {
        path.relative_to(_STARTER).as_posix().removesuffix(".txt"): path
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file()
    }
    if taken := [name for name in (*files, _SCHEMA) if os.path.lexists(folder / name)]:
        raise UsageError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, source in files.items():
        with (folder / name).open("xb") as file:
            file.write(source.read_bytes())
    (folder / _SCHEMA).write_text(schema_text([folder / "guard.yaml"]), encoding="utf-8")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    lines = [f"Wrote a project in {folder}. Try:", f"  cd {join([str(folder)])}"]
    lines += ["  bt-ai debug game.scenario.yaml", "  pytest --bt-cov", "  bt-ai mutate"]
    click.echo(printable("\n".join(lines)))
