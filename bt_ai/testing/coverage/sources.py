"""Which YAML files coverage and mutation are about."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from bt_ai.errors import UsageError
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language import catalogue

_NOT_OURS = ("site-packages", "dist-packages", "node_modules", "build", "dist")


class Sources:
    """The files and folders named, which may be bundled ones; or else a project's own files."""

    def __init__(self, named: Iterable[str], project: Path) -> None:
        self.named = [_located(name) for name in named]
        self._roots = self.named or [project.resolve()]

    def __contains__(self, file: str | Path) -> bool:
        path = Path(file)
        for root in self._roots:
            between = [folder for folder in path.parents if root in folder.parents]
            if path.is_relative_to(root) and not any(map(_is_foreign, between)):
                return True
        return False

    def files(self) -> Iterator[Path]:
        for root in self._roots:
            if root.is_file():
                yield root
            for folder, folders, names in os.walk(root):
                folders[:] = sorted(name for name in folders if not _is_foreign(Path(folder, name)))
                paths = (Path(folder, name) for name in sorted(names))
                yield from (path for path in paths if path.suffix.lower() in YAML_SUFFIXES)


def _located(name: str) -> Path:
    for folder in (Path(), *catalogue.folders()):
        if (folder / name).exists():
            return (folder / name).resolve()
    raise UsageError(f"there is no file or folder '{name}', here or among the bundled ones")


def _is_foreign(folder: Path) -> bool:
    name = folder.name
    return name.startswith(".") or name in _NOT_OURS or os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 - Path.exists raises in an unreadable folder
