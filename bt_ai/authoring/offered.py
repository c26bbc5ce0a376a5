"""Imports the Python leaves named on a command line, which a game would pass as `leaves=`."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from bt_ai.errors import UsageError
from bt_ai.language.agent.python_leaves import import_file
from bt_ai.language.diagnostics import suggest


def split_name(name: str) -> tuple[str, str]:
    """`FILE.py` or `MODULE`, and the `:NAME` in it, if any. A Windows drive has a colon too."""
    place, colon, member = name.rpartition(":")
    return (place, member) if colon and member.isidentifier() else (name, "")


def import_leaves(names: Iterable[str]) -> tuple[Any, ...]:
    offered: list[Any] = []
    for place, member in map(split_name, names):
        module = _import(place)
        if member and not hasattr(module, member):
            raise UsageError(f"{place} has no '{member}'. {suggest(member, vars(module))}")
        found = getattr(module, member) if member else module
        offered += found if isinstance(found, list | tuple) else [found]
    return tuple(offered)


def _import(place: str) -> ModuleType:
    is_file = place.lower().endswith(".py")
    if is_file and not Path(place).is_file():
        raise UsageError(f"cannot read {place}: there is no such file. Check the path.")
    here = str(Path.cwd())
    sys.path.insert(0, here)
    try:
        return import_file(Path(place)) if is_file else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in inspect.trace(0) if frame.function == "<module>"]
        where = f"{place}, line {lines[0]}" if lines else place
        raise UsageError(f"cannot import {where}: {type(error).__name__}: {error}") from None
    finally:
        sys.path.remove(here)
