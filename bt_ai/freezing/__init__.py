"""Hooks by which PyInstaller ships only the parts of bt-ai that a game uses.

`bt_ai` imports most of its names on first use, which PyInstaller cannot follow. So the hook for
`bt_ai` looks for those names in the game's own code.
"""

from __future__ import annotations

import importlib.util
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType
from typing import Protocol

import bt_ai


def hook_folders() -> list[str]:
    """PyInstaller calls this, through an entry point."""
    return [str(Path(__file__).parent)]


class ModuleSearch(Protocol):
    """What PyInstaller gives a hook before it looks for a module."""

    module_name: str
    search_dirs: list[str]


def look_where_installed(search: ModuleSearch) -> None:
    """An editable install is found through an import hook, which PyInstaller does not follow."""
    spec = importlib.util.find_spec(search.module_name)
    if spec is not None and spec.origin is not None:
        search.search_dirs = [str(Path(spec.origin).parents[1])]


def modules_used(programs: Iterable[CodeType]) -> list[str]:
    """The modules behind those of bt_ai's lazy names that the programs mention."""
    names = {name for code in programs for name in _names_in(code)} | {"load"}
    homes: dict[str, str] = vars(bt_ai)["_HOMES"]
    return sorted({module for name, module in homes.items() if name in names})


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
