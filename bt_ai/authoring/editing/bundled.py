"""Copies of installed games, made so that an edit never changes an installed file."""

from __future__ import annotations

from pathlib import Path

from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.language import catalogue


def installed_as(file: str | Path) -> Path | None:
    """A bundled file's path in its folder, such as `GAME/AGENT.yaml`. None for a user's."""
    path = Path(file).resolve()
    homes = (folder.resolve() for folder in catalogue.folders())
    return next((path.relative_to(home) for home in homes if path.is_relative_to(home)), None)


def copy_game(file: str, home: Path) -> Path:
    """Copies the folder of a bundled file into `home`, where a name finds it first.

    Returns the copy of that file. A file that is there already must be the same as the bundled.
    """
    relative = installed_as(file)
    assert relative
    game = Path(file).resolve().parents[max(len(relative.parts) - 2, 0)]
    folder = home / game.name
    if installed_as(folder):
        raise EditRefused(f"{relative} is bundled. Start in a folder of your own to edit a copy.")
    originals = (path for path in sorted(game.rglob("*")) if "__pycache__" not in path.parts)
    copies = {folder / p.relative_to(game): p.read_bytes() for p in originals if p.is_file()}
    for copy, data in copies.items():
        if copy.exists() and copy.read_bytes() != data:
            raise EditRefused(f"{relative} is bundled, and {copy} is in the way of a copy of it")
    for copy, data in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            copy.write_bytes(data)
    return folder / Path(file).resolve().relative_to(game)
