"""What can be told of leaves and systems from their source, without calling them."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import ModuleType

from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.pack import Pack, functions_of

_NAME = re.compile(r"""["'](\w+)["']""")
_UPDATE = re.compile(r"\b(?:blackboard|shared)\.update\(((?:[^()]|\([^()]*\))*)")
_ANY_NAME = re.compile(r"""\b(params|blackboard|shared)(?:\[|\.get\()\s*f["']""")


def keeps_running(leaf: Leaf) -> bool:
    """Whether a user's action shows any sign of lasting more than a tick."""
    function = inspect.unwrap(getattr(leaf.function, "update", leaf.function))
    if inspect.isgeneratorfunction(function) or not hasattr(function, "__code__"):
        return True
    found = inspect.getclosurevars(function)
    values = [*found.nonlocals.values(), *found.globals.values()]
    return "RUNNING" in function.__code__.co_names or any(
        inspect.isgeneratorfunction(value) or (isinstance(value, Enum) and value.name == "RUNNING")
        for value in values
    )


class PythonNames:
    """The params and keys that Python may read or write: any whose name it holds in quotes."""

    def __init__(
        self, leaves: Iterable[Leaf], packs: Iterable[Pack], offered: Iterable[object]
    ) -> None:
        self._packs = tuple(packs)
        self._owners = [*offered, *(leaf.function for leaf in leaves), *functions_of(self._packs)]

    def may_use(self, section: str, name: str) -> bool:
        return name in self._names or f"any of {section}" in self._names

    @cached_property
    def _names(self) -> set[str]:
        overlays = [overlay for pack in self._packs for overlay in pack.overlays]
        names = {str(name) for overlay in overlays for name in (overlay.source, overlay.arc)}
        for file in {file for owner in self._owners for file in files_of(owner)}:
            with suppress(OSError):
                source = file.read_text(encoding="utf-8", errors="replace")
                names.update(_NAME.findall(source))
                names.update(re.findall(r"(\w+)\s*=", " ".join(_UPDATE.findall(source))))
                names.update(f"any of {section}" for section in _ANY_NAME.findall(source))
        return names


def files_of(owner: object) -> Iterator[Path]:
    """The file of its module, and those beside it from which that module imports."""
    module = _module_of(owner)
    if not (file := getattr(module, "__file__", None)):
        return
    yield Path(file)
    for member in list(vars(module).values()):
        other = getattr(_module_of(member), "__file__", None)
        if other and Path(other).parent == Path(file).parent:
            yield Path(other)


def _module_of(item: object) -> ModuleType | None:
    if inspect.ismodule(item):
        return item
    is_code = inspect.isroutine(item) or inspect.isclass(item)
    return sys.modules.get(getattr(item, "__module__", None) or "") if is_code else None
